"""The pages that the window shows, one at a time."""

from collections.abc import Callable

from engine.methods.looks import SIDE_BY_SIDE
from engine.pages.appendix.method import method_page
from engine.pages.appendix.provenance import data_page
from engine.pages.blocks import Block, Text
from engine.pages.catalogue import PAGES
from engine.pages.components_page import components_page
from engine.pages.errors.classes import class_predictions
from engine.pages.errors.decisions import decisions_page
from engine.pages.errors.misses import errors_page, number_predictions
from engine.pages.focus import Focus
from engine.pages.forecast_pages import backtests_page, forecast_page, series_page
from engine.pages.forecast_report import forecast_answer
from engine.pages.look_page import look_page
from engine.pages.relativities_page import relativities_page
from engine.pages.schemes_page import schemes_page
from engine.pages.standing.answer import answer, every_metric, leading_metrics
from engine.pages.standing.compare import compare_page, differences
from engine.pages.standing.folds import estimates_chart, folds_page
from engine.pages.summary.forecast_summary import forecast_reliance
from engine.pages.summary.pictures import telling_chart
from engine.pages.summary.reliance import Reliance
from engine.pages.summary.study_summary import study_reliance
from engine.pages.why.drivers import drivers_page


def _answer_page(focus: Focus) -> list[Block]:
    return [*telling_chart(focus), estimates_chart(focus.result, leading_metrics(focus.result)[0], focus.unit)]


def _predictions_page(focus: Focus) -> list[Block]:
    return {"numbers": number_predictions, "classes": class_predictions}[focus.result.task.predicts](focus)


def _details_page(focus: Focus) -> list[Block]:
    figures = every_metric(focus.result, [focus.outcome], focus.unit), *differences(focus.result)
    return [*figures, Text("The data", "heading"), *data_page(focus), Text("Method", "heading"), *method_page(focus)]


_MAKERS: dict[str, Callable[[Focus], list[Block]]] = {
    "answer": _answer_page,
    "forecast": forecast_page,
    "series": series_page,
    "backtests": backtests_page,
    "components": components_page,
    "folds": folds_page,
    SIDE_BY_SIDE: schemes_page,
    "compare": compare_page,
    "predictions": _predictions_page,
    "decisions": decisions_page,
    "errors": errors_page,
    "drivers": drivers_page,
    "relativities": relativities_page,
    "details": _details_page,
}


def page(focus: Focus, name: str) -> list[Block]:
    focus = focus.as_decided()
    if PAGES[name].refits_its_candidate and focus.outcome.given:
        return [Text(f"{focus.outcome.name} was made elsewhere, so it cannot be fitted again.", "quiet")]
    if look := focus.run.look(name, focus.outcome):
        return look_page(focus, look)
    return _MAKERS[name](focus) if name in _MAKERS and PAGES[name].suits(focus.result.study) else []


def opening(focus: Focus) -> list[Block]:
    """The answer and its warnings, which stand above the first page."""
    return forecast_answer(focus) if focus.result.backtests else answer(focus.as_decided())


def reliance_of(focus: Focus) -> Reliance:
    return forecast_reliance(focus) if focus.result.backtests else study_reliance(focus.as_decided())
