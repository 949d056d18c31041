"""95% intervals for the error, on new rows, of the model fitted on the whole table.

The standard error is a jackknife over independent parts of the table, each summed over all repeats, so more repeats
buy no certainty. It misses how much the fit itself varies, so it is widened by factors that
`docs/coverage.md` puts to the test.
"""

import math
from dataclasses import dataclass

import numpy as np

from engine.findings.uncertainty.tails import SQUARED_METRICS, Shape
from engine.methods.models.catalogue import model_of
from engine.methods.scoring.metrics import METRICS, Metric
from engine.methods.scoring.sums import each, guesses, surprise, totals, with_guesses_turned
from engine.validation.scores import Outcome, Score, Scores

FEWEST_FIRM_ROWS = 100
FEWEST_FIRM_PARTS = 15
_NORMAL_REACH = 1.96


@dataclass(frozen=True)
class Interval:
    estimate: float | None
    low: float | None = None
    high: float | None = None


def leave_part_out(scores: Scores, outcome: Outcome) -> dict[str, np.ndarray]:
    """Every metric with each part left out in turn."""
    others = each(outcome.sums, lambda values: values.sum(axis=-1, keepdims=True) - values)
    # A pair is counted at both its rows, and only one of them is left out.
    return {one.name: one.score(others, scores.positive) * (1 + one.is_of_order) for one in scores.metrics}


def standard_error(replicates: np.ndarray) -> float:
    defined = replicates[np.isfinite(replicates)]
    return math.sqrt((len(defined) - 1) * defined.var()) if len(defined) > 1 else math.nan


def error_of_mean(values: np.ndarray, parts: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The jackknife's standard error, for the mean of something that each row has."""
    sums, sizes = np.bincount(parts, values if weights is None else values * weights), np.bincount(parts, weights)
    is_left_out = (sizes > 0) & (np.count_nonzero(sizes) > 1)
    return standard_error((sums.sum() - sums[is_left_out]) / (sizes.sum() - sizes[is_left_out]))


@dataclass(frozen=True)
class Evidence:
    """What an estimate rests on."""

    rows: int
    parts: int
    training_share: float
    table_rows: int

    @classmethod
    def of(cls, scores: Scores) -> "Evidence":
        rows, table_rows = (_worth(scores, len(some)) for some in (scores.tested, scores.actual))
        return cls(rows, min(len(scores.baseline.sums["rows"]), rows), scores.training_share, table_rows)

    @property
    def few_parts(self) -> float:
        """A standard error from few parts is itself unsure, as Student's t allows for."""
        return 1 + 2.2 / max(self.parts - 1, 1)

    def reaches(self, metric: Metric, outcome: Outcome, target_skew: float = 0.0) -> tuple[float, float]:
        """How many standard errors the interval reaches downwards and upwards."""
        is_linear, scarcity = model_of(outcome.candidate).is_linear, 1 / math.sqrt(self.rows)
        is_fitted = model_of(outcome.candidate).is_fitted
        least = (2.15 if is_linear else 2.65) if is_fitted else _NORMAL_REACH
        reach = (least + 3.3 * scarcity) * self.few_parts
        # A small sample more often misses the rare large errors than has too many of them.
        skew = 3.3 * scarcity if metric.scale in ("log", "r2") else 0
        # A fit on fewer rows is worse than the fit on all of them, which the interval is for. A line gains least.
        handicap = 3 * is_fitted * max(1 / self.training_share - (1.1 if is_linear else 1), 0) * abs(metric.direction)
        better, worse = reach - skew + handicap, reach + skew
        if metric.name in SQUARED_METRICS:  # The more so when the target has a long side.
            worse *= 1 + 5 * min(abs(target_skew), 1.5) * scarcity
        widening = self._crowding(outcome.width) if is_linear else 1.0
        # A model's own choices lean its mean error, as much as the sample does.
        if not metric.direction and model_of(outcome.candidate).tests_inside:
            widening *= math.sqrt(2)
        if metric.is_of_order and is_fitted:  # An order depends on the fit's luck more than a loss does.
            widening *= 1.25
        return (widening * worse, widening * better) if metric.direction > 0 else (widening * better, widening * worse)

    def _crowding(self, width: int) -> float:
        """With many columns for the rows, held-out errors share the fit's luck. The reach allows for a tenth."""
        share = min(width / self.table_rows, 0.6)
        return max(math.sqrt((1 + share) / (1 - share) / (1.1 / 0.9)), 1.0)

    @property
    def widening_of_differences(self) -> float:
        return (1.15 + 1.5 / math.sqrt(self.rows)) * self.few_parts


def _worth(scores: Scores, rows: int) -> int:
    return max(round(rows * scores.effective_share), 1)


def is_rough(scores: Scores) -> bool:
    return Evidence.of(scores).table_rows < FEWEST_FIRM_ROWS or Evidence.of(scores).parts < FEWEST_FIRM_PARTS


def intervals(scores: Scores, outcome: Outcome) -> dict[str, Interval]:
    if outcome.error:
        return {}
    replicates, evidence, found = leave_part_out(scores, outcome), Evidence.of(scores), {}
    target_skew = Shape.of(scores.actual - scores.actual.mean()).skew
    for name, score in outcome.scores.items():
        metric, error = METRICS[name], standard_error(replicates[name])
        error = math.hypot(error, _swing_between_dates(scores, score))
        if score.estimate is None or math.isnan(error):
            found[name] = Interval(score.estimate)
            continue
        # For flexible models .632+ is still optimistic, so its interval takes in the out-of-bag figure's.
        centres = sorted([score.estimate, score.bootstrap["out_of_bag"] if score.bootstrap else score.estimate])
        (down, up), rows = evidence.reaches(metric, outcome, target_skew), rows_behind(scores, metric)
        if name == "precision":
            guessed = guesses(outcome.predictions[scores.tested], scores.positive, scores.threshold)
            rows = _worth(scores, int(np.count_nonzero(guessed == scores.positive)))
        low, high = _limits(metric, centres[0], error, down, rows)[0], _limits(metric, centres[1], error, up, rows)[1]
        held = [score.estimate, *_with_guesses_turned(scores, outcome, metric)]
        found[name] = Interval(score.estimate, min(low, *held), max(high, *held))
    return found


def _swing_between_dates(scores: Scores, score: Score) -> float:
    """A history's parts are its customers, who share each period's luck. The next period has luck of its own."""
    if not scores.study.history or scores.study.scheme.name != "time" or score.folds is None:
        return 0.0
    known = score.folds[np.isfinite(score.folds)]
    return float(known.std(ddof=1)) if len(known) > 1 else 0.0


def _with_guesses_turned(scores: Scores, outcome: Outcome, metric: Metric) -> list[float]:
    """The score had a few guesses gone the other way. A jackknife cannot see what never happened."""
    if outcome.is_constant or not (metric.is_counted or metric.name == "log_loss"):
        return []
    sums, tested = totals(outcome.sums), _worth(scores, len(scores.tested))
    if metric.is_counted:
        turned = metric.score(with_guesses_turned(sums, float(2 * sums["rows"] / tested)), scores.positive)
        return turned[np.isfinite(turned)].tolist()
    costliest_miss = surprise(outcome.predictions[scores.tested].min())
    return [float(metric.score(sums, scores.positive) + 2 * costliest_miss / tested)]


def rate_interval(share: float, error: float, rows: int, evidence: Evidence, outcome: Outcome) -> Interval:
    """For a share that is no metric of the study."""
    if math.isnan(error):
        return Interval(share)
    down, up = evidence.reaches(METRICS["recall"], outcome)
    return Interval(share, _wilson(share, error, down, rows)[0], _wilson(share, error, up, rows)[1])


def share_interval(share: float, rows: float) -> Interval:
    """Wilson's, for independent rows."""
    return Interval(share, *_wilson(share, 0.0, _NORMAL_REACH, rows))


def rows_behind(scores: Scores, metric: Metric) -> int:
    """How many rows a rate rests on, for when they all agree and so show no spread."""
    if metric.is_of_order and scores.study.lasting:
        return _worth(scores, int(np.count_nonzero(scores.actual[scores.tested] >= 0)))
    if metric.is_of_order:
        return _worth(scores, int(np.bincount(scores.actual[scores.tested], minlength=len(scores.classes)).min()))
    if metric.is_counted:
        return _worth(scores, int(np.count_nonzero(scores.actual[scores.tested] == scores.positive)))
    return _worth(scores, len(scores.tested))


def _limits(metric: Metric, estimate: float, error: float, reach: float, rows: int) -> tuple[float, float]:
    match metric.scale:
        case "log":
            low, high = _log_limits(estimate, error, reach)
            return low, min(high, 2.0) if metric.name == "brier" else high
        case "r2":
            low, high = _log_limits(1 - estimate, error, reach)
            return 1 - high, 1 - low
        case "rate":
            return _wilson(estimate, error, reach, rows)
        case "correlation":
            low, high = _wilson((1 + estimate) / 2, error / 2, reach, rows)
            return 2 * low - 1, 2 * high - 1
    return estimate - reach * error, estimate + reach * error


def _log_limits(estimate: float, error: float, reach: float) -> tuple[float, float]:
    factor = math.exp(min(reach * error / estimate, 10)) if estimate > 0 else 1.0
    return estimate / factor, estimate * factor


def _wilson(share: float, error: float, reach: float, rows: float) -> tuple[float, float]:
    variance = share * (1 - share)
    size = variance / error**2 if error > 1e-9 and variance > 0 else rows
    centre = share + reach**2 / (2 * size)
    half = reach * math.sqrt(max(variance, 0) / size + reach**2 / (4 * size**2))
    return max((centre - half) / (1 + reach**2 / size), 0.0), min((centre + half) / (1 + reach**2 / size), 1.0)
