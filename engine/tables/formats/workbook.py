"""Excel and OpenDocument workbooks, to a Grid."""

import datetime as dt
import io
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np
import pyarrow as pa
import python_calamine as calamine

from engine.errors import UserError
from engine.tables.formats.isolation import run_isolated
from engine.tables.formats.xlsx_survey import Survey, survey_sheet
from engine.tables.grid import Grid, column_letters
from engine.tables.limits import MOST_WORKBOOK_CELLS, require_size_within_limit, require_within_limits
from engine.tables.options import ReadOptions
from engine.tables.table import Stored
from engine.wording import counted, listed, name_key, quoted

_STORED_AS = {float: Stored.NUMBER, int: Stored.NUMBER, bool: Stored.BOOLEAN, dt.date: Stored.DATE}
_STORED_AS[dt.datetime] = Stored.DATE
_COPY_IT = "Copy the table to a new workbook, and open that."
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


def read_workbook(name: str, data: bytes, options: ReadOptions) -> Grid:
    size, members = len(data), []
    with _naming_damage(name):
        if data.startswith(b"PK"):
            archive = zipfile.ZipFile(io.BytesIO(data))
            size, members = _unpacked_size(name, archive), archive.namelist()
        elif _ENCRYPTED in data:
            raise calamine.PasswordError
    if "xl/workbook.xml" in members:
        return _read_sheet(name, data, options.sheet, archive)
    try:  # The other formats have no survey to keep calamine from a far stray cell.
        return run_isolated(_read_sheet, (name, data, options.sheet, None), most_bytes=400_000_000 + 60 * size)
    except MemoryError as error:
        cause = "it is damaged, or has a stray cell far from the rest"
        raise UserError(f'"{name}" needs far more memory than its size suggests: {cause}.', _COPY_IT) from error


@contextmanager
def _naming_damage(name: str) -> Iterator[None]:
    try:
        yield
    except calamine.PasswordError as error:
        raise UserError(f'"{name}" is protected by a password.', "Save a copy without one, and open that.") from error
    except BaseException as error:
        damage = (calamine.CalamineError, zipfile.BadZipFile, zlib.error, ParseError, KeyError, StopIteration, EOFError)
        if isinstance(error, calamine.CalamineError) and "Cell limit" in str(error):
            raise MemoryError from error
        # A panic in calamine arrives as a BaseException of a class that cannot be imported.
        if isinstance(error, damage) or type(error).__name__ == "PanicException":
            message = f'"{name}" is damaged, or is not a workbook.'
            raise UserError(message, "Open it in Excel and save it again, or get a fresh copy.") from error
        raise


def _unpacked_size(name: str, archive: zipfile.ZipFile) -> int:
    members = archive.infolist()
    size = sum(member.file_size for member in members)
    if any(member.file_size > max(100_000_000, 200 * member.compress_size) for member in members):
        message = f'"{name}" unpacks to {size / 1e6:,.0f} MB, far more than a workbook of its size can hold.'
        raise UserError(message, _COPY_IT)
    require_size_within_limit(name, size)
    if archive.testzip():  # Also proves that the sizes above are true.
        raise zipfile.BadZipFile
    return size


def _read_sheet(name: str, data: bytes, wanted: str | None, archive: zipfile.ZipFile | None) -> Grid:
    with _naming_damage(name):
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets]
        choices = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible] or names
        if wanted is not None:
            choices = [sheet for sheet in names if name_key(sheet) == name_key(wanted)]
            if not choices:
                raise UserError(f'"{name}" has no sheet "{wanted}".', f"Its sheets are {quoted(names, 20)}.", "sheet")
        best, best_rank = Grid([]), -1
        for choice in choices:
            try:
                survey = survey_sheet(name, archive, choice) if archive else Survey()
            except UserError as error:
                error.sheets = tuple(names)
                raise
            grid = _sheet_grid(name, book.get_sheet_by_name(choice), survey)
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


def _sheet_grid(name: str, sheet: calamine.CalamineSheet, survey: Survey) -> Grid:
    last_row, last_column = sheet.end or (0, 0)
    require_within_limits(name, last_row, last_column + 1, MOST_WORKBOOK_CELLS)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    width = len(rows[0]) if rows else 0
    grid = Grid([], [], ReadOptions(sheet=sheet.name), dates_from_1904=survey.dates_from_1904)
    for (row, column), text in survey.errors.items():
        if row < len(rows) and column < width:
            rows[row][column] = text
    for (row, column), digits in survey.zero_padded.items():
        if row < len(rows) and column < width and type(value := rows[row][column]) is float and value.is_integer():
            rows[row][column] = f"{value:0{digits}.0f}"
    merged = [(start, end) for start, end in sheet.merged_cell_ranges or [] if end[0] > start[0] and start[1] < width]
    for (top, column), (bottom, _) in merged:
        for row in range(top + 1, min(bottom + 1, len(rows))):
            rows[row][column] = rows[top][column]
    if merged:
        places = listed(f"{column_letters(column)}{row + 1}" for (row, column), _ in merged)
        grid.notes.append(f"Cells merged down several rows belong to each of them: {places}.")
    if hidden := [row for row in survey.hidden_rows if row <= len(rows)]:
        grid.notes.append(f"{counted(len(hidden), 'row')} hidden or filtered out in Excel were read: {listed(hidden)}.")
    for column, count in Counter(column for _, column in survey.uncalculated).items():
        grid.column_notes[column] = (
            f"Column {column_letters(column)} has {counted(count, 'formula')} with no stored value, read as missing. "
            "Open the workbook in Excel and save it, so that they are calculated."
        )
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
    return str(cell)
