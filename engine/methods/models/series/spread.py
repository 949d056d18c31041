"""How large a series' errors are likely to be at each distance, before the backtests correct it."""

import numpy as np
from scipy.signal import lfilter

from engine.methods.models.series.adjustment import Adjusted
from engine.methods.models.series.seasons import recent_pattern

_RATES = (0.03, 0.1, 0.25, 0.5, 1.0)
_LEAST_LASTING = 0.1
_PERIODS_TO_SETTLE = 3


def _levels(line: np.ndarray, rate: float) -> np.ndarray:
    start = line[: round(1 / rate)].mean()
    return start + lfilter([rate], [1, rate - 1], line - start)


def expected_errors(adjusted: Adjusted) -> tuple[np.ndarray, float]:
    """From those of simple smoothing within the history, the latest counting most. They rise with the distance.

    With the share of the first one's variance that is noise, which no other period has in common with it.
    """
    past, count = adjusted.past, len(adjusted.values)
    steps = np.arange(1, past.horizon + 1)
    if past.has_ended or past.repeats:
        return np.zeros(past.horizon), 0.0
    if count < 4:
        return np.abs(adjusted.values).max() / 2 * np.sqrt(steps), 0.0
    pattern = recent_pattern(adjusted.values, past.season)
    plain = pattern.removed_from(adjusted.values)
    is_relative = plain.min() > 0.1 * plain.mean() > 0
    line = np.log(plain) if is_relative else plain
    drift = (line[count // 2 :].mean() - line[: count // 2].mean()) / (count / 2)
    line = line - drift / 2 * np.arange(count)
    rate = min(_RATES, key=lambda rate: np.sum((line[1:] - _levels(line, rate)[:-1]) ** 2))
    levels = _levels(line, rate)
    weights = 0.5 ** (np.arange(count)[::-1] / max(count / 3, 8)) * (past.is_known + 1e-9)
    tried = np.unique(np.geomspace(1, max(min(past.horizon, count // 3), 1), 8).round().astype(int))
    squares = [np.average((line[step:] - levels[:-step]) ** 2, weights=weights[step:]) for step in tried]
    squares = np.interp(steps, tried, np.maximum.accumulate(squares)) * np.maximum(steps / tried[-1], 1)
    # What was estimated from the history fits it too well, and a trend's error grows with the distance.
    errors = np.sqrt(squares * (1 + 2 * (len(pattern.indices) + steps) / count))
    if (since := past.since_last_shift) is not None:  # Few periods have shown the new level, or its swings.
        errors = errors * np.sqrt(1 + _PERIODS_TO_SETTLE / since)
    level = np.full(past.horizon, np.exp(levels[-1] + drift / 2 * count) if is_relative else 1.0)
    if pattern.is_ratio:
        level = pattern.put_back(level, count)
    errors = np.maximum.accumulate(errors * (adjusted.restored(level) - adjusted.restored(0 * level)))
    return errors * (1 + steps / 1e4), 1 - max(rate, _LEAST_LASTING)


def expected_sum_errors(errors: np.ndarray, noise: np.ndarray, span: slice) -> np.ndarray:
    """The last axis of `errors` is the distance. The noise of the periods partly cancels, and the rest adds up."""
    own = errors[..., 0] ** 2 * noise
    shared = np.sqrt(np.maximum(errors[..., span] ** 2 - own[..., None], 0))
    return np.sqrt(shared.sum(axis=-1) ** 2 + shared.shape[-1] * own)
