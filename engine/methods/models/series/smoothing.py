"""Exponential smoothing, on statsmodels."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from statsmodels.tsa.exponential_smoothing.ets import ETSModel

from engine.methods.models.series.seasons import NO_PATTERN, Pattern, early_pattern, recent_pattern
from engine.methods.models.series.theta import theta_line

# The values that are tried. The trend's rate is a share of the level's, and the season's of what that leaves.
_LEVEL_RATES = (0.005, 0.02, 0.05, 0.1, 0.15, 0.22, 0.3, 0.4, 0.5, 0.62, 0.75, 0.87, 0.999)
_TREND_RATES = (0.0, 0.02, 0.05, 0.12, 0.3, 0.6)
_SEASON_RATES = (0.0, 0.05, 0.12, 0.25, 0.4, 0.7)
_DAMPINGS = (0.8, 0.9, 0.95, 0.98)
_FIRST_VALUES = 10
_BLOCK, _FEWEST_BLOCKS = 3, 8


@dataclass(frozen=True)
class _Form:
    """One of the kinds of trend, with the values that its parameters may take."""

    trend_rates: Sequence[float]
    dampings: Sequence[float]
    parameters: int


_FORMS = _Form((0.0,), (0.0,), 2), _Form(_TREND_RATES, _DAMPINGS, 5), _Form(_TREND_RATES, (1.0,), 4)


class _Smoother:
    """The parameters are sought over a grid, which takes a small part of the time of statsmodels' own search."""

    def __init__(self, values: np.ndarray, pattern: Pattern, form: _Form) -> None:
        self._values, self._pattern, self._form = values, pattern, form
        self._is_seasonal, self._is_relative = len(pattern.indices) > 1, values.min() > 0.1 * values.mean() > 0
        first = pattern.removed_from(values)[: max(_FIRST_VALUES, 2 * len(pattern.indices))]
        steps = np.arange(1, len(first) + 1)
        slope = np.cov(steps, first)[0, 1] / steps.var(ddof=1) * any(form.dampings)
        self._model = ETSModel(
            values,
            trend="add",
            damped_trend=True,
            seasonal=("mul" if pattern.is_ratio else "add") if self._is_seasonal else None,
            seasonal_periods=len(pattern.indices),
            initialization_method="known",
            initial_level=first.mean() - slope * steps.mean(),
            initial_trend=slope,
            initial_seasonal=pattern.indices,
        )

    def _smooth(self, level: float, trend: float, season: float, damping: float) -> tuple[np.ndarray, np.ndarray]:
        seasonal = [season * (1 - level)] * self._is_seasonal
        return self._model.smooth([level, trend * level, *seasonal, damping], return_raw=True)

    def _deviance(self, *rates: float) -> float:
        """With errors of one size or, where that is likelier, in proportion to the level."""
        fitted = self._smooth(*rates)[0]
        errors = self._values - fitted
        spread = errors @ errors
        if self._is_relative and fitted.min() > 0:
            shares = errors / fitted
            spread = min(spread, shares @ shares * np.exp(2 * np.log(fitted).sum() / len(fitted)))
        return len(errors) * np.log(spread + 1e-20) if np.isfinite(spread) else np.inf

    def forecast(self, horizon: int) -> tuple[float, np.ndarray]:
        """With its corrected Akaike criterion."""
        form, count = self._form, len(self._values)
        grids = _LEVEL_RATES, form.trend_rates, _SEASON_RATES if self._is_seasonal else (0.0,), form.dampings
        deviance, rates = _lowest(self._deviance, grids)
        states = self._smooth(*rates)[1]
        line = states[-1, 0] + states[-1, 1] * np.cumsum(rates[-1] ** np.arange(1, horizon + 1))
        if self._is_seasonal:
            line = Pattern(states[-len(self._pattern.indices) :, 2], self._pattern.is_ratio).put_back(line, 0)
        return deviance + 2 * form.parameters * count / max(count - form.parameters - 1, 0.1), line


def _lowest(cost: Callable[..., float], grids: Sequence[Sequence[float]]) -> tuple[float, list[float]]:
    """Steps along each grid in turn, for as long as the cost falls."""
    costs: dict[tuple[int, ...], float] = {}

    def cost_at(place: tuple[int, ...]) -> float:
        if place not in costs:
            costs[place] = cost(*(grid[at] for grid, at in zip(grids, place)))
        return costs[place]

    others = [len(grid) // 3 for grid in grids[1:]]
    best, before = min(((at, *others) for at in range(1, len(grids[0]), 3)), key=cost_at), None
    while best != before:
        before = best
        for axis, step in itertools.product(range(len(grids)), (-1, 1)):
            while 0 <= best[axis] + step < len(grids[axis]):
                moved = (*best[:axis], best[axis] + step, *best[axis + 1 :])
                if not cost_at(moved) < cost_at(best):
                    break
                best = moved
    return costs[best], [grid[at] for grid, at in zip(grids, best)]


def _by_all_forms(values: np.ndarray, pattern: Pattern, horizon: int) -> np.ndarray:
    """With no trend, a fading one and a lasting one, weighted by how well each fits."""
    criteria, lines = zip(*(_Smoother(values, pattern, form).forecast(horizon) for form in _FORMS))
    return np.average(lines, axis=0, weights=np.exp((min(criteria) - np.array(criteria)) / 4))


def smoothing_forecast(values: np.ndarray, season: int, horizon: int) -> np.ndarray:
    """Months are also smoothed three at a time, which shows the trend through less noise."""
    forecast = _by_all_forms(values, early_pattern(values, season), horizon)
    if season != 12 or len(values) < _BLOCK * _FEWEST_BLOCKS:
        return forecast
    pattern, ahead = recent_pattern(values, season), horizon // _BLOCK + 2
    blocks = pattern.removed_from(values)[len(values) % _BLOCK :].reshape(-1, _BLOCK).mean(axis=1)
    coming = (_by_all_forms(blocks, NO_PATTERN, ahead) + theta_line(blocks, ahead)) / 2
    line = np.interp(np.arange(horizon), _BLOCK * (np.arange(ahead) + 0.5) - 0.5, coming)
    return (forecast + pattern.put_back(line, len(values))) / 2
