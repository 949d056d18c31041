"""Predictions as the columns of a table."""

from dataclasses import dataclass, replace

import numpy as np

from engine.explain.run import Run
from engine.findings.result import Result
from engine.findings.warning import StudyWarning
from engine.methods.measures import spread_sample
from engine.methods.tasks import Task
from engine.tables.habits import DURATION, Habits
from engine.tables.table import Column, Table, computed_column, number_column
from engine.validation.scores import Outcome

_MOST_DECIMALS = 6
_DECIMALS_OF_A_CHANCE = 3


@dataclass(frozen=True)
class NotedTable:
    """A table to write, and what to tell the user of it."""

    table: Table
    notes: list[str]
    warnings: tuple[StudyWarning, ...] = ()


def decimals_of(values: np.ndarray) -> int:
    """How many a target is rounded to."""
    some = values[spread_sample(len(values))]
    fits = (count for count in range(_MOST_DECIMALS) if np.allclose(some.round(count), some, rtol=1e-12, atol=0))
    return next(fits, _MOST_DECIMALS)


def output_column(name: str, values: np.ndarray, is_duration: bool, decimals: int | None) -> Column:
    """With no `decimals`, it holds classes or chances."""
    column = replace(computed_column(name, values), decimals=_DECIMALS_OF_A_CHANCE if decimals is None else decimals)
    return replace(column, habits=Habits(unit=DURATION)) if is_duration else column


def cut_off_columns(task: Task, rows: int) -> list[Column]:
    return [] if task.cut_off is None else [number_column("cut_off", np.full(rows, task.cut_off))]


def held_out_columns(result: Result, outcome: Outcome, tested: np.ndarray, prefix: str = "") -> list[Column]:
    task = result.task_for(outcome)
    outputs, decimals = task.outputs(outcome.predictions[tested]), None
    if task.has_units:
        outputs["error"], decimals = outcome.predictions[tested] - result.actual[tested], decimals_of(result.actual)
    return [output_column(prefix + name, values, result.is_duration, decimals) for name, values in outputs.items()]


def rows_with_predictions(run: Run, tested: np.ndarray, outcome: Outcome) -> Table:
    """What was predicted comes first, beside the target."""
    rows = run.table.take(run.result.rows[tested])
    table = rows.with_columns(held_out_columns(run.result, outcome, tested))
    columns = dict.fromkeys([table.column(run.result.study.target), *table.columns[len(rows.columns) :], *rows.columns])
    return replace(table, columns=(*columns,), companion=None)


def held_out_table(run: Run, **places: np.ndarray) -> Table:
    """The tested rows, each with where it was and its predictions from the first split that held it out."""
    result, tested = run.result, run.result.tested
    rows = run.table.take(result.rows[tested])
    places = places or {"sheet_row": rows.sheet_rows, "split": result.first_split[tested] + 1}
    added = [computed_column(name, values) for name, values in places.items()]
    for outcome in result.succeeded:
        added += held_out_columns(result, outcome, tested, f"{outcome.name}: " if len(result.succeeded) > 1 else "")
    return rows.with_columns([*added, *cut_off_columns(result.task, len(rows))])
