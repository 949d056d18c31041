"""Whether the target, or a candidate's error, moves over the periods that were tested."""

from dataclasses import dataclass

import numpy as np

from engine.validation.scores import Outcome, Scores

_PERIODS = 5
_FEWEST_BLOCKS = 15
_CHANCE = 0.005
_SHIFT = 0.5  # Of the target's spread, or of the error if that is less.
_ERROR_RATIO = 1.5


@dataclass(frozen=True)
class Movement:
    """The lowest and the highest of the periods' means."""

    lowest: float
    highest: float


def find_drift(scores: Scores, outcome: Outcome, time_rank: np.ndarray) -> tuple[Movement | None, Movement | None]:
    """How the target's level moves, and how the size of the error does, where it is both clear and large."""
    assert scores.parts is not None
    tested, rows = scores.tested, scores.held_out(outcome)
    actual, predicted = rows.actual, rows.predicted
    ranks = time_rank[tested] - time_rank[tested].min()
    periods = ranks * _PERIODS // (int(ranks.max()) + 1)
    # Neighbouring rows are alike, so blocks of time are what counts as evidence.
    blocks = scores.parts[tested] if len(np.unique(scores.parts[tested])) >= _FEWEST_BLOCKS else np.arange(len(tested))
    if scores.study.history:  # Its parts are customers, who are in every period.
        blocks = blocks.astype(np.int64) * _PERIODS + periods
    sizes = np.abs(predicted - actual)
    level, error = (_movement(line, rows.weights, periods, blocks) for line in (actual, sizes))
    if level and level.highest - level.lowest < _SHIFT * min(actual.std(), np.sqrt(np.mean(sizes**2))):
        level = None
    if error and (error.highest < _ERROR_RATIO * error.lowest or error.highest < 1e-9 * actual.std()):
        error = None
    return level, error


def _movement(values: np.ndarray, weights: np.ndarray, periods: np.ndarray, blocks: np.ndarray) -> Movement | None:
    """An analysis of variance of the blocks' means between the periods."""
    from scipy.special import fdtrc  # Deferred: only a study in time order needs it.

    periods = np.unique(periods, return_inverse=True)[1]
    _, first, blocks = np.unique(blocks, return_index=True, return_inverse=True)
    block_means, period_of_block = _means(blocks, values, weights), np.unique(periods[first], return_inverse=True)[1]
    fitted = _means(period_of_block, block_means)[period_of_block]
    between, within = int(period_of_block.max()), len(first) - int(period_of_block.max()) - 1
    if between < 1 or within < 1 or not np.ptp(fitted):
        return None
    noise = max(np.sum((block_means - fitted) ** 2) / within, 1e-12 * fitted.var())
    if fdtrc(between, within, np.sum((fitted - fitted.mean()) ** 2) / between / noise) > _CHANCE:
        return None
    means = _means(periods, values, weights)
    return Movement(float(means.min()), float(means.max()))


def _means(groups: np.ndarray, values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    return np.bincount(groups, values if weights is None else values * weights) / np.bincount(groups, weights)
