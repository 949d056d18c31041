"""What a model's test promised, and whether new rows bear it out."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.findings.uncertainty.intervals import Interval, error_of_mean
from engine.methods.tasks import Target
from engine.validation.scores import Outcome, Scores

Standing = Literal["as-expected", "worse", "better", "no-outcomes"]

# In standard errors. With the tests for shifts, they keep false alarms under 5% in all.
_REACH_OF_LOSS, _REACH_OF_BIAS = 2.5, 3.0
_WILD = 8.0  # Spreads of the test's errors.
_LOSS_THAT_MATTERS, _BIAS_THAT_MATTERS = 0.03, 0.1  # Of the promised loss, and of the errors' spread.


@dataclass(frozen=True)
class Mean:
    """Of something that each row has."""

    value: float
    error: float
    spread: float  # Among single rows.

    @classmethod
    def of(cls, values: np.ndarray, parts: np.ndarray, weights: np.ndarray | None) -> "Mean":
        error, mean = error_of_mean(values, parts, weights), float(np.average(values, weights=weights))
        spread = math.sqrt(np.mean(((values - mean) * (1 if weights is None else weights / weights.mean())) ** 2))
        return cls(mean, spread if math.isnan(error) else error, spread)

    def error_at_least(self, earlier: "Mean", rows: int) -> float:
        """A few rows may happen to agree, so they are taken to vary as much as the earlier ones did."""
        return max(self.error, earlier.spread / math.sqrt(rows))


@dataclass(frozen=True)
class Promise:
    loss: Interval  # Of the task's watched metric.
    losses: Mean
    bias: Mean  # Prediction minus actual.
    rows_per_group: float


def loss_and_bias(target: Target, predicted: np.ndarray, parts: np.ndarray) -> tuple[Mean, Mean]:
    task, actual, weights = target.task, target.values, target.weights
    errors = task.of_interest(predicted) - task.of_interest(task.perfect(actual))
    return Mean.of(task.watched_losses(actual, predicted), parts, weights), Mean.of(errors, parts, weights)


def promise_of(scores: Scores, outcome: Outcome, intervals: dict[str, Interval], rows_per_group: float) -> Promise:
    rows = scores.tested
    means = loss_and_bias(scores.target.take(rows), outcome.predictions[rows], scores.part_of_row[rows])
    return Promise(intervals[scores.task.watched], *means, rows_per_group)


def tamed(promise: Promise, target: Target, predicted: np.ndarray) -> np.ndarray:
    """The predictions, moved so that no error is far beyond the test's.

    One wild outcome swells the standard error until no change shows. Taming it can only flatter the model, so a model
    that is worse even then is worse.
    """
    if not target.task.has_units or not promise.bias.spread:
        return predicted
    reach = abs(promise.bias.value) + _WILD * promise.bias.spread
    return np.clip(predicted, target.values - reach, target.values + reach)


def standing_of_loss(promise: Promise, achieved: Mean, rows: int) -> Standing:
    """Both the promise and the new rows are samples, so their uncertainties add."""
    promised = promise.losses.value if promise.loss.estimate is None else promise.loss.estimate
    gap, own = achieved.value - promised, _REACH_OF_LOSS * achieved.error_at_least(promise.losses, rows)
    limit = promise.loss.high if gap > 0 else promise.loss.low
    allowed = math.hypot(own, promised if limit is None else limit - promised)
    if abs(gap) <= max(allowed, _LOSS_THAT_MATTERS * promised):
        return "as-expected"
    return "worse" if gap > 0 else "better"


def is_biased(promise: Promise, achieved: Mean, rows: int) -> bool:
    """Whether the predictions lean further to one side than they did in the test."""
    allowed = _REACH_OF_BIAS * math.hypot(achieved.error_at_least(promise.bias, rows), promise.bias.error)
    return abs(achieved.value) - abs(promise.bias.value) > max(allowed, _BIAS_THAT_MATTERS * promise.bias.spread)
