"""Putting a table's rows into equal periods, series by series, with an account of whatever did not fit."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import counted, percent, quoted
from engine.tables.groups import group_numbers
from engine.tables.limits import MOST_ROWS
from engine.tables.periods.amounts import adds_up_over_time
from engine.tables.periods.calendars import Calendar
from engine.tables.periods.endings import have_ended
from engine.tables.periods.marks import read_mark
from engine.tables.periods.spacing import GridPeriod, asked_calendar, find_calendar
from engine.tables.periods.spellings import Spelling, spelling_of
from engine.tables.periods.unfinished import are_strays, cut_short_totals, is_last_date_odd, shortfall_of_last
from engine.tables.periods.year_parts import with_part
from engine.tables.table import Column, Table

_MOST_REPEATED = 0.1  # The share of the periods that may have rows which differ, unless they are to be combined.
_MOST_MISSING = 0.5
SUM_THEM = 'If the rows are transactions, add them up by day, week or month, under "Period" (--period).'


@dataclass(frozen=True)
class Flaw:
    """How many there are of something, and where the first is."""

    count: int = 0
    first: str = ""


@dataclass(frozen=True)
class Mending:
    closed: Flaw  # Rows on a day or at an hour that hardly ever has one.
    copies: Flaw  # Periods whose rows all agree.
    repeats: Flaw  # Periods whose rows differ, and were averaged.
    gaps: Flaw  # Periods that are not known.
    zeros: Flaw  # Periods with no row, taken for zero.
    holes: Flaw  # Missing or blank parts of totals.
    cut_first: str  # The label of a period that was left out.
    cut_last: str
    strays: Flaw  # Rows that are dated far from all the others.
    ended: Flaw  # Series that stopped, and were left out.
    shortfall: float = 0.0  # By what share the last period was too low, where that alone had it left out.


@dataclass(frozen=True, eq=False)
class Gridded:
    spelling: Spelling
    calendar: Calendar
    key_rows: np.ndarray  # For each series, a row of the table that names it.
    first_ticks: np.ndarray
    lengths: np.ndarray
    values: np.ndarray  # Series after series, with NaN where one is not known.
    mending: Mending

    @property
    def last_ticks(self) -> np.ndarray:
        return self.first_ticks + self.lengths - 1

    def series_and_ticks(self, ahead: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """Of each value, with so many periods more after each series' own."""
        sizes = self.lengths + ahead
        series = np.repeat(np.arange(len(sizes)), sizes)
        return series, np.arange(len(series)) - (np.cumsum(sizes) - sizes - self.first_ticks)[series]


def series_name(keys: list[Column], row: int) -> str:
    return ", ".join(key.cells[row].as_py().strip() for key in keys)


@dataclass(frozen=True)
class Gridding:
    """How a table's rows become equal periods."""

    time: str
    series: tuple[str, ...] = ()  # The columns that name each one.
    part_of_year: tuple[str, ...] = ()  # The column of months, quarters or weeks, if the time is only the year.
    period: GridPeriod | None = None  # To combine the rows into. Otherwise it is the dates' own.
    combine: Literal["sum", "mean"] | None = None
    gaps: Literal["unknown", "zero"] | None = None
    drop_last: bool = False  # The last period is unfinished, whatever its dates say.
    real: tuple[str, ...] = ()  # Marks of periods that are to be taken as they are.
    made_within: str = ""  # The checksum of a table that was first studied before its last period was over.
    is_earlier: bool = False  # A run of format 2 rests on it, so it keeps the rules of its day.

    @property
    def gaps_mean(self) -> str:
        return self.gaps or ("zero" if self.combine == "sum" else "unknown")


@lru_cache(maxsize=1)
def gridded(table: Table, target: str, asked: Gridding) -> Gridded:
    grid = _Gridder(table, column := table.column(target), asked).gridded()
    if asked.is_earlier or grid.mending.cut_last or asked.combine == "mean" or not adds_up_over_time(column):
        return grid
    marks = (read_mark(text, grid.calendar, grid.spelling) for text in asked.real)
    if any(mark.first <= grid.last_ticks.max() <= mark.last for mark in marks):
        return grid
    if not (shortfall := _shortfall(grid, bool(asked.made_within) and asked.made_within == table.source.checksum)):
        return grid
    grid = _Gridder(table, column, replace(asked, drop_last=True)).gridded()
    return replace(grid, mending=replace(grid.mending, shortfall=shortfall))


def _shortfall(grid: Gridded, is_present: bool) -> float:
    """Of the sum of the series that have the last period. Most of them must be low."""
    calendar, ends = grid.calendar, np.cumsum(grid.lengths)
    is_judged = (grid.last_ticks == grid.last_ticks.max()) & ~np.isnan(grid.values[ends - 1])
    if 0 < calendar.days < 7 or calendar.unit in ("hour", "day") or not is_judged.any():
        return 0.0
    length = int(np.median(grid.lengths[is_judged]))
    lines = grid.values[ends[is_judged & (grid.lengths >= length), None] - np.arange(length, 0, -1)]
    for line in (line for line in lines if np.isnan(line).any()):
        known = np.flatnonzero(~np.isnan(line))
        line[:] = np.interp(np.arange(length), known, line[known])
    season = calendar.seasons[-1].length if calendar.seasons else 1
    yardsticks = lines[:, -1 - season] if season < length else lines[:, 0], lines[:, -4:].mean(axis=1)
    is_low = (lines[:, -1] < np.maximum(*yardsticks)) | (lines[:, -1] == 0)
    return shortfall_of_last(lines.sum(axis=0), season, is_present) if is_low.mean() > 0.7 else 0.0


class _Gridder:
    def __init__(self, table: Table, target: Column, asked: Gridding) -> None:
        self._target, self._asked = target, asked
        self._spelling = with_part(table, spelling_of(table, asked.time, asked.is_earlier), "".join(asked.part_of_year))
        self._time, self._keys = self._spelling.read(table), list(map(table.column, asked.series))
        if empty := [column.name for column in self._keys if column.missing == len(table)]:
            raise UserError(f'"{empty[0]}" is empty, so it names no series.', "Choose another column.", "time")
        self._is_placed = np.all([column.present for column in (self._time, *self._keys)], axis=0)
        self._rows = np.flatnonzero(self._is_placed & target.present)
        self._series = group_numbers([key.values for key in self._keys], len(table))[0]
        if len(np.unique(self._times)) < 2:
            message = f'A forecast needs a history, but "{target.name}" is known for only one "{self._time.name}".'
            raise UserError(message, "It takes at least 9 periods to forecast one.", "time")
        self._strays = Flaw() if asked.is_earlier else self._leave_out_strays(table)
        self._own = find_calendar(self._time, self._times, self._series[self._rows], asked.is_earlier)
        self._calendar = self._choose_calendar()

    @property
    def _times(self) -> np.ndarray:
        return self._time.values[self._rows]

    def _choose_calendar(self) -> Calendar:
        name, period, own = self._time.name, self._asked.period, self._own
        if not period:
            if not own:
                remedy = SUM_THEM if self._time.kind == "date" else "Use a column of dates, or number the periods."
                raise UserError(f'The times in "{name}" are not evenly spaced, so they give no period.', remedy, "time")
            return replace(own, namer=self._spelling.namer)
        if self._time.kind != "date":
            raise UserError(f'"{name}" holds no dates, so it has no {period}s.', "Make it a date.", "time")
        asked = asked_calendar(period, self._times)
        is_timeless = period == "hour" and not (self._times % 86_400).any()
        if own and (is_timeless or own.days > {"hour": 1, "day": 7 / 2}.get(period, 1.01 * asked.days)):
            message = f'"{name}" has one date for each {own.unit}, so it cannot be split into {period}s.'
            raise UserError(message, "Choose a longer period.", "time")
        return asked

    def _place(self, row: int, tick: int) -> str:
        label = self._calendar.label(int(tick))
        return f'{label} for "{series_name(self._keys, int(row))}"' if self._keys else label

    def _leave_out_strays(self, table: Table) -> Flaw:
        is_stray = are_strays(self._times, self._time.kind == "date")
        row, self._rows = int(self._rows[is_stray.argmax()]), self._rows[~is_stray]
        return Flaw(int(is_stray.sum()), f"{self._time.spelt(self._time.values[row])} in {table.row_name(row)}")

    def _leave_out_ended(self) -> Flaw | None:
        """None if each series is to keep its own end."""
        ticks, calendar = self._calendar.ticks(self._times), self._calendar
        numbers, series = np.unique(self._series[self._rows], return_inverse=True)
        if self._asked.is_earlier or (has_ended := have_ended(calendar, series, ticks)) is None:
            return Flaw() if self._asked.gaps_mean == "zero" else None
        if self._asked.gaps_mean == "zero":  # Then only a blank says that a series is not known.
            blanks = np.flatnonzero(self._is_placed & ~self._target.present)
            has_ended &= np.isin(
                numbers, self._series[blanks[calendar.ticks(self._time.values[blanks]) == ticks.max()]]
            )
        if not has_ended.any():
            return Flaw()
        rows, self._rows = self._rows, self._rows[~has_ended[series]]
        is_first = series == has_ended.argmax()
        name = series_name(self._keys, int(rows[is_first.argmax()]))
        return Flaw(int(has_ended.sum()), f'"{name}", after {calendar.label(int(ticks[is_first].max()))}')

    def _leave_out_closed(self) -> Flaw:
        is_open = self._calendar.is_open(self._times)
        found = Flaw(int(np.count_nonzero(~is_open)), self._time.spelt(self._times[is_open.argmin()]))
        self._rows = self._rows[is_open]
        return found

    def _leave_out_unfinished(self) -> tuple[str, str]:
        calendar, times = self._calendar, self._times
        ticks, is_first_cut, is_last = calendar.ticks(times), False, np.zeros(len(times), bool)
        if self._asked.period:
            is_first_cut, is_last_cut = cut_short_totals(calendar, self._own, times)
            is_last = (ticks == ticks.max()) & is_last_cut
        elif is_last_date_odd(calendar, times):
            is_last = times == times.max()
        if (in_part := self._time.habits.part_periods) and not self._asked.is_earlier:
            is_first_cut = is_first_cut or times.min() in in_part
            is_last |= (ticks == ticks.max()) & (times.max() in in_part)
        if self._asked.drop_last and not is_last.any():
            is_last = ticks == ticks.max()
        is_kept = ~is_last & ~((ticks == ticks.min()) & is_first_cut)
        if not is_kept.any():
            raise UserError(f"The table holds no whole {calendar.unit}.", "Choose a shorter period.", "time")
        self._rows = self._rows[is_kept]
        last = calendar.label(int(max(ticks[is_last].max(), ticks[is_kept].max() + 1))) if is_last.any() else ""
        return calendar.label(int(ticks.min())) if is_first_cut else "", last

    def _holes(self, blanks: np.ndarray) -> Flaw:
        """Blank rows and, where the table has a row for each day or the like, the missing ones."""
        own, count, times = self._own, len(blanks), self._time.values[blanks]
        if own and own.days < self._calendar.days:
            ticks, series = own.ticks(self._times), self._series[self._rows]
            order = np.lexsort([ticks, series])
            steps = np.where(np.diff(series[order]) == 0, np.diff(ticks[order]), 1)
            if np.mean(steps == 1) >= 0.9 and steps.max() > 1:
                count, times = int(np.maximum(steps - 1, 0).sum()), own.times(ticks[order][:-1][steps > 1] + 1)
        return Flaw(count, self._time.spelt(times.min())) if count else Flaw()

    def gridded(self) -> Gridded:
        closed, (cut_first, cut_last) = self._leave_out_closed(), self._leave_out_unfinished()
        ended = self._leave_out_ended()
        rows, calendar, asked = self._rows, self._calendar, self._asked
        key_rows = rows[np.unique(self._series[rows], return_index=True)[1]]
        key_rows = key_rows[np.lexsort([key.sort_keys[key_rows] for key in self._keys[::-1]] or [key_rows])]
        number = np.full(len(self._series), -1)
        number[self._series[key_rows]] = np.arange(len(key_rows))
        series, ticks = number[self._series[rows]], calendar.ticks(self._times)

        first, last = np.full(len(key_rows), ticks.max()), np.full(len(key_rows), ticks.min())
        np.minimum.at(first, series, ticks)
        np.maximum.at(last, series, ticks)
        are_gaps_zero = asked.gaps_mean == "zero"
        lengths = (last if ended is None else ticks.max()) - first + 1
        if (size := int(lengths.sum())) > MOST_ROWS:
            message = f"From {calendar.label(ticks.min())} to {calendar.label(ticks.max())} the series have "
            message += f"{calendar.counted(size)}, past the limit of {MOST_ROWS:,}."
            raise UserError(message, "Look for a stray date, or choose a longer period.", "time")
        starts = np.cumsum(lengths) - lengths
        cells = starts[series] + ticks - first[series]

        def flaw(is_flawed: np.ndarray) -> Flaw:
            own = np.searchsorted(starts, cell := is_flawed.argmax(), side="right") - 1
            return Flaw(int(is_flawed.sum()), self._place(key_rows[own], first[own] + cell - starts[own]))

        # A blank says that a value is not known, even where having no row says that it is zero.
        blanks = np.flatnonzero(self._is_placed & ~self._target.present & (number[self._series] >= 0))
        is_blank = np.zeros(size, bool)
        if len(blanks):
            own = number[self._series[blanks]]
            places = calendar.ticks(self._time.values[blanks]) - first[own]
            is_inside = (places >= 0) & (places < lengths[own]) & calendar.is_open(self._time.values[blanks])
            blanks, is_blank[(starts[own] + places)[is_inside]] = blanks[is_inside], True

        amounts, counts = self._target.values[rows], np.bincount(cells, minlength=size)
        values = np.bincount(cells, amounts, size) / np.maximum(1 if asked.combine == "sum" else counts, 1)
        is_zero = (counts == 0) & ~is_blank & are_gaps_zero
        values[(counts == 0) & ~is_zero] = np.nan
        is_repeated = (counts > 1) & (asked.combine is None)
        differs = is_repeated & (np.bincount(cells, ~np.isclose(amounts, values[cells], 1e-12, 0), size) > 0)
        holes = self._holes(blanks) if asked.combine == "sum" else Flaw()
        flaws = map(flaw, (is_repeated & ~differs, differs, np.isnan(values), is_zero))
        left_out = cut_first, cut_last, self._strays, ended or Flaw()
        mending = Mending(closed, next(flaws), next(flaws), next(flaws), next(flaws), holes, *left_out)
        self._require_regular(mending, size)
        return Gridded(self._spelling, calendar, key_rows, first, lengths, values, mending)

    def _require_regular(self, mending: Mending, size: int) -> None:
        unit, repeats, gaps = self._calendar.unit, mending.repeats, mending.gaps
        if repeats.count > max(_MOST_REPEATED * (size - gaps.count), 1):
            apart = quoted(key.name for key in self._keys)
            which = f"Does another column, beside {apart}," if apart else "Does a column"
            message = (
                f"{counted(repeats.count, unit)} have several rows with different values, such as {repeats.first}."
            )
            raise RepeatedTimes(
                message, f'{which} tell series apart? Name it under "Series" (--series). {SUM_THEM}', "time"
            )
        if gaps.count > _MOST_MISSING * size and not self._asked.gaps:
            message = (
                f'{percent(gaps.count / size)} of the {unit}s have no "{self._target.name}", such as {gaps.first}.'
            )
            remedy = 'Say under "Gaps" whether they are zeros (--gaps), choose a longer period (--period), '
            raise UserError(message, f"{remedy}or look for a stray date.", "time")


class RepeatedTimes(UserError):
    """A column may tell the rows apart."""
