"""A run: a result with its table, and the answers to whatever has been asked of it since."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Self

import numpy as np

from engine.findings.result import Result
from engine.findings.uncertainty.intervals import Interval
from engine.methods.scoring.metrics import Metric
from engine.planning.dataset import make_dataset
from engine.planning.defaults import schemes_beside
from engine.planning.splitting import make_splits
from engine.tables.matching import studied_table
from engine.tables.steps import apply_steps
from engine.tables.table import Table
from engine.validation.scores import Outcome

MOST_LISTED_SPLITS = 1_000


@dataclass(frozen=True)
class Point:
    """One estimate in a closer look."""

    label: str
    position: float
    estimate: float | None
    low: float | None
    high: float | None


def span_of(points: Iterable[Point], metric: Metric) -> str:
    estimates = [point.estimate for point in points if point.estimate is not None]
    lowest, highest = min(estimates, default=None), max(estimates, default=None)
    return f"the estimated {metric.label} runs from {metric.show(lowest)} to {metric.show(highest)}"


@dataclass(frozen=True)
class Look:
    name: str
    candidate: str  # Its id.
    metric: str
    summary: str
    points: tuple[Point, ...]


@dataclass(frozen=True)
class SchemeTest:
    """The candidates and the baseline under one scheme."""

    scheme: str
    settings: str  # In words.
    intervals: dict[str, dict[str, Interval]]  # By the candidate's id, and then by metric.
    gaps: tuple[tuple[str, str], ...] = ()  # The id of each candidate that has no figures, and why.
    leaking: tuple[str, ...] = ()  # Those that read the target off their leave-one-out codes.

    def interval(self, outcome: Outcome, metric: str) -> Interval:
        return self.intervals.get(outcome.id, {}).get(metric, Interval(None))

    def keeping(self, stored: "SchemeTest | None") -> "SchemeTest":
        """With the figures that the same test has already given, for some of the candidates."""
        if not stored or stored.settings not in ("", self.settings):
            return self
        kept = {id: self.intervals.get(id, {}) | figures for id, figures in stored.intervals.items()}
        gaps = tuple(gap for gap in self.gaps if gap[0] not in kept)
        leaking = tuple(dict.fromkeys((*self.leaking, *stored.leaking)))
        return replace(self, intervals=self.intervals | kept, gaps=gaps, leaking=leaking)

    def about(self, id: str, new_id: str, baseline: str) -> "SchemeTest":
        """Of one candidate, as another run numbers it."""
        intervals = {new_id: self.intervals[id], baseline: self.intervals.get(baseline, {})}
        return SchemeTest(self.scheme, self.settings, intervals, leaking=(new_id,) * (id in self.leaking))

    def covers(self, result: Result) -> bool:
        return all(one.id in self.intervals or one.id in dict(self.gaps) for one in result.succeeded)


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
    scheme_tests: tuple[SchemeTest, ...] = ()

    @cached_property
    def table(self) -> Table:
        return studied_table(self.original, apply_steps(self.original, self.result.study.steps), self.result.study)

    @cached_property
    def split_sizes(self) -> list[tuple[int, int]]:
        """The distinct rows that each of the first splits trained on, and the rows that it tested."""
        study = self.result.study
        dataset = make_dataset(self.table, study, own_rows=len(apply_steps(self.original, study.steps)))
        splits = islice(make_splits(self.original, self.table, dataset, study), MOST_LISTED_SPLITS)
        return [(len(np.unique(one.train) if one.has_copies else one.train), len(one.test)) for one in splits]

    def tests_under(self, ticked: Collection[str] | None) -> list[SchemeTest]:
        """Those that have been made, with the study's own scheme first."""
        made = {test.scheme: test for test in self.scheme_tests}
        return [made[name] for name in schemes_beside(self.result.study, ticked) if name in made]

    def look(self, name: str, outcome: Outcome) -> Look | None:
        return next((look for look in self.looks if (look.name, look.candidate) == (name, outcome.id)), None)

    def explanation(self, outcome: Outcome) -> Explanation | None:
        return next((found for found in self.explanations if found.candidate == outcome.id), None)

    def knowing(self, outcome: Outcome, old: Self, twin: Outcome) -> Self:
        """With what the old run was asked about its twin of this candidate, unless this one has that already."""
        has_same_metrics = old.result.target.power == self.result.target.power
        looks = [
            replace(look, candidate=outcome.id)
            for look in old.looks
            if look.candidate == twin.id and look.metric == self.result.metric.name and has_same_metrics
            if not self.look(look.name, outcome)
        ]
        explanation = None if self.explanation(outcome) else old.explanation(twin)
        explanations = [replace(explanation, candidate=outcome.id)] if explanation else []
        tests = {test.scheme: test for test in self.scheme_tests}
        for test in (one for one in old.scheme_tests if twin.id in one.intervals and has_same_metrics):
            tests[test.scheme] = test.about(twin.id, outcome.id, self.result.baseline.id).keeping(
                tests.get(test.scheme)
            )
        return replace(
            self,
            looks=(*self.looks, *looks),
            explanations=(*self.explanations, *explanations),
            scheme_tests=tuple(tests.values()),
        )
