"""The report as a short PowerPoint deck: all of the summary, and then one slide for each section."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import groupby
from pathlib import Path

from pptx import Presentation
from pptx.util import Pt

from engine.exports.deck.charts import add_chart, printable
from engine.exports.deck.slides import FOOT, HEIGHT, INSIDE, MARGIN, TOP, WIDTH, Slide, callout_height, height_of
from engine.exports.office_charts import caption_of, listing_instead
from engine.pages.blocks import Block, Callout, Chart, KeyFigures, Listing, Report, Section, Text, charts_in
from engine.system.files import replacing

_GUTTER = 24
_OF_A_TABLE = {"candidates", "compare-schemes", "forecast", "data"}  # Their table says more than their charts.
Starter = Callable[[str], Slide]


def write_deck(report: Report, path: Path) -> list[str]:
    deck = Presentation()
    for layout in (deck.slide_master, *deck.slide_layouts):  # The template is 4:3.
        for shape in (one for one in layout.placeholders if one._element.spPr.xfrm is not None):
            shape.left, shape.width = shape.left * 4 // 3, shape.width * 4 // 3
    deck.slide_width, deck.slide_height = Pt(WIDTH), Pt(HEIGHT)
    del deck.element.sldSz.attrib["type"]
    facts = deck.core_properties
    facts.title, facts.author = printable(report.title)[:255], printable(report.author)[:255]
    facts.last_modified_by, facts.comments = "Foldwise", ""
    facts.created = facts.modified = datetime.now(UTC).replace(tzinfo=None)
    start = partial(Slide, deck, logo=report.logo)
    cover = Text(report.question, "lead"), Text(report.byline), Text(report.note)
    _flow(start, start(report.title, is_cover=True), "Note", [text for text in cover if text.text])
    for section in report.sections:
        if section.name == "summary":
            _summary(start, section.blocks)
        elif any(isinstance(block, Chart | Listing) for block in section.blocks):
            _digest(start(section.title), section)
        else:
            _flow(start, start(section.title), section.title, section.blocks)
    with replacing(path) as draft:
        deck.save(str(draft))
    return []


def _summary(start: Starter, blocks: Sequence[Block]) -> None:
    turn = next(place for place, block in enumerate(blocks) if isinstance(block, Callout))
    for title, part in (("The answer", blocks[:turn]), ("Whether to rely on it", blocks[turn:])):
        _flow(start, start(title), title, part)
    for chart in charts_in(blocks):
        _charts(start("At a glance"), [chart])


def _flow(start: Starter, slide: Slide, title: str, blocks: Sequence[Block]) -> None:
    """Words alone, going on to further slides if they must."""
    for is_text, group in groupby(blocks, lambda block: isinstance(block, Text)):
        waiting = list[Text]()
        for block in group:
            if isinstance(block, Text):
                needed = height_of([*waiting, block]) + 50 * (block.style == "heading")
                if needed > slide.room and (waiting or slide.y > TOP):
                    slide.texts(waiting)
                    slide, waiting = start(f"{title}, continued"), []
                waiting.append(block)
            elif isinstance(block, KeyFigures):
                slide.key_figures(block.figures)
            elif isinstance(block, Callout):
                slide = _callout(start, slide, title, block)
        if is_text:
            slide.texts(waiting)


def _callout(start: Starter, slide: Slide, title: str, callout: Callout) -> Slide:
    count = len(callout.points)
    while count > 1 and callout_height(replace(callout, points=callout.points[:count])) > slide.room:
        count -= 1
    slide.callout(replace(callout, points=callout.points[:count]))
    if rest := callout.points[count:]:
        return _callout(start, start(f"{title}, continued"), title, replace(callout, points=rest))
    return slide


def _digest(slide: Slide, section: Section) -> None:
    """Its opening words, and its first charts or its first table."""
    blocks = section.blocks
    if opening := [block for block in blocks[:2] if isinstance(block, Text) and block.style == "body"]:
        slide.texts(opening)
    listings = [block for block in blocks if isinstance(block, Listing)]
    charts = [chart for chart in charts_in(blocks) if chart.series and not listing_instead(chart)]
    if charts and not (section.name in _OF_A_TABLE and listings):
        _charts(slide, charts[:1] if any(chart.is_wide for chart in charts[:2]) else charts[:2])
    elif listing := next(filter(None, [*listings, *map(listing_instead, charts_in(blocks))]), None):
        slide.table(listing)


def _charts(slide: Slide, charts: list[Chart]) -> None:
    width, top = (INSIDE - _GUTTER * (len(charts) - 1)) / len(charts), slide.y
    captions = [[Text(caption_of(chart), "quiet")] for chart in charts]
    foot = FOOT - max(height_of(caption, width) for caption in captions)
    for place, (chart, caption) in enumerate(zip(charts, captions)):
        left, slide.y = MARGIN + place * (width + _GUTTER), foot
        add_chart(slide.shapes, chart, (left, top, width, foot - top))
        if caption[0].text:
            slide.texts(caption, left, width)
