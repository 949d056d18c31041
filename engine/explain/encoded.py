"""The categories' codes, learnt from all the rows: beside each row of a table, or level by level."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.errors import UserError
from engine.fitting.fit import Fitter
from engine.methods.encoders import ENCODERS, SAFE_FOR
from engine.methods.inputs import CategoryInput, Coded, FittedInput
from engine.planning.encoding import EncodingPlan
from engine.planning.plan import Plan
from engine.study import Candidate, Choice
from engine.tables.limits import MOST_CELLS, MOST_COLUMNS
from engine.tables.reader import with_kinds
from engine.tables.table import Column, Table, computed_column, number_column
from engine.wording import name_key, unused_name

_NEW_ROWS = "These rows' targets played no part in their codes, so they are safe for scoring a model."
_SAME_CODES = 'The sheet "Codes" gives the code of each category. Give new rows those.'
_OWN_CODES = f"{_SAME_CODES} The rows of the data differ a little from them, since each leaves its own target out."
_ANY_OTHER = "(any other)"


@dataclass(frozen=True)
class Encoded:
    table: Table
    notes: list[str]
    key: Table  # From each category to the code that a new row gets.
    about: list[str]  # What the codes are, and are safe for.


def encoded_table(plan: EncodingPlan, asked: Choice, new: Table | None, with_folds: bool) -> Encoded:
    """Every row of the planned table, or of `new`, with its codes."""
    if with_folds and (asked.name != "target" or new):
        raise UserError("Only the cross-fitted form of the training table has folds.", "Use the target encoder.")
    dataset, table = plan.dataset, plan.expected.shaped(new) if new else plan.whole
    source, fitter = plan.source, Fitter(dataset, dataset.whole(plan.seed))
    if new:
        source = with_kinds(plan.expected.prepare(table), [(name, "category") for name in dataset.columns])
    added, used, key = list[Column](), set(), _Key()
    taken = set(map(name_key, table.names))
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
        names = [unused_name(f"{input.name}_{encoder.name}{end}", taken) for end in suffixes]
        added += [number_column(name, 1.0 * line) for name, line in zip(names, lines)]
        key.add(input, fitted, names, np.bincount(levels[: dataset.own], minlength=input.size + 1))
    if with_folds:
        folds = np.full(len(table), np.nan)
        folds[dataset.rows] = fitter.training.folds(ENCODERS.settings(asked)["folds"]) + 1
        added.append(number_column("fold", folds))
    riskiest = next(name for name in SAFE_FOR if name in used)
    safety = _NEW_ROWS if new else SAFE_FOR[riskiest]
    method = [f"{ENCODERS[name].label} encoding: {ENCODERS[name].advice}" for name in SAFE_FOR if name in used]
    about = [
        safety,
        *method,
        f'The codes were learnt from "{plan.whole.source.label}", for the target "{plan.source.names[0]}".',
    ]
    about.append(_OWN_CODES if used & {"loo", "target"} and not new else _SAME_CODES)
    return Encoded(table.with_columns(added), [*table.step_notes, safety], key.table(table), about)


class _Key:
    def __init__(self) -> None:
        self._rows: list[tuple[str, str, int, str | None, float]] = []

    def add(self, input: CategoryInput, fitted: FittedInput, names: list[str], counts: np.ndarray) -> None:
        for level, label in enumerate([*input.labels, _ANY_OTHER]):
            if isinstance(fitted, Coded):
                codes = list[tuple[str | None, float]](zip(names, fitted.codes[:, level].tolist()))
            else:
                codes = [(names[level], 1.0) if level < len(names) else (None, 0.0)]
            self._rows += [(input.name, label, int(counts[level]), *pair) for pair in codes]

    def table(self, like: Table) -> Table:
        kinds = {"Column": object, "Category": object, "Rows": float, "Encoded column": object, "Code": float}
        columns = (
            computed_column(name, np.array(cells, kind)) for (name, kind), cells in zip(kinds.items(), zip(*self._rows))
        )
        return Table(tuple(columns), np.arange(len(self._rows)) + 2, like.source)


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
    for input, encoder in (recipe := plan.recipe(candidate)).inputs:
        if not (encoder and isinstance(input, CategoryInput)):
            continue
        fitted, _ = fitter.fit_input(input, encoder, recipe)
        counts = np.bincount(dataset.values[input][: dataset.own])
        for level in np.argsort(-counts, kind="stable")[: min(most_levels, np.count_nonzero(counts >= fewest_rows))]:
            codes = fitted.codes[:, level].tolist() if isinstance(fitted, Coded) else [None]
            kinds = [f"{encoder.name}: {label}" for label in dataset.task.classes] if codes[1:] else [encoder.name]
            for kind, code in zip(kinds, codes):
                yield LevelCode(input.name, input.label(int(input.keys[level])), int(counts[level]), kind, code)
