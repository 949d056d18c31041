"""Cells that are merged down several rows."""

import io
import zipfile
from typing import Any
from xml.etree import ElementTree

from engine.base.wording import listed
from engine.tables.grid import column_letters

Merge = tuple[int, int, int]  # The top row, the bottom row and the column, from 0.
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def fill_merged(rows: list[list[Any]], merges: list[Merge]) -> list[str]:
    """Gives each row the value, and returns a note."""
    merges = [
        (top, end, column) for top, end, column in merges if top < min(end, len(rows)) and column < len(rows[top])
    ]
    for top, bottom, column in merges:
        for row in range(top + 1, min(bottom + 1, len(rows))):
            rows[row][column] = rows[top][column]
    places = listed(f"{column_letters(column)}{row + 1}" for row, _, column in merges)
    return [f"Cells merged down several rows belong to each of them: {places}."] if merges else []


def ods_merges(data: bytes, sheet: str) -> list[Merge]:
    """Calamine reports none for this format, nor for xlsb."""
    if not data.startswith(b"PK") or "content.xml" not in (archive := zipfile.ZipFile(io.BytesIO(data))).namelist():
        return []
    content = archive.read("content.xml")
    if b"number-rows-spanned" not in content:
        return []
    merges, row, name = [], 0, None
    for event, element in ElementTree.iterparse(io.BytesIO(content), ("start", "end")):
        if event == "start" and element.tag == f"{_TABLE}table":
            row, name = 0, element.get(f"{_TABLE}name")
        elif event == "end" and element.tag == f"{_TABLE}table-row":
            column = 0
            for cell in element if name == sheet else ():
                if (rows := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                    merges.append((row, row + rows - 1, column))
                column += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            row += int(element.get(f"{_TABLE}number-rows-repeated", 1))
            element.clear()
    return merges
