"""A pivot table in its compact form: one column of labels, in which each group's subtotal stands above its rows."""

import numpy as np

from engine.base.wording import name_key
from engine.tables.table import Column

_HEADINGS = {"row labels", "zeilenbeschriftungen", "étiquettes de lignes", "etiquetas de fila", "rijlabels"}
_HEADINGS |= {"etichette di riga", "rótulos de linha"}
_DEEPEST = 3
_FEW_VALUES = 4
_LARGEST_GROUP = 5000


def group_rows(columns: list[Column]) -> list[np.ndarray]:
    """The rows that head a group, for each level from the outermost. Empty for any other table."""
    labels, *measures = columns
    if not measures or len(labels.values) < 4 or any(column.kind != "number" for column in measures):
        return []
    is_named = name_key(labels.name) in _HEADINGS
    if not is_named and (labels.levels is None or len(labels.values) > 50 * _LARGEST_GROUP):
        return []
    values = np.column_stack([column.values for column in measures])
    # Under Excel's own heading one column of sums is proof enough; the others may be averages.
    for sums in [values[:, [column]] for column in range(len(measures))] if is_named else [values]:
        for depth in range(_DEEPEST, 0, -1):
            levels = _nested(np.nan_to_num(sums), depth)
            if levels and (is_named or _is_beyond_chance(levels, labels, values)):
                return levels
    return _without_sums(labels, values) if is_named else []


def _nested(values: np.ndarray, depth: int) -> list[np.ndarray]:
    rows, levels = np.arange(len(values)), []
    for below in range(depth, 0, -1):
        if (heads := _heads(values[rows], below)) is None:
            return []
        levels.append(rows[heads])
        rows = np.delete(rows, heads)
    return levels if len(rows) > len(levels[-1]) else []


def _heads(values: np.ndarray, levels_below: int) -> list[int] | None:
    """Groups that cover every row. Each level below a head adds up to it once."""
    heads, row = [], 0
    while row < len(values):
        running = np.cumsum(values[row + 1 : row + 1 + _LARGEST_GROUP], axis=0)
        total = levels_below * values[row]
        adds_up = (np.abs(running - total) <= 1e-4 * np.abs(total) + 1e-9).all(axis=1)
        if not adds_up.any():
            return None
        heads.append(row)
        size = int(adds_up.argmax())
        while size < len(adds_up) and adds_up[size]:  # Rows of zeros may end a group.
            size += 1
        row += 1 + size
    return heads


def _is_beyond_chance(levels: list[np.ndarray], labels: Column, values: np.ndarray) -> bool:
    """Ticks and small counts add up by accident, and a group's name heads no other group and is in none."""
    heads, members = levels[0], np.delete(values, np.concatenate(levels), axis=0)
    if len(heads) < 2 or len(members) < max(2 * len(levels[-1]), 6):
        return False
    names = np.unique(labels.values[heads])
    are_own = np.count_nonzero(np.isin(labels.values, names)) == len(names) == len(heads)
    return bool(are_own and len(np.unique(np.nan_to_num(values))) > _FEW_VALUES)


def _without_sums(labels: Column, values: np.ndarray) -> list[np.ndarray]:
    """With no subtotals a head has no numbers. With averages, it is known by a label that does not recur."""
    _, level, counts = np.unique(labels.cells.to_pylist(), return_inverse=True, return_counts=True)
    for is_head in (np.isnan(values).all(axis=1), counts[level] == 1):
        if is_head[0] and is_head.sum() > 1 and not is_head[-1] and not (is_head[1:] & is_head[:-1]).any():
            return [np.flatnonzero(is_head)]
    return []
