"""Slides to put things on: text, boxes and tables, one below the other. Lengths are in points."""

import io
import textwrap
from collections.abc import Sequence
from typing import Any

from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Pt

from engine.base.wording import shortened
from engine.charts.theme import LIGHT, TONES
from engine.exports.deck.charts import Box, printable, rgb
from engine.exports.logo import logo_size
from engine.pages.blocks import Callout, Listing, Text

WIDTH, HEIGHT, MARGIN, TOP, FOOT = 960, 540, 48, 92, 500
_LOWEST_ROW, _HIGHEST_ROW = 24, 32
INSIDE = WIDTH - 2 * MARGIN
_SIZES = {"lead": 26, "heading": 21, "body": 18, "item": 18, "quiet": 13}
_LETTER = 0.48  # Of its size: a generous width for Calibri's letters.
_TITLE_ONLY = 5  # Among the layouts of python-pptx's template.
_NO_GRID = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"  # PowerPoint's table style of that name.


def height_of(texts: Sequence[Text], width: float = INSIDE) -> float:
    """PowerPoint lays text out only when it shows it, so this is an estimate."""
    total = 0.0
    for text in texts:
        size = _SIZES[text.style]
        lines = (textwrap.wrap(one, int(width / size / _LETTER) - 2) for one in str(text).split("\n"))
        total += sum(max(len(one), 1) for one in lines) * 1.2 * size + 0.4 * size
    return total


def _write(paragraph: Any, text: str, size: float, colour: str = LIGHT.ink, is_bold: bool = False) -> None:
    for number, line in enumerate(printable(text).split("\n")):
        if number:
            paragraph.add_line_break()
        run = paragraph.add_run()
        run.text, run.font.size, run.font.bold, run.font.color.rgb = line, Pt(size), is_bold, rgb(colour)


def _fill(frame: Any, texts: Sequence[Text], heading_colour: str = LIGHT.ink) -> None:
    frame.word_wrap = True
    for number, text in enumerate(texts):
        paragraph, size = frame.add_paragraph() if number else frame.paragraphs[0], _SIZES[text.style]
        paragraph.space_after, paragraph.alignment = Pt(0.4 * size), PP_ALIGN.LEFT
        if text.style == "item":
            settings = paragraph._p.get_or_add_pPr()
            settings.attrib.update({"marL": str(Pt(16)), "indent": str(Pt(-16))})
            settings.append(parse_xml(f'<a:buChar {nsdecls("a")} char="•"/>'))
        if text.label:
            _write(paragraph, f"{text.label}: ", size, is_bold=True)
        colour = {"quiet": LIGHT.muted, "heading": heading_colour}.get(text.style, LIGHT.ink)
        _write(paragraph, text.text, size, colour, text.style == "heading")


class Slide:
    def __init__(self, deck: Any, title: str, logo: bytes, is_cover: bool = False) -> None:
        self._slide = deck.slides.add_slide(deck.slide_layouts[_TITLE_ONLY])
        self.shapes, self.y = self._slide.shapes, float(290 if is_cover else TOP)
        heading, size = self.shapes.title, (40 if len(title) < 70 else 28) if is_cover else 26
        box = (MARGIN, 130, INSIDE, 140) if is_cover else (MARGIN, 28, INSIDE - 150, 48)
        heading.left, heading.top, heading.width, heading.height = map(Pt, box)
        frame = heading.text_frame
        frame.vertical_anchor, frame.margin_left, frame.paragraphs[0].alignment = MSO_ANCHOR.BOTTOM, 0, PP_ALIGN.LEFT
        _write(frame.paragraphs[0], title, size, LIGHT.ink if is_cover else LIGHT.accent, is_bold=True)
        if logo:
            width, height = logo_size(logo, *((200, 70) if is_cover else (130, 40)))
            self.shapes.add_picture(io.BytesIO(logo), *map(Pt, (WIDTH - MARGIN - width, 32, width, height)))
        if is_cover:
            self._box((MARGIN, 274, INSIDE, 3), LIGHT.accent)
        else:
            self._number(len(deck.slides))

    @property
    def room(self) -> float:
        return FOOT - self.y

    def _number(self, number: int) -> None:
        paragraph = self.shapes.add_textbox(*map(Pt, (WIDTH - MARGIN - 60, FOOT + 6, 60, 22))).text_frame.paragraphs[0]
        paragraph.alignment = PP_ALIGN.RIGHT
        style = f'<a:rPr sz="1100"><a:solidFill><a:srgbClr val="{rgb(LIGHT.muted)}"/></a:solidFill></a:rPr>'
        field = f'<a:fld {nsdecls("a")} id="{_NO_GRID}" type="slidenum">{style}<a:t>{number}</a:t></a:fld>'
        paragraph._p.append(parse_xml(field))

    def _box(self, box: Box, colour: str) -> Any:
        shape = self.shapes.add_shape(MSO_SHAPE.RECTANGLE, *map(Pt, box))
        shape._element.remove(shape._element.find(qn("p:style")))  # The template's outline and shadow.
        shape.fill.solid()
        shape.fill.fore_color.rgb = rgb(colour)
        shape.text_frame.margin_left = shape.text_frame.margin_right = Pt(14)
        return shape.text_frame

    def texts(self, texts: Sequence[Text], left: float = MARGIN, width: float = INSIDE) -> None:
        height = height_of(texts, width)
        frame = self.shapes.add_textbox(*map(Pt, (left, self.y, width, height))).text_frame
        frame.margin_left = frame.margin_right = frame.margin_top = 0
        _fill(frame, texts)
        self.y += height + 6

    def key_figures(self, figures: Sequence[tuple[str, str]]) -> None:
        width = (INSIDE - 14 * (len(figures) - 1)) / len(figures)
        size = min(36, int((width - 28) / 0.56 / max(len(value) for value, _ in figures)))
        for place, (value, meaning) in enumerate(figures):
            frame = self._box((MARGIN + place * (width + 14), self.y, width, 108), LIGHT.panel)
            frame.word_wrap, frame.vertical_anchor, frame.margin_top = True, MSO_ANCHOR.TOP, Pt(8)
            _write(frame.paragraphs[0], value, size, LIGHT.accent, is_bold=True)
            _write(frame.add_paragraph(), meaning, 14, LIGHT.muted)
            frame.paragraphs[0].alignment = frame.paragraphs[1].alignment = PP_ALIGN.LEFT
        self.y += 108 + 20

    def callout(self, callout: Callout) -> None:
        (edge, tint), height = TONES[callout.tone], callout_height(callout)
        _fill(self._box((MARGIN, self.y, INSIDE, height), tint), _callout_texts(callout), edge)
        self._box((MARGIN, self.y, 4, height), edge)
        self.y += height + 16

    def table(self, listing: Listing) -> None:
        fitting = max(int(self.room // _LOWEST_ROW) - 1, 4)
        most_rows = fitting if len(listing.rows) <= fitting else fitting - 1
        rows = [[shortened(str(cell), 120) for cell in row] for row in (listing.header, *listing.rows[:most_rows])]
        needs = [min(max(map(len, cells)), 44) + 3 for cells in zip(*rows)]
        height = min(max(self.room / len(rows), _LOWEST_ROW), _HIGHEST_ROW)
        size = max(min(int(height / 2), int(INSIDE / sum(needs) / _LETTER)), 8)
        table = self.shapes.add_table(
            len(rows), len(needs), *map(Pt, (MARGIN, self.y, INSIDE, height * len(rows)))
        ).table
        table._tbl.tblPr.find(qn("a:tableStyleId")).text = _NO_GRID
        for column, need in enumerate(needs):
            table.columns[column].width = Pt(INSIDE * need / sum(needs))
            for number, row in enumerate(rows):
                cell, is_bold = table.cell(number, column), number - 1 in (-1, listing.bold_row)
                cell.fill.solid()
                cell.fill.fore_color.rgb = rgb(LIGHT.paper if number % 2 else LIGHT.panel)
                cell.text_frame.paragraphs[0].alignment = (
                    PP_ALIGN.RIGHT if listing.is_numeric(column) else PP_ALIGN.LEFT
                )
                ink = LIGHT.ink if number and number - 1 not in listing.faint_rows else LIGHT.muted
                _write(cell.text_frame.paragraphs[0], row[column], size, ink, is_bold)
        self.y += height * len(rows) + 10
        if len(listing.rows) > most_rows:
            self.texts([Text(f"The first {most_rows} of {len(listing.rows):,} rows.", "quiet")])


def callout_height(callout: Callout) -> float:
    return height_of(_callout_texts(callout), INSIDE - 28) + 16


def _callout_texts(callout: Callout) -> list[Text]:
    return [
        Text(callout.title, "heading"),
        *(Text(one, "item" if callout.points[1:] else "body") for one in callout.points),
    ]
