"""Excel's XML Spreadsheet 2003, to a Grid."""

import datetime as dt
from typing import Any
from xml.etree import ElementTree

from engine.base.errors import UserError
from engine.tables.formats.merges import Merge, fill_merged
from engine.tables.formats.sheets import choose_sheet, with_cells
from engine.tables.grid import Grid
from engine.tables.limits import MOST_WORKBOOK_CELLS, require_within_limits
from engine.tables.options import ReadOptions

NAMESPACE = "urn:schemas-microsoft-com:office:spreadsheet"
_SS = f"{{{NAMESPACE}}}"
_DAY_ZERO = dt.datetime(1899, 12, 31)  # Times and durations count from it.


def read_xml_spreadsheet(name: str, data: bytes, options: ReadOptions) -> Grid:
    try:
        found = ElementTree.fromstring(data.lstrip()).iter(f"{_SS}Worksheet")
        sheets = {sheet.get(f"{_SS}Name", f"Sheet{number}"): sheet for number, sheet in enumerate(found, 1)}
        visible = [title for title, sheet in sheets.items() if "Hidden" not in sheet.findtext(".//{*}Visible", "")]
        return choose_sheet(name, list(sheets), visible, options.sheet, lambda title: _grid(name, title, sheets[title]))
    except (ElementTree.ParseError, ValueError) as error:
        message = f'"{name}" is a damaged XML spreadsheet ({error}).'
        raise UserError(message, "Export it again, or open it in Excel and save it as .xlsx.") from error


def _grid(name: str, title: str, sheet: ElementTree.Element) -> Grid:
    cells: dict[tuple[int, int], Any] = {}
    merges: list[Merge] = []
    row = 0
    for line in sheet.iter(f"{_SS}Row"):
        row, column = int(line.get(f"{_SS}Index", row + 1)), 0
        for cell in line.iterfind(f"{_SS}Cell"):
            column = int(cell.get(f"{_SS}Index", column + 1))
            if (content := cell.find(f"{_SS}Data")) is not None:
                cells[row - 1, column - 1] = _value("".join(content.itertext()), content.get(f"{_SS}Type"))
            if down := int(cell.get(f"{_SS}MergeDown", 0)):
                merges.append((row - 1, row - 1 + down, column - 1))
            column += int(cell.get(f"{_SS}MergeAcross", 0))
        row += int(line.get(f"{_SS}Span", 0))
    height, width = (max((place[axis] + 1 for place in cells), default=0) for axis in (0, 1))
    require_within_limits(name, height - 1, width, MOST_WORKBOOK_CELLS)
    rows = [[cells.get((row, column), "") for column in range(width)] for row in range(height)]
    return with_cells(Grid([], decided=ReadOptions(sheet=title), notes=fill_merged(rows, merges)), rows)


def _value(text: str, kind: str | None) -> Any:
    try:
        if kind == "Number":
            return text if len(text) > 15 and text.isdecimal() else float(text)
        if kind == "DateTime":
            moment = dt.datetime.fromisoformat(text).replace(tzinfo=None)
            if moment.date() == _DAY_ZERO.date():
                return moment - _DAY_ZERO
            return moment.date() if moment.time() == dt.time() else moment
    except ValueError:  # Exporters mistype their cells.
        return text
    return text == "1" if kind == "Boolean" and text in ("0", "1") else text
