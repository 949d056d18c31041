"""The automatic model on lags, the calendar, holidays and known inputs. One fit serves every series and distance."""

from collections.abc import Sequence

import numpy as np

from engine.methods.models.blend.blending import BlendRegressor
from engine.methods.models.series.adjustment import Adjusted, centred_inputs
from engine.methods.models.series.panel import day_of_year
from engine.tables.formulas.date_functions import first_day, months_of, weekdays_of

_FEWEST_ROWS, _USUAL_ROWS, _MOST_ROWS = 40, 1_000, 12_000
_TESTED_SHARE = 0.25


class Lags:
    """The inputs of one series, for a period as it looked from an earlier origin."""

    def __init__(self, adjusted: Adjusted) -> None:
        self._past, self._values = adjusted.past, adjusted.values
        self._sums = np.cumsum(np.append(0, self._values))
        self.window = max(self._past.season, 3)
        self.unit = float(np.abs(self._values - self._mean(np.arange(len(self._values)) + 1, 4 * self.window)).mean())

    def _mean(self, origins: np.ndarray, periods: int) -> np.ndarray:
        """An origin is the number of periods that are known."""
        return (self._sums[origins] - self._sums[np.maximum(origins - periods, 0)]) / np.minimum(origins, periods)

    def level(self, origins: np.ndarray) -> np.ndarray:
        return self._mean(origins, 2 * self.window)

    def _same_place(self, origins: np.ndarray, periods: np.ndarray, season: int, count: int) -> np.ndarray:
        """The last few known values at each period's place in the season."""
        back = ((periods - origins) // season + 1 + np.arange(count)[:, None]) * season
        back = np.minimum(back, np.maximum(periods // season * season, back[0]))
        return np.where(periods >= back, self._values[np.maximum(periods - back, 0)], self.level(origins))

    def matrix(self, origins: np.ndarray, periods: np.ndarray) -> np.ndarray:
        past, level = self._past, self.level(origins)
        week = past.week or past.season
        alike = self._same_place(origins, periods, week, 6)
        lags = [alike[0], alike[:3].mean(axis=0), np.median(alike, axis=0)]
        lags += [self._mean(origins, periods) for periods in (self.window, 8 * self.window)]
        lines = [(line - level) / self.unit for line in lags]
        last_surprise = self._values[origins - 1] - self._same_place(origins - 1, origins - 1, week, 3).mean(axis=0)
        lines += [last_surprise / self.unit / (periods - origins + 1), periods - origins]
        if past.days is not None:
            days = past.days[periods]
            lines += [weekdays_of(days), days - first_day(months_of(days)), day_of_year(days)]
        if public := past.holidays.public:
            shares, is_usual = past.holidays.shares[periods, :public], past.holidays.is_usual[:public]
            lines += [shares @ is_usual, shares @ ~is_usual]
        inputs = centred_inputs(past)
        spread = np.abs(inputs[: len(self._values)]).mean(axis=0)
        return np.column_stack([*lines, inputs[periods] / np.where(spread > 0, spread, np.inf)])

    def examples(self, count: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The latest periods, each from a random distance: their inputs, their targets and how long ago they were."""
        known = np.flatnonzero(self._past.is_known)
        known = known[known > 2 * self.window]
        periods = np.resize(known[::-1], min(count, len(known) * min(self._past.horizon, 4)))
        origins = periods - random.integers(np.minimum(self._past.horizon, periods - 2 * self.window))
        targets = (self._values[periods] - self.level(origins)) / self.unit
        return self.matrix(origins, periods), targets, len(self._values) - periods


def lag_forecasts(series: Sequence[Adjusted], seed: int) -> list[np.ndarray | None]:
    """The series end at the same time. None for one that is too short or never varies."""
    usable = {at: lags for at, lags in enumerate(map(Lags, series)) if lags.unit > 0}
    usable = {at: lags for at, lags in usable.items() if series[at].past.is_known[2 * lags.window + 1 :].any()}
    random, each = np.random.default_rng(seed), max(min(_USUAL_ROWS, _MOST_ROWS // max(len(usable), 1)), 12)
    examples = [lags.examples(each, random) for lags in usable.values()]
    if sum(len(targets) for _, targets, _ in examples) < _FEWEST_ROWS:
        return [None] * len(series)
    matrix, targets, ages = map(np.concatenate, zip(*examples))
    is_recent = ages <= np.quantile(ages, _TESTED_SHARE)
    if is_recent.all():
        return [None] * len(series)
    model = BlendRegressor(seed).fit(matrix, targets, [(np.flatnonzero(~is_recent), np.flatnonzero(is_recent))])
    horizon, forecasts = series[0].past.horizon, list[np.ndarray | None]([None] * len(series))
    for at, lags in usable.items():
        origins = np.full(horizon, len(series[at].values))
        forecasts[at] = lags.level(origins) + lags.unit * model.predict(
            lags.matrix(origins, origins + np.arange(horizon))
        )
    return forecasts
