"""The categories' codes, learnt from all the rows: beside each row of a table, or level by level."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.errors import UserError
from engine.explain.predictions import NotedTable
from engine.fitting.fit import Fitter
from engine.methods.encoders import ENCODERS, SAFE_FOR
from engine.methods.inputs import CategoryInput, Coded
from engine.planning.encoding import EncodingPlan
from engine.planning.plan import Plan
from engine.study import Candidate, Choice
from engine.tables.limits import MOST_CELLS, MOST_COLUMNS
from engine.tables.reader import with_kinds
from engine.tables.table import Column, Table, number_column

_NEW_ROWS = "These rows' targets played no part in their codes, so they are safe for scoring a model."


def encoded_table(plan: EncodingPlan, asked: Choice, new: Table | None, with_folds: bool) -> NotedTable:
    """Every row of the planned table, or of `new`, with its codes."""
    if with_folds and (asked.name != "target" or new):
        raise UserError("Only the cross-fitted form of the training table has folds.", "Use the target encoder.")
    dataset, table = plan.dataset, plan.expected.shaped(new) if new else plan.whole
    source, fitter = plan.source, Fitter(dataset, dataset.whole(plan.seed))
    if new:
        source = with_kinds(plan.expected.prepare(table), [(name, "category") for name in dataset.columns])
    added, used = list[Column](), set()
    for input, levels in dataset.values.items():
        assert isinstance(input, CategoryInput)
        encoder = input.encoder_for(levels, asked, is_linear=False, min_level=0)
        fitted, own_lines = fitter.fit_input(input, encoder)
        used.add(encoder.name)
        labels = dataset.task.classes
        if encoder.name == "onehot":
            _require_room(input, len(table), len(plan.whole.columns) + len(added))
            labels = tuple(input.labels)
        lines = fitted.lines(input.values({name: source.column(name) for name in input.sources}))
        if own_lines is not None and not new:
            lines[:, dataset.rows] = own_lines
        suffixes = [f"_{label}" for label in labels] if len(lines) > 1 or encoder.name == "onehot" else [""]
        added += [number_column(f"{input.name}_{encoder.name}{end}", 1.0 * line) for end, line in zip(suffixes, lines)]
    if with_folds:
        folds = np.full(len(table), np.nan)
        folds[dataset.rows] = fitter.training.folds(ENCODERS.settings(asked)["folds"]) + 1
        added.append(number_column("fold", folds))
    riskiest = next(name for name in SAFE_FOR if name in used)
    return NotedTable(table.with_columns(added), [*table.step_notes, _NEW_ROWS if new else SAFE_FOR[riskiest]])


def _require_room(input: CategoryInput, rows: int, columns: int) -> None:
    if columns + input.size > MOST_COLUMNS or rows * (columns + input.size) > MOST_CELLS:
        message = f'"{input.name}" has {input.size:,} categories, too many to give each a column'
        limit = f"a table holds {MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells"
        raise UserError(f"{message}: {limit}.", "Use the cross-fitted target encoder, which needs one.", "encoder")


@dataclass(frozen=True)
class LevelCode:
    input: str
    label: str
    rows: int
    encoder: str
    code: float | None  # None for one-hot.


def level_codes(plan: Plan, candidate: Candidate, most_levels: int, fewest_rows: int = 1) -> Iterator[LevelCode]:
    """What a new row would get in each category's largest levels."""
    dataset, fitter = plan.dataset, Fitter(plan.dataset, plan.dataset.whole(plan.study.seed))
    for input, encoder in plan.recipe(candidate).inputs:
        if not (encoder and isinstance(input, CategoryInput)):
            continue
        (fitted, _), counts = fitter.fit_input(input, encoder), np.bincount(dataset.values[input][: dataset.own])
        for level in np.argsort(-counts, kind="stable")[: min(most_levels, np.count_nonzero(counts >= fewest_rows))]:
            codes = fitted.codes[:, level].tolist() if isinstance(fitted, Coded) else [None]
            kinds = [f"{encoder.name}: {label}" for label in dataset.task.classes] if codes[1:] else [encoder.name]
            for kind, code in zip(kinds, codes):
                yield LevelCode(input.name, input.label(int(input.keys[level])), int(counts[level]), kind, code)
