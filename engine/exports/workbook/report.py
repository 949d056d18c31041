"""The report as an Excel workbook, with real numbers and Excel's own charts."""

import io
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from engine.charts.theme import LIGHT, TONES
from engine.exports.logo import logo_scale, logo_size
from engine.exports.office_charts import listing_instead
from engine.exports.workbook import worksheets
from engine.exports.workbook.charts import NativeCharts, chart_rows
from engine.exports.workbook.worksheets import MOST_LETTERS, MOST_ROWS, header_style, obstacle, write_text
from engine.findings.warning import StudyWarning
from engine.pages.blocks import Block, Callout, Cell, Chart, KeyFigures, Listing, Number, Report, Text, rows_of_blocks
from engine.tables.table import Table

_WIDTHS = (30, 15, 19, 13, 13, 15, 15, 16)
_SECOND_CHART_COLUMN = 3
_ROW_POINTS = 15
_PAGE_POINTS = 1020  # What a page holds, once the sheet is shrunk to its width.
_STYLES: dict[str, dict[str, Any]] = {
    "title": {"font_size": 18, "bold": True},
    "section": {"font_size": 14, "bold": True, "font_color": LIGHT.colour(0)},
    "lead": {"font_size": 13},
    "heading": {"bold": True},
    "body": {},
    "item": {},
    "quiet": {"font_color": LIGHT.muted},
    **{tone: {"bg_color": tint} for tone, (_, tint) in TONES.items()},
    **{
        f"{tone} title": {"bg_color": tint, "font_color": edge, "bold": True, "font_size": 13}
        for tone, (edge, tint) in TONES.items()
    },
}


class _Sheet:
    def __init__(self, workbook: Any, name: str) -> None:
        self._workbook, self.sheet, self._row = workbook, workbook.add_worksheet(name), 0
        self._formats: dict[str, Any] = {}
        self._page_breaks = [0]
        self._heights: dict[int, float] = {}
        self.sheet.fit_to_pages(1, 0)

    def keep_together(self, rows: int) -> None:
        """On paper, that is."""
        used = sum(self._heights.get(row, _ROW_POINTS) for row in range(self._page_breaks[-1], self._row))
        if used + rows * _ROW_POINTS > _PAGE_POINTS:
            self._page_breaks.append(self._row)
            self.sheet.set_h_pagebreaks(self._page_breaks[1:])

    def _make_room(self, text: str, letters: float, size: int = 11) -> None:
        """Excel does not size a merged row by itself, so the rows of a page are sized here."""
        lines = sum(max(len(textwrap.wrap(line, int(letters * 11.5 / size))), 1) for line in text.splitlines())
        height = min(1.35 * size * max(lines, 1) + 2, 409)
        self._heights[self._row] = max(height, self._heights.get(self._row, 0))
        self.sheet.set_row(self._row, self._heights[self._row])

    def _format(self, **properties: Any) -> Any:
        key = repr(properties)
        if key not in self._formats:
            self._formats[key] = self._workbook.add_format({"valign": "top", **properties})
        return self._formats[key]

    def _wrapped(self, column: int, text: str, style: dict[str, Any]) -> None:
        """Text from this column to the right edge."""
        form = self._format(text_wrap=True, **style)
        if column < len(_WIDTHS) - 1:
            self.sheet.merge_range(self._row, column, self._row, len(_WIDTHS) - 1, "", form)
        write_text(self.sheet, self._row, column, text[:MOST_LETTERS], form)
        self._make_room(text, sum(_WIDTHS[column:]), style.get("font_size", 11))

    def paragraph(self, text: str, style: str) -> None:
        self._row += style in ("section", "heading") or style.endswith(" title")
        self._wrapped(0, text, _STYLES[style])
        self._row += 1

    def key_figures(self, figures: Sequence[tuple[str, str]]) -> None:
        large = self._format(bold=True, font_size=16, font_color=LIGHT.accent, bg_color=LIGHT.panel)
        for value, meaning in figures:
            write_text(self.sheet, self._row, 0, value, large)
            self._wrapped(1, meaning, {"bg_color": LIGHT.panel, "valign": "vcenter"})
            self._make_room(value, _WIDTHS[0], 16)
            self._row += 1

    def logo(self, logo: bytes) -> None:
        """In rows of its own, above the title."""
        height, scale = logo_size(logo, 200, 56)[1], logo_scale(logo, 200, 56)
        self.sheet.insert_image(0, 0, "logo.png", {"image_data": io.BytesIO(logo), "x_scale": scale, "y_scale": scale})
        self._row += int(height // 20) + 1

    def listing(self, listing: Listing, in_page: bool = True) -> None:
        if in_page:
            self.keep_together(min(len(listing.rows), 40) + 3)
            self._row += 1
        if listing.title and in_page:
            self.paragraph(listing.title, "heading")
        numeric = list(map(listing.is_numeric, range(len(listing.header))))
        for column, heading in enumerate(listing.header):
            style = header_style(self._workbook, numeric[column], indent=column > 1)
            write_text(self.sheet, self._row, column, heading or " ", style)
            if in_page and column < len(_WIDTHS):
                style.set_text_wrap()
                self._make_room(heading, _WIDTHS[column] - 2)
        for number, cells in enumerate(listing.rows[: MOST_ROWS - 1]):
            self._row += 1
            for column, cell in enumerate(cells):
                look: dict[str, Any] = {"bold": number == listing.bold_row}
                look |= {"font_color": LIGHT.muted} if number in listing.faint_rows else {}
                look |= {"align": "right", "indent": 0} if numeric[column] else {}
                runs_on = column == len(cells) - 1 and not numeric[column]
                self._cell(column, cell, in_page and column < len(_WIDTHS), runs_on, look)
        self._row += 2

    def _cell(self, column: int, cell: Cell, in_page: bool, runs_on: bool, look: dict[str, Any]) -> None:
        style: dict[str, Any] = {"indent": int(column > 1), "align": "left", **look}
        if isinstance(cell, Number):
            if cell.value is not None:
                form = self._format(num_format=_number_format(cell), **look)
                self.sheet.write_number(self._row, column, cell.value, form)
        elif in_page and runs_on and len(cell) > _WIDTHS[column]:
            self._wrapped(column, cell, style)
        else:
            write_text(self.sheet, self._row, column, cell[:MOST_LETTERS], self._format(text_wrap=True, **style))
            if in_page:
                self._make_room(cell, _WIDTHS[column] - 3 * style["indent"])

    def only(self, listing: Listing) -> None:
        """A sheet that is one table."""
        self.sheet.freeze_panes(1, 0)
        for column, heading in enumerate(listing.header):
            longest = max([len(heading), *(len(str(row[column])) for row in listing.rows[:200])])
            self.sheet.set_column(column, column, min(longest + 4, 90))
        self.listing(listing, in_page=False)
        if listing.keys:
            self.sheet.autofilter(0, 0, len(listing.rows), len(listing.header) - 1)

    def blocks(self, row: list[Block], charts: NativeCharts) -> None:
        drawn = []
        for block in row:
            match block:
                case Text():
                    self.paragraph("•  " * (block.style == "item") + str(block), block.style)
                case KeyFigures(figures):
                    self.key_figures(figures)
                case Callout(tone, title, points):
                    self.paragraph(title, f"{tone} title")
                    for point in points:
                        self.paragraph("•  " * bool(points[1:]) + point, tone)
                case StudyWarning():
                    self.paragraph(str(block), "caution")
                case Listing():
                    self.listing(block)
                case Chart() if counts := listing_instead(block):
                    self.listing(counts)
                case Chart() if block.series:
                    drawn.append(block)
        rows = max(map(chart_rows, drawn), default=0)
        self.keep_together(rows)
        for position, chart in enumerate(drawn):
            native = charts.make(chart, rows, is_alone=len(drawn) == 1)
            self.sheet.insert_chart(self._row, position * _SECOND_CHART_COLUMN, native, {"x_offset": 15 * position})
        self._row += rows


def _number_format(number: Number) -> str:
    if "e" in number.text:
        return "0.00E+00"
    whole, point, decimals = number.text.rstrip("%").partition(".")
    return ("#,##0" if "," in whole else "0") + point + "0" * len(decimals) + ("%" if number.is_share else "")


def write_workbook(report: Report, path: Path, sheets: Mapping[str, Listing | Table]) -> list[str]:
    notes = []
    with worksheets.new_workbook(path) as workbook:
        summary = _Sheet(workbook, "Summary")
        for name, contents in sheets.items():
            if isinstance(contents, Listing):
                _Sheet(workbook, name).only(contents)
            elif cause := obstacle(contents):
                notes.append(f'The workbook has no sheet "{name}": {cause}. Save it as .csv or .parquet.')
            else:
                worksheets.write_table_sheet(workbook, name, contents)
        _fill_summary(workbook, summary, report)
        for note in notes:
            summary.paragraph(note, "caution")
    return notes


def _fill_summary(workbook: Any, summary: _Sheet, report: Report) -> None:
    charts = NativeCharts(workbook, workbook.add_worksheet("Chart data"))
    summary.sheet.hide_gridlines(2)
    for column, width in enumerate(_WIDTHS):
        summary.sheet.set_column(column, column, width)
    workbook.set_properties({"title": report.title, "author": report.author})
    if report.logo:
        summary.logo(report.logo)
    summary.paragraph(report.title, "title")
    if report.question:
        summary.paragraph(report.question, "lead")
    summary.paragraph(report.byline, "quiet")
    if report.note:
        summary.paragraph(report.note, "body")
    for section in report.sections:
        summary.keep_together(22)  # A heading and its first chart.
        summary.paragraph(section.title, "section")
        for row in rows_of_blocks(section.blocks):
            summary.blocks(row, charts)
