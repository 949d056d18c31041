"""How the user wants a result shown and acted on."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from engine.base.wording import name_key
from engine.study.choices import Study


@dataclass(frozen=True)
class Decision:
    """When to act on a row, and what the two mistakes cost. It belongs to one class of one target."""

    target: str
    positive: str | None
    threshold: float | None = None  # Until it is set, each row gets its likeliest class.
    miss_cost: float = 1.0
    false_alarm_cost: float = 1.0
    miss_column: str | None = None  # If there is one, the cost multiplies it.
    false_alarm_column: str | None = None
    worth_finding: float | None = None  # In points. Enough flagged rows are left untouched to find such a change.

    def is_about(self, target: str, positive: str | None) -> bool:
        return name_key(self.target) == name_key(target) and self.positive in (None, positive)


@dataclass(frozen=True)
class ColumnLabel:
    """What readers call a column, and what its numbers count."""

    column: str
    name: str = ""
    unit: str = ""


@dataclass(frozen=True)
class Override:
    """The user's own figure for some periods of a series or a total."""

    target: str
    unit: str  # Of the periods.
    series: str  # Its name.
    first: float  # The time of a period.
    last: float
    model: float  # The model's figure, when the user's was given.
    value: float | None = None
    reason: str = ""

    @property
    def place(self) -> tuple[str, str, str, float, float]:
        return name_key(self.target), self.unit, name_key(self.series), self.first, self.last


@dataclass(frozen=True)
class Presentation:
    """How a result is shown. Changing it never makes a result out of date."""

    title: str = ""
    author: str = ""
    note: str = ""
    row_level: bool = True
    decisions: tuple[Decision, ...] = ()
    labels: tuple[ColumnLabel, ...] = ()
    sections: tuple[tuple[str, bool], ...] = ()  # Each that the user has ticked or unticked.
    logo: bytes = b""  # As a PNG.
    beforehand: tuple[tuple[str, str], ...] = ()  # Each target, with a column that will be known when predicting it.
    schemes: tuple[str, ...] | None = None  # Those to set beside the study's own. None stands for the usual ones.
    overrides: tuple[Override, ...] | None = None  # They stay once their periods are over, to be judged.

    def overriding(self, *changes: Override) -> "Presentation":
        """One with no value withdraws any at its place."""
        by_place = {one.place: one for one in (*(self.overrides or ()), *changes)}
        return replace(self, overrides=tuple(one for one in by_place.values() if one.value is not None))

    def label(self, column: str) -> ColumnLabel:
        return next((one for one in self.labels if name_key(one.column) == name_key(column)), ColumnLabel(column))

    def called(self, column: str, study: Study) -> str:
        """As readers know it."""
        outcome = study.history and study.history.outcome(column)
        return self.label(column).name or (
            study.history.outcome_words(outcome) if study.history and outcome else column
        )

    def titled(self, question: str, study: Study) -> str:
        """`question` has a place for the target."""
        return question.format(self.called(study.target, study))

    def labelling(self, column: str, **changes: str) -> "Presentation":
        old = self.label(column)
        labels = (*(one for one in self.labels if one != old), replace(old, **changes))
        return replace(self, labels=tuple(one for one in labels if one.name or one.unit))

    def ticking(self, ticks: dict[str, bool]) -> "Presentation":
        return replace(self, sections=tuple((dict(self.sections) | ticks).items()))

    def decision(self, study: Study) -> Decision:
        own = (decision for decision in self.decisions if decision.is_about(study.target, study.positive))
        return next(own, Decision(study.target, study.positive))

    def deciding(self, study: Study, **changes: Any) -> "Presentation":
        old = self.decision(study)
        return replace(self, decisions=(*(one for one in self.decisions if one != old), replace(old, **changes)))

    def confirms(self, study: Study, names: Iterable[str]) -> bool:
        known = {name_key(name) for target, name in self.beforehand if name_key(target) == name_key(study.foreseen)}
        known |= set(map(name_key, study.history.known_in_time if study.history else ()))
        return known.issuperset(map(name_key, names))

    def confirming(self, study: Study, names: Iterable[str], is_known: bool = True) -> "Presentation":
        pairs = [(study.foreseen, name) for name in names]
        others = (pair for pair in self.beforehand if pair not in pairs)
        return replace(self, beforehand=(*others, *(dict.fromkeys(pairs) if is_known else ())))
