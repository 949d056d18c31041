"""The pages of a result and the sections of a report, by name. Free of heavy imports, for the window and the flags."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from engine.methods.declarations import Catalogue, Method
from engine.methods.looks import LOOKS, SIDE_BY_SIDE
from engine.methods.models.catalogue import deviance_power
from engine.methods.splits.schemes import is_assessment
from engine.methods.tasks import task_of
from engine.study.choices import Study
from engine.study.presentation import Presentation

GOOD, ERRS, WHY, SURE = "How good", "Where it errs", "Why", "How sure"


@dataclass(frozen=True, kw_only=True)
class Page(Method):
    group: str = ""  # The question that it answers.
    opens: bool = False  # The answer stands above it.
    is_slow: bool = False  # It fits models.
    is_usual: bool = True  # A report has it unless it is unticked.
    predicts: tuple[str, ...] = ("numbers", "classes")  # What the task must predict.
    needs_several: bool = False  # Series.
    needs_family: bool = False  # It is for counts, costs and rates.

    @property
    def refits_its_candidate(self) -> bool:
        """One that was made elsewhere cannot have such a page."""
        return self.is_slow and self.name != SIDE_BY_SIDE

    def suits(self, study: Study) -> bool:
        if self.needs_family and (is_assessment(study) or not (study.exposure or deviance_power(study))):
            return False
        if self.needs_several and not study.scheme.series:
            return False
        return not (self.is_slow and is_assessment(study)) and task_of(study).predicts in self.predicts


_SERIES, _ANY = ("series",), ("numbers", "classes", "series")
_LOOKS = [Page(look.name, look.label, look.advice, group=SURE, is_slow=True, is_usual=False) for look in LOOKS]

PAGES = Catalogue(
    "page",
    Page("answer", "The answer", "How good the predictions are, and which model to use.", group=GOOD, opens=True),
    Page(
        "forecast",
        "Forecast",
        "The history, the backtests and the forecast with its range.",
        group=GOOD,
        opens=True,
        predicts=_SERIES,
    ),
    Page("compare", "Compare", "Whether one candidate really beats another.", group=GOOD, predicts=_ANY),
    Page(
        "decisions",
        "Decisions",
        "Choose a threshold, and see what it finds and costs.",
        group=GOOD,
        predicts=("classes",),
    ),
    Page("runs", "Runs", "Every run so far, and two of them side by side.", group=GOOD, predicts=_ANY),
    Page("predictions", "Predictions", "The held-out predictions against what really happened.", group=ERRS),
    Page("errors", "Errors", "Where the predictions go wrong, and the worst rows.", group=ERRS),
    Page("series", "Series", "Every series with its errors.", group=ERRS, predicts=_SERIES, needs_several=True),
    Page(
        "backtests",
        "Backtests",
        "The errors of past forecasts, by how far ahead they looked.",
        group=ERRS,
        predicts=_SERIES,
    ),
    Page("drivers", "What drives it", "Which inputs matter, and in which direction.", group=WHY, is_slow=True),
    Page(
        "relativities",
        "Relativities",
        "The factor for each category, all else being equal.",
        group=WHY,
        needs_family=True,
    ),
    Page(
        "components", "Trend and season", "The trend, seasons, holidays and inputs, apart.", group=WHY, predicts=_SERIES
    ),
    Page("folds", "Folds", "Each candidate's score on every split, and its interval.", group=SURE),
    *_LOOKS,
    Page(
        "details",
        "Details",
        "Every metric, the paired differences, the data and the method.",
        group=SURE,
        predicts=_ANY,
    ),
)

_SUMMARY = Page("summary", "Summary", "One page that stands alone, in plain words.", predicts=_ANY)
SECTIONS = Catalogue(
    "section",
    _SUMMARY,
    replace(PAGES["forecast"], label="The forecast", advice="Its figures, period by period or series by series."),
    replace(PAGES["backtests"], label="How it did in the past"),
    replace(PAGES["components"], label="Trend, season and holidays"),
    replace(PAGES["predictions"], label="The predictions"),
    replace(PAGES["decisions"], label="Acting on the predictions", advice="What the cut-off finds and costs."),
    replace(PAGES["errors"], label="Where it goes wrong"),
    replace(PAGES["drivers"], label="What drives the prediction"),
    PAGES["relativities"],
    Page("candidates", "How the candidates compare", "Every candidate's score, and every warning in full."),
    *_LOOKS,
    Page("data", "Appendix: the data", "The files, the columns and the preparation.", predicts=_ANY),
    Page("method", "Appendix: the method", "How the test was made.", predicts=_ANY),
)
CHECK_SECTIONS = Catalogue(
    "section",
    _SUMMARY,
    Page("check", "The check in detail", "Every metric as promised and achieved, and the inputs that have shifted."),
    Page("history", "Over time", "This check beside the earlier ones."),
    Page("model", "Appendix: the model", "What it was fitted on, and when."),
)


def sections_for(study: Study) -> list[Page]:
    return [section for section in SECTIONS if section.suits(study)]


def ticked(sections: Iterable[Page], presentation: Presentation) -> list[Page]:
    """The ticks may have been made for another kind of report, so none at all means the first."""
    sections, ticks = list(sections), dict(presentation.sections)
    return [section for section in sections if ticks.get(section.name, section.is_usual)] or sections[:1]


def usual_title(study: Study, presentation: Presentation) -> str:
    """Of a report: the question that it answers."""
    target = presentation.label(study.target).name or study.target
    if study.scheme.is_forecast:
        return f"The forecast of {target}"
    question = "How good are the predictions of {}?" if is_assessment(study) else "How well can {} be predicted?"
    return question.format(target)


def check_title(study: Study, presentation: Presentation) -> str:
    return f"Does the model of {presentation.label(study.target).name or study.target} still hold?"
