"""The pages of a result, by name. Free of heavy imports, for the window; `pages.py` fills them."""

from dataclasses import dataclass

from engine.methods.declarations import Catalogue, Method
from engine.methods.views import VIEWS


@dataclass(frozen=True, kw_only=True)
class Page(Method):
    is_slow: bool = False  # It fits models.
    needs_classes: bool = False


PAGES = Catalogue(
    "page",
    Page(name="folds", label="Folds", advice="Each candidate's score on every split, and its interval."),
    Page(name="compare", label="Compare", advice="Whether one candidate really beats another."),
    Page(name="predictions", label="Predictions", advice="The held-out predictions against what really happened."),
    Page(
        name="decisions",
        label="Decisions",
        advice="Choose a threshold, and see what it finds and costs.",
        needs_classes=True,
    ),
    Page(name="errors", label="Errors", advice="Where the predictions go wrong, and the worst rows."),
    Page(name="drivers", label="What drives it", advice="Which inputs matter, and in which direction.", is_slow=True),
    Page(name="details", label="Details", advice="Every metric, the paired differences, the data and the method."),
    *(Page(name=view.name, label=view.label, advice=view.advice, is_slow=True) for view in VIEWS),
)
