"""The categories' codes, learnt from all the rows: beside each row of a table, or level by level."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import name_key, unused_name
from engine.fitting.fit import Fitter
from engine.methods.inputs.codes import Training
from engine.methods.inputs.encoders import ENCODERS
from engine.methods.inputs.plain import CategoryInput, Coded, FittedInput
from engine.planning.encoding import EncodingPlan
from engine.planning.plan import Plan
from engine.study.choices import Candidate, Choice
from engine.tables.limits import MOST_CELLS, MOST_COLUMNS
from engine.tables.reader import with_kinds
from engine.tables.table import Table, computed_column, number_column

_ANY_OTHER = "(any other)"


@dataclass(frozen=True, eq=False)
class EncodedColumn:
    input: CategoryInput
    encoder: Choice  # With `auto` settled.
    fitted: FittedInput
    names: list[str]  # Of the columns that it adds.
    learnt_levels: np.ndarray  # Of the rows that the codes were learnt from.
    levels: np.ndarray  # Of every exported row.
    lines: np.ndarray  # Their codes.
    noiseless: np.ndarray  # The same, before any noise.

    @property
    def has_noise(self) -> bool:
        return self.lines is not self.noiseless

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.learnt_levels, minlength=self.input.size + 1)


@dataclass(frozen=True, eq=False)
class Encoded:
    plan: EncodingPlan
    training: Training
    rows: Table  # Without their codes.
    is_new: bool  # They are another file's.
    columns: list[EncodedColumn]
    has_folds: bool = False

    @property
    def inner_folds(self) -> int | None:
        """How many there are, if one column could give each row's."""
        crossed = (one.encoder for one in self.columns if one.encoder.name == "target")
        counts = {ENCODERS.settings(encoder)["folds"] for encoder in crossed}
        return counts.pop() if len(counts) == 1 and not self.is_new else None

    @property
    def first_positions(self) -> list[int]:
        """In the table, of each column's codes."""
        return list(accumulate((len(one.names) for one in self.columns[:-1]), initial=len(self.rows.columns)))

    def with_folds(self) -> "Encoded":
        if not self.inner_folds:
            remedy = "Use the target encoder, with one number of folds for every column."
            raise UserError("Only the cross-fitted form of the training table has folds.", remedy)
        return replace(self, has_folds=True)

    @cached_property
    def table(self) -> Table:
        added = [number_column(name, 1.0 * line) for one in self.columns for name, line in zip(one.names, one.lines)]
        if self.has_folds and self.inner_folds:
            folds = np.full(len(self.rows), np.nan)
            folds[self.plan.dataset.rows] = self.training.folds(self.inner_folds) + 1
            added.append(number_column("fold", folds))
        return self.rows.with_columns(added)

    @cached_property
    def key(self) -> Table:
        """From each category to the code that a new row gets."""
        kinds = {"Column": object, "Category": object, "Rows": float, "Encoded column": object, "Code": float}
        rows = [row for column in self.columns for row in _key_rows(column)]
        columns = (
            computed_column(name, np.array(cells, kind)) for (name, kind), cells in zip(kinds.items(), zip(*rows))
        )
        return Table(tuple(columns), np.arange(len(rows)) + 2, self.rows.source)


def encoded_table(plan: EncodingPlan, asked: Choice, new: Table | None, is_linear: bool) -> Encoded:
    """Every row of the planned table, or of `new`, with its codes. `is_linear` is the model that `auto` is to suit."""
    dataset, table = plan.dataset, plan.expected.shaped(new) if new else plan.whole
    source, fitter = plan.source, Fitter(dataset, dataset.whole(plan.study.seed))
    if new:
        source = with_kinds(plan.expected.prepare(table), [(name, "category") for name in dataset.columns])

    def lines_of(input: CategoryInput, encoder: Choice, levels: np.ndarray) -> np.ndarray:
        fitted, own_lines = fitter.fit_input(input, encoder)
        lines = fitted.lines(levels)
        if own_lines is not None and not new:
            lines[:, dataset.rows] = own_lines
        return lines

    columns, taken = list[EncodedColumn](), set(map(name_key, table.names))
    for input, learnt in dataset.values.items():
        assert isinstance(input, CategoryInput)
        encoder = input.encoder_for(learnt, plan.study.encoder_for(input.sources, asked), is_linear, min_level=0)
        labels = dataset.task.classes
        if encoder.name == "onehot":
            _require_room(input, len(table), len(plan.whole.columns) + sum(len(one.names) for one in columns))
            labels = tuple(input.labels)
        levels = input.values({name: source.column(name) for name in input.sources})
        lines = noiseless = lines_of(input, encoder, levels)
        if dict(encoder.parameters).get("sigma"):
            noiseless = lines_of(input, encoder.with_parameters(sigma=0), levels)
        suffixes = [f"_{label}" for label in labels] if len(lines) > 1 or encoder.name == "onehot" else [""]
        names = [unused_name(f"{input.name}_{encoder.name}{end}", taken) for end in suffixes]
        fitted, _ = fitter.fit_input(input, encoder)
        columns.append(EncodedColumn(input, encoder, fitted, names, learnt, levels, lines, noiseless))
    return Encoded(plan, fitter.training, table, bool(new), columns)


def _key_rows(column: EncodedColumn) -> Iterator[tuple[str, str, int, str | None, float]]:
    names, counts = column.names, column.counts.tolist()
    for level, label in enumerate([*column.input.labels, _ANY_OTHER]):
        if isinstance(column.fitted, Coded):
            codes = list[tuple[str | None, float]](zip(names, column.fitted.codes[:, level].tolist()))
        else:
            codes = [(names[level], 1.0) if level < len(names) else (None, 0.0)]
        yield from ((column.input.name, label, counts[level], *pair) for pair in codes)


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


def level_codes(plan: Plan, candidate: Candidate, fewest_rows: int = 1) -> Iterator[LevelCode]:
    """What a new row would get in each level, the largest first."""
    dataset, fitter = plan.dataset, Fitter(plan.dataset, plan.dataset.whole(plan.study.seed))
    for input, encoder in (recipe := plan.recipe(candidate)).inputs:
        if not (encoder and isinstance(input, CategoryInput)):
            continue
        fitted, _ = fitter.fit_input(input, encoder, recipe)
        counts = np.bincount(dataset.values[input][: dataset.own])
        for level in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= fewest_rows)]:
            codes = fitted.codes[:, level].tolist() if isinstance(fitted, Coded) else [None]
            kinds = [f"{encoder.name}: {label}" for label in dataset.task.classes] if codes[1:] else [encoder.name]
            for kind, code in zip(kinds, codes):
                yield LevelCode(input.name, input.label(int(input.keys[level])), int(counts[level]), kind, code)
