"""The pages and the sections that more than one question has."""

from dataclasses import replace

from engine.pages.appendix.provenance import data_page
from engine.pages.blocks import Block, Listing
from engine.pages.errors.classes import class_predictions
from engine.pages.errors.decisions import decisions_page
from engine.pages.errors.misses import errors_page, number_predictions
from engine.pages.focus import Focus
from engine.pages.page import ERRS, SURE, Page
from engine.pages.standing.answer import every_metric, leading_metrics, standings
from engine.pages.standing.compare import compare_page, differences
from engine.pages.standing.folds import estimates_chart, folds_page
from engine.pages.summary.pictures import telling_chart
from engine.pages.summary.study_summary import study_summary


def _answer(focus: Focus) -> list[Block]:
    return [*telling_chart(focus), estimates_chart(focus.result, leading_metrics(focus.result)[0], focus.unit)]


def _predictions(focus: Focus) -> list[Block]:
    return (number_predictions if focus.task.has_units else class_predictions)(focus)


def _candidates(focus: Focus) -> list[Block]:
    return [*standings(focus.result, focus.naming), *folds_page(focus, is_brief=True), *differences(focus.result)]


def own_metrics(focus: Focus) -> Listing:
    return every_metric(focus.result, [focus.outcome], focus.unit)


ANSWER = Page("answer", "The answer", "How good the predictions are, and which model to use.", _answer, opens=True)
COMPARE = Page(
    "compare", "Compare", "Whether one candidate really beats another.", compare_page, controls=("against", "candidate")
)
DECISIONS = Page(
    "decisions",
    "Decisions",
    "What a cut-off finds and costs.",
    decisions_page,
    controls=("groups", "candidate", "decision"),
)
RUNS = Page("runs", "Runs", "Every run so far, and two of them side by side.", controls=("beside",))
PREDICTIONS = Page("predictions", "Predictions", "The held-out predictions against what happened.", _predictions, ERRS)
ERRORS = Page(
    "errors", "Errors", "Where it goes wrong, and the worst rows.", errors_page, ERRS, controls=("column", "candidate")
)
FOLDS = Page(
    "folds", "Folds", "Each split's score, and the intervals.", folds_page, SURE, controls=("metric", "candidate")
)

SUMMARY = Page("summary", "Summary", "One page that stands alone, in plain words.", study_summary)
PREDICTIONS_SECTION = replace(
    PREDICTIONS, label="The predictions", make=lambda focus: [*_predictions(focus), own_metrics(focus)]
)
DECISIONS_SECTION = replace(DECISIONS, label="Acting on the predictions")
ERRORS_SECTION = replace(ERRORS, label="Where it goes wrong")
CANDIDATES = Page("candidates", "How the candidates compare", "Every score, and every warning in full.", _candidates)
DATA = Page("data", "Appendix: the data", "The files, the columns and the preparation.", data_page)
