"""95% intervals for the error, on new rows, of the model fitted on the whole table.

The standard error is a jackknife over independent parts of the table, each summed over all repeats, so more repeats
buy no certainty. It misses how much the fit itself varies, so it is widened by factors that
`tests/benchmarks/coverage.py` settles by simulation.
"""

import math
from dataclasses import dataclass

import numpy as np

from engine.methods.metrics import METRICS
from engine.validation.result import Outcome, Result

FEWEST_FIRM_ROWS = 100
FEWEST_FIRM_PARTS = 15
Z = 1.959964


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


def widening(result: Result) -> float:
    parts = result.baseline.part_sums.shape[1]
    independent_rows = len(result.tested) if result.study.scheme.name != "group" else min(len(result.tested), 5 * parts)
    return (1.2 + 2.2 / math.sqrt(independent_rows)) * (1 + 1.3 / max(parts - 1, 1))


def is_rough(result: Result) -> bool:
    return len(result.actual) < FEWEST_FIRM_ROWS or result.baseline.part_sums.shape[1] < FEWEST_FIRM_PARTS


def intervals(result: Result, outcome: Outcome) -> dict[str, Interval]:
    if outcome.error:
        return {}
    replicates, reach = leave_part_out(result, outcome), Z * widening(result)
    found = {}
    for name, figure in outcome.figures.items():
        error = standard_error(replicates[name])
        if figure.estimate is None or math.isnan(error):
            found[name] = Interval(figure.estimate)
        else:
            low, high = _limits(name, figure.estimate, error, reach, _rows_behind(result, name))
            found[name] = Interval(figure.estimate, min(low, figure.estimate), max(high, figure.estimate))
    return found


def _rows_behind(result: Result, metric: str) -> int:
    """How many rows a rate rests on, for when they all agree and so show no spread."""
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
