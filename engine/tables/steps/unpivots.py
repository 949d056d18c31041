"""Turning columns into rows, as for a sheet with a column for each month."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa

from engine.base.errors import UserError
from engine.base.wording import counted, name_key, unused_name
from engine.study.steps import Unpivot
from engine.tables.limits import require_within_limits
from engine.tables.table import SECONDS_PER_DAY, Column, Stored, Table, category_column, date_column
from engine.tables.values.cells import Cells
from engine.tables.values.columns import read_column
from engine.tables.values.conventions import Conventions
from engine.tables.values.dates import month_named, read_date, read_dates, seconds_covered
from engine.tables.values.fiscal_years import are_fiscal_years, fiscal_year

_FEWEST_PERIODS = 3
_CODES = {
    "year": r"(19|20)\d\d",
    "code": r"(19|20)\d\d[0-5]\d(\d\d)?",
    "day number": r"[345]\d{4}",
    "part of a year": r"(?i)(q[1-4]|(w|wk|week) ?\d\d?)",
}


def _kind_of_period(name: str) -> str:
    if not np.isnan(read_date(name)).all():
        return f"{round(seconds_covered(name) / SECONDS_PER_DAY / 30.4)} months"
    coded = (kind for kind, pattern in _CODES.items() if re.fullmatch(pattern, name))
    return "month" if month_named(name) else next(coded, "")


def dated_columns(table: Table) -> list[str]:
    """Those of numbers that are headed by periods of one kind, the commonest. A year's total among months is not."""
    names = [one.name for one in table.columns if one.kind == "number" or one.missing == len(table)]
    by_kind = defaultdict(list, fiscal=[name for name in table.names if fiscal_year(name)])
    for name in table.names:
        by_kind[_kind_of_period(name)].append(name)
    by_kind.pop("", None)
    found = max(by_kind.values(), key=len)
    return found if len(set(found).intersection(names)) >= max(_FEWEST_PERIODS, len(found) / 2) else []


def offered_unpivot(table: Table) -> Unpivot | None:
    if not (names := dated_columns(table)):
        return None
    taken, kind = set(map(name_key, table.names)), _kind_of_period(names[0])
    heading = (
        "year" if kind == "year" or are_fiscal_years(names) else "month" if kind in ("month", "1 months") else "period"
    )
    return unpivot_of(table, names, unused_name(heading, taken), unused_name("value", taken))


def unpivot_of(table: Table, names: Iterable[str], names_to: str, values_to: str) -> Unpivot:
    columns = tuple(dict.fromkeys(table.column(name, "steps").name for name in names))
    if not columns:
        raise UserError("Choose the columns to turn into rows.", setting="steps")
    return Unpivot(columns, names_to.strip(), values_to.strip(), set(columns) == set(dated_columns(table)))


def _headings(table: Table, names: list[str], name: str) -> Column:
    """Read as any column is. Dates that could have the day first or the month are read so that they are in step."""
    labels, conventions = category_column(name, np.arange(len(names)), names), Conventions.of(table.source)
    if (readings := read_dates(pa.array(names))).ambiguous.any() and not readings.proofs and len(names) > 12:
        steps = [np.diff(one) for one in (readings.day_first, readings.month_first)]
        if any(is_even := [one.min() > 0 and one.max() < 1.2 * one.min() for one in steps]):
            return date_column(name, readings.values("dmy" if is_even[0] else "mdy"))
    read = read_column(Cells.of(labels, np.arange(len(names)) + 1), conventions)
    if read.missing or read.distinct < len(names) or read.kind == "text":  # No heading may be lost, or merged.
        return labels
    return replace(read, notes=())


def _cells_below(table: Table, columns: list[Column], name: str) -> Column:
    """One column after another. If they were read in different ways, they are read again as one."""
    cells = pa.chunked_array([chunk for one in columns for chunk in one.cells.chunks], pa.string())
    stored = [np.full(len(table), Stored.TEXT, "i1") if one.stored is None else one.stored for one in columns]
    filled = [one for one in columns if one.missing < len(table)] or columns
    made = replace(filled[0], name=name, written=cells, stored=np.concatenate(stored), notes=(), heading=None)
    if all(one.levels is None and (one.kind, one.habits.unit) == (made.kind, made.habits.unit) for one in filled):
        blank = np.full(len(table), np.nan)
        return replace(made, values=np.concatenate([one.values if one in filled else blank for one in columns]))
    return read_column(Cells.of(made, np.tile(table.sheet_rows, len(columns))), Conventions.of(table.source))


def unpivoted(table: Table, unpivot: Unpivot) -> Table:
    """Each row becomes one for each of the columns, blank or not, and keeps its number in the sheet."""
    names = (dated_columns(table) if unpivot.takes_periods else []) or list(unpivot.columns)
    columns = [table.column(name, "steps") for name in names]
    kept = [column for column in table.columns if column not in columns]
    new = unpivot.names_to, unpivot.values_to
    taken = [*(name_key(column.name) for column in kept), *map(name_key, new)]
    if clashing := [name for name in new if not name or taken.count(name_key(name)) > 1]:
        message = f'A new column cannot be called "{clashing[0]}".'
        raise UserError(message, "Give it a name that no other column has (--names-to, --values-to).", "steps")
    require_within_limits(f"{table.source.name} as rows", len(table) * len(columns), len(kept) + 2)
    rows, places = np.divmod(np.arange(len(table) * len(columns)), len(columns))
    made = (
        *(column.take(rows) for column in kept),
        _headings(table, names, unpivot.names_to).take(places),
        _cells_below(table, columns, unpivot.values_to).take(places * len(table) + rows),
    )
    source = replace(table.source, notes=(*table.source.notes, *(note for one in columns for note in one.notes)))
    turned = replace(table, columns=made, sheet_rows=table.sheet_rows[rows], source=source, places=None)
    return turned.noting(f"{counted(len(columns), 'column')} became rows, so there are {len(turned):,}.")
