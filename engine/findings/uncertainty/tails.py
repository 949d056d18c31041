"""Whether a few rows carry the squared error. A sample then often lacks the worst, and no interval allows for it."""

from dataclasses import dataclass

import numpy as np

from engine.validation.scores import Outcome, Scores

SQUARED_METRICS = ("rmse", "r2")
WORST_SHARE = 0.05
# Set on the tables that `tests/benchmarks/populations.py` lists for it. A normal curve has skew 0 and kurtosis 3.
_LONG_TARGET, _LONG_ERRORS, _WILD_ERRORS = 4.5, 10, 30  # Kurtosis.
_LEANING_ERRORS = 0.5  # Skew, on the side of the target's tail.
_ENOUGH_ROWS = 25  # Times the square of the errors' kurtosis: the tail is then well sampled.


@dataclass(frozen=True)
class Shape:
    skew: float
    kurtosis: float

    @classmethod
    def of(cls, deviations: np.ndarray) -> "Shape":
        largest = float(np.abs(deviations).max())
        if not largest:
            return cls(0.0, 0.0)
        scaled = deviations / largest
        squares = scaled * scaled
        spread = float(squares.mean())
        return cls(float(np.mean(squares * scaled)) / spread**1.5, float(np.mean(squares * squares)) / spread**2)


def errors_of(scores: Scores, outcome: Outcome) -> np.ndarray:
    """Actual minus predicted, for each tested row, and as large as its weight makes it in the squared error."""
    return (scores.actual - outcome.predictions)[scores.tested] * np.sqrt(scores.tested_weights)


def rough_metrics(scores: Scores, outcome: Outcome) -> tuple[str, ...]:
    if "rmse" not in outcome.scores or (outcome.estimate("r2") or 0) > 1 - 1e-12:  # Only rounding is left.
        return ()
    errors = Shape.of(errors_of(scores, outcome))
    if len(scores.tested) >= _ENOUGH_ROWS * errors.kurtosis**2:
        return ()
    target = Shape.of(scores.actual - scores.actual.mean())
    leans = errors.skew * np.sign(target.skew) >= _LEANING_ERRORS
    is_long = target.kurtosis >= _LONG_TARGET and (leans or errors.kurtosis >= _LONG_ERRORS)
    return (*SQUARED_METRICS, "mean_error") if is_long or errors.kurtosis >= _WILD_ERRORS else ()


def worst_rows(scores: Scores, outcome: Outcome) -> tuple[int, float]:
    """How many the worst rows are, and their share of the squared error."""
    squares = errors_of(scores, outcome) ** 2
    count = max(round(WORST_SHARE * len(squares)), 1)
    return count, float(np.partition(squares, -count)[-count:].sum() / squares.sum())
