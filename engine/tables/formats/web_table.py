"""The tables of a web page, which web applications hand out under the name of a workbook."""

from typing import Any

from bs4 import UnicodeDammit

from engine.base.errors import UserError
from engine.tables.formats.merges import Merge, fill_merged
from engine.tables.formats.sheets import choose_sheet, with_cells
from engine.tables.grid import Grid
from engine.tables.limits import MOST_WORKBOOK_CELLS, require_within_limits
from engine.tables.options import ReadOptions

_MOST_SPANNED = 1000


def read_web_page(name: str, data: bytes, options: ReadOptions) -> Grid:
    import lxml.html  # Deferred: few files need it.

    decoded = UnicodeDammit(
        data, [options.encoding] if options.encoding else [], is_html=True, user_encodings=["utf-8"]
    )
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
    page = lxml.etree.fromstring((decoded.unicode_markup or "").encode(), parser)
    # A table that holds another only lays out the page.
    found = [] if page is None else page.xpath("//table[not(.//table)]")
    if not found:
        message = f'"{name}" is a web page with no table in it, and not a workbook.'
        raise UserError(message, "Export it again, or open it in Excel and save it as .xlsx.")
    for unseen in page.xpath("//script | //style"):
        unseen.drop_tree()
    for line_break in page.iter("br"):
        line_break.tail = f" {line_break.tail or ''}"
    tables = {f"Table {number}": table for number, table in enumerate(found, 1)}

    def read(sheet: str) -> Grid:
        grid = Grid([], decided=ReadOptions(sheet=sheet, encoding=decoded.original_encoding))
        rows, merges = _rows(name, tables[sheet])
        grid.notes += fill_merged(rows, merges)
        return with_cells(grid, rows)

    largest_first = sorted(tables, key=lambda sheet: -len(tables[sheet].xpath(".//td")))
    return choose_sheet(name, list(tables), largest_first, options.sheet, read)


def _rows(name: str, table: Any) -> tuple[list[list[Any]], list[Merge]]:
    rows: list[list[Any]] = []
    merges: list[Merge] = []
    covered_to: dict[int, int] = {}  # For each column, the last row that a cell above reaches.
    width = 0
    for position, line in enumerate(table.iter("tr")):
        row: list[str] = []
        for cell in line.iterchildren("td", "th"):
            while covered_to.get(len(row), -1) >= position:
                row.append("")
            across, down = _span(cell, "colspan"), _span(cell, "rowspan")
            if down > 1:
                merges.append((position, position + down - 1, len(row)))
                covered_to |= dict.fromkeys(range(len(row), len(row) + across), position + down - 1)
            row += [" ".join(cell.text_content().split()), *[""] * (across - 1)]
            require_within_limits(name, position, width := max(width, len(row)), MOST_WORKBOOK_CELLS)
        rows.append(row)
    return [row + [""] * (width - len(row)) for row in rows], merges


def _span(cell: Any, direction: str) -> int:
    text = cell.get(direction, "1").strip()
    return min(max(int(text), 1), _MOST_SPANNED) if text.isdecimal() else 1
