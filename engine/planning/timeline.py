"""Whether a table runs through time, so that a test on random rows would see the future."""

from dataclasses import dataclass

import numpy as np

from engine.base.wording import name_words, quoted
from engine.methods.measures import explained, ranks_of, spread_sample
from engine.methods.tasks import Target
from engine.planning.row_order import runs_through_time
from engine.planning.series import series_columns
from engine.study.choices import ROW_ORDER
from engine.tables.roles import names_a_time, names_an_origin
from engine.tables.table import Column, Table

_MAY_COME_ROUND = {"month", "quarter"}  # A level that differs between them may be a season, and no drift.
_PARTS = {"day": (31, "week month year"), "week": (53, "year"), "month": (12, "year"), "quarter": (4, "year")}
_FEWEST_ROWS = 30
_FEWEST_TIMES = 6
_USUAL_LAGS = (1, 7, 12)


@dataclass(frozen=True)
class Timeline:
    column: str
    reason: str  # A clause.


def time_columns(table: Table, target_name: str) -> list[Column]:
    """Those that may say when each row was observed: dates first, then years."""
    columns = [column for column in table.columns if column.name != target_name and _dates_the_rows(column, table)]
    return sorted(columns, key=lambda column: (column.kind != "date", "year" not in name_words(column.name)))


def _dates_the_rows(column: Column, table: Table) -> bool:
    if not names_a_time(column) or names_an_origin(column):
        return False
    return column.missing <= len(table) / 20 and column.distinct >= _FEWEST_TIMES and not _starts_again(column, table)


def _starts_again(column: Column, table: Table) -> bool:
    """Whether it is, say, the day of a month that another column gives."""
    for word, (highest, within) in _PARTS.items():
        if column.kind == "number" and word in name_words(column.name) and np.nanmax(column.values) <= highest:
            return any(table.has(name) and table.column(name).distinct > 1 for name in within.split())
    return False


def find_timeline(table: Table, rows: np.ndarray, target: Target, target_name: str) -> Timeline | None:
    if as_of := table.as_of_column:
        return Timeline(as_of.name, f'each row looks ahead from its "{as_of.name}"')
    for column in time_columns(table, target_name):
        known = np.flatnonzero(column.present[rows])
        if len(known) < _FEWEST_ROWS:
            continue
        time_rank = np.unique(column.values[rows[known]], return_inverse=True)[1]
        if _drifts(column, time_rank, target, known):
            return Timeline(column.name, f'"{target_name}" drifts over "{column.name}"')
        if keys := series_columns(table, rows[known], time_rank, target_name):
            series = quoted(key.name for key in keys)
            return Timeline(column.name, f'the table follows each {series} by "{column.name}"')
        if time_rank.max() + 1 == len(known) and _echoes(target.lines(known[np.argsort(time_rank)])):
            return Timeline(column.name, f'"{target_name}" follows its own past along "{column.name}"')
    has_echoes = len(rows) >= _FEWEST_ROWS and _echoes(target.lines(np.arange(min(len(rows), 5_000))))
    if has_echoes and runs_through_time(table, rows, target_name):
        return Timeline(ROW_ORDER, f'"{target_name}" follows on from row to row, as it would through time')
    return None


def _drifts(column: Column, time_rank: np.ndarray, target: Target, known: np.ndarray) -> bool:
    if column.kind == "number" and (column.distinct < 8 or _MAY_COME_ROUND.intersection(name_words(column.name))):
        return False
    sample = spread_sample(len(known))
    periods = (ranks_of(time_rank[sample]) * 6).astype(int)
    return explained(periods, target.lines(known[sample])) >= max(0.05, 10 / len(sample))


def _echoes(lines: np.ndarray) -> bool:
    """Whether rows in time order resemble those a step, a week or a year before."""
    likeness = max(np.sum(lines[:, lag:] * lines[:, :-lag]) for lag in _USUAL_LAGS)
    return bool(likeness > max(0.3, 3.5 / np.sqrt(lines.shape[1])) * np.sum(lines**2))
