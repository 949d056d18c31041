"""The series in a table: the columns, such as a store and a product, that have one row at each time."""

import itertools

import numpy as np

from engine.tables.roles import is_label, is_whole, names_a_time
from engine.tables.table import Column, Table

_SAMPLED_TIMES = 12
_MOST_PAIRED = 8


def level_numbers(column: Column, rows: np.ndarray) -> np.ndarray:
    """A small number for each row's label, a blank included, in the labels' order."""
    values = column.values[rows]
    if column.levels is not None:
        return values + 1
    if column.kind == "number" and np.ptp(values) < 10 * len(values) and is_whole(values):  # Quicker than sorting.
        return (values - values.min()).astype(np.intp)
    return np.unique(values, return_inverse=True)[1]


def crossed(columns: list[Column], rows: np.ndarray) -> np.ndarray:
    """A number from 0 for each row's combination of labels."""
    numbers = np.zeros(len(rows), np.int64)
    for column in columns:
        levels = level_numbers(column, rows)
        numbers = np.unique(numbers * (int(levels.max()) + 1) + levels, return_inverse=True)[1]
    return numbers


def series_columns(table: Table, rows: np.ndarray, time_rank: np.ndarray, target: str) -> list[Column]:
    """One or two columns that part the rows of each time; none if the table is one series, or holds transactions."""
    times = int(time_rank.max()) + 1
    if len(rows) < 1.5 * times:
        return []
    is_sampled = np.zeros(times, bool)
    is_sampled[np.linspace(0, times - 1, _SAMPLED_TIMES).astype(int)] = True
    sample = np.flatnonzero(is_sampled[time_rank])
    labels = [column for column in table.columns if is_label(column) and not names_a_time(column)]
    labels = [column for column in labels if column.name != target and column.distinct <= len(rows) / 4]
    labels.sort(key=lambda column: (column.levels is None, column.distinct))
    pairs = map(list, itertools.combinations([column for column in labels if column.distinct > 1][:_MOST_PAIRED], 2))
    for keys in itertools.chain(([column] for column in labels), pairs):
        if np.prod([column.distinct for column in keys]) * is_sampled.sum() < 0.98 * len(sample):
            continue
        series = crossed(keys, rows[sample])
        # In a grid this full, labels that had nothing to do with time would often meet twice.
        is_full = len(sample) >= 0.4 * (series.max() + 1) * is_sampled.sum()
        if is_full and len(np.unique(series * times + time_rank[sample])) >= 0.98 * len(sample):
            return keys
    return []
