"""One row for each group or period."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import counted, listed, name_key, quoted, unused_name
from engine.study.steps import Measure, Period, Statistic, Summary
from engine.tables.formulas.date_functions import first_day, months_of, weekdays_of
from engine.tables.groups import group_numbers
from engine.tables.keys import as_key
from engine.tables.limits import require_within_limits
from engine.tables.periods.calendars import MONTHS_IN
from engine.tables.periods.spacing import asked_calendar, find_calendar
from engine.tables.periods.unfinished import are_strays, cut_short_totals
from engine.tables.roles import looks_like_codes, names_a_time, reason_to_leave_out
from engine.tables.table import SECONDS_PER_DAY, Column, Table, date_column, in_units_of, number_column

_FOR_LABELS: tuple[Statistic, ...] = ("commonest", "first", "last", "distinct")
STATISTICS: dict[str, tuple[Statistic, ...]] = {
    "number": ("mean", "sum", "median", "min", "max", *_FOR_LABELS),
    "date": ("min", "max", *_FOR_LABELS),
    **dict.fromkeys(("category", "text"), _FOR_LABELS),
}

Asked = tuple[Statistic, str | None]


def summary_of(
    table: Table, by: Sequence[tuple[str, Period | None]], measures: Iterable[Asked] | None = None
) -> Summary:
    """With a name for each new column. By default: the count, each number's mean, and what each group has one of."""
    groups = {table.column(name, "steps").name: period for name, period in by}
    bare = Summary(tuple(groups), (), tuple((name, period) for name, period in groups.items() if period))
    if not groups:
        raise UserError("Choose the columns that name a group, or a period.", setting="steps")
    taken, named = set(map(name_key, groups)), []
    for statistic, name in dict.fromkeys(_usual_measures(table, bare) if measures is None else measures):
        name = name and table.column(name, "steps").name
        named.append(Measure(unused_name(f"{name} ({statistic})" if name else "rows", taken), statistic, name))
    return replace(bare, measures=tuple(named))


def _usual_measures(table: Table, summary: Summary) -> Iterable[Asked]:
    groups, first_rows = group_numbers([column.values for column in _keys(table, summary)], len(table))
    yield "count", None
    for column in table.columns:
        if column.name not in summary.by and not reason_to_leave_out(column):
            if column.kind == "number" and not looks_like_codes(column):
                yield "mean", column.name
            elif np.array_equal(column.values[first_rows[groups]], column.values, equal_nan=True):
                yield "first", column.name


def summarised(table: Table, summary: Summary, is_earlier: bool) -> Table:
    keys = _keys(table, summary, is_earlier)
    groups, first_rows = group_numbers([column.values for column in keys], len(table))
    require_within_limits(f"The summary of {table.source.name}", len(first_rows), len(keys) + len(summary.measures))
    order = np.lexsort([column.sort_keys[first_rows] for column in reversed(keys)])
    groups, first_rows = np.argsort(order)[groups], first_rows[order]
    columns = [_naming_groups(replace(column.take(first_rows), notes=())) for column in keys]
    if not is_earlier:
        columns = [
            _with_part_periods(one, key, table, dict(summary.periods).get(key.name)) for one, key in zip(columns, keys)
        ]
    for measure in summary.measures:
        column = table.column(measure.column, "steps") if measure.column else None
        column = as_key(table, column) if column and measure.statistic == "distinct" and not is_earlier else column
        columns.append(replace(_measured(column, measure.statistic, groups), name=measure.name, notes=(), heading=None))
    made = table.summed_up_as(tuple(columns))
    note = f"{counted(len(table), 'row')} were summarised to {len(made):,}, numbered from 1."
    if spelt := [key.name for key in keys if key.kind != table.column(key.name).kind]:
        note += f" The groups of {quoted(spelt)} are its cells as written, since as numbers some would be the same."
    for column in columns[: len(keys)]:
        if starts := column.habits.part_periods:
            note += (
                f' The rows cover only part of the period of {listed(map(column.spelt, starts))} in "{column.name}".'
            )
    return made.noting(note)


def _with_part_periods(made: Column, key: Column, table: Table, period: Period | None) -> Column:
    """`key` has each row's period, which a formula may have made from a column of dates."""
    if key.kind != "date" or key.distinct < 2:
        return made
    sources = [table.column(key.name)] if period else [one for one in table.columns if one.kind == "date"]
    for source in (one for one in sources if one.distinct > key.distinct):
        rows = np.flatnonzero(source.present & key.present)
        rows = rows[~are_strays(source.values[rows], are_dates=True)]
        times, starts, alone = source.values[rows], key.values[rows], np.zeros(len(rows), int)
        if len(np.unique(starts)) < 2:
            continue
        calendar = asked_calendar(period, times) if period else find_calendar(key, starts, alone)
        if calendar and np.array_equal(calendar.ticks(times), calendar.ticks(starts)):
            are_cut = cut_short_totals(calendar, find_calendar(source, times, alone), times)
            in_part = tuple(np.array([starts.min(), starts.max()])[list(are_cut)].tolist())
            return replace(made, habits=replace(made.habits, part_periods=in_part))
    return made


def _naming_groups(column: Column) -> Column:
    """A time still carries a trend, and a store that comes back each month is still an input."""
    is_key = not names_a_time(column) and column.distinct > len(column.values) / 2
    return replace(column, habits=replace(column.habits, is_key=is_key))


def _keys(table: Table, summary: Summary, is_earlier: bool = False) -> list[Column]:
    periods, keys = dict(summary.periods), []
    for name in summary.by:
        column = table.column(name, "steps")
        if name in periods and column.kind != "date":
            raise UserError(f'"{name}" holds no dates, so it has no {periods[name]}.', "Make it a date.", "steps")
        if name in periods:
            column = date_column(column.name, period_starts(column.values, periods[name]))
        keys.append(column if is_earlier else as_key(table, column))
    return keys


def period_starts(seconds: np.ndarray, period: Period) -> np.ndarray:
    """A week starts on Monday."""
    days = (np.nan_to_num(seconds) // SECONDS_PER_DAY).astype(np.int64)
    if period == "week":
        days -= weekdays_of(days)
    elif period in MONTHS_IN:
        days = first_day(months_of(days) // MONTHS_IN[period] * MONTHS_IN[period])
    return days * float(SECONDS_PER_DAY) + 0 * seconds


def _measured(column: Column | None, statistic: Statistic, groups: np.ndarray) -> Column:
    """Blanks are passed over."""
    count = int(groups.max()) + 1
    if column is None:
        return number_column("", np.bincount(groups).astype(float))
    if statistic not in STATISTICS[column.kind]:
        message = f'"{column.name}" is a {column.kind} column, so it has no {statistic}.'
        raise UserError(message, "Choose another measure, or change its kind.", "steps")
    rows = np.flatnonzero(column.present)
    own, values = groups[rows], column.values[rows]
    if statistic in ("sum", "mean"):
        sizes = np.bincount(own, minlength=count)
        return in_units_of(
            column, np.bincount(own, values, count) / np.where(sizes, sizes if statistic == "mean" else 1, np.nan)
        )
    import pandas as pd  # Deferred: it is slow to load.

    line, every = pd.Series(values, rows), range(count)
    if statistic == "distinct":
        return number_column("", line.groupby(own).nunique().reindex(every, fill_value=0).to_numpy(float))
    if statistic == "median":
        return in_units_of(column, line.groupby(own).median().reindex(every).to_numpy(float))
    if statistic in ("commonest", "first", "last"):
        line = line.groupby([own, values]).transform("size") if statistic == "commonest" else pd.Series(rows, rows)
    picked = line.groupby(own).agg("idxmin" if statistic in ("min", "first") else "idxmax")
    return column.looked_up(picked.reindex(every, fill_value=-1).to_numpy(int))
