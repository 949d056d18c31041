"""Numbering the groups of rows that share their values."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from engine.tables.table import Column


def value_numbers(values: np.ndarray) -> tuple[np.ndarray, int]:
    """A number from 0 for each different value, a blank included, and how many there are."""
    if values.dtype.kind == "f":  # Every NaN, and both zeros, must have the same bits.
        values = np.where(np.isnan(values), np.inf, values + 0.0)
    encoded = pa.array(values).dictionary_encode()
    return encoded.indices.to_numpy().astype(np.int64), len(encoded.dictionary)


def group_numbers(lines: Sequence[np.ndarray], rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's group, and each group's first row."""
    groups, count = np.zeros(rows, np.int64), 1
    for line in lines:
        numbers, size = value_numbers(line)
        groups, count = (numbers, size) if count == 1 else value_numbers(groups * size + numbers)
        if count == rows:
            break
    first_rows = np.empty(count, np.intp)
    first_rows[groups[::-1]] = np.arange(rows)[::-1]  # The last assignment wins.
    return groups, first_rows


def combinations_of(columns: Sequence[Column], most: int) -> list[str]:
    """The labels that rows have in these columns, in order; none if there are too many, or they are dates."""
    if any(column.kind == "date" or column.distinct > most for column in columns):
        return []
    rows = group_numbers([column.values for column in columns], len(columns[0].values))[1]
    rows = rows[np.all([column.present[rows] for column in columns], axis=0)]
    rows = rows[np.lexsort([column.sort_keys[rows] for column in reversed(columns)])]
    cells = ([column.value_at(row) for column in columns] for row in rows[: most + 1].tolist())
    labels = [", ".join(one if isinstance(one, str) else f"{one:.15g}" for one in own) for own in cells]
    return labels if len(labels) <= most else []
