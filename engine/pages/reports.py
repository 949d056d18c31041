"""A whole report: its heading, and the sections that the user ticked."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date

from engine.pages.blocks import Block, Callout, Chart, Report, Section, Series, charts_in
from engine.pages.focus import Focus
from engine.pages.page import Page, ticked
from engine.study.presentation import Presentation


def report_of(focus: Focus, title: str, size: str, offered: Sequence[Page]) -> Report:
    """`size` says how much data there was."""
    focus = focus.as_decided()
    result, settings = focus.result, focus.presentation

    def make(section: Page) -> list[Block]:
        return [] if section.refits and focus.outcome.given else section.make(focus)

    facts = result.date, f"{focus.run.original.source.label}, {size}"
    whole = composed_report(settings.titled(title, result.study), facts, offered, make, settings)
    return replace(whole, question=" ".join(filter(None, (whole.question, _chosen_words(focus)))))


def _chosen_words(focus: Focus) -> str:
    """They stand under the title, so that no choice of sections hides them."""
    usual, own = focus.result.recommended, focus.outcome
    if own is usual:
        return ""
    return f'This report is about "{own.name}", which its author chose. Foldwise recommends "{usual.name}".'


def composed_report(
    question: str,
    facts: tuple[str, str],
    offered: Sequence[Page],
    make: Callable[[Page], list[Block]],
    settings: Presentation,
) -> Report:
    """`facts` are the date, which a run of format 1 lacks, and the data."""
    chosen, (day, data) = ticked(offered, settings), facts
    sections, drawn = list[Section](), list[Sequence[Series]]()
    for one in chosen:  # No chart is drawn twice, under whatever title.
        blocks = [block for block in make(one) if not (isinstance(block, Chart) and block.series in drawn)]
        drawn += [chart.series for chart in charts_in(blocks)]
        sections += [Section(one.name, one.label, blocks)] * bool(blocks)
    if offered[0] not in chosen:  # No choice of sections may hide that the figures are not to be trusted.
        alarms = [block for block in make(offered[0]) if isinstance(block, Callout) and block.tone == "bad"]
        sections = [Section("alarm", "Read this first", alarms)] * bool(alarms) + sections
    when = _long_date(date.fromisoformat(day)) if day else f"Written {_long_date(date.today())}"
    byline = " · ".join(filter(None, (when, data, settings.author)))
    title, subtitle = (settings.title, question) if settings.title else (question, "")
    return Report(title, subtitle, byline, settings.note, sections, settings.author, settings.logo)


def _long_date(day: date) -> str:
    return f"{day.day} {day:%B} {day.year}"
