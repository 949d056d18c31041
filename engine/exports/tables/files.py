"""Writing a Table as CSV, Excel or Parquet, with every original value kept."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from engine.base.wording import counted
from engine.exports.formats import TABLE_FORMATS
from engine.exports.workbook.worksheets import new_workbook, require_fit, write_table_sheet
from engine.system.files import check_output, replacing
from engine.tables.table import Column, Stored, Table
from engine.tables.values.numbers import is_number_text

_FORMULA = r"^\s*[=+\-@].*[^\s\-]|^\s*=|^[\t\r]"
_BLOCK = 2_000  # Small enough that a thread copying rows never holds up the window.


def write_table(table: Table, path: Path, other_sources: Sequence[str] = (), about: str = "") -> list[str]:
    """Returns notes on anything that had to be written differently. Only Parquet has a place for `about`."""
    check_output(path, TABLE_FORMATS, [*table.source_paths, *other_sources])
    match path.suffix.lower():
        case ".xlsx":
            require_fit(table, path)
            with new_workbook(path, rows_in_order=True) as workbook:
                write_table_sheet(workbook, "Data", table)
            return []
        case ".parquet":
            columns = {column.name: _typed(column) for column in table.columns}
            with replacing(path) as draft, draft.open("wb") as file:
                pyarrow.parquet.write_table(pa.table(columns, metadata={"foldwise": about} if about else None), file)
            return []
    return _write_text(table, path)


def _typed(column: Column) -> pa.Array | pa.ChunkedArray:
    """Numbers and dates as such, unless that would lose a stray word."""
    is_blank = np.asarray(pc.equal(pc.utf8_trim_whitespace(column.cells), ""))
    cells = pc.if_else(pa.array(is_blank), None, column.cells)
    if column.levels is None and (column.present | is_blank).all():
        values = pa.array(column.values, mask=is_blank)
        if column.is_duration:
            return pc.round(pc.multiply(values, 1000)).cast(pa.int64()).cast(pa.duration("ms"))
        if column.kind == "number":
            return values
        return pc.round(pc.multiply(values, 1000)).cast(pa.int64()).cast(pa.timestamp("ms"))
    if column.stored is not None and (column.stored[~is_blank] == Stored.BOOLEAN).all():
        return pc.equal(cells, "TRUE")
    return cells


def without_formulas(cells: pa.ChunkedArray | pa.Array) -> tuple[pa.ChunkedArray | pa.Array, int]:
    """An apostrophe before any text that a spreadsheet would calculate, and how many cells needed one."""
    risky = np.array(pc.match_substring_regex(cells, f"(?s){_FORMULA}"))
    if risky.any():
        risky[risky] = ~is_number_text(cells.filter(risky))
        cells = pc.if_else(pa.array(risky), pc.binary_join_element_wise("'", cells, ""), cells)
    return cells, int(risky.sum())


def tab_separated(columns: Sequence[pa.ChunkedArray | Sequence[str]]) -> str:
    """Columns of cells as the text that Excel pastes."""
    arrays = (cells if isinstance(cells, pa.ChunkedArray) else pa.array(cells, pa.string()) for cells in columns)
    guarded = [without_formulas(cells)[0] for cells in arrays]
    with io.StringIO() as text:
        _write_rows(csv.writer(text, delimiter="\t"), guarded)
        return text.getvalue()


def _write_rows(writer: Any, columns: list[pa.ChunkedArray]) -> None:
    for start in range(0, len(columns[0]), _BLOCK):
        writer.writerows(zip(*(cells[start : start + _BLOCK].to_pylist() for cells in columns)))


def _write_text(table: Table, path: Path) -> list[str]:
    decided = table.source.decided
    decimal = decided.decimal or ("," if decided.separator == ";" else ".")
    # A workbook or pasted cells name no separator, so take the one that goes with the decimal mark.
    with_the_mark = ";" if decimal == "," else ","
    separator = with_the_mark if decided.separator in (None, "\t", " ") else decided.separator
    headings = [column.name if column.heading is None else column.heading for column in table.columns]
    header, guarded = without_formulas(pa.array(headings))
    columns = []
    for column in table.columns:
        cells, count = without_formulas(column.cells)
        if decimal == "," and column.stored is not None:
            cells = pc.if_else(pa.array(column.stored == Stored.NUMBER), pc.replace_substring(cells, ".", ","), cells)
        columns.append(cells)
        guarded += count
    # Excel takes a file for UTF-8 only if it has the mark, which other programs need not meet when it is plain ASCII.
    is_ascii = all(pc.all(pc.string_is_ascii(cells)).as_py() for cells in (header, *columns))
    with replacing(path) as draft, draft.open("w", encoding="utf-8" if is_ascii else "utf-8-sig", newline="") as file:
        delimiter = "\t" if path.suffix.lower() == ".tsv" else separator or ","
        # Excel takes a file that starts with a bare ID for another format, SYLK.
        quoting: Any = csv.QUOTE_ALL if header[0].as_py().startswith("ID") else csv.QUOTE_MINIMAL
        csv.writer(file, delimiter=delimiter, quoting=quoting).writerow(header.to_pylist())
        _write_rows(csv.writer(file, delimiter=delimiter), columns)
    note = f"{counted(guarded, 'cell')} that Excel would run as a formula got an apostrophe in front; .xlsx needs none."
    return [note] if guarded else []
