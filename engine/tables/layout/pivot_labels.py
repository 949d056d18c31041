"""A pivot table in its tabular or outline form, which writes each label once for its group."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from engine.tables.table import Column


@dataclass(frozen=True)
class Outline:
    sparse: int  # How many of the first columns have their labels once.
    heads: np.ndarray  # Rows that only start a group, and hold its subtotal if anything.


def find_outline(columns: list[Column], has_totals: bool) -> Outline | None:
    """A blank in any other table means that the value is not known, so every sign of a pivot table must be there."""
    if len(columns) < 3 or not columns[0].present[0] or columns[0].missing < 2:
        return None
    is_form = not columns[1].present[0]  # In the outline form, each label has a row to itself.
    filled = [column.present for column in columns[:5]]
    if is_form:
        sparse = next((count for count in range(1, len(filled)) if (np.sum(filled[: count + 1], axis=0) == 1).all()), 0)
    else:
        sparse = next((count for count in range(1, len(filled)) if filled[count].all()), 0)
        if any((outer & ~inner).any() for outer, inner in pairwise(filled[: sparse + 1])):
            return None
    if not sparse or not columns[sparse + 1 :] or any(column.kind != "number" for column in columns[sparse + 1 :]):
        return None
    outer, inner = columns[0], columns[sparse]
    if outer.distinct < max(outer.present.sum(), 2):
        return None
    groups = np.cumsum(np.any(filled[:sparse], axis=0))[inner.present]
    is_once_in_each = len(np.unique(np.column_stack([groups, inner.values[inner.present]]), axis=0)) == len(groups)
    recurs = inner.distinct <= len(groups) / 1.5 and (inner.levels is not None or outer.levels is not None)
    if has_totals or (is_once_in_each and recurs):
        return Outline(sparse, np.flatnonzero(~inner.present))
    return None
