"""Forecasting from one origin. A forecast that cannot be made is NaN, so that one series never stops the rest."""

import warnings
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from engine.methods.models.catalogue import BASELINE, LAST, MODELS, SEASONAL
from engine.methods.models.naive import last_known
from engine.methods.models.series.adjustment import Adjusted, adjust
from engine.methods.models.series.panel import Panel, Past
from engine.methods.models.series.shocks import repaired
from engine.methods.splits.splitters import Split
from engine.study.choices import Choice

_FEWEST_PERIODS = 6
_MOST_PERIODS, _MOST_SEASONS = 364, 14  # Whichever is more. What came before hardly counts, but takes time.
_WILDEST = 20  # Times the largest value so far.


def plain_forecasts(past: Past, season: int) -> dict[Choice, np.ndarray]:
    """Those that need no model. They repeat values that were really seen, but no shock."""
    known, steps = np.flatnonzero(past.is_known), np.arange(len(past.values) + past.horizon)
    seen = np.resize(past.values, len(steps)), np.ones(len(steps)), steps, Split(known, steps[-past.horizon :], 0)
    mean = np.full(past.horizon, past.values[known].mean())
    naive = {LAST: last_known(*seen), SEASONAL: last_known(*seen, [steps % season])}
    return {BASELINE.model: mean} | {choice: line * (not past.has_ended) for choice, line in naive.items()}


def _finished(adjusted: Adjusted, forecast: np.ndarray | None) -> np.ndarray:
    past = adjusted.past
    if past.has_ended:
        return np.zeros(past.horizon)
    if past.repeats:
        return np.resize(past.values[-past.repeats :], past.horizon)
    if forecast is None or not np.abs(forecast).max() <= _WILDEST * np.abs(adjusted.values).max():
        return np.full(past.horizon, np.nan)
    forecast = adjusted.restored(forecast)
    forecast = np.where(past.is_closed, 0, forecast)
    return np.clip(forecast, 0 if past.values.min() >= 0 else -np.inf, past.ceiling)


def own_forecast(adjusted: Adjusted, choice: Choice, **settings: float) -> np.ndarray:
    """By a model that sees this one series."""
    past, forecast = adjusted.past, None
    values = adjusted.values[-max(_MOST_PERIODS, _MOST_SEASONS * past.season) :]
    unit = np.abs(values).mean()
    if np.ptp(values) <= 1e-12 * unit:
        forecast = np.full(past.horizon, values[-1])
    elif past.is_known.sum() >= _FEWEST_PERIODS and not (past.has_ended or past.repeats):
        function = MODELS[choice.name].imported("series")
        with suppress(ValueError, ArithmeticError), warnings.catch_warnings(action="ignore"):
            forecast = unit * function(values / unit, past.season, past.horizon, **settings)
    return _finished(adjusted, forecast)


def pooled_forecasts(panel: Panel, series: Sequence[int], offset: int, choice: Choice, seed: int) -> np.ndarray:
    """By a model that learns from all these series. They must end together, or one would show it another's future."""
    adjusted = [adjust(repaired(panel.past(one, offset))) for one in series]
    forecasts = MODELS[choice.name].imported("series")(adjusted, seed)
    return np.array(list(map(_finished, adjusted, forecasts))).reshape(len(series), panel.horizon)
