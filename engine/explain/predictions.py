"""Predictions as tables: those that a study held out, and those for a new file."""

import math
from dataclasses import dataclass, replace

import numpy as np

from engine.explain.mismatches import find_mismatches, outdated_readings
from engine.explain.run import Run
from engine.findings.result import Result
from engine.findings.warning import StudyWarning
from engine.fitting.predictor import Predictor
from engine.planning.dataset import Dataset
from engine.tables.habits import DURATION, Habits
from engine.tables.table import Column, Table, computed_column
from engine.validation.scores import Outcome
from engine.wording import counted

INTERVAL_LEVEL = 0.95


@dataclass(frozen=True)
class NotedTable:
    """A table to write, and what to tell the user of it."""

    table: Table
    notes: list[str]
    warnings: tuple[StudyWarning, ...] = ()


def held_out_columns(result: Result, outcome: Outcome, tested: np.ndarray, prefix: str = "") -> list[Column]:
    outputs = result.task.outputs(outcome.predictions[tested], threshold=0.5)
    if result.task.has_units:
        outputs["error"] = outcome.predictions[tested] - result.actual[tested]
    return [_output_column(prefix + name, values, result) for name, values in outputs.items()]


def held_out_table(run: Run) -> Table:
    """The tested rows, each with its predictions from the first split that held it out."""
    result, tested = run.result, run.result.tested
    rows = run.table.take(result.rows[tested])
    added = [computed_column("sheet_row", rows.sheet_rows), computed_column("split", result.first_split[tested] + 1)]
    for outcome in result.succeeded:
        added += held_out_columns(result, outcome, tested, f"{outcome.name}: " if len(result.succeeded) > 1 else "")
    return rows.with_columns(added)


def predicted_table(
    new: Table, predictor: Predictor, dataset: Dataset, result: Result, outcome: Outcome, threshold: float
) -> NotedTable:
    """`new` with the predictions of this outcome's candidate, fitted on the dataset's own rows."""
    predicted = predictor.predict(new)
    mismatches = find_mismatches(new, predictor.read(new), list(predictor.preparation.inputs), dataset)
    outputs = predictor.task.outputs(predicted, threshold)
    notes = [f"{outcome.name} was fitted on {counted(dataset.own, 'row')}, and predicted {len(new):,}."]
    if result.task.has_units:
        outputs["predicted_low"], outputs["predicted_high"] = _limits(result, outcome, predicted)
        share = min(INTERVAL_LEVEL, (len(result.tested) - 1) / (len(result.tested) + 1))
        notes.append(f'About {share:.0%} of actual values should lie between "predicted_low" and "predicted_high".')
    added = [_output_column(name, values, result) for name, values in outputs.items()]
    added += [mismatch.column(len(new)) for mismatch in mismatches]
    warnings = (*outdated_readings(dataset.expected), *(mismatch.warning for mismatch in mismatches if mismatch.rows))
    return NotedTable(new.with_columns(added), [*notes, *predictor.task.note_on_outputs(threshold)], warnings)


def _output_column(name: str, values: np.ndarray, result: Result) -> Column:
    column = computed_column(name, values)
    return replace(column, habits=Habits(unit=DURATION)) if result.is_duration else column


def _limits(result: Result, outcome: Outcome, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The prediction plus the extremes of the held-out errors, with the rank that conformal prediction gives."""
    (actual, held_out), in_ratio = result.held_out(outcome), result.task.is_log
    misses = np.sort(actual / held_out if in_ratio else actual - held_out)
    beyond = max(math.floor((len(misses) + 1) * (1 - INTERVAL_LEVEL) / 2) - 1, 0)
    low, high = misses[beyond], misses[-1 - beyond]
    return (predicted * low, predicted * high) if in_ratio else (predicted + low, predicted + high)
