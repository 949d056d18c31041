"""A prepared table and a study as plain arrays, made once and read by every split."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.errors import UserError
from engine.methods.codes import Training
from engine.methods.splits import Split
from engine.methods.tallies import ClassScorer, NumberScorer, Scorer
from engine.study import Feature, Study, Task
from engine.tables.matching import conform, stack
from engine.tables.steps import apply_steps
from engine.tables.table import Table
from engine.validation.inputs import Input, expand, named_apart
from engine.validation.target import read_target
from engine.wording import counted, name_key


@dataclass(frozen=True, eq=False)
class Dataset:
    """The rows with a target come first. Rows of a test file, or rows to predict, follow the first `own`."""

    rows: np.ndarray  # Positions in the table that it was made from.
    own: int
    actual: np.ndarray
    classes: tuple[str, ...]
    positive: int
    raw: dict[str, np.ndarray]
    inputs: dict[Feature, list[Input]]
    values: dict[str, np.ndarray]  # By the input's name.
    groups: np.ndarray | None = None
    time_rank: np.ndarray | None = None
    min_level: int = 0
    log_target: bool = False

    def __len__(self) -> int:
        return len(self.actual)

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"

    @cached_property
    def fitted(self) -> np.ndarray:
        """What models are fitted to."""
        return np.log(self.actual) if self.log_target else self.actual

    @cached_property
    def targets(self) -> np.ndarray:
        """What encoders average."""
        if not self.classes:
            return self.fitted[None]
        wanted = [self.positive] if len(self.classes) == 2 else range(len(self.classes))
        return np.array([self.actual == code for code in wanted], float)

    @cached_property
    def incomplete(self) -> frozenset[str]:
        return frozenset(name for name, values in self.values.items() if np.isnan(values.sum()))

    @cached_property
    def scorer(self) -> Scorer:
        return make_scorer(self.actual, self.classes, self.positive)

    def training(self, split: Split) -> Training:
        copies = np.bincount(split.train)[split.train] if split.has_copies else None
        units = self.groups[split.train] if self.groups is not None else split.train if split.has_copies else None
        return Training(self.targets.take(split.train, axis=1), split.seed, copies, units)

    def whole(self, seed: int) -> Split:
        """All the table's own rows, for training and for testing."""
        return Split(np.arange(self.own), np.arange(self.own), seed)


def make_scorer(actual: np.ndarray, classes: tuple[str, ...], positive: int) -> Scorer:
    if classes:
        return ClassScorer(len(classes), positive)
    return NumberScorer(float(actual.mean()), bool(actual.min() > 0))


def usable_rows(table: Table, study: Study) -> np.ndarray:
    """The rows that have a target, and whatever the scheme splits by."""
    return np.flatnonzero(
        np.all([table.column(name).present for name in (study.target, *study.splitting_columns)], axis=0)
    )


def with_new_rows(original: Table, new: Table, study: Study, needs_target: bool) -> Table:
    """The prepared table with another file's rows below it. Rows to predict are never filtered out."""
    steps = [step for step in study.steps if needs_target or step.derivation]
    wanted = set(map(name_key, (*study.input_columns, *([study.target] if needs_target else []))))
    for step in reversed(steps[:]):
        if step.derivation and name_key(step.derivation.name) not in wanted:
            steps.remove(step)
        else:
            wanted.update(map(name_key, step.columns))
    needed = [name for name in original.names if name_key(name) in wanted]
    new = conform(new, original, needed)
    new = replace(new, columns=tuple(map(new.column, needed)))
    prepared = apply_steps(original, study.steps)
    new = apply_steps(new, steps)
    if not needs_target:  # It may have been needed for a step, but these rows must not be trained on.
        new = replace(
            new, columns=tuple(column for column in new.columns if name_key(column.name) != name_key(study.target))
        )
    return stack(prepared, new, [study.target, *study.input_columns, *study.splitting_columns])


def build_dataset(
    table: Table, study: Study, own_rows: int | None = None, rows_to_predict: np.ndarray | None = None
) -> Dataset:
    """`table` is prepared and `study` complete. Rows past `own_rows` come from another file."""
    rows = usable_rows(table, study)
    target = read_target(table.column(study.target), rows, study.task, study.positive)
    if study.log_target and (target.classes or target.values.min() <= 0):
        cause = (
            "holds classes"
            if target.classes
            else f"is zero or less in {counted(int((target.values <= 0).sum()), 'row')}"
        )
        raise UserError(f'"{study.target}" {cause}, so it has no log.', "Model it as it is.", "log_target")
    own = len(rows) if own_rows is None else int(np.searchsorted(rows, own_rows))
    scheme = study.scheme
    groups, time_rank = (
        np.unique(table.column(name).values[rows], return_inverse=True)[1] if name else None
        for name in (scheme.group, scheme.time)
    )
    if rows_to_predict is not None:
        rows = np.concatenate([rows, rows_to_predict])
    columns = {name: table.column(name) for name in study.input_columns}
    is_whole_table = len(rows) == len(table) and rows_to_predict is None
    raw = {name: column.values if is_whole_table else column.values[rows] for name, column in columns.items()}
    features = dict.fromkeys(feature for features in study.feature_sets for feature in features)
    inputs = named_apart({feature: expand(feature, columns, raw, own) for feature in features})
    values = {one.name: one.values(raw) for expanded in inputs.values() for one in expanded}
    return Dataset(
        rows,
        own,
        target.values,
        target.classes,
        target.positive,
        raw,
        inputs,
        values,
        groups,
        time_rank,
        study.min_level,
        study.log_target,
    )
