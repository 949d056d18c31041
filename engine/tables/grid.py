"""The cells of one sheet, before anything is known of its layout. Every reader produces one."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.column_kinds import Kind
from engine.tables.habits import Labels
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
    kinds: dict[int, Kind] = field(default_factory=dict)  # Where the format says what a column is.
    labels: dict[int, Labels] = field(default_factory=dict)
    widths: np.ndarray | None = None  # Fields on each line of a text file whose lines differ.
    dates_from_1904: bool = False

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def rows(self, start: int, stop: int) -> list[list[str]]:
        columns = (column[start:stop].to_pylist() for column in self.columns)
        return [[cell.strip() for cell in row] for row in zip(*columns)]

    @cached_property
    def _first_column(self) -> pa.ChunkedArray:
        return pc.utf8_trim_whitespace(self.columns[0])

    def rows_equal_to(self, cells: list[str]) -> np.ndarray:
        """The rows that hold just these cells, padding aside."""
        # Each column looks only at the rows that passed so far, so a clean table costs one column's scan.
        rows = np.flatnonzero(pc.equal(self._first_column, cells[0]).to_numpy())
        for column, cell in zip(self.columns[1:], cells[1:]):
            if not len(rows):
                break
            rows = rows[pc.equal(pc.utf8_trim_whitespace(_take(column, rows)), cell).to_numpy()]
        return rows


def _take(cells: pa.ChunkedArray, rows: np.ndarray) -> pa.ChunkedArray:
    """Arrow's own `take` joins all the chunks first, which is slow for the sake of a row or two."""
    return cells.take(rows) if len(rows) > 20 else pa.chunked_array([[cells[row].as_py() for row in rows]], pa.string())


def column_letters(position: int) -> str:
    """The letters that a spreadsheet gives the column at this position, counted from 0."""
    higher, letter = divmod(position, 26)
    return (column_letters(higher - 1) if higher else "") + chr(ord("A") + letter)
