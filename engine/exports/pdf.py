"""The report as a PDF with real text."""

import io
import logging
import re
import unicodedata
from pathlib import Path

from fpdf import FPDF, FontFace

from engine.charts.drawing import chart_inches, picture
from engine.charts.fonts import fonts_for, main_font
from engine.charts.theme import LIGHT
from engine.exports.lettering import letters_of, note_on_letters
from engine.files import replacing
from engine.findings.warning import StudyWarning
from engine.pages.assembly import Report
from engine.pages.blocks import Block, Chart, Listing, Text, rows_of_blocks
from engine.wording import shortened

_FONT = "DejaVu"
_GUTTER = 4
_STYLES = {  # Size, weight, colour and the space after.
    "title": (19, "B", LIGHT.ink, 1),
    "section": (13, "B", LIGHT.colour(0), 2),
    "lead": (11.5, "", LIGHT.ink, 2.5),
    "heading": (9.5, "B", LIGHT.ink, 1),
    "body": (9.5, "", LIGHT.ink, 2),
    "item": (9, "", LIGHT.ink, 1),
    "quiet": (7.5, "", LIGHT.muted, 2),
}

for _noisy in ("fpdf", "fontTools"):  # They log every glyph and table that a font lacks.
    logging.getLogger(_noisy).setLevel(logging.ERROR)


def _runs_leftwards(letter: str) -> bool:
    return unicodedata.bidirectional(letter) in ("R", "AL")


class _Document(FPDF):
    def __init__(self, report: Report, letters: set[str]) -> None:
        super().__init__(format="A4")
        self._running_title = shortened(report.title, 80)
        self.add_font(_FONT, "", main_font())
        self.add_font(_FONT, "B", main_font(bold=True))
        fallbacks, _ = fonts_for(letters)
        for family, file in fallbacks.items():
            self.add_font(family, "", file)
        self.set_fallback_fonts(list(fallbacks), exact_match=False)
        # Shaping joins letters and turns right-to-left text round. It is slow, so only reports that need it get it.
        has_marks = any(unicodedata.category(letter).startswith("M") for letter in letters)
        self._is_shaped = bool(fallbacks) or has_marks or any(map(_runs_leftwards, letters))
        self.alias_nb_pages("")  # Else a user's own "{nb}" would become the page count.
        self.set_title(report.title)
        self.set_creator("Foldwise")
        self.set_margins(18, 18)
        self.set_auto_page_break(True, 20)
        self.c_margin = 0
        self.add_page()

    def footer(self) -> None:
        self.set_y(-13)
        self._use("quiet")
        self._shape_for(self._running_title)
        self.cell(self.epw - 20, text=self._running_title)
        self.cell(20, text=f"Page {self.page_no()}", align="R")

    def _use(self, style: str) -> float:
        """Returns the height of a line."""
        size, weight, colour, _ = _STYLES[style]
        self.set_font(_FONT, weight, size)
        self.set_text_color(colour)
        return size * 0.5

    def _shape_for(self, text: str | None) -> None:
        """An English sentence stays English even if it starts with a Hebrew name. None lets each cell decide."""
        is_english = text and sum(map(_runs_leftwards, text)) <= len(re.findall("[A-Za-z]", text))
        if self._is_shaped:
            self.set_text_shaping(True, direction="ltr" if is_english else None)

    def keep_together(self, height: float) -> None:
        if self.will_page_break(height):
            self.add_page()

    def paragraph(self, text: str, style: str) -> None:
        if style == "heading":
            self.keep_together(28)
        line = self._use(style)
        self._shape_for(text)
        if style == "item":
            self.cell(4, line, "•")
        self.multi_cell(0, line, text, align="L", new_x="LMARGIN", new_y="NEXT")
        self.ln(_STYLES[style][3])

    def warning(self, warning: StudyWarning) -> None:
        line = self._use("item")
        self._shape_for(str(warning))
        self.keep_together(4 * line + 4)
        self.set_fill_color("#fdf4e0")
        self.multi_cell(0, line, str(warning), align="L", fill=True, padding=(2, 3), new_x="LMARGIN", new_y="NEXT")
        self.ln(1.5)

    def listing(self, listing: Listing) -> None:
        self.ln(1.5)
        self.keep_together(min(14 + 6.5 * len(listing.rows), 100))
        if listing.title:
            self.paragraph(listing.title, "heading")
        rows = [list(listing.header), *([shortened(str(cell), 1500) for cell in row] for row in listing.rows)]
        self.set_font(_FONT, "B", 8)
        self._shape_for(None)
        # Narrow columns get all they need, and the wide ones share the rest.
        needs = [max(self.get_string_width(cell) for cell in column) + 4 for column in zip(*rows)]
        cap = max(needs)
        while sum(min(need, cap) for need in needs) > self.epw:
            cap -= 1
        self.set_font(_FONT, "", 8)
        self.set_text_color(LIGHT.ink)
        self.set_draw_color(LIGHT.rule)
        self.set_fill_color(LIGHT.paper)
        with self.table(
            rows,
            col_widths=[min(need, cap) for need in needs],
            text_align=["RIGHT" if listing.is_numeric(column) else "LEFT" for column in range(len(needs))],
            headings_style=FontFace(emphasis="BOLD", fill_color=(232, 238, 244)),
            borders_layout="HORIZONTAL_LINES",
            line_height=4,
            padding=(1.1, 1.8),
        ):
            pass
        self.ln(4)

    def charts(self, charts: list[Chart]) -> None:
        width = self.epw if charts[0].is_wide else (self.epw - _GUTTER) / 2
        inches = (chart_inches(charts[0])[0], max(chart_inches(chart)[1] for chart in charts))
        height = width * inches[1] / inches[0]
        self.keep_together(height + 9)
        top = bottom = self.y
        for position, chart in enumerate(charts):
            left = self.l_margin + position * (width + _GUTTER)
            self.image(io.BytesIO(picture(chart, "png", 220, inches)), left, top, width, height, alt_text=chart.title)
            self.set_xy(left, top + height)
            if chart.caption:
                self._shape_for(chart.caption)
                self.multi_cell(width, self._use("quiet"), chart.caption, align="L", new_y="NEXT")
            bottom = max(bottom, self.y)
        self.set_y(bottom + 3)

    def blocks(self, row: list[Block]) -> None:
        match row[0]:
            case Text(text, style):
                self.paragraph(text, style)
            case StudyWarning() as warning:
                self.warning(warning)
            case Listing() as listing:
                self.listing(listing)
            case _:
                self.charts([chart for chart in row if isinstance(chart, Chart)])


def write_pdf(report: Report, path: Path) -> list[str]:
    letters = letters_of(report)
    document = _Document(report, letters)
    document.paragraph(report.title, "title")
    document.paragraph(report.byline, "quiet")
    if report.note:
        document.paragraph(report.note, "body")
    for section in report.sections:
        document.ln(3)
        document.keep_together(95 if any(isinstance(block, Chart) for block in section.blocks[:2]) else 45)
        document.start_section(section.title)
        document.paragraph(section.title, "section")
        rows = rows_of_blocks(section.blocks)
        for row, following in zip(rows, [*rows[1:], *rows[-1:]]):
            if isinstance(row[0], Text) and isinstance(following[0], Chart):  # A sentence stays with its chart.
                document.keep_together(82)
            document.blocks(row)
    with replacing(path) as draft:
        draft.write_bytes(document.output())
    return note_on_letters(letters, "the PDF")
