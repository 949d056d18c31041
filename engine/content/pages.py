"""Putting pages together, for the window one at a time and for a report all at once."""

from dataclasses import dataclass

from engine.content.answer import answer, every_metric
from engine.content.blocks import Block, Section, Text
from engine.content.classes import class_predictions, decisions_page
from engine.content.comparisons import compare_page, differences
from engine.content.drivers import drivers_page
from engine.content.errors import errors_page, number_predictions
from engine.content.focus import Focus
from engine.content.folds import folds_page
from engine.content.provenance import data_page, methods_paragraph
from engine.content.views import view_page
from engine.findings.drivers import with_explanation
from engine.findings.views import with_view
from engine.methods.views import VIEWS
from engine.progress import Watcher, unwatched
from engine.tables.table import Table
from engine.validation.result import Outcome, Result
from engine.validation.runners import Machines


@dataclass(frozen=True)
class Report:
    title: str
    byline: str
    note: str
    sections: list[Section]


def with_page(
    table: Table,
    result: Result,
    name: str,
    outcome: Outcome,
    machines: Machines | None = None,
    watch: Watcher = unwatched,
) -> Result:
    """The result with whatever this page needs that takes fitting."""
    if name == "drivers":
        return with_explanation(table, result, outcome, machines, watch)
    return with_view(table, result, name, outcome, machines, watch) if name in VIEWS.names else result


def page(focus: Focus, name: str) -> list[Block]:
    result = focus.result
    match name:
        case "folds":
            return folds_page(focus)
        case "compare":
            return compare_page(focus)
        case "predictions":
            return class_predictions(focus) if result.classes else number_predictions(focus)
        case "decisions":
            return decisions_page(focus) if result.classes else []
        case "errors":
            return errors_page(focus)
        case "drivers":
            return drivers_page(focus)
        case "details":
            method = [Text("Method", "heading"), Text(methods_paragraph(result))]
            return [
                every_metric(result, [focus.outcome]),
                *differences(result),
                Text("The data", "heading"),
                *data_page(focus),
                *method,
            ]
    return [
        block
        for view in result.views
        if (view.name, view.candidate) == (name, focus.outcome.name)
        for block in view_page(view)
    ]


def report(focus: Focus) -> Report:
    result, settings, name = focus.result, focus.presentation, focus.outcome.name
    sections = [
        Section("The answer", answer(result)),
        Section("How the candidates compare", [*page(focus, "folds"), *differences(result)]),
        Section(f"The predictions of {name}", [*page(focus, "predictions"), every_metric(result, [focus.outcome])]),
        Section("Acting on the predictions", page(focus, "decisions")),
        Section("Where it goes wrong", page(focus, "errors")),
        Section("What drives the prediction", page(focus, "drivers")),
        Section("How firm the estimate is", [block for view in result.views for block in view_page(view)]),
        Section("The data", data_page(focus)),
        Section("Method", [Text(methods_paragraph(result))]),
    ]
    byline = " · ".join(filter(None, (settings.author, focus.original.source.name, f"{len(result.actual):,} rows")))
    title = settings.title or f"How well can {focus.target} be predicted?"
    return Report(title, byline, settings.note, [section for section in sections if section.blocks])
