"""A prepared table and a study as plain arrays, made once and read by every split."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import counted
from engine.methods.inputs.codes import Training
from engine.methods.inputs.kinds import is_trend, make_inputs
from engine.methods.inputs.plain import CategoryInput, Columns, Input
from engine.methods.models.catalogue import deviance_power
from engine.methods.splits.splitters import Split
from engine.methods.tasks import TASKS, Numbers, Target, Task, task_of
from engine.planning.given import Given, read_given
from engine.study.choices import Choice, Sources, Study
from engine.tables.lives import lives_of
from engine.tables.steps.copies import find_copies
from engine.tables.table import Column, Table


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """The rows that have a target. Those of a test file follow the first `own`."""

    rows: np.ndarray  # Positions in the table that it was made from.
    own: int
    target: Target
    columns: Columns = field(default_factory=dict)
    inputs: dict[Sources, list[Input]] = field(default_factory=dict)
    values: dict[Input, np.ndarray] = field(default_factory=dict)
    given: dict[str, Given] = field(default_factory=dict)
    groups: np.ndarray | None = None  # Rows that stay on one side of a split share a number: a group's, or copies.
    time_rank: np.ndarray | None = None
    min_level: int = 0
    trends: frozenset[Input] = frozenset()  # Those that say how late a row is.

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def task(self) -> Task:
        return self.target.task

    @property
    def actual(self) -> np.ndarray:
        return self.target.values

    @cached_property
    def modelled(self) -> np.ndarray:
        return self.task.modelled(self.target.rates)

    @cached_property
    def encoder_lines(self) -> np.ndarray:
        return self.task.encoder_lines(self.target.rates)

    def training(self, split: Split) -> Training:
        copies = units = None
        if split.has_copies:
            copies, units = np.bincount(split.train)[split.train], split.train
        if self.groups is not None:
            units = self.groups[split.train]
        if self.task.lasting:  # What stands in for an unfinished row is learnt from the others.
            targets = self.task.encoder_lines(self.actual[split.train])
        else:
            targets = self.encoder_lines.take(split.train, axis=1)
        return Training(targets, split.seed, copies, units, self.min_level, self.target.sizes_of(split.train))

    def level_sizes(self, input: Input) -> np.ndarray:
        """How many of the table's own rows each level of a category has."""
        assert isinstance(input, CategoryInput)
        return np.bincount(self.values[input][: self.own], minlength=input.size + 1)

    def plain_lines(self, input: Input, encoder: Choice | None) -> np.ndarray:
        """Of every row, for a number or one-hot, which are the same in every split."""
        fitted, _ = input.fit(self.values[input], encoder, Training(self.encoder_lines, seed=0))
        return fitted.lines(self.values[input])

    def whole(self, seed: int) -> Split:
        """All the table's own rows, for training and for testing."""
        return Split(np.arange(self.own), np.arange(self.own), seed)


def outcome_of(table: Table, study: Study) -> Column:
    return lives_of(table, study.lasting) if study.lasting else table.column(study.target, "target")


def usable_rows(table: Table, study: Study) -> np.ndarray:
    """The rows that have an outcome and every required column, and no weight or exposure of zero."""
    present = [column.present for column in (outcome_of(table, study), *map(table.column, study.required_columns))]
    present += [_amounts(table, name) != 0 for name in study.counting_columns]
    return np.flatnonzero(np.all(present, axis=0))


def _amounts(table: Table, name: str) -> np.ndarray:
    column = table.column(name)
    if column.kind != "number":
        raise UserError(f'"{name}" holds no numbers, so it cannot be a weight or an exposure.', setting="target")
    if (is_negative := column.values < 0).any():
        message = f'"{name}" is negative in {counted(int(is_negative.sum()), "row")}, such as '
        message += f"{table.row_name(int(is_negative.argmax()))}, which a weight or an exposure cannot be."
        raise UserError(message, "Correct those rows, or drop them with a step.", "target")
    return column.values


def counted_target(table: Table, study: Study, rows: np.ndarray) -> Target:
    """With its weights and exposure. The rows are usable ones."""
    weights, exposure = (table.column(name).values[rows] if name else None for name in (study.weight, study.exposure))
    target = read_target(table, study, rows)
    if study.exposure and not target.task.has_units:
        message = f'An exposure needs a number to predict, but "{study.target}" is read as classes.'
        raise UserError(message, f'Make "{study.exposure}" a weight or an input instead.', "task")
    return replace(target, weights=weights, exposure=exposure, power=deviance_power(study))


def task_for(target: Column, study: Study) -> type[Task]:
    if not study.task and target.levels is None and (study.exposure or deviance_power(study)):
        return Numbers  # Even if the count never passes 1.
    return (
        task_of(study) if study.task or study.lasting else next(task for task in TASKS.values() if task.suits(target))
    )


def read_target(table: Table, study: Study, rows: np.ndarray, task: type[Task] | None = None) -> Target:
    column = outcome_of(table, study)
    values, name = column.values[rows], column.name
    if column.kind == "date":
        message = f'"{name}" holds dates, which cannot be predicted.'
        raise UserError(message, "Ask how long until that date, from when each row began (--start).", "target")
    if not len(values):
        remedy = " ".join(column.notes) or "Choose another column."
        raise UserError(f'"{name}" is empty, so there is nothing to predict.', remedy, "target")
    if column.missing and column.distinct == 1:
        message = f'"{name}" has only "{column.cells[int(rows[0])].as_py()}" and {counted(column.missing, "blank")}, '
        remedy = 'If a blank means no, fill the blanks with "no" or 0 in your spreadsheet, and they become a class.'
        raise UserError(f"{message}and a row with a blank target is left out as not known.", remedy, "target")
    if values.min() == values.max():
        message = f'"{name}" is constant: it has the same value in every row, so there is nothing to predict.'
        raise UserError(message, "Choose another column.", "target")
    return (task or task_for(column, study)).read(column, values, study)


def make_dataset(table: Table, study: Study, own_rows: int) -> Dataset:
    """The table's rows past `own_rows` come from a test file."""
    rows = usable_rows(table, study)
    target, own = counted_target(table, study, rows), int(np.searchsorted(rows, own_rows))
    if study.log_target and (cause := target.task.reason_for_no_log(target.values)):
        raise UserError(f'"{study.target}" {cause}, so it has no log.', "Model it as it is.", "log_target")
    kept = slice(None) if len(rows) == len(table) else rows  # A slice copies nothing.
    columns = {name: table.column(name).holding(table.column(name).values[kept]) for name in study.input_columns}
    inputs = make_inputs(dict.fromkeys(chain(*study.input_sets)), columns, own)

    def ranks(name: str | None) -> np.ndarray | None:
        return np.unique(table.column(name).values[rows], return_inverse=True)[1] if name else None

    subjects = study.scheme.group or (study.history.customer if study.history and own == len(rows) else None)
    return Dataset(
        rows=rows,
        own=own,
        target=target,
        columns=columns,
        inputs=inputs,
        values={input: input.values(columns) for input in chain(*inputs.values())},
        given={name: read_given(table.column(name), rows, target.task, target.weights) for name in study.given},
        groups=find_copies(table, rows) if study.scheme.keeps_copies else ranks(subjects),
        time_rank=ranks(study.scheme.time),
        min_level=study.min_level,
        trends=frozenset(one for one in chain(*inputs.values()) if is_trend(one, columns, study.scheme.time)),
    )
