"""Whether a table that has no date is in time order all the same, and not merely sorted or listed group by group."""

from dataclasses import dataclass

import numpy as np

from engine.methods.measures import ranks_of
from engine.tables.roles import names_a_time, reason_to_leave_out
from engine.tables.table import Column, Table

_FEWEST_ROWS, _FEWEST_VALUES = 30, 10
_STRETCH = 5_000  # Rows that are looked at.
_MOST_COLUMNS = 60
_SMOOTH, _TRENDING = 0.75, 0.85  # The correlation of each row's rank with the next one's.
_LONGEST_LEAP = 0.65  # In ranks from 0 to 1. A group's end, or the end of a sorted run, is such a leap.
_GROWTH = 1.4  # Of the usual change over five rows, against that over one. Noise has 1, and a random walk 2.2.


@dataclass(frozen=True)
class _Course:
    """How a number moves from row to row."""

    likeness: float
    leap: float
    growth: float
    turns: float  # The share of steps that go against the usual direction.

    @classmethod
    def of(cls, values: np.ndarray) -> "_Course":
        ranks, steps = ranks_of(values), np.diff(values)
        near, far = np.median(np.abs(steps)), np.mean([_usual_change(values, lag) for lag in (4, 5, 6)])
        return cls(
            likeness=1 - float(np.mean(np.diff(ranks) ** 2) / 2 / ranks.var()),
            leap=float(np.quantile(np.abs(np.diff(ranks)), 0.999)),
            growth=float(far / near) if near else 0.0,
            turns=float(min(np.mean(steps > 0), np.mean(steps < 0))),
        )

    @property
    def builds_up(self) -> bool:
        return self.likeness > _SMOOTH and self.leap < _LONGEST_LEAP and self.growth > _GROWTH

    @property
    def is_sorted(self) -> bool:
        return self.turns < 0.1 and self.likeness > _SMOOTH

    @property
    def trends(self) -> bool:
        return self.likeness > _TRENDING and self.leap < _LONGEST_LEAP and self.growth > 0

    @property
    def wanders(self) -> bool:
        return self.builds_up and not self.is_sorted


def _usual_change(values: np.ndarray, lag: int) -> float:
    return float(np.median(np.abs(values[lag:] - values[:-lag])))


def runs_through_time(table: Table, rows: np.ndarray, target_name: str) -> bool:
    rows = rows[:_STRETCH]
    columns = [table.column(target_name), *table.columns[:_MOST_COLUMNS]]
    values = {one: one.values[rows][one.present[rows]] for one in columns if not _is_a_clock(one)}
    courses = {
        column.name: _Course.of(line)
        for column, line in values.items()
        if column.kind == "number" and len(line) >= _FEWEST_ROWS and len(np.unique(line)) >= _FEWEST_VALUES
    }
    building, wandering = (sum(getattr(one, way) for one in courses.values()) for way in ("builds_up", "wanders"))
    if wandering >= max(5, len(courses) / 2):
        return True
    if any(_lists_groups(column, line) for column, line in values.items()):
        return False
    if building >= len(courses) / 4 and (wandering or building >= 3):
        return True
    # The target alone can show it, unless it only follows a column that the rows were sorted by.
    own, is_sorted = courses.get(target_name), any(course.is_sorted for course in courses.values())
    return bool(own and not is_sorted and (own.wanders or own.trends))


def _is_a_clock(column: Column) -> bool:
    """Or anything else that says nothing of why the rows are in this order."""
    return bool(reason_to_leave_out(column)) or names_a_time(column) or column.is_year


def _lists_groups(column: Column, values: np.ndarray) -> bool:
    """Whether the rows come value by value. A number with only two may mark a change of law or of price."""
    steps, distinct = np.diff(values), len(np.unique(values))
    if column.levels is not None:
        return bool(1 < distinct < len(values) / 2 and np.count_nonzero(steps) < distinct)
    return bool(distinct > 2 and np.mean(steps == 0) > 0.1 and not ((steps > 0).any() and (steps < 0).any()))
