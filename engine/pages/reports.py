"""A whole report: its heading, and the sections that the user ticked."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from functools import partial

from engine.base.wording import counted
from engine.pages.appendix.method import method_page
from engine.pages.appendix.provenance import data_page
from engine.pages.assembly import page
from engine.pages.blocks import Block, Callout, Chart, Report, Section, Series, Text, charts_in
from engine.pages.catalogue import CHECK_SECTIONS, Page, check_title, sections_for, ticked, usual_title
from engine.pages.focus import Focus
from engine.pages.forecast_report import backtests_section, forecast_section
from engine.pages.standing.answer import every_metric, standings
from engine.pages.standing.compare import differences
from engine.pages.standing.folds import folds_page
from engine.pages.summary.check_summary import check_summary
from engine.pages.summary.forecast_summary import forecast_summary
from engine.pages.summary.study_summary import study_summary
from engine.pages.watch_page import card_words, history_page, naming_of, watch_details
from engine.study.presentation import Presentation
from engine.use.history import Check
from engine.use.monitoring import Monitoring

_MAKERS: dict[str, Callable[[Focus], list[Block]]] = {
    "summary": lambda focus: (forecast_summary if focus.result.backtests else study_summary)(focus),
    "forecast": forecast_section,
    "backtests": backtests_section,
    "predictions": lambda focus: [*page(focus, "predictions"), every_metric(focus.result, [focus.outcome], focus.unit)],
    "candidates": lambda focus: [
        *standings(focus.result, focus.naming),
        *folds_page(focus, is_brief=True),
        *differences(focus.result),
    ],
    "data": data_page,
    "method": method_page,
}


def report(focus: Focus) -> Report:
    focus = focus.for_readers()
    result, settings = focus.result, focus.presentation

    def make(section: Page) -> list[Block]:
        if section.refits_its_candidate and focus.outcome.given:
            return []
        return _MAKERS.get(section.name, partial(page, name=section.name))(focus)

    size = counted(result.row_count, "row")
    if result.backtests:
        panel = focus.run.panel
        size = f"{len(panel):,} series" if len(panel) > 1 else panel.calendar.counted(result.row_count)
    facts = result.date, f"{focus.run.original.source.label}, {size}"
    whole = _composed(usual_title(result.study, settings), facts, sections_for(result.study), make, settings)
    return replace(whole, question=" ".join(filter(None, (whole.question, _chosen_words(focus)))))


def _chosen_words(focus: Focus) -> str:
    """They stand under the title, so that no choice of sections hides them."""
    usual, own = focus.result.recommended, focus.outcome
    if own is usual:
        return ""
    return f'This report is about "{own.name}", which its author chose. Foldwise recommends "{usual.name}".'


def watch_report(found: Monitoring, checks: Sequence[Check], settings: Presentation) -> Report:
    card, check, naming = found.card, found.check, naming_of(found.card, settings)
    cut_off = [Text(note) for note in card.task.at(found.threshold).note_on_outputs()]
    blocks: dict[str, list[Block]] = {
        "summary": check_summary(found, naming),
        "check": watch_details(found, naming),
        "history": history_page(card, checks, naming),
        "model": [Text(card_words(card, naming)), *cut_off],
    }
    facts = check.date, f"{check.file}, {counted(check.rows, 'row')}"
    return _composed(
        check_title(card.study, settings), facts, list(CHECK_SECTIONS), lambda one: blocks[one.name], settings
    )


def _composed(
    question: str,
    facts: tuple[str, str],
    offered: list[Page],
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
