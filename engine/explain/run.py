"""A run: a result with its table, and the answers to whatever has been asked of it since."""

from dataclasses import dataclass
from functools import cached_property

from engine.findings.result import Result
from engine.methods.forecasting.panel import Panel
from engine.planning.panels import make_panel
from engine.tables.matching import studied_table
from engine.tables.steps import apply_steps
from engine.tables.table import Table
from engine.validation.scores import Outcome


@dataclass(frozen=True)
class Point:
    """One estimate in a closer look."""

    label: str
    position: float
    estimate: float | None
    low: float | None
    high: float | None
    detail: str = ""  # The settings that it was made with.


@dataclass(frozen=True)
class Look:
    name: str
    candidate: str  # Its id.
    metric: str
    summary: str
    points: tuple[Point, ...]


@dataclass(frozen=True)
class Spread:
    """A quantity of one column or level, with its limits."""

    column: str
    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Dependence:
    column: str
    values: tuple[float, ...]
    predictions: tuple[float, ...]


@dataclass(frozen=True)
class LevelMeans:
    column: str
    levels: tuple[tuple[str, float, int], ...]  # Label, mean target and rows, from the highest effect to the lowest.
    effects: tuple[Spread, ...]  # Of each level, with its 95% interval; none if the data cannot tell.
    reference: str | None  # The level that the effects are set against.
    is_ratio: bool  # Whether an effect is a relative change, and not a difference.
    per: str | None = None  # The column that measures size, if the effects are on the target for each unit of it.
    unequal: tuple[str, ...] = ()  # Inputs that cannot be held equal: text, and those that go too closely with it.


@dataclass(frozen=True)
class Words:
    column: str
    words: tuple[tuple[str, float, int], ...]  # Each with its effect on the prediction, and its rows in a sample.


@dataclass(frozen=True)
class Explanation:
    candidate: str  # Its id.
    metric: str
    splits: int
    importance: tuple[Spread, ...]  # With its range over the splits.
    effects: tuple[Spread, ...] = ()  # Of one more unit, on the scale that the model is linear in, with a 95% interval.
    dependence: tuple[Dependence, ...] = ()
    categories: tuple[LevelMeans, ...] = ()
    words: tuple[Words, ...] = ()


@dataclass(frozen=True)
class Run:
    original: Table  # As it was read then.
    result: Result
    looks: tuple[Look, ...] = ()
    explanations: tuple[Explanation, ...] = ()

    @cached_property
    def table(self) -> Table:
        return studied_table(self.original, apply_steps(self.original, self.result.study.steps), self.result.study)

    @cached_property
    def panel(self) -> Panel:
        """Of a forecast."""
        return make_panel(apply_steps(self.original, self.result.study.steps), self.table, self.result.study)

    def look(self, name: str, outcome: Outcome) -> Look | None:
        return next((look for look in self.looks if (look.name, look.candidate) == (name, outcome.id)), None)

    def explanation(self, outcome: Outcome) -> Explanation | None:
        return next((found for found in self.explanations if found.candidate == outcome.id), None)
