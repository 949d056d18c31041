"""Putting pages together, for the window one at a time and for a report all at once."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.findings.result import Result
from engine.pages.answer import answer, every_metric
from engine.pages.blocks import Block, Section, Text
from engine.pages.catalogue import PAGES, usual_title
from engine.pages.class_pages import class_predictions
from engine.pages.compare_page import compare_page, differences
from engine.pages.components_page import components_page
from engine.pages.decisions_page import decisions_page
from engine.pages.drivers_page import drivers_page
from engine.pages.errors_page import errors_page, number_predictions
from engine.pages.focus import Focus
from engine.pages.folds_page import folds_page
from engine.pages.forecast_pages import backtests_page, forecast_page, series_page
from engine.pages.forecast_report import forecast_answer, forecast_method, forecast_sections
from engine.pages.look_page import look_page
from engine.pages.provenance import data_page, methods_paragraph
from engine.pages.relativities_page import relativities_page


@dataclass(frozen=True)
class Report:
    title: str
    byline: str
    note: str
    sections: list[Section]


def _predictions_page(focus: Focus) -> list[Block]:
    return {"numbers": number_predictions, "classes": class_predictions}[focus.result.task.predicts](focus)


def _method(result: Result) -> Text:
    return Text(forecast_method(result) if result.backtests else methods_paragraph(result))


def _details_page(focus: Focus) -> list[Block]:
    figures = every_metric(focus.result, [focus.outcome]), *differences(focus.result)
    method = Text("Method", "heading"), _method(focus.result)
    return [*figures, Text("The data", "heading"), *data_page(focus), *method]


_MAKERS: dict[str, Callable[[Focus], list[Block]]] = {
    "forecast": forecast_page,
    "series": series_page,
    "backtests": backtests_page,
    "components": components_page,
    "folds": folds_page,
    "compare": compare_page,
    "predictions": _predictions_page,
    "decisions": decisions_page,
    "errors": errors_page,
    "drivers": drivers_page,
    "relativities": relativities_page,
    "details": _details_page,
}


def page(focus: Focus, name: str) -> list[Block]:
    focus = focus.at_cut_off()
    if PAGES[name].is_slow and focus.outcome.given:
        return [Text(f"{focus.outcome.name} was made elsewhere, so it cannot be fitted again.", "quiet")]
    if look := focus.run.look(name, focus.outcome):
        return look_page(focus.result, look)
    return _MAKERS[name](focus) if name in _MAKERS and PAGES[name].suits(focus.result.study) else []


def opening(focus: Focus) -> list[Block]:
    """The answer and its warnings, which stand above every page."""
    return forecast_answer(focus) if focus.result.backtests else answer(focus.at_cut_off().result)


def _study_sections(focus: Focus) -> list[Section]:
    result, name = focus.result, focus.outcome.name
    return [
        Section("The answer", answer(result)),
        Section("How the candidates compare", [*page(focus, "folds"), *differences(result)]),
        Section(f"The predictions of {name}", [*page(focus, "predictions"), every_metric(result, [focus.outcome])]),
        Section("Acting on the predictions", page(focus, "decisions")),
        Section("Where it goes wrong", page(focus, "errors")),
        Section("What drives the prediction", [] if focus.outcome.given else page(focus, "drivers")),
        Section("Relativities", page(focus, "relativities")),
        Section("How firm the estimate is", [block for look in focus.run.looks for block in look_page(result, look)]),
    ]


def report(focus: Focus) -> Report:
    focus = focus.at_cut_off()
    result, settings = focus.result, focus.presentation
    sections = forecast_sections(focus) if result.backtests else _study_sections(focus)
    sections += [Section("The data", data_page(focus)), Section("Method", [_method(result)])]
    size = f"{result.row_count:,} rows"
    if result.backtests:
        panel = focus.run.panel
        size = f"{len(panel):,} series" if len(panel) > 1 else panel.calendar.counted(result.row_count)
    facts = settings.author, focus.run.original.source.label, size, result.date
    filled = [section for section in sections if section.blocks]
    return Report(settings.title or usual_title(result.study), " · ".join(filter(None, facts)), settings.note, filled)
