"""The series as arrays, and the view of one of them from an origin."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from engine.methods.models.series.days_off import Holidays
from engine.methods.models.series.seasons import find_pattern
from engine.methods.models.series.totals import Totals
from engine.tables.periods.business import HalfMonths
from engine.tables.periods.calendars import Calendar, Season, days_of

_LONGEST_SMOOTHED = 48  # A longer season has too many places for a model to follow each.
_DAYS_IN = {"hour": 1 / 24, "day": 1, "week": 7, "quarter": 91, "year": 365}  # Where the periods are only numbered.

ShockKind = Literal["spike", "dip", "closure", "shift", "launch", "end"]


@dataclass(frozen=True)
class Shock:
    """Its periods are counted from the series' first. Those of a launch are the ones before it."""

    kind: ShockKind
    start: int
    stop: int
    usual: float  # What a period would have been without it.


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
    seasons: tuple[int, ...]  # The length of each, or just 1.
    period_days: float  # A numbered period counts as a month.
    is_real: np.ndarray  # The user has said that it is no shock.
    is_closed: np.ndarray  # For the periods to come: it will be zero.
    ceiling: float  # That of a share, or infinity.
    shocks: tuple[Shock, ...] = ()

    @property
    def has_ended(self) -> bool:
        return any(shock.kind == "end" for shock in self.shocks)

    @property
    def since_last_shift(self) -> int | None:
        """How many periods it has lasted."""
        skipped = next((shock.stop for shock in self.shocks if shock.kind == "launch"), 0)
        starts = [shock.start for shock in self.shocks if shock.kind == "shift"]
        return skipped + len(self.values) - max(starts) if starts else None

    @cached_property
    def repeats(self) -> int:
        """The length of a season that the whole history repeats exactly, twice or more; or 0."""
        values = self.values
        lengths = (one for one in self.seasons if 2 <= 2 * one <= len(values) and len(values) >= 4)
        return next((one for one in lengths if np.allclose(values[one:], values[:-one], 1e-9, 0)), 0)

    def since(self, start: int) -> "Past":
        return replace(
            self,
            values=self.values[start:],
            is_known=self.is_known[start:],
            cycles={cycle: places[start:] for cycle, places in self.cycles.items()},
            holidays=replace(self.holidays, shares=self.holidays.shares[start:]),
            inputs=self.inputs[start:],
            days=None if self.days is None else self.days[start:],
            is_real=self.is_real[start:],
        )

    @property
    def week(self) -> int:
        """Its length if it is one of the longer seasons, as it is for hours; otherwise 0."""
        return next((cycle.length for cycle in self.cycles if cycle.name == "week"), 0)


@dataclass(frozen=True, eq=False, kw_only=True)
class Panel:
    """Its rows are those of the series table: each series' history, and then its periods to come.

    Any totals follow, as further series.
    """

    calendar: Calendar
    horizon: int
    first_ticks: np.ndarray
    lengths: np.ndarray  # Of the histories.
    values: np.ndarray
    inputs: np.ndarray
    input_names: list[tuple[str, str]]  # For each line, its column and its label, if it has one.
    holidays: Holidays  # From the earliest tick.
    totals: Totals
    is_real: np.ndarray  # For each row, what the user has said of it.
    is_ignored: np.ndarray
    ceiling: float = np.inf

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def own(self) -> int:
        """How many of the series are the table's own."""
        return len(self) - len(self.totals)

    @property
    def whole(self) -> int | None:
        """The series that stands for the table: the total of them all, or the only one."""
        return self.own if len(self.totals) else 0 if self.own == 1 else None

    def members(self, series: int) -> np.ndarray:
        return np.array([series]) if series < self.own else self.totals.members(series - self.own)

    def with_totals(self, lines: np.ndarray) -> np.ndarray:
        """From a row for each of its own series. NaN counts as nothing."""
        return np.concatenate([lines, self.totals.summing @ np.nan_to_num(lines)])

    @cached_property
    def floors(self) -> np.ndarray:
        """A series that has never been below zero stays there, and so does a total of such."""
        has_been_below = np.fmin.reduceat(self.values, self.starts)[: self.own] < 0
        return np.where(self.with_totals(has_been_below), -np.inf, 0)

    @cached_property
    def levels(self) -> list[np.ndarray]:
        """Which series are on each: the table's own first, and then each level of totals."""
        numbers = np.append(np.zeros(self.own, int), self.totals.levels + 1)
        return [numbers == level for level in range(numbers.max() + 1)]

    @cached_property
    def next_ticks(self) -> np.ndarray:
        """Each series' first to come."""
        return self.first_ticks + self.lengths

    @property
    def next_tick(self) -> int:
        """The one after the table's last."""
        return int(self.next_ticks.max())

    def happened(self, series: int, ticks: np.ndarray) -> np.ndarray:
        """NaN where that is not known, as for a total that lacks one of its series."""
        members = self.members(series)[:, None]
        places = ticks - self.first_ticks[members]
        values = self.values[self.starts[members] + np.clip(places, 0, self.lengths[members])]
        return np.where(places < 0, np.where((places < 0).all(axis=0), np.nan, 0), values).sum(axis=0)

    @cached_property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.lengths + self.horizon) - self.lengths - self.horizon

    @cached_property
    def is_current(self) -> np.ndarray:
        """Whether each series runs to the table's last period."""
        return self.next_ticks == self.next_tick

    @cached_property
    def _first_tick(self) -> int:
        return int(self.first_ticks.min())

    @property
    def coming_rows(self) -> np.ndarray:
        """Of its own series."""
        return ((self.starts + self.lengths)[: self.own, None] + np.arange(self.horizon)).ravel()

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
        rows = slice(self.starts[series], self.starts[series] + len(known))
        if not np.isnan(known[~self.is_ignored[rows]]).all():
            known = np.where(self.is_ignored[rows], np.nan, known)
        count, first = len(known) + self.horizon, int(self.first_ticks[series])
        ticks, season = np.arange(first, first + count), calendar.season if calendar.season <= _LONGEST_SMOOTHED else 1
        days = days_of(calendar.times(ticks)) if calendar.days else None
        dated_by = None if isinstance(calendar, HalfMonths) else days  # Its year has a whole number of periods.
        shares = (
            self.holidays.shares[first - self._first_tick :][:count] if self.holidays.names else np.zeros((count, 0))
        )
        return Past(
            values=filled(known, calendar.season),
            is_known=~np.isnan(known),
            horizon=self.horizon,
            season=season,
            cycles={one: _places(one, ticks, dated_by) for one in calendar.seasons if one.length > season},
            holidays=replace(self.holidays, shares=shares),
            inputs=self.inputs[self.starts[series] :][:count],
            days=days,
            seasons=tuple(one.length for one in calendar.seasons) or (1,),
            period_days=calendar.days or _DAYS_IN.get(calendar.unit, 30),
            is_real=self.is_real[rows],
            is_closed=np.zeros(self.horizon, bool),
            ceiling=self.ceiling,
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
