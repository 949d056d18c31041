"""Judging predictions that were made elsewhere. A check of a chosen model is such an assessment too."""

from dataclasses import replace
from typing import TYPE_CHECKING

from engine.methods.options import ABOUT_THE_TARGET, GROUP, METRIC, PREDICTED, TIME
from engine.pages.page import Page
from engine.questions.question import Export, Question

if TYPE_CHECKING:
    from engine.questions.assess.checking import Checking

ASSESS = Question(
    "assess",
    "Nothing new: judge predictions that I have",
    "Each row's prediction is set against its outcome, and nothing is fitted.",
    home=__name__,
    command="assess",
    description="Judge predictions that were made elsewhere.",
    title="How good are the predictions of {}?",
    heading="The predictions",
    roles=(
        replace(PREDICTED, is_required=True),
        replace(GROUP, advice="Rows that share this are not independent."),
        replace(TIME, advice="Rows that are close in this are not independent."),
    ),
    shares=(*ABOUT_THE_TARGET, METRIC),
    tables=(Export("predictions", "The rows…", "Save each row with its predictions and their errors."),),
    without_model=(
        "These predictions were made elsewhere, so Foldwise cannot make more.",
        "Run a study of the inputs.",
    ),
    manual="predict",
)

CHECK_TITLE = "Does the model of {} still hold?"
CHECK_SECTIONS = (
    Page("summary", "Summary", "One page that stands alone, in plain words."),
    Page("check", "The check in detail", "Every metric as promised and achieved, and the inputs that have shifted."),
    Page("history", "Over time", "This check beside the earlier ones."),
    Page("model", "Appendix: the model", "What it was fitted on, and when."),
)


def model_checks() -> "type[Checking]":
    from engine.questions.assess.checking import Checking  # Deferred, as a question's stages are.

    return Checking
