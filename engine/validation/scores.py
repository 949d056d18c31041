"""What the candidates scored, before anything is concluded from it."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from engine.methods.measures import effective_rows
from engine.methods.models.catalogue import deviance_power, model_of
from engine.methods.scoring.metrics import METRICS, Metric
from engine.methods.scoring.sums import Sums
from engine.methods.tasks import Target, Task, task_of
from engine.study.choices import Candidate, Study

UNFINISHED = "It was stopped before it had finished."  # The error of a candidate whose turn did not end.


@dataclass(frozen=True, eq=False)
class Score:
    """One metric of one candidate."""

    estimate: float | None
    folds: np.ndarray | None = None  # NaN where undefined; None under leave-one-out.
    passes: np.ndarray | None = None
    bootstrap: dict[str, float] | None = None


@dataclass(frozen=True, eq=False)
class Outcome:
    candidate: Candidate
    error: str | None = None
    scores: dict[str, Score] = field(default_factory=dict)
    # Each row's prediction from the first split that held it out.
    predictions: np.ndarray = field(default_factory=lambda: np.empty(0))
    sums: Sums = field(default_factory=dict)  # Over all splits, for each independent part of the table.
    encoders: dict[str, str] = field(default_factory=dict)  # By input, with `auto` settled.
    computation: str = ""  # Under leave-one-out, whether the closed form applied.
    refitted: int | None = None  # Under leave-one-out, the rows that were fitted one by one.
    leak_ratio: float = 0.0
    chosen: tuple[str, ...] = ()  # What tuning chose in each split.
    converged: bool = True  # In every split.
    width: int = 0  # How many lines the model was given.
    given: str = ""  # For predictions made elsewhere, whether each is a number, class, probability or score.

    @property
    def id(self) -> str:
        return self.candidate.id

    @property
    def name(self) -> str:
        return self.candidate.name

    @property
    def is_constant(self) -> bool:
        return model_of(self.candidate).is_constant

    @property
    def has_chances(self) -> bool:
        """Whether a cut-off applies to it."""
        is_model = bool(model_of(self.candidate).estimators) and not self.is_constant
        return not self.error and (is_model or self.given == "probability")

    @property
    def is_unfinished(self) -> bool:
        return self.error == UNFINISHED

    def estimate(self, metric: str) -> float | None:
        return self.scores[metric].estimate if metric in self.scores else None


@dataclass(frozen=True, eq=False)
class HeldOutRows:
    """Each with one number for what happened and one for what was predicted, and never without its weight."""

    actual: np.ndarray  # For classes, 1 in the class of interest.
    predicted: np.ndarray
    weights: np.ndarray
    parts: np.ndarray

    def take(self, rows: np.ndarray) -> "HeldOutRows":
        return HeldOutRows(self.actual[rows], self.predicted[rows], self.weights[rows], self.parts[rows])

    def mean(self, values: np.ndarray) -> float:
        return float(np.average(values, weights=self.weights))


@dataclass(frozen=True)
class Horizon:
    """How far ahead the tests in time order looked."""

    length: float  # In the time column's units, which for dates are seconds.
    is_date: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class Scores:
    study: Study
    rows: np.ndarray  # Positions in the studied table.
    actual: np.ndarray
    classes: tuple[str, ...]
    positive: int
    parts: np.ndarray | None  # For each row, which of the independent parts it is in.
    splits: int
    first_split: np.ndarray  # For each row, the first split that held it out, or -1.
    training_share: float  # The distinct rows that a split trains on, on average.
    outcomes: tuple[Outcome, ...]
    baseline: Outcome
    naive: tuple[Outcome, ...] = ()  # Under time order, the forecasts that need no model.
    horizon: Horizon | None = None
    threshold: float | None = None  # At which the guesses were counted.
    weights: np.ndarray | None = None  # As the table has them.
    exposure: np.ndarray | None = None

    row_noun = "Rows"
    is_compared_by_ratios = False

    @property
    def row_count(self) -> int:
        """Those that the study used."""
        return len(self.actual)

    @cached_property
    def task(self) -> Task:
        return task_of(self.study).of(self.study, self.classes, self.positive, self.threshold)

    def task_for(self, outcome: Outcome) -> Task:
        """With the cut-off only if it applies to this candidate."""
        return self.task if outcome.has_chances else self.task.at(None)

    @cached_property
    def target(self) -> Target:
        return Target(self.actual, self.task, self.weights, self.exposure, deviance_power(self.study))

    def target_for(self, outcome: Outcome) -> Target:
        return replace(self.target, task=self.task_for(outcome))

    @cached_property
    def tested(self) -> np.ndarray:
        return np.flatnonzero(self.first_split >= 0)

    @cached_property
    def tested_weights(self) -> np.ndarray:
        return self.target.weights_of(self.tested)

    @cached_property
    def effective_share(self) -> float:
        """Unequal weights leave the rows worth only this share of their number."""
        return 1.0 if self.weights is None else effective_rows(self.tested_weights) / len(self.tested)

    @cached_property
    def rare_class(self) -> int | None:
        return self.task.rare_class(self.actual, self.weights)

    @property
    def baseline_words(self) -> str:
        """What the baseline does."""
        exposure = self.study.exposure
        return f'using one flat rate for each unit of "{exposure}"' if exposure else self.task.baseline_words

    @property
    def part_of_row(self) -> np.ndarray:
        return np.arange(len(self.actual)) if self.parts is None else self.parts.astype(int)

    @cached_property
    def by_id(self) -> dict[str, Outcome]:
        return {outcome.id: outcome for outcome in (*self.outcomes, self.baseline, *self.naive)}

    @property
    def succeeded(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if not outcome.error]

    @property
    def metrics(self) -> list[Metric]:
        """Those that were measured. A saved run lacks any that came later."""
        return [METRICS[name] for name in self.baseline.scores]

    @cached_property
    def metric(self) -> Metric:
        """The study's own, unless no candidate has a value for it: an undefined metric ranks nothing."""
        asked = METRICS[self.study.metric]
        is_defined = any(outcome.estimate(asked.name) is not None for outcome in self.succeeded)
        return asked if is_defined else METRICS[self.task.loss]

    def merit(self, outcome: Outcome) -> float:
        """Higher is better."""
        estimate = outcome.estimate(self.metric.name)
        return -np.inf if estimate is None else estimate * self.metric.direction

    @cached_property
    def top(self) -> Outcome:
        """By its estimate alone."""
        return max(self.succeeded, key=self.merit)

    @property
    def best_naive(self) -> Outcome:
        return max(self.naive, key=self.merit)

    def held_out(self, outcome: Outcome) -> HeldOutRows:
        actual, predicted = self.task.perfect(self.actual[self.tested]), outcome.predictions[self.tested]
        lines = self.task.of_interest(actual), self.task.of_interest(predicted)
        return HeldOutRows(*lines, self.tested_weights, self.part_of_row[self.tested])
