"""What a study found. Intervals, charts and reports only read it, and a project file stores it by field name."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from engine.errors import UserError
from engine.methods.metrics import METRICS, USUAL_METRIC, Metric
from engine.methods.tallies import Scorer
from engine.study import Candidate, Study
from engine.validation.dataset import make_scorer
from engine.validation.target import Target
from engine.wording import name_key, quoted


@dataclass(frozen=True, eq=False)
class Figure:
    """One metric of one candidate."""

    estimate: float | None
    folds: np.ndarray | None = None  # NaN where undefined; None under leave-one-out.
    passes: np.ndarray | None = None
    bootstrap: dict[str, float] | None = None


@dataclass(frozen=True, eq=False)
class Outcome:
    candidate: Candidate
    error: str | None = None
    figures: dict[str, Figure] = field(default_factory=dict)
    # Each row's prediction from the first split that held it out.
    predictions: np.ndarray = field(default_factory=lambda: np.empty(0))
    # The scorer's sums over all splits, for each of some hundreds of independent parts of the table.
    part_sums: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))
    encoders: dict[str, str] = field(default_factory=dict)  # By input, with `auto` settled.
    computation: str = ""  # Under leave-one-out, whether the closed form applied.
    refitted: int | None = None  # Under leave-one-out, the rows that were fitted one by one.
    leak_ratio: float = 0.0
    chosen: tuple[str, ...] = ()  # What tuning chose in each split.
    converged: bool = True  # In every split.
    width: int = 0  # How many columns the model was given.

    @property
    def name(self) -> str:
        return self.candidate.name

    def estimate(self, metric: str) -> float | None:
        return self.figures[metric].estimate if self.figures else None


@dataclass(frozen=True)
class Finding:
    code: str
    message: str
    remedy: str = ""
    action: str = ""  # The label of a button that applies `fixed`.
    fixed: Study | None = None

    def __str__(self) -> str:
        return f"{self.message} {self.remedy}".strip()


@dataclass(frozen=True)
class Point:
    """One estimate in a view of the estimate itself."""

    label: str
    position: float
    estimate: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class View:
    name: str
    candidate: str
    metric: str
    summary: str
    points: tuple[Point, ...] = ()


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
    effects: tuple[Spread, ...] = ()  # Of each level, with its 95% interval; none if the data cannot tell.
    reference: str | None = None  # The level that the effects are set against.
    is_ratio: bool = False  # Whether an effect is a relative change, and not a difference.
    per: str | None = None  # The column that measures size, if the effects are on the target for each unit of it.
    unequal: tuple[str, ...] = ()  # Inputs that go with this one so closely that they cannot be held equal.


@dataclass(frozen=True)
class Explanation:
    candidate: str
    metric: str
    splits: int
    importance: tuple[Spread, ...]  # With its range over the splits.
    effects: tuple[Spread, ...]  # Of one more unit, on the scale that the model is linear in, with a 95% interval.
    dependence: tuple[Dependence, ...]
    categories: tuple[LevelMeans, ...]


@dataclass(frozen=True)
class Horizon:
    """How far ahead the tests in time order looked."""

    length: float  # In the time column's units, which for dates are seconds.
    is_date: bool


@dataclass(frozen=True, eq=False)
class Result:
    study: Study
    rows: np.ndarray  # Positions in the prepared table.
    actual: np.ndarray
    classes: tuple[str, ...]
    positive: int
    splits: int
    first_split: np.ndarray  # For each row, the first split that held it out, or -1.
    training_share: float  # The distinct rows that a split trains on, on average.
    outcomes: tuple[Outcome, ...]
    baseline: Outcome
    findings: tuple[Finding, ...] = ()
    notes: tuple[str, ...] = ()
    views: tuple[View, ...] = ()
    explanations: tuple[Explanation, ...] = ()
    versions: dict[str, str] = field(default_factory=dict)
    parts: np.ndarray | None = None  # For each row, which of the independent parts it is in.
    naive: tuple[Outcome, ...] = ()  # Under time order, the forecasts that need no model.
    horizon: Horizon | None = None
    subjects: str | None = None  # The column whose subjects had rows on both sides of a split.

    @cached_property
    def scorer(self) -> Scorer:
        return make_scorer(self.actual, self.classes, self.positive)

    @cached_property
    def tested(self) -> np.ndarray:
        return np.flatnonzero(self.first_split >= 0)

    @property
    def target(self) -> Target:
        return Target(self.actual, self.classes, self.positive)

    @cached_property
    def metric(self) -> Metric:
        """The study's own, unless no candidate has a value for it: an undefined metric ranks nothing."""
        asked = METRICS[self.study.metric]
        is_defined = any(outcome.estimate(asked.name) is not None for outcome in self.succeeded)
        return asked if is_defined else METRICS[USUAL_METRIC[asked.task]]

    @property
    def succeeded(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if not outcome.error]

    @property
    def shown(self) -> list[Outcome]:
        """The candidates, and the baseline unless it is one of them."""
        has_baseline = any(outcome.candidate.model.name == "baseline" for outcome in self.outcomes)
        return [*self.outcomes, *([] if has_baseline else [self.baseline])]

    def merit(self, outcome: Outcome) -> float:
        """Higher is better."""
        metric = self.metric
        estimate = outcome.estimate(metric.name)
        return -np.inf if estimate is None else estimate * metric.direction

    @cached_property
    def best(self) -> Outcome:
        return max(self.succeeded, key=self.merit)

    def has_finding(self, code: str) -> bool:
        return any(finding.code == code for finding in self.findings)

    def rival(self, name: str) -> Outcome:
        """A candidate or a naive forecast."""
        named = (one for one in self.naive if name_key(name) in (name_key(one.name), one.candidate.model.name))
        return next(named, None) or self.outcome(name)

    def outcome(self, name: str | None) -> Outcome:
        """The candidate with this name or number, or the best."""
        if name is None:
            return self.best
        for number, outcome in enumerate(self.shown, 1):
            if name_key(name) in (name_key(outcome.name), str(number), str(outcome.candidate.model)):
                if outcome.error:
                    raise UserError(f"{outcome.name} failed: {outcome.error}")
                return outcome
        raise UserError(f'There is no candidate "{name}".', f"They are {quoted(one.name for one in self.shown)}.")
