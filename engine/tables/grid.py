"""The cells of one sheet, before anything is known of its layout. Every reader produces one."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.options import ReadOptions


@dataclass
class Grid:
    columns: list[pa.ChunkedArray]  # Text; position 0 is row 1 of the sheet.
    stored: list[np.ndarray] | None = None
    decided: ReadOptions = field(default_factory=ReadOptions)
    notes: list[str] = field(default_factory=list)
    column_notes: dict[int, str] = field(default_factory=dict)  # By position.
    sheets: tuple[str, ...] = ()
    has_names: bool = False  # The format itself says that row 1 names the columns and the rest is data.
    labelled: frozenset[int] = frozenset()  # Columns that the format says are categories.
    widths: np.ndarray | None = None  # Fields on each line of a text file whose lines differ.
    dates_from_1904: bool = False

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def rows(self, start: int, stop: int) -> list[list[str]]:
        columns = (column[start:stop].to_pylist() for column in self.columns)
        return [[cell.strip() for cell in row] for row in zip(*columns)]

    def rows_equal_to(self, cells: list[str]) -> np.ndarray:
        """The rows that hold just these cells, padding aside."""
        return self._rows_where(lambda column, position: pc.equal(pc.utf8_trim_whitespace(column), cells[position]))

    def _rows_where(self, test: Callable[[pa.ChunkedArray, int], pa.ChunkedArray]) -> np.ndarray:
        # Each column looks only at the rows that passed so far, so a clean table costs one column's scan.
        rows = np.flatnonzero(test(self.columns[0], 0).to_numpy())
        for position, column in enumerate(self.columns[1:], 1):
            if not len(rows):
                break
            rows = rows[test(column.take(rows), position).to_numpy()]
        return rows


def column_letters(position: int) -> str:
    """The letters that a spreadsheet gives the column at this position, counted from 0."""
    higher, letter = divmod(position, 26)
    return (column_letters(higher - 1) if higher else "") + chr(ord("A") + letter)
