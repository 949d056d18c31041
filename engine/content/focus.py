"""What a page is about: one candidate of one result."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from engine.content.blocks import Axis, Number, Placement
from engine.methods.metrics import Metric
from engine.study import Presentation
from engine.tables.table import Table
from engine.validation.planning import studied_table
from engine.validation.result import Outcome, Result


@dataclass(frozen=True)
class Focus:
    original: Table
    result: Result
    outcome: Outcome
    presentation: Presentation = field(default_factory=Presentation)
    column: str | None = None  # The input to show errors along.
    metric: str | None = None  # The one to show folds by.
    against: str | None = None  # The candidate to compare it with.

    @cached_property
    def table(self) -> Table:
        return studied_table(self.original, self.result.study)

    @property
    def target(self) -> str:
        return self.result.study.target

    @property
    def fewest_rows(self) -> int:
        """The smallest category that may be shown: a tiny one gives its rows away."""
        return 1 if self.presentation.row_level else 5

    @property
    def positive(self) -> str:
        return self.result.classes[self.result.positive]

    @cached_property
    def actual(self) -> np.ndarray:
        return self.result.actual[self.result.tested]

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.outcome.predictions[self.result.tested]

    @cached_property
    def table_rows(self) -> np.ndarray:
        return self.result.rows[self.result.tested]

    def values(self, column: str) -> np.ndarray:
        return self.table.column(column).values[self.table_rows]


def metric_cell(metric: Metric, value: float | None, more_digits: int = 0) -> Number:
    is_defined = value is not None and np.isfinite(value)
    shown = value if is_defined else None
    return Number(shown, metric.show(shown, more_digits), metric.is_share)


def interval_cells(metric: Metric, *values: float | None) -> list[Number]:
    """An estimate and its limits."""
    more_digits = metric.digits_to_tell_apart(*values)
    return [metric_cell(metric, value, more_digits) for value in values]


def count_cell(count: int) -> Number:
    return Number(count, f"{count:,}")


def metric_axis(metric: Metric) -> Axis:
    hint = {1: " (higher is better)", -1: " (lower is better)", 0: ""}[metric.direction]
    return Axis(metric.label + hint, style="share" if metric.is_share else "number")


def in_slots(slots: np.ndarray, count: int) -> Placement:
    """Rows placed on an axis of whole numbers; a slot below zero is off the chart."""
    return Placement(np.where(slots < 0, np.nan, slots).astype(np.float32), np.arange(count + 1) - 0.5)
