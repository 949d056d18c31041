"""How far a model may go beyond its training rows.

A slope, and above all a factor, runs away on an input far outside training. So a number that is far out is taken as
only somewhat so, and a prediction stays near the training targets. Both limits give way as a row's date gets later.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from engine.methods.inputs.plain import Input
from engine.planning.dataset import Dataset
from engine.planning.recipes import Recipe

Span = tuple[float, float]  # The least and the greatest training value.
Values = Callable[[Input], np.ndarray]  # An input's values on some rows.

# In spans of the training values.
INPUT_SLACK = 1.5
_USUAL, _OF_FACTORS, _OF_THE_TEXTBOOK = 0.5, 0.15, 1.0  # Of the target.
SLACK_FOR_TIME = 2.0  # Gained for each span of the training dates by which a row is later than they are.
MOST_AHEAD = 2.0


def target_slack(recipe: Recipe, is_log: bool) -> float:
    """Least squares and a logged target are no defaults: whoever asks for them expects the textbook's figures."""
    return _OF_THE_TEXTBOOK if is_log or recipe.penalty == 0 else _OF_FACTORS if recipe.model.has_log_link else _USUAL


def widened(span: tuple[np.ndarray, np.ndarray] | Span, slack: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
    low, high = span
    return np.subtract(low, slack * (high - low)), np.add(high, slack * (high - low))


def _is_within(values: np.ndarray, span: tuple[np.ndarray, np.ndarray], slack: float) -> np.ndarray:
    """A gap is."""
    low, high = widened(span, slack)
    return ~((values < low) | (values > high))


def needs_bounds(
    dataset: Dataset,
    recipe: Recipe,
    tested: np.ndarray | slice,
    predicted: np.ndarray,
    spans_of: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]],
) -> np.ndarray:
    """For each of a shortcut's predictions, whether a plain fit would hold it or one of its inputs back.

    `spans_of` gives a column's span on the training rows of each prediction.
    """
    is_ordinary = _is_within(predicted, spans_of(dataset.actual), target_slack(recipe, dataset.task.is_log))
    for line in (dataset.values[input] for input, encoder in recipe.inputs if not encoder):
        is_ordinary &= _is_within(line[tested], spans_of(line), INPUT_SLACK)
    return ~is_ordinary


def rise_along(times: np.ndarray, target: np.ndarray, weights: np.ndarray | None) -> float:
    """How far a straight line through the target rises from the first time to the last."""
    known = ~np.isnan(times)
    times, target, weights = times[known], target[known], np.ones(known.sum()) if weights is None else weights[known]
    if not len(times) or not np.ptp(times):
        return 0.0
    places = (times - np.average(times, weights=weights)) / np.ptp(times)
    return float((weights * places) @ (target - target.mean()) / (weights @ places**2))


@dataclass(frozen=True, eq=False)
class Bounds:
    """As it comes, it holds nothing back."""

    spans: Mapping[Input, Span] = field(default_factory=dict)
    rises: Mapping[Input, float] = field(default_factory=dict)  # Of the target, along each input that is a time.
    target: Span | None = None  # The limits of a number, for each unit of any exposure, up to the last training date.
    floor: float | None = None

    def fenced(self, values: Values) -> Values:
        slack = INPUT_SLACK + np.max([self._lateness(input, values) for input in self.rises], axis=0, initial=0)
        return lambda input: (
            np.clip(values(input), *widened(self.spans[input], slack)) if input in self.spans else values(input)
        )

    def held(self, predicted: np.ndarray, values: Values) -> np.ndarray:
        if self.target is None:
            return predicted
        moves = [rise * self._lateness(input, values) for input, rise in self.rises.items()]
        low, high = self.target[0] + np.min(moves, axis=0, initial=0), self.target[1] + np.max(moves, axis=0, initial=0)
        return np.clip(predicted, low if self.floor is None else np.maximum(low, self.floor), high)

    def _lateness(self, input: Input, values: Values) -> np.ndarray:
        first, last = self.spans[input]
        ahead = np.nan_to_num((values(input) - last) / (last - first or np.inf))
        return SLACK_FOR_TIME * np.clip(ahead, 0, MOST_AHEAD)
