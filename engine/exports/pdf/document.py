"""The report as a PDF, with real text, vector charts and a bookmark for each section."""

import io
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from engine.charts.drawing import chart_height
from engine.charts.sketches import sketch
from engine.charts.theme import LIGHT, TONES
from engine.exports.logo import logo_size
from engine.exports.pdf.lettering import letters_of, note_on_letters
from engine.exports.pdf.paper import FOOT, MARGIN, Paper, Style
from engine.exports.pdf.tables import draw_table
from engine.findings.warning import StudyWarning
from engine.pages.blocks import (
    Block,
    Callout,
    Chart,
    KeyFigures,
    Listing,
    Report,
    Section,
    Text,
    charts_in,
    rows_of_blocks,
)
from engine.system.files import replacing

_STYLES = {  # Each with the space before and after it.
    "title": (Style(19, True), 0, 2),
    "question": (Style(12, colour=LIGHT.muted), 0, 2),
    "section": (Style(15, True, LIGHT.accent), 0, 7),
    "lead": (Style(13), 0, 9),
    "heading": (Style(10.5, True), 7, 2),
    "body": (Style(9.5), 0, 5),
    "item": (Style(9.5), 0, 2),
    "quiet": (Style(8, colour=LIGHT.muted), 0, 5),
}
_GUTTER, _PAD, _BULLET = 14, 9, 11
_CHART_SCALE = 0.88
_LONGEST_NAME_IN_A_PAIR = 20
_SUMMARY_SCALES = (1, 0.92, 0.84, 0.76, 0.68)
_SUMMARY_CHART = (150.0, 270.0)  # Its least and greatest height.


class _Document(Paper):
    def __init__(self, report: Report) -> None:
        super().__init__(letters_of(report))
        self._report, self._scale = report, 1.0
        self.set_title(report.title)
        self.set_author(report.author)
        self.set_creator("Foldwise")
        self.set_lang("en")
        self.add_page()

    def footer(self) -> None:
        style, number, y = _STYLES["quiet"][0], f"Page {self.page_no()}", self.h - FOOT + 20
        first, *rest = self.wrapped(self._report.title, style, self.epw - 80)
        self.put(first + "…" * bool(rest), style, MARGIN, y)
        self.put(number, style, self.w - MARGIN - self.measure(number, style), y)

    def _sized(self, style: Style) -> Style:
        return replace(style, size=style.size * self._scale)

    def paragraph(self, text: Text, kind: str = "", left: float = MARGIN, width: float = 0) -> None:
        style, before, after = _STYLES[kind or text.style]
        style, width, bullet = self._sized(style), width or self.epw, "•" * (text.style == "item")
        left, width = left + _BULLET * len(bullet), width - _BULLET * len(bullet)
        strong = replace(style, is_bold=True)
        *first_lines, label = self.wrapped(f"{text.label}:" if text.label else "", strong, width)
        indent = self.measure(f"{label} ", strong) if label else 0
        lines = self.wrapped(text.text, style, width, indent)
        self.keep_together(min(len(first_lines) + len(lines), 3) * style.line + 40 * (text.style == "heading"))
        self.y += before * self._scale * (self.y > MARGIN)
        self.put(bullet, replace(style, colour=LIGHT.muted), left - _BULLET, self.y)
        for line in first_lines:
            self.put(line, strong, left, self.y)
            self.y += style.line
        self.put(label, strong, left, self.y)
        for line in lines:
            self.keep_together(style.line)
            self.put(line, style, left + indent, self.y)
            self.y, indent = self.y + style.line, 0
        self.y += after * self._scale

    def tinted(self, tone: str, title: str, points: Sequence[str]) -> None:
        def contents() -> None:
            self.y += _PAD * 0.75
            if title:
                style = self._sized(Style(11.5, True, TONES[tone][0]))
                self.put(title, style, MARGIN + _PAD + 3, self.y)
                self.y += style.line + 2
            for point in points:
                text = Text(point, "item" if points[1:] else "body")
                self.paragraph(text, "item", MARGIN + _PAD + 3, self.epw - 2 * _PAD - 3)
            self.y += _PAD * 0.6

        top, was_measuring, self.is_measuring = self.y, self.is_measuring, True
        contents()
        height, self.y, self.is_measuring = self.y - top, top, was_measuring
        self.keep_together(height + 4)
        self.y += 3
        self.box(MARGIN, self.y, self.epw, min(height, self.room), TONES[tone][1])
        self.box(MARGIN, self.y, 3, min(height, self.room), TONES[tone][0])
        contents()
        self.y += 5

    def key_figures(self, figures: Sequence[tuple[str, str]]) -> None:
        width, small = (self.epw - 8 * (len(figures) - 1)) / len(figures), self._sized(_STYLES["quiet"][0])
        large = self._sized(Style(19, True, LIGHT.accent))
        widest = max(self.measure(value, large) for value, _ in figures)
        large = replace(large, size=large.size * min((width - 2 * _PAD) / widest, 1))
        meanings = [self.wrapped(meaning, small, width - 2 * _PAD) for _, meaning in figures]
        height = large.line + max(map(len, meanings)) * small.line + 1.6 * _PAD
        for place, ((value, _), lines) in enumerate(zip(figures, meanings)):
            left, top = MARGIN + place * (width + 8), self.y + 0.7 * _PAD
            self.box(left, self.y, width, height, LIGHT.panel, 4)
            self.put(value, large, left + _PAD, top)
            for number, line in enumerate(lines):
                self.put(line, small, left + _PAD, top + large.line + number * small.line)
        self.y += height + _PAD

    def listing(self, listing: Listing) -> None:
        self.keep_together(min(50 + 19 * len(listing.rows), 190))
        if listing.title:
            self.paragraph(Text(listing.title, "heading"))
        self.y += 3
        draw_table(self, listing)
        self.y += 10

    def charts(self, charts: list[Chart], height: float = 0) -> None:
        width = (self.epw - _GUTTER * (len(charts) - 1)) / len(charts)
        height, style = height or _CHART_SCALE * max(map(chart_height, charts)), _STYLES["quiet"][0]
        captions = [self.wrapped(chart.caption, style, width) if chart.caption else [] for chart in charts]
        self.keep_together(total := height + 7 + max(map(len, captions)) * style.line)
        self.y += 4
        for place, (chart, lines) in enumerate(zip(charts, captions)):
            left = MARGIN + place * (width + _GUTTER)
            self.draw_sketch(sketch(chart, width / _CHART_SCALE, height / _CHART_SCALE), left, self.y, _CHART_SCALE)
            for number, line in enumerate(lines):
                self.put(line, style, left, self.y + height + 3 + number * style.line)
        self.y += total + 6

    def blocks(self, blocks: Sequence[Block]) -> None:
        rows = rows_of_blocks(blocks, _LONGEST_NAME_IN_A_PAIR)
        for row, following in zip(rows, [*rows[1:], []]):
            match row[0]:
                case Text() as text:
                    if text.style != "quiet" and (charts := charts_in(following)):  # A sentence stays with its chart.
                        self.keep_together(_CHART_SCALE * max(map(chart_height, charts)) + 70)
                    self.paragraph(text)
                case KeyFigures(figures):
                    self.key_figures(figures)
                case Callout(tone, title, points):
                    self.tinted(tone, title, points)
                case StudyWarning() as warning:
                    self.tinted("caution", "", [str(warning)])
                case Listing() as listing:
                    self.listing(listing)
                case _:
                    self.charts(charts_in(row))

    def heading(self) -> None:
        report, width, foot_of_logo = self._report, self.epw, self.y
        if report.logo:
            wide, tall = logo_size(report.logo, 100, 38)
            width, foot_of_logo = width - wide - _GUTTER, self.y + tall + 6
            if not self.is_measuring:
                self.image(io.BytesIO(report.logo), self.w - MARGIN - wide, self.y, wide, tall, alt_text="Logo")
        for kind, text in (("title", report.title), ("question", report.question), ("quiet", report.byline)):
            if text:
                self.paragraph(Text(text), kind, width=width)
        self.y = max(self.y, foot_of_logo) + 2
        self.box(MARGIN, self.y, self.epw, 1.5, LIGHT.accent)
        self.y += 13
        if report.note:
            self.paragraph(Text(report.note))

    def first_page(self, summary: Section) -> None:
        """The type shrinks until there is room for the chart, which takes what is left."""
        words, charts = [one for one in summary.blocks if not isinstance(one, Chart)], charts_in(summary.blocks)
        least, most = _SUMMARY_CHART
        self.start_section(summary.title)
        self.is_measuring = True
        for scale in _SUMMARY_SCALES:
            self._scale = scale
            self.heading()
            self.blocks(words)
            left, self.y = self.room - 36, MARGIN
            if left >= least * bool(charts):
                break
        self.is_measuring = False
        self.heading()
        self.blocks(words)
        self._scale = 1.0
        if charts:
            most = min(most, 1.3 * chart_height(charts[0])) if charts[0].y.names else most
            self.y += 4
            self.charts(charts, min(max(self.room - 30, least - 4), most))

    def section(self, section: Section) -> None:
        self.y += 14 * (self.y > MARGIN)
        charts, has_table = charts_in(section.blocks[:3]), isinstance(section.blocks[0], Listing)
        self.keep_together(_CHART_SCALE * max(map(chart_height, charts)) + 135 if charts else 225 if has_table else 80)
        self.start_section(section.title)
        self.paragraph(Text(section.title), "section")
        self.blocks(section.blocks)


def pdf_of(report: Report) -> bytes:
    document, sections = _Document(report), list(report.sections)
    if report.has("summary"):
        document.first_page(sections.pop(0))
        if sections:
            document.add_page()
    else:
        document.heading()
    for section in sections:
        document.section(section)
    return bytes(document.output())


def write_pdf(report: Report, path: Path) -> list[str]:
    content = pdf_of(report)
    with replacing(path) as draft:
        draft.write_bytes(content)
    return note_on_letters(letters_of(report))
