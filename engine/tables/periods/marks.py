"""Periods that the user names, such as "Mar 2020..May 2020@North"."""

import re
from dataclasses import dataclass

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import name_key
from engine.tables.periods.calendars import Calendar
from engine.tables.periods.spellings import Spelling
from engine.tables.values.dates import read_date, seconds_covered

THROUGH, OF = "..", "@"


@dataclass(frozen=True)
class Mark:
    first: int  # A tick.
    last: int
    series: str = ""  # Its name, unless the mark is for them all.

    def is_for(self, name: str) -> bool:
        return not self.series or name_key(self.series) == name_key(name)

    def text(self, calendar: Calendar) -> str:
        when = THROUGH.join(dict.fromkeys(map(calendar.label, (self.first, self.last))))
        return when + (OF + self.series) * bool(self.series)


def _stretch_named(text: str, calendar: Calendar, spelling: Spelling, order: str | None) -> tuple[float, float]:
    """Its start and its length."""
    if not np.isnan(time := spelling.time_of(text)):
        return time, 0
    if not calendar.days:
        return (float(text) if re.fullmatch(r"-?\d+(\.\d+)?", text) else np.nan), 0
    if re.fullmatch(r"\d{4}", text):
        start, end = (read_date(f"{day} {text}")[0] for day in ("1 Jan", "31 Dec"))
        return start, end - start + 1
    day_first, month_first = read_date(text)
    if abs(day_first - month_first) > 0 and not order:
        raise UserError(f'In "{text}", the day or the month could come first.', "Write it as 2025-01-31.", "time")
    is_month_first = np.isnan(day_first) or (order == "mdy" and not np.isnan(month_first))
    return month_first if is_month_first else day_first, seconds_covered(text)


def ticks_named(text: str, calendar: Calendar, spelling: Spelling, order: str | None = None) -> tuple[int, int]:
    """The first and the last period of a date, a month, a quarter or a year, or from one of those to another."""
    ticks: list[int] = []
    for end in re.split(rf"{re.escape(THROUGH)}| to ", text):
        start, length = _stretch_named(end.strip(), calendar, spelling, order)
        if np.isnan(start):
            raise UserError(f'"{text}" names no {calendar.unit}.', "Write it as the forecast does.", "time")
        first, last = calendar.ticks(np.array([start, start + length])).tolist()
        near = np.arange(first - 1, last + 2)
        ticks += near[(calendar.times(near) >= start) & (calendar.times(near) < start + length)].tolist() or [first]
    return min(ticks), max(ticks)


def read_mark(text: str, calendar: Calendar, spelling: Spelling) -> Mark:
    when, _, series = text.partition(OF)
    return Mark(*ticks_named(when, calendar, spelling), series.strip())
