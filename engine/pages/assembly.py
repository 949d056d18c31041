"""Putting pages together, for the window one at a time and for a report all at once."""

from dataclasses import dataclass

from engine.methods.schemes import is_assessment
from engine.pages.answer import answer, every_metric
from engine.pages.blocks import Block, Section, Text
from engine.pages.catalogue import PAGES
from engine.pages.class_pages import class_predictions
from engine.pages.compare_page import compare_page, differences
from engine.pages.decisions_page import decisions_page
from engine.pages.drivers_page import drivers_page
from engine.pages.errors_page import errors_page, number_predictions
from engine.pages.focus import Focus
from engine.pages.folds_page import folds_page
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


def _details_page(focus: Focus) -> list[Block]:
    figures = every_metric(focus.result, [focus.outcome]), *differences(focus.result)
    method = Text("Method", "heading"), Text(methods_paragraph(focus.result))
    return [*figures, Text("The data", "heading"), *data_page(focus), *method]


_MAKERS = {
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


def report(focus: Focus) -> Report:
    focus = focus.at_cut_off()
    result, settings, name = focus.result, focus.presentation, focus.outcome.name
    sections = [
        Section("The answer", answer(result)),
        Section("How the candidates compare", [*page(focus, "folds"), *differences(result)]),
        Section(f"The predictions of {name}", [*page(focus, "predictions"), every_metric(result, [focus.outcome])]),
        Section("Acting on the predictions", page(focus, "decisions")),
        Section("Where it goes wrong", page(focus, "errors")),
        Section("What drives the prediction", [] if focus.outcome.given else page(focus, "drivers")),
        Section("Relativities", page(focus, "relativities")),
        Section("How firm the estimate is", [block for look in focus.run.looks for block in look_page(result, look)]),
        Section("The data", data_page(focus)),
        Section("Method", [Text(methods_paragraph(result))]),
    ]
    facts = settings.author, focus.run.original.source.label, f"{len(result.actual):,} rows", result.date
    question = "How good are the predictions of {}?" if is_assessment(result.study) else "How well can {} be predicted?"
    title = settings.title or question.format(focus.target)
    filled = [section for section in sections if section.blocks]
    return Report(title, " · ".join(filter(None, facts)), settings.note, filled)
