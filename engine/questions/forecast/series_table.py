"""The table that a forecast studies: a row for each series and period, with the periods to come left blank."""

from dataclasses import replace

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import counted
from engine.questions.forecast.choices import asked, grid_of
from engine.study.choices import Study
from engine.tables.groups import group_numbers
from engine.tables.limits import require_within_limits
from engine.tables.matching import Expected, companion_of
from engine.tables.periods.gridding import Gridded, series_name
from engine.tables.periods.spellings import Spelling
from engine.tables.stacking import stack_column
from engine.tables.table import Column, Table, number_column


def series_table(prepared: Table, future: Table | None, study: Study) -> Table:
    """Inputs for the periods to come are taken from `future`, or else from the table's own last rows."""
    grid, own, horizon = grid_of(prepared, study), asked(study), asked(study).horizon
    size = int(grid.lengths.sum()) + horizon * len(grid.lengths)
    require_within_limits(f"The forecast of {prepared.source.name}", size, 3 + len(study.input_columns))
    series, ticks = grid.series_and_ticks(horizon)
    is_to_come, values = ticks > grid.last_ticks[series], np.full(size, np.nan)
    values[~is_to_come] = grid.values
    times = grid.spelling.written(grid.calendar.times(ticks), are_dates=bool(grid.calendar.days))
    keys = [replace(prepared.column(name).take(grid.key_rows[series]), notes=()) for name in own.series]
    target = replace(number_column(study.target, values), habits=prepared.column(study.target).habits)
    inputs = []
    if study.input_columns:
        past = _Finder(prepared, prepared, grid, study, series, ticks)
        coming = _Finder(prepared, future, grid, study, series, ticks) if future else past
        for name in study.input_columns:
            both = stack_column(past.column(name), coming.column(name))
            inputs.append(both.take(np.arange(size) + size * is_to_come))
            # Where the history has blanks, a blank in the plan means the same. Having no row is no blank.
            has_blanks = (past.has_row & ~inputs[-1].present & ~np.isnan(values)).any()
            if (is_lacking := is_to_come & ~(coming.has_row if has_blanks else inputs[-1].present)).any():
                row = int(is_lacking.argmax())
                place = grid.calendar.label(ticks[row]) + (f' of "{series_name(keys, row)}"' if keys else "")
                message = f'"{(future or prepared).source.name}" gives no "{name}" for '
                message += f"{counted(int(is_lacking.sum()), grid.calendar.unit)} of the forecast, such as {place}."
                remedy = "An input must be known for every period to come: give it in the file of future inputs "
                raise UserError(message, f"{remedy}(--future), shorten the horizon, or leave it out.", "features")
    columns = (*times, *keys, target, *inputs)
    return replace(prepared, columns=columns, sheet_rows=np.arange(size) + 1, places=None, companion=None)


class _Finder:
    """Looks each period up in a table. One that lacks a column of the series gives them all the same."""

    def __init__(
        self, prepared: Table, table: Table, grid: Gridded, study: Study, series: np.ndarray, ticks: np.ndarray
    ) -> None:
        self._table, time = table, grid.spelling.read(table)
        self._rows = np.flatnonzero(time.present)
        if not len(self._rows):
            raise UserError(f'"{table.source.name}" has no times in "{time.name}".', setting="features")
        self._rows = self._rows[grid.calendar.is_open(time.values[self._rows])]
        lines = [np.append(ticks, grid.calendar.ticks(time.values[self._rows]) if len(self._rows) else self._rows)]
        for name in filter(table.has, asked(study).series):
            both = stack_column(prepared.column(name), table.column(name)).values
            lines.append(both[np.append(grid.key_rows[series], len(prepared) + self._rows)])
        groups, first_rows = group_numbers(lines, len(lines[0]))
        self._wanted, self._given, self._count = groups[: len(ticks)], groups[len(ticks) :], len(first_rows)
        self.has_row = np.isin(self._wanted, self._given)

    def column(self, name: str) -> Column:
        """A period with several rows has the mean of their numbers, or the first of their labels."""
        column = self._table.column(name)
        is_known = column.present[self._rows]
        rows, groups = self._rows[is_known], self._given[is_known]
        if column.levels is None:
            counts = np.bincount(groups, minlength=self._count)
            means = np.bincount(groups, column.values[rows], self._count) / np.where(counts, counts, np.nan)
            return replace(number_column(name, means[self._wanted]), habits=column.habits)
        first = np.full(self._count, -1)
        first[groups[::-1]] = rows[::-1]  # The last assignment wins.
        return replace(column.looked_up(first[self._wanted]), name=name)


def future_table(original: Table, prepared: Table, study: Study) -> Table | None:
    """The file of inputs for the periods to come, read as the history is."""
    if not (future := companion_of(original, study)):
        return None
    spelling = grid_of(prepared, study).spelling
    times = spelling.names if type(spelling) is Spelling else ()  # The others read their own cells.
    for name in spelling.names:
        future.column(name, "features")
    names = [*times, *filter(future.has, asked(study).series), *study.input_columns]
    return Expected.of(prepared, names, ()).conform(future)
