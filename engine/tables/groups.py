"""Numbering the groups of rows that share their values."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa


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
