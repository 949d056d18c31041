"""The series as arrays, and the view of one of them from an origin."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.methods.models.series.days_off import Holidays
from engine.methods.models.series.seasons import find_pattern
from engine.tables.periods.calendars import Calendar, Season, days_of

_LONGEST_SMOOTHED = 48  # A longer season has too many places for a model to follow each.


@dataclass(frozen=True, eq=False)
class Past:
    """All that a model is given. Only `values` ends at the origin: the rest is known in advance, and runs on."""

    values: np.ndarray  # With the gaps filled.
    is_known: np.ndarray
    horizon: int
    season: int  # The one that the models follow themselves, or 1.
    cycles: dict[Season, np.ndarray]  # The longer seasons, with each period's place in them.
    holidays: Holidays
    inputs: np.ndarray  # A column for each line.
    days: np.ndarray | None  # Since 1970.

    @property
    def week(self) -> int:
        """Its length if it is one of the longer seasons, as it is for hours; otherwise 0."""
        return next((cycle.length for cycle in self.cycles if cycle.name == "week"), 0)


@dataclass(frozen=True, eq=False, kw_only=True)
class Panel:
    """Its rows are those of the series table: each series' history, and then its periods to come."""

    calendar: Calendar
    horizon: int
    first_ticks: np.ndarray
    lengths: np.ndarray  # Of the histories.
    values: np.ndarray
    inputs: np.ndarray
    input_names: list[tuple[str, str]]  # For each line, its column and its label, if it has one.
    holidays: Holidays  # From the earliest tick.

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.lengths + self.horizon) - self.lengths - self.horizon

    @cached_property
    def is_current(self) -> np.ndarray:
        """Whether each series runs to the table's last period."""
        return self.first_ticks + self.lengths == (self.first_ticks + self.lengths).max()

    @cached_property
    def _first_tick(self) -> int:
        return int(self.first_ticks.min())

    @property
    def coming_rows(self) -> np.ndarray:
        return ((self.starts + self.lengths)[:, None] + np.arange(self.horizon)).ravel()

    def series_of(self, rows: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.starts, rows, side="right") - 1

    def ticks_of(self, rows: np.ndarray) -> np.ndarray:
        return rows + (self.first_ticks - self.starts)[self.series_of(rows)]

    def history(self, series: int, offset: int = 0) -> np.ndarray:
        """Up to this many periods before its end."""
        return self.values[self.starts[series] :][: max(self.lengths[series] - offset, 0)]

    def past(self, series: int, offset: int = 0) -> Past:
        """This is the only door from the rows to a model, so nothing after the origin can reach one."""
        calendar, known = self.calendar, self.history(series, offset)
        count, first = len(known) + self.horizon, int(self.first_ticks[series])
        ticks, season = np.arange(first, first + count), calendar.season if calendar.season <= _LONGEST_SMOOTHED else 1
        days = days_of(calendar.times(ticks)) if calendar.days else None
        shares = (
            self.holidays.shares[first - self._first_tick :][:count] if self.holidays.names else np.zeros((count, 0))
        )
        return Past(
            values=filled(known, calendar.season),
            is_known=~np.isnan(known),
            horizon=self.horizon,
            season=season,
            cycles={cycle: _places(cycle, ticks, days) for cycle in calendar.seasons if cycle.length > season},
            holidays=Holidays(self.holidays.names, self.holidays.is_usual, shares),
            inputs=self.inputs[self.starts[series] :][:count],
            days=days,
        )


def day_of_year(days: np.ndarray) -> np.ndarray:
    """From 0, and the same for a date after February whether or not it is in a leap year."""
    years = days.astype("datetime64[D]").astype("datetime64[Y]")
    first, next_first = (year.astype("datetime64[D]").astype(np.int64) for year in (years, years + 1))
    return days - first - ((next_first - first == 366) & (days - first > 58))


def _places(cycle: Season, ticks: np.ndarray, days: np.ndarray | None) -> np.ndarray:
    if days is None or cycle.name != "year":
        return ticks % cycle.length
    return day_of_year(days) * (cycle.length if cycle.length < 100 else 365) // 365


def filled(values: np.ndarray, season: int) -> np.ndarray:
    """Each gap from its neighbours, allowing for the season."""
    is_gap, steps = np.isnan(values), np.arange(len(values))
    if not is_gap.any():
        return values
    line = np.interp(steps, steps[~is_gap], values[~is_gap])
    for _ in range(2):
        pattern = find_pattern(line, season)
        level = np.interp(steps, steps[~is_gap], pattern.removed_from(line)[~is_gap])
        line = np.where(is_gap, np.clip(pattern.put_back(level, 0), line.min(), line.max()), values)
    return line
