"""Excel and OpenDocument workbooks, to a Grid."""

import io
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from xml.etree.ElementTree import ParseError

import python_calamine as calamine

from engine.base.errors import UserError
from engine.base.wording import counted, listed
from engine.tables.formats.isolation import run_isolated
from engine.tables.formats.merges import Merge, fill_merged, ods_merges
from engine.tables.formats.sheets import choose_sheet, with_cells
from engine.tables.formats.xlsx_survey import Survey, survey_sheet
from engine.tables.grid import Grid, column_letters
from engine.tables.limits import MOST_WORKBOOK_CELLS, require_size_within_limit, require_within_limits
from engine.tables.options import ReadOptions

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
        book = _open_book(data)
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        visible = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]

        def read(sheet: str) -> Grid:
            survey = survey_sheet(name, archive, sheet) if archive else Survey()
            return _sheet_grid(name, book.get_sheet_by_name(sheet), survey, [] if archive else ods_merges(data, sheet))

        return choose_sheet(name, [sheet.name for sheet in sheets], visible, wanted, read)


def _open_book(data: bytes) -> calamine.CalamineWorkbook:
    try:
        return calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    except calamine.CalamineError:
        if not data.startswith(b"PK"):
            raise
    # Calamine refuses a zip whose two headers differ in a detail, such as the time. Excel and Python do not.
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(packed := io.BytesIO(), "w") as copy:
        for member in source.namelist():
            copy.writestr(member, source.read(member))
    packed.seek(0)
    return calamine.CalamineWorkbook.from_filelike(packed)


def _sheet_grid(name: str, sheet: calamine.CalamineSheet, survey: Survey, merges: list[Merge]) -> Grid:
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
    merges = merges or [(top, bottom, column) for (top, column), (bottom, _) in sheet.merged_cell_ranges or []]
    grid.notes += fill_merged(rows, merges)
    if hidden := [row for row in survey.hidden_rows if row <= len(rows)]:
        grid.notes.append(f"{counted(len(hidden), 'row')} hidden or filtered out in Excel were read: {listed(hidden)}.")
    for column, count in Counter(column for _, column in survey.uncalculated).items():
        grid.column_notes[column] = (
            f"Column {column_letters(column)} has {counted(count, 'formula')} with no stored value, read as missing. "
            "Open the workbook in Excel and save it, so that they are calculated."
        )
    return with_cells(grid, rows)
