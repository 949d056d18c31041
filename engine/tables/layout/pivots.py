"""From a pivot table to a plain one."""

from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.wording import quoted
from engine.tables.grid import Grid
from engine.tables.layout.found import Layout
from engine.tables.layout.pivot_labels import find_outline
from engine.tables.layout.pivot_subtotals import group_rows
from engine.tables.table import Column


@dataclass
class Flattened:
    grid: Grid
    headings: list[str]
    note: str
    skipped: dict[int, str] = field(default_factory=dict)


def flatten_pivot(grid: Grid, layout: Layout, columns: dict[int, Column], rows: np.ndarray) -> Flattened | None:
    """The grid with a label for every group on every row. `columns` are by position, and hold `rows` of the grid."""
    positions, read = list(columns), list(columns.values())
    grid = replace(grid, columns=list(grid.columns), stored=grid.stored and list(grid.stored), widths=None)
    headings = list(layout.headings)
    if levels := group_rows(read):
        for number, heads in enumerate(levels, 1):
            grid.columns.append(grid.columns[positions[0]])
            if grid.stored:
                grid.stored.append(grid.stored[positions[0]])
            _fill_down(grid, len(headings), rows[heads])
            headings.append("Group" if len(levels) == 1 else f"Group {number}")
        added, heads = quoted(headings[-len(levels) :]), np.concatenate(levels)
        note = f"This looks like a pivot table. The labels of its groups were put beside their rows, in {added}."
    elif outline := find_outline(read, has_totals="a total" in layout.skipped.values()):
        for position in positions[: outline.sparse]:
            is_filled = np.asarray(pc.not_equal(pc.utf8_trim_whitespace(columns[position].cells), ""))
            _fill_down(grid, position, rows[is_filled])
        names, heads = quoted(column.name for column in read[: outline.sparse]), outline.heads
        note = f"This looks like a pivot table, so each label in {names} was given to the blank cells below it."
    else:
        return None
    return Flattened(grid, headings, note, dict.fromkeys(rows[heads].tolist(), "the head of a group"))


def _fill_down(grid: Grid, position: int, sources: np.ndarray) -> None:
    """From the first source on, each row takes the cell of the last source at or above it."""
    taken = np.arange(len(grid))
    taken[sources[0] :] = sources[np.searchsorted(sources, taken[sources[0] :], side="right") - 1]
    grid.columns[position] = grid.columns[position].take(pa.array(taken))
    if grid.stored:
        grid.stored[position] = grid.stored[position][taken]
