"""What calamine does not tell of an xlsx sheet: its true extent, hidden rows, error cells and the like.

Calamine allocates a sheet's whole bounding box, and aborts the process if it cannot, so this runs first.
"""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

from engine.base.errors import UserError
from engine.tables.limits import MOST_WORKBOOK_CELLS, require_within_limits

_CELL = rb"""<(?:\w+:)?c\s(?:[^>]*?\s)??r=["']"""
_FILLED = re.compile(_CELL + rb"([A-Z]+)(\d+)[^>]*(?<!/)>(?!</)")
_ERROR = re.compile(_CELL + rb'([A-Z]+\d+)"[^>]* t="e"[^>]*>(?:<f[^>]*/>|<f[^>]*>[^<]*</f>)?<v>([^<]+)')
_UNCALCULATED = re.compile(_CELL + rb'([A-Z]+\d+)"((?:[^>/])*)><f[^>]*(?:/>|>[^<]*</f>)(?:<v\s*/>|<v></v>)?</c>')
_STYLED = re.compile(_CELL + rb'([A-Z]+\d+)"[^>]* s="(\d+)"')
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row r="(\d+)"[^>]* hidden="(?:1|true)"')
_SPARSEST = 50  # Cells of the bounding box for each one that is filled.
_ALWAYS_SMALL = 2_000_000

Place = tuple[int, int]  # Row and column, from 0.


@dataclass
class Survey:
    hidden_rows: list[int] = field(default_factory=list)
    errors: dict[Place, str] = field(default_factory=dict)
    uncalculated: list[Place] = field(default_factory=list)
    zero_padded: dict[Place, int] = field(default_factory=dict)  # The digits that a format such as 00000 shows.
    dates_from_1904: bool = False


def survey_sheet(name: str, archive: zipfile.ZipFile, sheet: str) -> Survey:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    survey = Survey(dates_from_1904=any(e.get("date1904") in ("1", "true") for e in book.iterfind("{*}workbookPr")))
    paddings = _zero_paddings(archive)
    last_row = last_column = filled = 0
    farthest = ""
    for chunk in _chunks(archive, _sheet_member(archive, book, sheet)):
        if cells := _FILLED.findall(chunk):
            filled += len(cells)
            letters = max({cell[0] for cell in cells}, key=lambda found: (len(found), found))
            number = max({cell[1] for cell in cells}, key=int)
            row, column = _place(letters + number)
            if row > last_row or column > last_column:
                reach = (1, number) if row > last_row and column <= last_column else (0, letters)
                farthest = b"".join(next(cell for cell in reversed(cells) if cell[reach[0]] == reach[1])).decode()
            last_row, last_column = max(last_row, row), max(last_column, column)
        if filled > MOST_WORKBOOK_CELLS:
            break
        if b' hidden="' in chunk:
            survey.hidden_rows += map(int, _HIDDEN_ROW.findall(chunk))
        if b' t="e"' in chunk:
            survey.errors.update((_place(cell), text.decode()) for cell, text in _ERROR.findall(chunk))
        if b"<f" in chunk:
            # A formula whose result is empty text has a stored value all the same.
            survey.uncalculated += [_place(cell) for cell, rest in _UNCALCULATED.findall(chunk) if b'"str"' not in rest]
        if paddings:
            styled = _STYLED.findall(chunk)
            survey.zero_padded.update((_place(cell), paddings[style]) for cell, style in styled if style in paddings)
    box = (last_row + 1) * (last_column + 1)
    if box > max(_ALWAYS_SMALL, _SPARSEST * filled):
        stray = f"a stray cell far from the rest, at {farthest}, which stretches it to {box:,} cells"
        remedy = "Delete that cell, or copy the table to a new sheet."
        raise UserError(f'Sheet "{sheet}" of "{name}" has {stray}.', remedy, "sheet")
    require_within_limits(name, last_row, last_column + 1, MOST_WORKBOOK_CELLS)
    return survey


def _sheet_member(archive: zipfile.ZipFile, book: ElementTree.Element, sheet: str) -> str:
    entry = next(e for e in book.iterfind("{*}sheets/{*}sheet") if e.get("name") == sheet)
    link = next(value for key, value in entry.attrib.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(e.attrib["Target"] for e in links if e.get("Id") == link)
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def _zero_paddings(archive: zipfile.ZipFile) -> dict[bytes, int]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = {e.get("numFmtId"): e.get("formatCode", "") for e in styles.iterfind("{*}numFmts/{*}numFmt")}
    formats = (codes.get(e.get("numFmtId"), "") for e in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(style).encode(): len(code) for style, code in enumerate(formats) if re.fullmatch("00+", code)}


def _chunks(archive: zipfile.ZipFile, member: str) -> Iterator[bytes]:
    """The sheet's XML in pieces that end between rows."""
    rest = b""
    with archive.open(member) as stream:
        while block := stream.read(1 << 22):
            whole, end, rest = (rest + block).rpartition(b"row>")
            yield whole + end
    yield rest


def _place(reference: bytes) -> Place:
    letters = reference.rstrip(b"0123456789")
    column = 0
    for letter in letters:
        column = column * 26 + letter - ord("A") + 1
    return int(reference[len(letters) :]) - 1, column - 1
