"""Where the button of a warning leads, when no one change to the study would mend it."""

from engine.findings.warning import StudyWarning
from engine.questions import QUESTIONS, question_of
from engine.questions.question import Question
from gui.worker.replies import Answer

# Places that are no page of Results.
DATA, METHOD, WATCH, NEW_DATA, RUN = "the data", "the method", "keep watch", "new data", "run"

_MORE_DATA = (("See if more rows would help", "learning-curve"), ("Use a larger file…", NEW_DATA))
_ROWS, _SETTINGS = (("Show the rows", DATA),), (("Change the settings", METHOD),)
# The first that suits the study is offered.
_WAYS: dict[str, tuple[tuple[str, str], ...]] = {
    **dict.fromkeys(("candidate-failed", "not-converged", "undefined-metric", "reversed-score"), _SETTINGS),
    **dict.fromkeys(
        ("pooled-auc", "target-leak", "target-parts", "ended-early", "unseen-categories", "mostly-size"), _SETTINGS
    ),
    **dict.fromkeys(("duplicate-rows", "rare-class", "unit-changed", "out-of-range", "gaps", "partial-totals"), _ROWS),
    **dict.fromkeys(("all-ended", "other-endings", "cohorts-differ"), _ROWS),
    **dict.fromkeys(("heavy-tail", "unstable"), (("Show the worst rows", "errors"),)),
    **dict.fromkeys(("rough-interval", "short-history", "no-better-than-baseline"), _MORE_DATA),
    "unfinished": (("Run again", RUN),),
    "unfinished-period": (("Use newer data…", NEW_DATA),),
    "made-elsewhere": (("Judge it on later rows…", NEW_DATA),),
    "winner-optimistic": (("Check it on new rows", WATCH),),
    "score-only": (("Show the ranking", "decisions"),),
    "imbalance": (("Choose the cut-off", "decisions"),),
    "drift": (("Show each period", "folds"),),
    "no-better-than-naive": (("Compare them", "compare"),),
}
_OTHERWISE = "Show the details", "details"


def offered_for(code: str) -> Question | None:
    return next((one for one in QUESTIONS if one.offer and one.offer.code == code), None)


def way_out(warning: StudyWarning, answer: Answer) -> tuple[str, str]:
    """The button's label, and a page, a question or another place."""
    if offered := offered_for(warning.code):
        return f"{offered.label}…", offered.name
    own = question_of(answer.run.study).ways.get(warning.code)
    places = DATA, METHOD, WATCH, NEW_DATA, RUN, *answer.pages
    return next((way for way in ([own] if own else _WAYS.get(warning.code, ())) if way[1] in places), _OTHERWISE)
