"""Whether the series' forecasts are just added up, or first moved towards those of their totals."""

import numpy as np

from engine.methods.models.series.totals import reconciled
from engine.questions.forecast.cubes import Cubes

_LEAST_GAIN = 0.01  # Of the error, on average over the levels.
_MOST_LOSS = 0.002  # Of the series' own error.
_FEWEST_BACKTESTS, _SHARE_WON = 2, 0.65


def agreed(cubes: Cubes, forecasts: np.ndarray) -> tuple[np.ndarray, bool]:
    """The series' forecasts, and whether the last are reconciled. Each origin goes by the errors known by then."""
    panel, own = cubes.panel, forecasts[:, : cubes.panel.own]
    if np.isnan(forecasts[:, panel.own :]).all():
        return own, False
    variances = np.mean(cubes.made.expected_errors**2, axis=2)
    moved = np.array([reconciled(panel.totals.summing, *pair) for pair in zip(forecasts, variances)])
    moved = np.where(own == 0, 0, np.clip(moved, panel.floors[: panel.own, None], panel.ceiling))
    units = np.sqrt(variances[:-1, :, None])
    errors = np.abs([cubes.predicted(way) - cubes.actual for way in (own, moved)]) / np.where(units > 0, units, np.nan)
    by_level = np.stack([np.nansum(errors[:, :, level], axis=2) for level in panel.levels], axis=1)
    ticks = cubes.ticks[:, 0]
    is_moved = np.array([_helps(np.sum(by_level * (ticks < now), axis=3)) for now in (*ticks[:, 0], panel.next_tick)])
    return np.where(is_moved[:, None, None], moved, own), bool(is_moved[-1])


def _helps(errors: np.ndarray) -> bool:
    """They are indexed by way, level and origin."""
    plain, moved = errors[:, :, errors[0].all(axis=0)]
    if plain.shape[1] < _FEWEST_BACKTESTS:
        return False
    ratios = moved.sum(axis=1) / plain.sum(axis=1)
    is_steady = np.mean((moved / plain).mean(axis=0) < 1) >= _SHARE_WON
    return bool(is_steady and ratios.mean() < 1 - _LEAST_GAIN and ratios[0] < 1 + _MOST_LOSS)
