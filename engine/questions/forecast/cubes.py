"""The backtests as arrays, each indexed by origin, series and distance, and NaN where nothing was tested."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from engine.methods.models.catalogue import BASELINE
from engine.methods.models.series.panel import Panel, Shock
from engine.methods.models.series.shocks.zeros import runs_of
from engine.questions.forecast.origin_loop import Made
from engine.questions.forecast.planning import ForecastPlan

_MOST_UNKNOWN = 0.1  # The share of a total's forecast that may be of series whose outcome is not known.
_TO_SETTLE = 2  # Periods after a lasting change, before a forecast can be expected to have seen it.


class Cubes:
    """The forecast itself, whose origin is the last of those in `made`, is in none of these."""

    def __init__(self, plan: ForecastPlan, made: Made) -> None:
        panel, rows = plan.panel, plan.dataset.rows
        self.panel, self.made, offsets = panel, made, np.array(plan.offsets)
        origin = np.repeat(np.arange(len(plan.splits)), [len(split.test) for split in plan.splits])
        series = panel.series_of(rows)
        self.before_end = (panel.starts + panel.lengths)[series] - rows
        self.cases = origin, series, offsets[origin] - self.before_end  # Of the plan's rows.
        self.places = (panel.lengths[:, None] + np.arange(panel.horizon)) - offsets[:, None, None]  # In each series.
        self.ticks = self.places + panel.first_ticks[:, None]
        self.expected = made.expected_errors[:-1]
        values = panel.values[panel.starts[:, None] + self.places.clip(0)]
        self._own = np.where(np.isnan(self.expected), np.nan, values)[:, : panel.own]

    def _summed(self, lines: np.ndarray) -> np.ndarray:
        return np.array([self.panel.with_totals(line) for line in lines])

    @cached_property
    def is_tested(self) -> np.ndarray:
        sizes = np.nan_to_num(np.abs(self.made.by_model[BASELINE.model][:-1, : self.panel.own]))
        known, unknown = (self._summed(sizes * (np.isnan(self._own) == side)) for side in (False, True))
        is_tested = (unknown <= _MOST_UNKNOWN * (known + unknown)) & (self._summed(~np.isnan(self._own)) > 0)
        is_tested[:, : self.panel.own] = False
        is_tested[self.cases] = True
        return is_tested & ~np.isnan(self.expected)

    @cached_property
    def actual(self) -> np.ndarray:
        return np.where(self.is_tested, self._summed(self._own), np.nan)

    def predicted(self, forecasts: np.ndarray) -> np.ndarray:
        """From those of the series alone. A total is of the series whose outcome is known, as its actual value is."""
        return np.where(self.is_tested, self._summed(np.where(np.isnan(self._own), np.nan, forecasts[:-1])), np.nan)

    @cached_property
    def are_shocked(self) -> list[np.ndarray]:
        """As it looked from each origin and at last: which errors a shock made, or a stretch that the user ignores."""
        found, ignored = [], list(_ignored(self.panel))
        for shocks in self.made.shocks:
            found.append(is_shocked := np.zeros(self.places.shape, bool))
            for series, shock in (*ignored, *((one, shock) for one, own in shocks.items() for shock in own)):
                is_shocked[:, series] |= _made_by(shock, self.places[:, series])
        return found


def _ignored(panel: Panel) -> Iterable[tuple[int, Shock]]:
    runs = runs_of(panel.is_ignored)
    owners = panel.series_of(np.array([start for start, _ in runs], int)).tolist()
    for series, (start, stop) in zip(owners, runs):
        yield series, Shock("dip", start - panel.starts[series], stop - panel.starts[series], 0)


def _made_by(shock: Shock, places: np.ndarray) -> np.ndarray:
    origins = places[:, :1]
    if shock.kind in ("shift", "launch"):
        start = shock.start if shock.kind == "shift" else shock.stop
        return (places >= start) & (origins <= start + _TO_SETTLE)
    is_cut_inside = (origins > shock.start) & (origins <= shock.stop) & (shock.stop - shock.start > 1)
    return ((places >= shock.start) & (places < shock.stop)) | is_cut_inside
