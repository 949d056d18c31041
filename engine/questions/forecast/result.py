"""What a forecast knows beyond what any study does."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.explain.run import Run
from engine.findings.result import Result
from engine.methods.models.series.panel import Panel, Shock
from engine.methods.tasks import Target
from engine.pages.focus import Focus
from engine.questions.forecast.choices import asked, grid_of
from engine.questions.forecast.planning import make_panel
from engine.questions.forecast.series_names import labels_of
from engine.questions.forecast.series_table import future_table, series_table
from engine.questions.forecast.spans import Span
from engine.questions.forecast.task import Forecasts
from engine.study.choices import Study
from engine.tables.periods.amounts import adds_up_over_time
from engine.tables.periods.gridding import Gridded
from engine.tables.steps import apply_steps
from engine.tables.table import Table
from engine.validation.scores import Outcome, Scores


@dataclass(frozen=True, eq=False)
class TotalTests:
    """The totals' tested periods."""

    origins: np.ndarray
    rows: np.ndarray  # Of the panel.
    actual: np.ndarray


@dataclass(frozen=True, eq=False)
class TotalOutlook:
    """One candidate's backtests of those."""

    predicted: np.ndarray
    held: np.ndarray
    is_reconciled: bool


@dataclass(frozen=True)
class SeriesShock:
    series: int
    shock: Shock


@dataclass(frozen=True, eq=False)
class Outlook:
    """One candidate's forecast with its 95% range, series after series, and then total after total."""

    predicted: np.ndarray
    low: np.ndarray
    high: np.ndarray
    held: np.ndarray  # For each tested row, whether it lay in the range that would have been given at its origin.
    stand_ins: np.ndarray  # The series for which a naive forecast stood in, from some origin.
    span_ends: np.ndarray | None = None  # The low ones and the high, by series and span, of the periods to come.
    totals: TotalOutlook | None = None


@dataclass(frozen=True, eq=False)
class Backtests:
    """Of each tested row."""

    steps: np.ndarray  # How many periods it lay beyond its origin.
    scales: np.ndarray
    periods: int  # How many have a value, in all the series.
    totals: TotalTests | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Backtested(Scores):
    """Its rows are periods, with a copy for each backtest that tests them."""

    backtests: Backtests
    outlooks: dict[str, Outlook]  # By candidate.
    shocks: tuple[SeriesShock, ...] = ()  # As they look from the end of the history.
    spans: tuple[Span, ...] = ()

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
    def _study(self) -> Study:
        """The result numbers the periods that its release made of the rows."""
        study = self.result.study
        return replace(study, settings=(*study.settings, ("is_earlier", True))) if self.result.is_earlier else study

    @cached_property
    def _prepared(self) -> Table:
        return apply_steps(self.original, self._study.steps)

    @cached_property
    def grid(self) -> Gridded:
        return grid_of(self._prepared, self._study)

    @cached_property
    def table(self) -> Table:
        return series_table(self._prepared, future_table(self.original, self._prepared, self._study), self._study)

    @cached_property
    def panel(self) -> Panel:
        return make_panel(self._prepared, self.table, self._study)

    @cached_property
    def labels(self) -> list[tuple[str, ...]]:
        return labels_of(self.table, self.panel, asked(self._study).series)

    @cached_property
    def names(self) -> list[str]:
        """Of the series, and then of the totals."""
        return list(map(", ".join, self.labels))

    @property
    def adds_up_over_time(self) -> bool:
        """If not, a span has its periods' mean."""
        return adds_up_over_time(self._prepared.column(self._study.target)) and asked(self._study).combine != "mean"

    def by_series(self, line: np.ndarray) -> np.ndarray:
        """One of an outlook's, with a row for each series."""
        return line.reshape(len(self.panel), -1)

    def figures_of(self, outlook: Outlook) -> np.ndarray:
        """The forecasts, the low ends and the high, by series and period."""
        return np.array([self.by_series(line) for line in (outlook.predicted, outlook.low, outlook.high)])


class ForecastFocus(Focus):
    """What a forecast's pages are given."""

    run: ForecastRun


def outlook_of(focus: ForecastFocus) -> Outlook:
    return focus.run.result.outlooks[focus.outcome.id]
