"""95% intervals for the error, on new rows, of the model fitted on the whole table.

The standard error is a jackknife over independent parts of the table, each summed over all repeats, so more repeats
buy no certainty. It misses how much the fit itself varies, so it is widened by factors that
`docs/coverage.md` puts to the test.
"""

import math
from dataclasses import dataclass

import numpy as np

from engine.findings.tails import SQUARED_METRICS, target_shape
from engine.methods.metrics import METRICS, Metric
from engine.methods.models import MODELS
from engine.methods.tallies import ClassScorer, surprise
from engine.validation.result import Outcome, Result

FEWEST_FIRM_ROWS = 100
FEWEST_FIRM_PARTS = 15
_COUNTED_METRICS = ("recall", "precision", "balanced_accuracy", "f1", "mcc")


@dataclass(frozen=True)
class Interval:
    estimate: float | None
    low: float | None = None
    high: float | None = None


def leave_part_out(result: Result, outcome: Outcome) -> dict[str, np.ndarray]:
    """Every metric with each part left out in turn."""
    sums = outcome.part_sums
    scores = result.scorer.scores(sums.sum(axis=1, keepdims=True) - sums)
    if "auc" in scores:  # Its two terms are averaged for the value, but their variances add.
        scores["auc"] = 2 * scores["auc"]
    return scores


def standard_error(replicates: np.ndarray) -> float:
    defined = replicates[np.isfinite(replicates)]
    return math.sqrt((len(defined) - 1) * defined.var()) if len(defined) > 1 else math.nan


@dataclass(frozen=True)
class Evidence:
    """What an estimate rests on."""

    rows: int
    parts: int
    training_share: float
    table_rows: int

    @classmethod
    def of(cls, result: Result) -> "Evidence":
        return cls(len(result.tested), result.baseline.part_sums.shape[1], result.training_share, len(result.actual))

    @property
    def few_parts(self) -> float:
        """A standard error from few parts is itself unsure, as Student's t allows for."""
        return 1 + 2.2 / max(self.parts - 1, 1)

    def reaches(self, metric: Metric, outcome: Outcome, target_skew: float = 0.0) -> tuple[float, float]:
        """How many standard errors the interval reaches downwards and upwards."""
        model, scarcity = outcome.candidate.model.name, 1 / math.sqrt(self.rows)
        is_linear = model in MODELS.names and MODELS[model].is_linear
        reach = (2.15 + 3.3 * scarcity + (0 if is_linear else 0.5)) * self.few_parts
        # A small sample more often misses the rare large errors than has too many of them.
        skew = 3.3 * scarcity if metric.scale in ("log", "r2") else 0
        # A fit on fewer rows is worse than the fit on all of them, which the interval is for. A line gains least.
        handicap = 3 * max(1 / self.training_share - (1.1 if is_linear else 1), 0) * abs(metric.direction)
        better, worse = reach - skew + handicap, reach + skew
        if metric.name in SQUARED_METRICS:  # The more so when the target has a long side.
            worse *= 1 + 5 * min(abs(target_skew), 1.5) * scarcity
        widening = self._crowding(outcome.width) if is_linear else 1.0
        if metric.name == "auc":  # An order depends on the fit's luck more than a loss does.
            widening *= 1.25
        return (widening * worse, widening * better) if metric.direction > 0 else (widening * better, widening * worse)

    def _crowding(self, width: int) -> float:
        """With many columns for the rows, held-out errors share the fit's luck. The reach allows for a tenth."""
        share = min(width / self.table_rows, 0.6)
        return max(math.sqrt((1 + share) / (1 - share) / (1.1 / 0.9)), 1.0)

    @property
    def widening_of_differences(self) -> float:
        return (1.15 + 1.5 / math.sqrt(self.rows)) * self.few_parts


def is_rough(result: Result) -> bool:
    return len(result.actual) < FEWEST_FIRM_ROWS or Evidence.of(result).parts < FEWEST_FIRM_PARTS


def intervals(result: Result, outcome: Outcome) -> dict[str, Interval]:
    if outcome.error:
        return {}
    replicates, evidence = leave_part_out(result, outcome), Evidence.of(result)
    target_skew = target_shape(result).skew
    turned, found = _with_guesses_turned(result, outcome), {}
    for name, figure in outcome.figures.items():
        error = standard_error(replicates[name])
        if figure.estimate is None or math.isnan(error):
            found[name] = Interval(figure.estimate)
            continue
        # For flexible models .632+ is still optimistic, so its interval takes in the out-of-bag figure's.
        centres = [figure.estimate, *([figure.bootstrap["out_of_bag"]] if figure.bootstrap else [])]
        (down, up), rows = evidence.reaches(METRICS[name], outcome, target_skew), rows_behind(result, name)
        if name == "precision":
            rows = max(int(np.count_nonzero(outcome.predictions[result.tested].argmax(axis=1) == result.positive)), 1)
        low, high = _limits(name, min(centres), error, down, rows)[0], _limits(name, max(centres), error, up, rows)[1]
        held = [figure.estimate, *turned.get(name, ())]
        found[name] = Interval(figure.estimate, min(low, *held), max(high, *held))
    return found


def _with_guesses_turned(result: Result, outcome: Outcome) -> dict[str, list[float]]:
    """The scores had a few guesses gone the other way. A jackknife cannot see what never happened."""
    if not isinstance(result.scorer, ClassScorer) or outcome.candidate.model.name == "baseline":
        return {}
    sums = outcome.part_sums.sum(axis=1)
    scores = result.scorer.scores(result.scorer.with_guesses_turned(sums, 2 * sums[0] / len(result.tested)))
    turned = {name: scores[name][np.isfinite(scores[name])].tolist() for name in _COUNTED_METRICS}
    log_loss = float(result.scorer.scores(sums)["log_loss"])
    costliest_miss = float(surprise(outcome.predictions[result.tested].min()))
    return turned | {"log_loss": [log_loss + 2 * costliest_miss / len(result.tested)]}


def rate_interval(share: float, error: float, rows: int, evidence: Evidence, outcome: Outcome) -> Interval:
    """For a share that is no metric of the study."""
    if math.isnan(error):
        return Interval(share)
    down, up = evidence.reaches(METRICS["recall"], outcome)
    return Interval(share, _wilson(share, error, down, rows)[0], _wilson(share, error, up, rows)[1])


def rows_behind(result: Result, metric: str) -> int:
    """How many rows a rate rests on, for when they all agree and so show no spread."""
    if metric == "auc":
        return max(int(np.bincount(result.actual[result.tested], minlength=len(result.classes)).min()), 1)
    if result.classes and metric != "accuracy":
        return max(int(np.count_nonzero(result.actual[result.tested] == result.positive)), 1)
    return len(result.tested)


def _limits(metric: str, estimate: float, error: float, reach: float, rows: int) -> tuple[float, float]:
    match METRICS[metric].scale:
        case "log":
            low, high = _log_limits(estimate, error, reach)
            return low, min(high, 2.0) if metric == "brier" else high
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


def _wilson(share: float, error: float, reach: float, rows: int) -> tuple[float, float]:
    variance = share * (1 - share)
    size = variance / error**2 if error > 1e-9 and variance > 0 else rows
    centre = share + reach**2 / (2 * size)
    half = reach * math.sqrt(max(variance, 0) / size + reach**2 / (4 * size**2))
    return max((centre - half) / (1 + reach**2 / size), 0.0), min((centre + half) / (1 + reach**2 / size), 1.0)
