"""When each row's date is over. A day, or a month, is all of itself and not its first instant."""

import numpy as np

from engine.tables.table import SECONDS_PER_DAY, Column, Stored
from engine.tables.values.cells import Cells
from engine.tables.values.dates import seconds_covered

INSTANT = 0.0005  # Times are kept to a thousandth of a second.


def last_moments(column: Column) -> np.ndarray:
    """A time of day, or a number, is its own."""
    if column.kind != "date" or not len(rows := np.flatnonzero(column.values % SECONDS_PER_DAY == 0)):
        return column.values
    cells = Cells.of(column.take(rows))
    lengths = np.array(list(map(seconds_covered, cells.texts.to_pylist())))[cells.text_of_row]
    if len(rows) == len(column.values) - column.missing:  # Databases write every day with 00:00:00.
        lengths = np.maximum(lengths, SECONDS_PER_DAY)
    elif column.stored is not None:  # A typed cell cannot say which it means.
        lengths[column.stored[rows] == Stored.DATE] = 0 if _runs_round_the_clock(column) else SECONDS_PER_DAY
    ends = column.values.copy()
    ends[rows] += np.maximum(lengths - INSTANT, 0)
    return ends


def _runs_round_the_clock(column: Column) -> bool:
    """As hourly readings do, among which midnight is a time like any other."""
    times, counts = np.unique(column.values[column.present] % SECONDS_PER_DAY, return_counts=True)
    gaps = np.diff(times, append=SECONDS_PER_DAY)
    return bool(len(times) > 2 and np.ptp(gaps) == 0 and counts[0] <= 2 * np.median(counts))
