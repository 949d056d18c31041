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
    predicts: str = ""  # What the task must predict, if it matters.
    needs_family: bool = False  # It is for counts, costs and rates.

    def suits(self, study: Study) -> bool:
        if self.needs_family and (is_assessment(study) or not (study.exposure or deviance_power(study))):
            return False
        return not (self.is_slow and is_assessment(study)) and self.predicts in ("", task_of(study).predicts)


PAGES = Catalogue(
    "page",
    Page("folds", "Folds", "Each candidate's score on every split, and its interval."),
    Page("compare", "Compare", "Whether one candidate really beats another."),
    Page("predictions", "Predictions", "The held-out predictions against what really happened."),
    Page("decisions", "Decisions", "Choose a threshold, and see what it finds and costs.", predicts="classes"),
    Page("errors", "Errors", "Where the predictions go wrong, and the worst rows."),
    Page("drivers", "What drives it", "Which inputs matter, and in which direction.", is_slow=True),
    Page("relativities", "Relativities", "The factor for each category, all else being equal.", needs_family=True),
    Page("details", "Details", "Every metric, the paired differences, the data and the method."),
    *(Page(look.name, look.label, look.advice, is_slow=True) for look in LOOKS),
)
