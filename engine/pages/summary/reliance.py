"""Whether to rely on one candidate: the warnings that concern it in plain words, each with how much it matters."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

from engine.base.wording import percent, quoted
from engine.findings.result import Result
from engine.findings.warning import StudyWarning
from engine.pages.blocks import Callout
from engine.pages.naming import Naming
from engine.study.choices import Candidate
from engine.validation.scores import Outcome


class Gravity(IntEnum):
    MINOR = 1
    SERIOUS = 2
    GRAVE = 3


MINOR, SERIOUS, GRAVE = Gravity


@dataclass(frozen=True)
class Caution:
    gravity: Gravity
    text: str
    is_said_apart: bool = False  # The window and the terminal say it in full, as a warning or a question.


# These concern only measures that the page does not show, or the page says them itself.
_PASSED_OVER = {"candidate-failed", "undefined-metric", "pooled-auc", "imbalance", "mostly-size", "score-only"}
_PASSED_OVER |= {"no-better-than-baseline", "no-better-than-naive"}
_OF_THE_WHOLE_RUN = {"unfinished", "drift"}  # Although they name candidates.
OWN_WORDS = "{message}"
# Any other warning is serious, and is given in its own words.
_PLAIN_WORDS = {
    "target-leak": (GRAVE, "{message} If that is known only afterwards, these figures are too good."),
    "target-parts": (SERIOUS, "{message} A part is known only afterwards, which would make these figures too good."),
    "target-filtered": (GRAVE, "The rows were chosen by their outcome, so these figures do not hold for new ones."),
    "join-future": (GRAVE, "Some inputs were looked up from later dates, so the model may have seen the future."),
    "unfinished-durations": (GRAVE, OWN_WORDS),
    "reversed-score": (GRAVE, OWN_WORDS),
    "unit-changed": (GRAVE, OWN_WORDS),
    "training-file": (GRAVE, OWN_WORDS),
    "made-elsewhere": (
        SERIOUS,
        "These predictions were made elsewhere. If these rows helped to build them, the figures are too good.",
    ),
    "not-converged": (SERIOUS, "The model did not finish learning, so it may change when it is fitted again."),
    "loo-leak": (SERIOUS, "The way that this model reads categories misleads it. Another way would do better."),
    "duplicate-rows": (SERIOUS, "Some tested rows were copies of rows that the model learnt from, which flatters it."),
    "grouped-rows": (SERIOUS, "The figures hold only for values of {columns} that are in the data, not for new ones."),
    "time-order": (
        SERIOUS,
        "The test mixed earlier and later values of {columns}, so errors on later rows may be larger.",
    ),
    "drift": (SERIOUS, "The results changed from period to period, so the next one may differ from these figures."),
    "unstable": (SERIOUS, "The result varied widely from one part of the data to another."),
    "rare-class": (SERIOUS, "There are too few rows of {classes} to say how well they are predicted."),
    "unfinished": (MINOR, "The run was stopped early, so a better model may have been missed."),
    "heavy-tail": (MINOR, "A few rows have very large errors, so expect an occasional miss far beyond the average."),
    "negative-predictions": (MINOR, "Some tested predictions were below zero. For new rows they are raised to zero."),
    "wild-outcomes": (MINOR, OWN_WORDS),
    "winner-optimistic": (MINOR, "The best of several models is partly lucky, so its figures are a little too good."),
    "unseen-categories": (MINOR, "Some values of {inputs} are new to the model, and are treated as average ones."),
    "blank-input": (MINOR, OWN_WORDS),
}


def concerns(warning: StudyWarning, candidate: Candidate) -> bool:
    named, columns = _names(warning, "candidates"), _names(warning, "columns")
    if warning.code in ("target-leak", "target-parts") and columns:
        return not set(columns).isdisjoint(candidate.columns)
    return not named or warning.code in _OF_THE_WHOLE_RUN or candidate.id in named


def warnings_about(result: Result, outcome: Outcome) -> list[StudyWarning]:
    own = (one for one in result.warnings if concerns(one, outcome.candidate))
    return [one for one in own if one.code != "winner-optimistic" or outcome is result.recommended]


def _names(warning: StudyWarning, key: str) -> list[str]:
    return value if isinstance(value := warning.values.get(key), list) else []


def cautions_of(
    warnings: Iterable[StudyWarning], naming: Naming, more: Mapping[str, tuple[Gravity, str]] = {}
) -> list[Caution]:
    """`more` has the plain words for a question's own warnings."""
    found, plain_words = [], {**_PLAIN_WORDS, **more}
    for warning in (one for one in warnings if one.code not in _PASSED_OVER):
        gravity, words = plain_words.get(warning.code, (SERIOUS, OWN_WORDS))
        if warning.values.get("kept_together"):
            gravity, words = MINOR, "Some rows are exact copies of others. The test allowed for that."
        if warning.values.get("is_event"):
            gravity = SERIOUS
        if warning.values.get("fools_the_test"):
            gravity, words = GRAVE, "The way that this model reads categories can give the answer away in this test."
        values = {key: quoted(value, 3) for key, value in warning.values.items() if isinstance(value, list)}
        values |= {"share": percent(share)} if isinstance(share := warning.values.get("share"), float) else {}
        try:
            found.append(Caution(gravity, naming.in_text(words.format(message=warning.message, **values)), True))
        except KeyError:  # Format 1 stored no values, and another check may share the code.
            found.append(Caution(gravity, naming.in_text(warning.message), True))
    return found


@dataclass(frozen=True)
class Reliance:
    """The one verdict, which the report, the window, the terminal and the JSON all give."""

    cautions: Sequence[Caution]
    condition: str  # What even sound figures rest on.
    if_sound: str = "You can rely on these figures"

    @property
    def gravest(self) -> Gravity:
        return max((caution.gravity for caution in self.cautions), default=MINOR)

    @property
    def word(self) -> str:
        return {MINOR: "rely", SERIOUS: "care", GRAVE: "do-not-rely"}[self.gravest]

    def in_full(self) -> Callout:
        points = self._points(self.cautions)
        return self._box(
            {MINOR: [self.condition, *points], SERIOUS: [*points, self.condition], GRAVE: points}[self.gravest]
        )

    def in_brief(self) -> Callout:
        """To stand above the warnings."""
        return self._box(self._points([caution for caution in self.cautions if not caution.is_said_apart]))

    def _points(self, cautions: Sequence[Caution]) -> list[str]:
        return [caution.text for caution in sorted(dict.fromkeys(cautions), key=lambda caution: -caution.gravity)]

    def _box(self, points: list[str]) -> Callout:
        if self.gravest is GRAVE:
            return Callout("bad", "Do not rely on it as it stands", points)
        if self.gravest is SERIOUS:
            return Callout("caution", "Rely on it with care", points)
        return Callout("good", self.if_sound, points)
