"""Widening a forecast's expected errors into 95% ranges, by how its backtests went.

The constants were set on the collections that docs/forecasting.md names, and are measured on others.
"""

import numpy as np

_USUAL_FACTOR = 1.8  # Of the expected error, where there is no backtest to go by.
_USUAL_WEIGHT = 3.0  # As many forecasts.
_HELD = 0.95
_RELIEF = 0.05  # A backtest that lacked a share of the history errs more, so the level falls by this much of it.
_WIDEST = 25.0
_MOST_DOUBT = 1.2


def range_factor(ratios: np.ndarray, horizon: int, lacked: float = 0.0) -> float:
    """`ratios` are the sizes of errors over their expected sizes. The errors of one forecast mostly move together."""
    if not len(ratios):
        return _USUAL_FACTOR * _MOST_DOUBT
    forecasts = len(ratios) / horizon
    # The largest of a few falls short of the 95th in a hundred, so the level rises as in conformal prediction.
    level = (_HELD - _RELIEF * lacked) * (1 + 0.5 / (forecasts * np.sqrt(horizon)))
    found = float(np.clip(max(np.quantile(ratios, min(level, 1)), 1.5 * np.median(ratios)), 1e-3, _WIDEST))
    # A few large errors prove more than a few small ones do.
    weight = _USUAL_WEIGHT if found < _USUAL_FACTOR else _USUAL_WEIGHT / 4
    doubt = min(1 + 2 / forecasts**2, _MOST_DOUBT)
    return doubt * (forecasts * found + weight * _USUAL_FACTOR) / (forecasts + weight)


def backtest_factors(ratios: np.ndarray, ticks: np.ndarray, origins: np.ndarray, horizon: int) -> np.ndarray:
    """For each origin, which is a first unknown tick, from those errors alone that were known by then."""
    distinct, own = np.unique(origins, return_inverse=True)
    is_usable = ~np.isnan(ratios)
    order = np.argsort(ticks[is_usable], kind="stable")
    ratios, counts = ratios[is_usable][order], np.searchsorted(ticks[is_usable][order], distinct)
    return np.array([range_factor(ratios[:count], horizon) for count in counts])[own]
