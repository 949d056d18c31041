"""Rows that are copies of one another."""

import numpy as np

from engine.tables.roles import is_whole, reason_to_leave_out
from engine.tables.table import Table


def find_copies(table: Table, rows: np.ndarray) -> np.ndarray | None:
    """A number for each row that its copies share, if there are more copies than chance explains. Ids are ignored."""
    columns = [column for column in table.columns if not reason_to_leave_out(column)]
    fewest = max(2, len(rows) / 200)
    measured = next(
        (column for column in columns if column.kind == "number" and not is_whole(column.values[:100])), None
    )
    # One column can rule copies out, and 32-bit numbers sort far quicker.
    if measured and _repeats(measured.values.view(np.uint64).astype(np.uint32)) < fewest:
        return None

    def fingerprints(shuffle: bool) -> np.ndarray:
        random, mixed = np.random.default_rng(0), np.zeros(len(rows), np.uint64)
        for column in columns:
            values = column.values if len(rows) == len(table) else column.values[rows]
            bits = values.view(np.uint64) if column.levels is None else values.astype(np.uint64)
            mixed ^= random.permutation(bits) if shuffle else bits
            mixed ^= mixed >> np.uint64(31)
            mixed *= np.uint64(0x9E3779B97F4A7C15)
        return mixed

    mixed = fingerprints(shuffle=False)
    copies = _repeats(mixed)
    if copies < fewest or copies < 5 * _repeats(fingerprints(shuffle=True)):
        return None
    return np.unique(mixed, return_inverse=True)[1]


def _repeats(numbers: np.ndarray) -> int:
    ordered = np.sort(numbers)
    return int(np.count_nonzero(ordered[1:] == ordered[:-1]))
