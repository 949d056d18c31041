"""A PDF to draw on: lines of text that break only between words, boxes and charts. Lengths are in points."""

import functools
import logging
import re
import unicodedata
from contextlib import nullcontext
from dataclasses import dataclass

from fpdf import FPDF

from engine.charts.fonts import fonts_for, main_font
from engine.charts.sketches import Dots, Outline, Sketch, Words
from engine.charts.theme import LIGHT

MARGIN, FOOT = 50, 56
_FONT = "Text"
# Chinese and Japanese have no spaces, and a line may end after any of their letters.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_PIECE = re.compile(f" *(?:[{_UNSPACED}][。、，]*|[^ {_UNSPACED}]+)")
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")

for _noisy in ("fpdf", "fontTools"):  # They log every glyph and table that a font lacks.
    logging.getLogger(_noisy).setLevel(logging.ERROR)


@dataclass(frozen=True)
class Style:
    size: float
    is_bold: bool = False
    colour: str = LIGHT.ink

    @property
    def line(self) -> float:
        return 1.42 * self.size if self.size < 15 else 1.25 * self.size


def _runs_leftwards(letter: str) -> bool:
    return unicodedata.bidirectional(letter) in ("R", "AL")


class Paper(FPDF):
    def __init__(self, letters: set[str]) -> None:
        super().__init__(unit="pt", format="A4")
        self.add_font(_FONT, "", main_font())
        self.add_font(_FONT, "B", main_font(bold=True))
        fallbacks, lacking = fonts_for(letters)
        # fpdf2 drops a letter that no font has, and then misplaces those after it.
        self._stand_ins = dict.fromkeys(map(ord, lacking), "\N{REPLACEMENT CHARACTER}")
        for family, file in fallbacks.items():
            self.add_font(family, "", file)
        self.set_fallback_fonts(list(fallbacks), exact_match=False)
        self.alias_nb_pages("")  # Else a user's own "{nb}" would become the page count.
        self.set_margins(MARGIN, MARGIN)
        self.set_auto_page_break(False)
        self.c_margin = 0
        self.is_measuring = False  # Then nothing is drawn, and no page is turned.
        self.measure = functools.cache(self._measure)

    @property
    def room(self) -> float:
        return self.h - FOOT - self.y

    def keep_together(self, height: float) -> None:
        if height > self.room and self.y > MARGIN and not self.is_measuring:
            self.add_page()

    def _use(self, style: Style, text: str) -> None:
        """Shaping joins letters and turns right-to-left text round. It is slow, so only text that needs it gets it."""
        self.set_font(_FONT, "B" * style.is_bold, style.size)
        if max(text, default="") < "\u0300" or not any(map(_needs_shaping, text)):
            self.set_text_shaping(False)
            return
        is_english = sum(map(_runs_leftwards, text)) <= len(re.findall("[A-Za-z]", text))
        self.set_text_shaping(True, direction="ltr" if is_english else None)

    def _measure(self, text: str, style: Style) -> float:
        self._use(style, text := text.translate(self._stand_ins))
        return self.get_string_width(text)

    def longest_word(self, text: str, style: Style) -> float:
        return max((self.measure(piece.strip(), style) for piece in _PIECE.findall(_tidied(text))), default=0)

    def wrapped(self, text: str, style: Style, width: float, indent: float = 0) -> list[str]:
        """A word that is wider than a whole line is cut short."""
        lines = []
        for paragraph in _CONTROLS.sub(" ", text.replace("\r\n", "\n")).split("\n"):
            line, used = "", indent
            for piece in _PIECE.findall(paragraph):
                if (line or indent) and used + self.measure(piece, style) > width + 0.01:
                    lines.append(line)
                    line, used = "", 0
                piece, indent = piece if line else self._cut(piece.strip(" "), style, width), 0
                line, used = line + piece, used + self.measure(piece, style)
            lines.append(line)
        return lines

    def _cut(self, word: str, style: Style, width: float) -> str:
        while len(word) > 2 and (found := self.measure(word, style)) > width + 0.01:
            word = word[: min(int(len(word) * width / found), len(word) - 2)] + "…"
        return word

    def put(self, text: str, style: Style, x: float, y: float) -> None:
        """One line, whose top is at `y`."""
        if text and not self.is_measuring:
            place = self.x, self.y
            self._use(style, text := text.translate(self._stand_ins))
            self.set_text_color(style.colour)
            self.set_xy(max(x, 0), y)
            self.cell(h=style.line, text=text)
            self.set_xy(*place)

    def box(self, x: float, y: float, width: float, height: float, colour: str, radius: float = 0) -> None:
        if not self.is_measuring:
            self.set_fill_color(colour)
            self.rect(x, y, width, height, "F", round_corners=bool(radius), corner_radius=radius)

    def draw_sketch(self, sketch: Sketch, left: float, top: float, scale: float) -> None:
        def placed(points: list[list[float]]) -> list[tuple[float, float]]:
            return [(left + scale * x, top + scale * y) for x, y in points]

        for shape in () if self.is_measuring else sketch.shapes:
            if isinstance(shape, Words):
                ((x, y),), style = placed([[shape.x, shape.y]]), Style(scale * shape.size, shape.is_bold, shape.colour)
                with self.rotation(shape.angle, x, y) if shape.angle else nullcontext():
                    x -= shape.held_at * (self.measure(shape.text, style) - scale * shape.width)
                    self.put(shape.text, style, x, y - style.line / 2 - 0.3 * style.size)
                continue
            fading = {"fill_opacity": shape.opacity, "stroke_opacity": shape.opacity}
            with self.local_context(**fading) if shape.opacity < 1 else nullcontext():
                if shape.fill:
                    self.set_fill_color(shape.fill)
                if isinstance(shape, Dots):
                    for x, y in placed(shape.centres):
                        self.circle(x, y, scale * shape.radius, "F")
                else:
                    self._draw_outline(shape, list(map(placed, shape.parts)), scale)

    def _draw_outline(self, shape: Outline, parts: list[list[tuple[float, float]]], scale: float) -> None:
        if shape.stroke:
            self.set_draw_color(shape.stroke)
            self.set_line_width(scale * shape.width)
            self.set_dash_pattern(3 * shape.is_dashed, 2 * shape.is_dashed)
        for points in parts:
            self.polyline(points, polygon=bool(shape.fill), style="D" * bool(shape.stroke) + "F" * bool(shape.fill))


def _needs_shaping(letter: str) -> bool:
    return _runs_leftwards(letter) or unicodedata.category(letter).startswith("M") or "\u0900" <= letter < "\u1100"


def _tidied(text: str) -> str:
    return _CONTROLS.sub(" ", text).replace("\n", " ")
