"""Predictions as tables: those that a study held out, and those for a new file."""

import math
from dataclasses import dataclass

import numpy as np

from engine.methods.splits import Listed
from engine.tables.table import Column, Table, category_column, number_column
from engine.validation.dataset import build_dataset, with_new_rows
from engine.validation.design import Encoding
from engine.validation.loop import Job, fit_candidate
from engine.validation.planning import make_recipe, studied_table
from engine.validation.result import Outcome, Result
from engine.validation.runners import Machines, limited_threads
from engine.wording import counted

INTERVAL_LEVEL = 0.95
_BLOCK = 100_000


@dataclass(frozen=True)
class Predicted:
    table: Table
    notes: list[str]


def _predicted_columns(result: Result, predicted: np.ndarray, prefix: str, threshold: float = 0.5) -> list[Column]:
    if not result.classes:
        return [number_column(f"{prefix}predicted", predicted)]
    guesses = predicted.argmax(axis=1)
    if len(result.classes) == 2 and threshold != 0.5:
        guesses = np.where(predicted[:, result.positive] >= threshold, result.positive, 1 - result.positive)
    chances = [number_column(f"{prefix}probability_{label}", line) for label, line in zip(result.classes, predicted.T)]
    return [category_column(f"{prefix}predicted", guesses, result.classes), *chances]


def held_out_table(original: Table, result: Result, outcomes: list[Outcome], tested: np.ndarray | None = None) -> Table:
    """The tested rows, each with its prediction from the first split that held it out."""
    tested = result.tested if tested is None else tested
    rows = studied_table(original, result.study).take(result.rows[tested])
    added = [number_column("sheet_row", rows.sheet_rows), number_column("split", result.first_split[tested] + 1)]
    for outcome in outcomes:
        prefix = f"{outcome.name}: " if len(outcomes) > 1 else ""
        added += _predicted_columns(result, outcome.predictions[tested], prefix)
        if not result.classes:
            added.append(number_column(f"{prefix}error", outcome.predictions[tested] - result.actual[tested]))
    return rows.with_columns(added)


def predict_table(original: Table, result: Result, outcome: Outcome, new: Table, threshold: float = 0.5) -> Predicted:
    """`new` with the predictions of this candidate, fitted on all the rows of `original`."""
    study = result.study
    stacked = with_new_rows(original, new, study, needs_target=False)
    dataset = build_dataset(stacked, study, rows_to_predict=np.arange(len(stacked) - len(new), len(stacked)))
    recipe, rows = make_recipe(dataset, outcome.candidate), np.arange(dataset.own, len(dataset.rows))
    job = Job(
        dataset, Listed(dataset.own, study.seed, []), (recipe,), study.metric if study.tune else None, Machines().cores
    )
    with limited_threads(job):
        _, fit = fit_candidate(job, Encoding(dataset, dataset.whole(study.seed)), recipe)
        predicted = np.concatenate(
            [fit.predict_rows(rows[start : start + _BLOCK]) for start in range(0, len(rows), _BLOCK)]
        )
    if result.classes:  # A test file may have added classes that the table lacks.
        known, predicted = predicted, np.zeros((len(rows), len(result.classes)))
        predicted[:, [result.classes.index(label) for label in dataset.classes]] = known
    added = _predicted_columns(result, predicted, "", threshold)
    if not result.classes:
        added += [
            number_column(name, limit)
            for name, limit in zip(("predicted_low", "predicted_high"), _limits(result, outcome, predicted))
        ]
    unseen = np.full(len(rows), "", object)
    for one, encoder in recipe.inputs:
        if encoder:
            levels = dataset.values[one.name]
            is_new = np.bincount(levels[: dataset.own], minlength=one.size)[levels[rows]] == 0
            unseen[is_new] = [f"{names}, {one.name}" if names else one.name for names in unseen[is_new]]
    labels, codes = np.unique(np.append(unseen, ""), return_inverse=True)
    added.append(category_column("unseen_categories", codes[:-1] - 1, labels[1:].tolist()))
    notes = [f"{outcome.name} was fitted on {counted(dataset.own, 'row')}, and predicted {len(new):,}."]
    if strangers := int(np.count_nonzero(codes[:-1])):
        notes.append(f'{counted(strangers, "row")} had a category that it never saw; "unseen_categories" marks them.')
    if not result.classes:
        share = min(INTERVAL_LEVEL, (len(result.tested) - 1) / (len(result.tested) + 1))
        notes.append(f'About {share:.0%} of actual values should lie between "predicted_low" and "predicted_high".')
    elif len(result.classes) == 2:
        notes.append(f'Rows are predicted "{study.positive}" from a chance of {100 * threshold:g}%.')
    return Predicted(new.with_columns(added), notes)


def _limits(result: Result, outcome: Outcome, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The prediction plus the extremes of the held-out errors, with the rank that conformal prediction gives."""
    actual, held_out = result.actual[result.tested], outcome.predictions[result.tested]
    in_ratio = result.study.log_target
    misses = np.sort(actual / held_out if in_ratio else actual - held_out)
    beyond = max(math.floor((len(misses) + 1) * (1 - INTERVAL_LEVEL) / 2) - 1, 0)
    low, high = misses[beyond], misses[-1 - beyond]
    return (predicted * low, predicted * high) if in_ratio else (predicted + low, predicted + high)
