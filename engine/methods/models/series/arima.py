"""ARIMA(0,1,1), with a seasonal (0,1,1) or else a drift, by statsmodels' exact likelihood; and an autoregression."""

import numpy as np
from scipy.linalg import solve_toeplitz
from scipy.optimize import leastsq
from scipy.signal import lfilter
from statsmodels.tsa.arima_process import arma_acovf
from statsmodels.tsa.innovations.api import arma_innovations

from engine.methods.models.series.seasons import NO_PATTERN, recent_pattern

_TREND_KEPT = 0.7


def _polynomial(first: float, seasonal: float, season: int) -> np.ndarray:
    """(1 - first B)(1 - seasonal B^season), where B is one period back."""
    return np.convolve([1, -first], [1, *np.zeros(season - 1), -seasonal] if season > 1 else [1])


def fit_moving_average(changes: np.ndarray, season: int) -> np.ndarray:
    """The likeliest polynomial."""

    def polynomial(angles: np.ndarray) -> np.ndarray:
        return _polynomial(np.sin(angles[0]), np.sin(angles[-1]), season)

    def errors(angles: np.ndarray) -> np.ndarray:
        """Scaled so that the least squares are the greatest likelihood."""
        innovations, variances = arma_innovations(changes, ma_params=polynomial(angles)[1:], normalize=True)
        return innovations * np.exp(np.log(variances).mean() / 2)

    start = [0.6, 0.9][: 1 + (season > 1)]
    return polynomial(leastsq(errors, start, full_output=True, ftol=1e-3, maxfev=30, factor=1)[0])


def airline_forecast(values: np.ndarray, season: int, horizon: int) -> np.ndarray:
    differencing = _polynomial(1, 1, season)
    changes = np.convolve(values, differencing, "valid")
    # A drift counts only as far as it stands out from the noise.
    drift = 0.0 if season > 1 else changes.mean() ** 3 / (changes.mean() ** 2 + changes.var() / len(changes) + 1e-300)
    changes, coming = changes - drift, np.full(horizon, drift)
    if np.abs(changes).max() > 1e-9 * np.abs(values).max():
        covariances = arma_acovf([1], fit_moving_average(changes, season), len(changes) + horizon)
        weights = solve_toeplitz(covariances[: len(changes)], changes)
        coming += np.correlate(covariances[1:], weights[::-1], "valid")
    return lfilter([1], differencing, np.append(np.convolve(values, differencing)[: len(values)], coming))[-horizon:]


def _returning_forecast(values: np.ndarray, order: int, horizon: int) -> np.ndarray:
    """An autoregression about the trend, whose far lags are held back. It expects a swing to die away."""
    count, order = len(values), max(min(order, len(values) // 4), 1)
    slope, start = np.polyfit(np.arange(count), values, 1)
    swings = values - start - slope * np.arange(count)
    lags = np.lib.stride_tricks.sliding_window_view(swings[:-1], order)[:, ::-1]
    penalties = (0.03 + 1.8 * np.arange(order)) * swings.var() + 1e-12
    weights = np.linalg.solve(lags.T @ lags + np.diag(penalties), lags.T @ swings[order:])
    polynomial = np.append(
        1, -weights / max(np.abs(np.roots(np.append(1, -weights))).max(), 1) ** np.arange(1, order + 1)
    )
    coming = lfilter([1], polynomial, np.append(np.convolve(swings, polynomial)[:count], np.zeros(horizon)))[count:]
    return coming + start + slope * (count - 1 + _TREND_KEPT * np.arange(1, horizon + 1))


def arima_forecast(values: np.ndarray, season: int, horizon: int) -> np.ndarray:
    """The mean of three: two with a fixed pattern, and the airline model, in which the pattern moves."""
    pattern = recent_pattern(values, season)
    plain = pattern.removed_from(values)
    drifting = pattern.put_back(airline_forecast(plain, 1, horizon), len(values))
    is_sparse = np.median(values) == 0 and pattern is NO_PATTERN
    if season == 1 or is_sparse or len(values) < max(2 * season, season + 5):
        return drifting
    returning = pattern.put_back(_returning_forecast(plain, season + 1, horizon), len(values))
    if _suits_logs(values, season):
        return (drifting + returning + np.exp(airline_forecast(np.log(values), season, horizon))) / 3
    return (drifting + returning + airline_forecast(values, season, horizon)) / 3


def _suits_logs(values: np.ndarray, season: int) -> bool:
    """Whether its swings grow with its level."""
    if values.min() <= 0:
        return False
    to_errors = _polynomial(1, 1, season), _polynomial(0.5, 0.6, season)
    plain, logs = (lfilter(*to_errors, line - line[0])[season + 1 :] for line in (values, np.log(values)))
    return bool(logs @ logs * np.exp(2 * np.log(values[season + 1 :]).mean()) < plain @ plain)
