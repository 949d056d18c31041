"""Estimates that a shock cannot lead astray: of a season's pattern, and of a step."""

import numpy as np
from scipy.ndimage import median_filter
from scipy.signal import lfilter

from engine.methods.models.series.theta import smoothing_errors

NEAR_SEASONS = 9
_RATES = (0.03, 0.12, 0.3, 0.55, 0.999)


def medians_by_place(rest: np.ndarray, length: int) -> np.ndarray:
    """Of the nearest seasons, since a pattern changes. Of two that disagree, the one nearer to zero is believed."""
    turns, count = -(-len(rest) // length), len(rest)
    if turns > NEAR_SEASONS + 2:
        grid = np.append(rest[count % length or length : length], rest).reshape(turns, length)
        return median_filter(grid, (NEAR_SEASONS, 1), mode="mirror").ravel()[-count:]
    grid = np.append(rest, np.full(turns * length - count, np.nan)).reshape(turns, length)
    seen = np.sum(~np.isnan(grid), axis=0)
    ordered = np.sort(np.vstack([grid, np.where(seen < 3, 0, np.nan)]), axis=0)
    seen, places = seen + (seen < 3), np.arange(length)
    medians = (ordered[(seen - 1) // 2, places] + ordered[seen // 2, places]) / 2
    return np.resize(np.where(seen < 3, 0, medians), count)


def likeliest_shift(line: np.ndarray, lasting: int, noise: float) -> tuple[int, float, float]:
    """Where, how large, and the evidence for it, under simple smoothing with a drift.

    A step leaves errors that fade at the rate of smoothing. All the errors are regressed on that shape at once.
    It must have lasted this many periods.
    """
    count, steps = len(line), np.arange(len(line))
    without, best = np.inf, (np.inf, 0, 0.0)
    for rate in _RATES:
        errors = smoothing_errors(line, rate)
        drift = smoothing_errors(steps.astype(float), rate)
        errors = errors - drift * (errors @ drift) / (drift @ drift)
        pulls, with_drift = lfilter([1], [1, rate - 1], np.array([errors, drift])[:, ::-1])[:, ::-1]
        fading = (1 - rate) ** np.minimum(steps, 100 / rate)
        weights = np.cumsum(fading**2)[::-1]
        weights = weights - with_drift**2 / (drift @ drift) - (fading * weights) ** 2 / (fading @ fading)
        weights = np.maximum(weights, 1e-9)
        gains = pulls**2 / weights * ((steps > lasting) & (steps <= count - lasting))
        at, squares = int(gains.argmax()), float(errors @ errors)
        without, best = min(without, squares), min(best, (squares - gains[at], at, pulls[at] / weights[at]))
    floor = count * (noise / 4) ** 2 + 1e-300
    return best[1], best[2], count * float(np.log((without + floor) / (max(best[0], 0) + floor)))
