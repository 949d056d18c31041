"""Rows that are copies of one another."""

import numpy as np

from engine.base.wording import counted, listed, name_key
from engine.study.steps import Copies
from engine.tables.groups import group_numbers
from engine.tables.keys import as_key
from engine.tables.roles import is_whole, reason_to_leave_out
from engine.tables.table import Table


def usual_copies(table: Table, rows: np.ndarray | None = None) -> Copies:
    """Ids are ignored only if the rest of the rows repeats more than chance explains."""
    are_many = find_copies(table, np.arange(len(table)) if rows is None else rows) is not None
    ids = (column for column in table.columns if column.distinct > 1 and reason_to_leave_out(column))
    return Copies(tuple(column.name for column in ids if are_many or column.habits.names_the_file))


def _sets_of_copies(table: Table, copies: Copies, is_earlier: bool = False) -> tuple[np.ndarray, np.ndarray]:
    ignored = set(map(name_key, copies.ignoring))
    compared = [one for one in table.columns if name_key(one.name) not in ignored and not one.habits.names_the_file]
    groups, first_rows = group_numbers([column.values for column in compared], len(table))
    later = np.flatnonzero(first_rows[groups] != np.arange(len(table)))
    if is_earlier or not len(later):
        return groups, first_rows
    numbers = (column for column in compared if column.kind == "number")
    unlike = [one for one in numbers if not one.cells.take(later).equals(one.cells.take(first_rows[groups[later]]))]
    return group_numbers([groups, *(as_key(table, column).values for column in unlike)], len(table))


def is_copy(table: Table, copies: Copies) -> np.ndarray:
    """For each row, whether it repeats an earlier one."""
    groups, first_rows = _sets_of_copies(table, copies)
    return first_rows[groups] != np.arange(len(table))


def without_copies(table: Table, copies: Copies, is_earlier: bool) -> Table:
    groups, first_rows = _sets_of_copies(table, copies, is_earlier)
    dropped = np.flatnonzero(first_rows[groups] != np.arange(len(table)))
    if not len(dropped):
        return table.noting("No row is a copy of another.")
    pairs = (f"{table.row_name(row)} of {table.row_name(first_rows[groups[row]])}" for row in dropped[:4])
    left = table.take(np.sort(first_rows))
    return left.noting(
        f"Removed as copies of earlier rows: {counted(len(dropped), 'row')} ({listed(pairs, 4, len(dropped))})."
    )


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
