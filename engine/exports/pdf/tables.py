"""A table on paper. Its columns are never narrower than their longest words, and its heading is on every page."""

from dataclasses import replace

from engine.base.wording import shortened
from engine.charts.theme import LIGHT
from engine.exports.pdf.paper import Paper, Style
from engine.pages.blocks import Listing

_SIZES = (8.5, 8, 7.5, 7, 6.5)
_ACROSS, _DOWN = 5, 3.2  # Padding.
_MOST_LETTERS = 1_500


def _shared(least: list[float], most: list[float], total: float) -> list[float]:
    """Narrow columns get all that they could use, and the wide ones share the rest."""
    if sum(most) <= total:
        return [need + (total - sum(most)) / len(most) for need in most]
    floors, cap = least if sum(least) <= total else [0.0] * len(least), total
    while (
        sum(widths := [max(floor, min(need, cap)) for floor, need in zip(floors, most if floors is least else least)])
        > total
    ):
        cap -= 1
    return widths


def draw_table(paper: Paper, listing: Listing) -> None:
    rows = [[shortened(str(cell), _MOST_LETTERS) for cell in row] for row in (listing.header, *listing.rows)]
    bold = {0, *([] if listing.bold_row is None else [listing.bold_row + 1])}
    for size in _SIZES:
        styles = [Style(size, number in bold) for number in range(len(rows))]
        least = [max(map(paper.longest_word, cells, styles)) + 2 * _ACROSS for cells in zip(*rows)]
        if sum(least) <= paper.epw:
            break
    most = [max(map(paper.measure, cells, styles)) + 2 * _ACROSS + 1 for cells in zip(*rows)]
    widths, numeric = _shared(least, most, paper.epw), list(map(listing.is_numeric, range(len(least))))
    heading = replace(styles[0], colour=LIGHT.muted)
    for number in listing.faint_rows:
        styles[number + 1] = replace(styles[number + 1], colour=LIGHT.muted)

    def draw_row(cells: list[str], style: Style) -> None:
        lines = [paper.wrapped(cell, style, width - 2 * _ACROSS) for cell, width in zip(cells, widths)]
        height, left = max(map(len, lines)) * style.line + 2 * _DOWN, paper.l_margin
        if height > paper.room and style is not heading:
            paper.add_page()
            draw_row(rows[0], heading)
        if style is heading:
            paper.box(left, paper.y, paper.epw, height, LIGHT.panel)
        for own, width, is_numeric in zip(lines, widths, numeric):
            for number, line in enumerate(own):
                x = left + (width - _ACROSS - paper.measure(line, style) if is_numeric else _ACROSS)
                paper.put(line, style, x, paper.y + _DOWN + number * style.line)
            left += width
        paper.y += height
        paper.box(paper.l_margin, paper.y - 0.6, paper.epw, 0.6, LIGHT.rule)

    for cells, style in zip(rows, [heading, *styles[1:]]):
        draw_row(cells, style)
