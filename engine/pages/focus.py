"""What a page is about: one candidate of one run."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from engine.base.wording import tally
from engine.explain.run import Run
from engine.findings.rescoring import at_cut_off
from engine.findings.result import Result
from engine.methods.scoring.metrics import Metric
from engine.methods.tasks import Task
from engine.pages.blocks import Axis, Number, Placement, Series
from engine.pages.naming import NO_UNIT, Naming, Unit, naming_for
from engine.pages.slots import slots_of
from engine.study.presentation import Decision, Presentation
from engine.tables.table import SECONDS_PER_DAY, Column
from engine.validation.scores import Outcome


@dataclass(frozen=True)
class Focus:
    run: Run
    outcome: Outcome
    presentation: Presentation = field(default_factory=Presentation)
    column: str | None = None  # The one to show errors along, or to compare the groups of.
    metric: str | None = None  # The one to show folds by.
    against: Outcome | None = None  # The candidate to compare it with.
    series: int | None = None  # The one to show, of a run that has several.

    @property
    def result(self) -> Result:
        return self.run.result

    @property
    def task(self) -> Task:
        return self.result.task_for(self.outcome)

    @property
    def decision(self) -> Decision:
        return self.presentation.decision(self.result.study)

    def as_decided(self) -> "Focus":
        """At the user's cut-off, and without the doubts that the user has answered."""
        result = at_cut_off(self.result, self.decision.threshold)
        doubts = tuple(one for one in result.warnings if not (one.asks_about and self.confirms(one.asks_about)))
        result = result if doubts == result.warnings else replace(result, warnings=doubts)
        return self if result is self.result else self._of(result)

    def confirms(self, names: Sequence[str]) -> bool:
        """Whether the user will know these columns when predicting."""
        return self.presentation.confirms(self.result.study, names)

    def _of(self, result: Result) -> "Focus":
        outcome, against = result.by_id[self.outcome.id], self.against and result.by_id[self.against.id]
        return replace(self, run=replace(self.run, result=result), outcome=outcome, against=against)

    @cached_property
    def naming(self) -> Naming:
        return naming_for(self.run.table, self.presentation, self.result.study)

    def called(self, column: str) -> str:
        return self.naming.called(column)

    @property
    def target(self) -> str:
        """As readers know it."""
        return self.called(self.result.study.target)

    @property
    def unit(self) -> Unit:
        return self.naming.unit(self.result.study.target) if self.result.task.has_units else Unit()

    @property
    def measure_words(self) -> str:
        """What averages and effects are of."""
        exposure = self.result.study.exposure
        return self.result.task.measure_words(self.target) + (
            f" per unit of {self.called(exposure)}" if exposure else ""
        )

    @property
    def fewest_rows(self) -> int:
        """The smallest category that may be shown: a tiny one gives its rows away."""
        return 1 if self.presentation.row_level else 5

    @cached_property
    def actual(self) -> np.ndarray:
        return self.result.actual[self.result.tested]

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.outcome.predictions[self.result.tested]

    @cached_property
    def table_rows(self) -> np.ndarray:
        return self.result.rows[self.result.tested]

    def slots(self, name: str) -> tuple[np.ndarray, list[str]]:
        """Each tested row's category or band in that column, and their labels."""
        return slots_of(self.run.table.column(name), self.values(name), self.result.tested_weights)

    def values(self, column: str) -> np.ndarray:
        return self.run.table.column(column).values[self.table_rows]


def metric_cell(metric: Metric, value: float | None, more_digits: int = 0) -> Number:
    shown = value if value is not None and np.isfinite(value) else None
    return Number(shown, metric.show(shown, more_digits), metric.is_share)


def interval_cells(metric: Metric, *values: float | None) -> list[Number]:
    """An estimate and its limits."""
    more_digits = metric.digits_to_tell_apart(*values)
    return [metric_cell(metric, value, more_digits) for value in values]


def count_cell(count: float) -> Number:
    return Number(count, tally(count))


def metric_heading(metric: Metric, unit: Unit) -> str:
    return unit.heading(metric.label) if metric.has_units else metric.label


def metric_axis(metric: Metric, unit: Unit = NO_UNIT) -> Axis:
    hint = {1: "higher is better", -1: "lower is better", 0: ""}[metric.direction]
    return Axis(metric_heading(metric, unit), style="share" if metric.is_share else "number", hint=hint)


def log_start(values: np.ndarray) -> float | None:
    """Where a log axis should start, if an even one would crowd these values into a corner."""
    known = values[:: len(values) // 20_000 + 1]
    if len(known := known[np.isfinite(known)]) < 30 or known.min() < 0 or len(np.unique(known)) < 20:
        return None
    least, middle, most = np.quantile(known[known > 0], [0.02, 0.5, 1])
    is_skewed = most >= 10 * least and middle - least < (most - least) / 4
    return 10.0 ** np.floor(np.log10(least)).item() if is_skewed else None


def axis_along(column: Column, label: str = "") -> tuple[Axis, float]:
    """For its numbers or dates, with what to divide them by."""
    if column.kind == "date":
        return Axis(label, style="date"), SECONDS_PER_DAY
    if column.habits.unit == "%":
        return Axis(label, style="share"), 1
    return Axis(label, style="duration" if column.is_duration else "year" if column.is_year else "number"), 1


def spanned(kind: Literal["bars", "ranges"], spans: Sequence[tuple[float, float | None, float | None]]) -> Series:
    """Each estimate with its limits, one below the other."""
    low = [estimate if limit is None else limit for estimate, limit, _ in spans]
    high = [estimate if limit is None else limit for estimate, _, limit in spans]
    return Series(kind, [estimate for estimate, _, _ in spans], list(range(len(spans))), low=low, high=high)


def in_slots(slots: np.ndarray, count: int) -> Placement:
    """Rows placed on an axis of whole numbers; a slot below zero is off the chart."""
    return Placement(np.where(slots < 0, np.nan, slots).astype(np.float32), np.arange(count + 1) - 0.5)
