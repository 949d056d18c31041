"""What all workbooks share: choosing a sheet, and making a Grid of its cells."""

import datetime as dt
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from engine.base.errors import UserError
from engine.base.wording import clock, name_key, quoted
from engine.tables.grid import Grid
from engine.tables.table import Stored

_STORED_AS = {float: Stored.NUMBER, int: Stored.NUMBER, bool: Stored.BOOLEAN, dt.date: Stored.DATE}
_STORED_AS[dt.datetime] = Stored.DATE


def choose_sheet(
    name: str, names: list[str], visible: list[str], wanted: str | None, read: Callable[[str], Grid]
) -> Grid:
    """The one that is wanted, or else the first visible one that holds a table."""
    choices = visible or names
    if wanted is not None:
        choices = [sheet for sheet in names if name_key(sheet) == name_key(wanted)]
        if not choices:
            raise UserError(f'"{name}" has no sheet "{wanted}".', f"Its sheets are {quoted(names, 20)}.", "sheet")
    best, best_rank = Grid([]), -1
    for choice in choices:
        try:
            grid = read(choice)
        except UserError as error:
            error.sheets = tuple(names)
            raise
        if (rank := _likeness_to_a_table(grid)) > best_rank:
            best, best_rank = grid, rank
        if rank == 3:
            break
    best.sheets = tuple(names)
    if wanted is None and len(names) > 1:
        best.notes.insert(0, f'Sheet "{best.decided.sheet}" was read; the workbook has {quoted(names, 20)}.')
    return best


def _likeness_to_a_table(grid: Grid) -> int:
    """3 for a table, down to 0 for an empty sheet; a cover page of notes falls between."""
    filled = [sum(map(bool, row)) for row in grid.rows(0, 200)]
    wide_rows = sum(count > 1 for count in filled)
    has_values = any(stored[:200].astype(bool).sum() > 2 for stored in grid.stored or [])
    if wide_rows > 10 or (wide_rows > 2 and has_values):
        return 3
    return 2 if wide_rows > 1 or has_values else int(any(filled))


def with_cells(grid: Grid, rows: list[list[Any]]) -> Grid:
    converted = [_typed_cells(cells) for cells in zip(*rows)]
    grid.columns, grid.stored = [cells for cells, _ in converted], [stored for _, stored in converted]
    return grid


def _typed_cells(cells: Sequence[Any]) -> tuple[pa.ChunkedArray, np.ndarray]:
    stored = np.array([_STORED_AS.get(kind, 0) for kind in map(type, cells)], np.int8)
    texts = [cell if type(cell) is str else _spelling(cell) for cell in cells]
    return pa.chunked_array([pa.array(texts, pa.string())]), stored


def _spelling(cell: Any) -> str:
    if type(cell) is float:
        return repr(cell).removesuffix(".0")
    if type(cell) is bool:
        return "TRUE" if cell else "FALSE"
    return clock(cell.total_seconds(), 3) if type(cell) is dt.timedelta else str(cell)
