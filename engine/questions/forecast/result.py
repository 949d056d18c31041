"""What a forecast knows beyond what any study does."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.explain.run import Run
from engine.findings.result import Result
from engine.methods.models.series.panel import Panel
from engine.methods.tasks import Target
from engine.pages.focus import Focus
from engine.questions.forecast.planning import make_panel
from engine.questions.forecast.series_table import future_table, series_table
from engine.questions.forecast.task import Forecasts
from engine.tables.steps import apply_steps
from engine.tables.table import Table
from engine.validation.scores import Outcome, Scores


@dataclass(frozen=True, eq=False)
class Outlook:
    """One candidate's forecast with its 95% range, series after series."""

    predicted: np.ndarray
    low: np.ndarray
    high: np.ndarray
    held: np.ndarray  # For each tested row, whether it lay in the range that would have been given at its origin.
    stand_ins: np.ndarray  # The series for which a naive forecast stood in, from some origin.


@dataclass(frozen=True, eq=False)
class Backtests:
    """Of each tested row."""

    steps: np.ndarray  # How many periods it lay beyond its origin.
    scales: np.ndarray
    periods: int  # How many have a value, in all the series.


@dataclass(frozen=True, eq=False, kw_only=True)
class Backtested(Scores):
    """Its rows are periods, with a copy for each backtest that tests them."""

    backtests: Backtests
    outlooks: dict[str, Outlook]  # By candidate.

    row_noun, is_compared_by_ratios = "Periods", True

    @property
    def row_count(self) -> int:
        return self.backtests.periods

    @cached_property
    def task(self) -> Forecasts:
        return Forecasts()

    @cached_property
    def target(self) -> Target:
        return Target(self.actual, self.task, scales=self.backtests.scales)


@dataclass(frozen=True, eq=False, kw_only=True)
class ForecastResult(Backtested, Result):
    leading_id: str
    hindsight: str = ""  # How the project's earlier forecast has turned out.

    @property
    def leading(self) -> Outcome:
        """The model that is recommended, unless a naive forecast clearly beats it."""
        return self.by_id[self.leading_id]

    @property
    def outlook(self) -> Outlook:
        return self.outlooks[self.recommended.id]

    @property
    def fitted(self) -> list[Outcome]:
        return []

    @property
    def usable(self) -> list[Outcome]:
        return [*self.shown, *self.naive]


@dataclass(frozen=True)
class ForecastRun(Run):
    result: ForecastResult

    @cached_property
    def table(self) -> Table:
        prepared, study = apply_steps(self.original, self.result.study.steps), self.result.study
        return series_table(prepared, future_table(self.original, prepared, study), study)

    @cached_property
    def panel(self) -> Panel:
        return make_panel(apply_steps(self.original, self.result.study.steps), self.table, self.result.study)


class ForecastFocus(Focus):
    """What a forecast's pages are given."""

    run: ForecastRun


def outlook_of(focus: ForecastFocus) -> Outlook:
    return focus.run.result.outlooks[focus.outcome.id]
