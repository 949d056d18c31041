"""The pages of a result, by name. Free of heavy imports, for the window; `assembly.py` fills them."""

from dataclasses import dataclass

from engine.methods.declarations import Catalogue, Method
from engine.methods.looks import LOOKS
from engine.methods.models import deviance_power
from engine.methods.schemes import is_assessment
from engine.methods.tasks import task_of
from engine.study import Study


@dataclass(frozen=True, kw_only=True)
class Page(Method):
    is_slow: bool = False  # It fits models.
    predicts: tuple[str, ...] = ("numbers", "classes")  # What the task must predict.
    needs_several: bool = False  # Series.
    needs_family: bool = False  # It is for counts, costs and rates.

    def suits(self, study: Study) -> bool:
        if self.needs_family and (is_assessment(study) or not (study.exposure or deviance_power(study))):
            return False
        if self.needs_several and not study.scheme.series:
            return False
        return not (self.is_slow and is_assessment(study)) and task_of(study).predicts in self.predicts


_SERIES, _ANY = ("series",), ("numbers", "classes", "series")


PAGES = Catalogue(
    "page",
    Page("forecast", "Forecast", "The history, the backtests and the forecast with its range.", predicts=_SERIES),
    Page("series", "Series", "Every series with its errors.", predicts=_SERIES, needs_several=True),
    Page("backtests", "Backtests", "The errors of past forecasts, by how far ahead they looked.", predicts=_SERIES),
    Page("components", "Trend and season", "The trend, seasons, holidays and inputs, apart.", predicts=_SERIES),
    Page("folds", "Folds", "Each candidate's score on every split, and its interval."),
    Page("compare", "Compare", "Whether one candidate really beats another.", predicts=_ANY),
    Page("predictions", "Predictions", "The held-out predictions against what really happened."),
    Page("decisions", "Decisions", "Choose a threshold, and see what it finds and costs.", predicts=("classes",)),
    Page("errors", "Errors", "Where the predictions go wrong, and the worst rows."),
    Page("drivers", "What drives it", "Which inputs matter, and in which direction.", is_slow=True),
    Page("relativities", "Relativities", "The factor for each category, all else being equal.", needs_family=True),
    Page("details", "Details", "Every metric, the paired differences, the data and the method.", predicts=_ANY),
    *(Page(look.name, look.label, look.advice, is_slow=True) for look in LOOKS),
)


def usual_title(study: Study) -> str:
    """Of a report."""
    if study.scheme.is_forecast:
        return f"The forecast of {study.target}"
    question = "How good are the predictions of {}?" if is_assessment(study) else "How well can {} be predicted?"
    return question.format(study.target)
