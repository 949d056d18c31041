"""The stretches that a forecast is summed over, such as its quarters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.methods.models.series.panel import Panel
from engine.tables.periods.business import FiscalPeriods
from engine.tables.periods.spacing import GridPeriod, asked_calendar
from engine.tables.periods.spellings import week_name

_MOST_OF_A_KIND = 16
_KINDS: tuple[tuple[GridPeriod, float], ...] = (
    ("week", 6),
    ("month", 27),
    ("quarter", 80),
    ("year", 300),
)  # For periods of fewer days.


@dataclass(frozen=True)
class Span:
    """Its periods are counted from the forecast's first, so one that is under way starts below zero."""

    label: str
    start: int
    stop: int

    @property
    def in_a_sentence(self) -> str:
        return self.label.replace("The ", "the ")

    @property
    def is_a_sum(self) -> bool:
        return self.stop - self.start > 1

    @property
    def coming(self) -> slice:
        return slice(max(self.start, 0), self.stop)


def spans_of(panel: Panel) -> tuple[Span, ...]:
    """The shorter kinds first. One of them has all the periods to come."""
    calendar, horizon, first = panel.calendar, panel.horizon, panel.next_tick
    if horizon == 1:
        return ()
    spans, is_calendar = [], calendar.days and calendar.namer in (None, week_name) and panel.is_current.all()
    if is_calendar and not isinstance(calendar, FiscalPeriods):
        steps = np.arange(-round(400 / calendar.days) - 1, horizon + 1)
        times = calendar.times(first + steps)
        for longer in (asked_calendar(kind, times) for kind, most_days in _KINDS if calendar.days < most_days):
            ticks, places = np.unique(longer.ticks(times), return_index=True)
            own = zip(ticks.tolist(), steps[places].tolist(), steps[places[1:]].tolist())
            name = "The week of {}" if longer.days == 7 else "{}"
            found = [Span(name.format(longer.label(tick)), start, stop) for tick, start, stop in own if stop > 0]
            spans += [one for one in found[:_MOST_OF_A_KIND] if one.start >= -panel.lengths.max()]
    elif calendar.season == 12 and horizon > 3:
        spans.append(Span(f"The next {calendar.counted(3)}", 0, 3))
    whole = Span(f"The next {calendar.counted(horizon)}", 0, horizon)
    spans += [whole] * all((one.start, one.stop) != (0, horizon) for one in spans)
    return tuple(spans)


def main_span(panel: Panel, spans: Sequence[Span]) -> Span:
    """The one to report: the next whole quarter or month or, failing those, all the periods to come."""
    calendar, ahead = panel.calendar, [span for span in spans if span.start >= 0]
    if not ahead or calendar.days > 80 or calendar.unit in ("quarter", "year"):
        return Span(calendar.label(panel.next_tick), 0, 1)

    def first_of(fewest: int, most: int) -> list[Span]:
        return [span for span in ahead if fewest <= (span.stop - span.start) * (calendar.days or 30) <= most][:1]

    return [*first_of(83, 99), *first_of(27, 36), ahead[-1]][0]
