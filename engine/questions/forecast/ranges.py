"""One candidate's ranges: of its series, of their totals, and of the sums over time."""

from collections.abc import Sequence

import numpy as np

from engine.methods.models.series.spread import expected_sum_errors
from engine.questions.forecast.calibration import backtest_factors, range_factor
from engine.questions.forecast.cubes import Cubes
from engine.questions.forecast.spans import Span

_DAYS_TILL_SURE = 365  # Until it has been idle this long, a series that has ended may yet come back.


class Ranges:
    """The series are scaled together, and so are the totals of each level, by the errors of their own sums."""

    def __init__(self, cubes: Cubes, errors: np.ndarray) -> None:
        self._cubes, self._errors, panel = cubes, errors, cubes.panel
        self._ratios = np.abs(errors) / np.where(cubes.expected > 0, cubes.expected, np.nan)
        self._lacked = float(np.mean(1 - cubes.places[(*cubes.cases[:2], 0)] / panel.lengths[cubes.cases[1]]))

    def _factors(self, ratios: np.ndarray, together: int) -> np.ndarray:
        """For each series. So many of its ratios make up one forecast."""
        factors = np.zeros(len(self._cubes.panel))
        for level in self._cubes.panel.levels:
            own = ratios[:, level]
            factors[level] = range_factor(own[~np.isnan(own)], together, self._lacked)
        return factors

    def held(self) -> np.ndarray:
        """Whether each tested value lay in the range that would have been given at its origin."""
        cubes, factors = self._cubes, np.zeros(self._errors.shape[:2])
        for origin, is_shocked in enumerate(cubes.are_shocked[:-1]):
            usable = np.where(is_shocked, np.nan, self._ratios)
            for level in cubes.panel.levels:
                ratios, ticks = usable[:, level], cubes.ticks[:, level]
                firsts = ticks[origin, :, 0]
                factors[origin, level] = backtest_factors(ratios.ravel(), ticks.ravel(), firsts, cubes.panel.horizon)
        return np.abs(self._errors) <= cubes.expected * factors[..., None] + 1e-9 * np.abs(cubes.actual)

    def _within_limits(self, middle: np.ndarray, reach: np.ndarray, periods: np.ndarray | int) -> np.ndarray:
        panel = self._cubes.panel
        low, high = np.maximum(middle - reach, panel.floors[:, None]), middle + reach
        for series, shocks in self._cubes.made.shocks[-1].items():
            if (last := shocks[-1]).stop == panel.lengths[series] and last.kind == "closure":
                low[series] = np.minimum(low[series], 0)
            elif last.kind == "end" and (last.stop - last.start) * (panel.calendar.days or 31) < _DAYS_TILL_SURE:
                high[series] = np.maximum(high[series], last.usual * periods)
        return np.array([low, np.minimum(high, panel.ceiling * periods)])

    def of_periods(self, predicted: np.ndarray) -> np.ndarray:
        """The low ends and the high ones."""
        ratios = np.where(self._cubes.are_shocked[-1], np.nan, self._ratios)
        factors = self._factors(ratios, self._cubes.panel.horizon)
        return self._within_limits(predicted, self._cubes.made.expected_errors[-1] * factors[:, None], 1)

    def of_spans(self, predicted: np.ndarray, spans: Sequence[Span]) -> np.ndarray:
        """The same, for the sums of their periods to come."""
        made, errors = self._cubes.made, np.where(self._cubes.are_shocked[-1], np.nan, self._errors)
        sums, reach = np.zeros((2, len(predicted), len(spans)))
        for at, span in enumerate(one.coming for one in spans):
            expected = expected_sum_errors(made.expected_errors, made.noise, span)
            ratios = np.abs(errors[..., span].sum(axis=2)) / np.where(expected[:-1] > 0, expected[:-1], np.nan)
            sums[:, at], reach[:, at] = predicted[:, span].sum(axis=1), expected[-1] * self._factors(ratios, 1)
        return self._within_limits(sums, reach, np.array([one.stop - one.coming.start for one in spans]))
