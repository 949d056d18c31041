"""The Theta method: simple smoothing about half of the trend."""

import numpy as np
from scipy.signal import lfilter

from engine.methods.models.series.seasons import recent_pattern

_RATES = (0.03, 0.06, 0.1, 0.15, 0.2, 0.27, 0.35, 0.45, 0.55, 0.67, 0.8, 0.9, 0.999)


def smoothing_errors(line: np.ndarray, rate: float) -> np.ndarray:
    """Those of simple smoothing one period ahead, from the first level that makes them least."""
    errors, fading = lfilter([1, -1], [1, rate - 1], line), (1 - rate) ** np.minimum(np.arange(len(line)), 100 / rate)
    return errors - fading * (errors @ fading) / (fading @ fading)


def theta_line(values: np.ndarray, horizon: int, trend_kept: float = 0.5) -> np.ndarray:
    """For a series with no season. Each rate of smoothing counts by how well it fits."""
    count, steps = len(values), np.arange(len(values))
    drift = np.cov(steps, values)[0, 1] / steps.var(ddof=1) * trend_kept
    line = values - drift * steps
    errors = np.array([smoothing_errors(line, rate) for rate in _RATES])
    squares = np.sum(errors**2, axis=1) + 1e-300
    level = np.average(
        line[-1] - (1 - np.array(_RATES)) * errors[:, -1], weights=(squares.min() / squares) ** (count / 4)
    )
    return level + drift * (count + np.arange(horizon))


def theta_forecast(values: np.ndarray, season: int, horizon: int, trend_kept: float = 0.5) -> np.ndarray:
    pattern = recent_pattern(values, season)
    return pattern.put_back(theta_line(pattern.removed_from(values), horizon, trend_kept), len(values))
