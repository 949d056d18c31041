"""Planning to encode a table's categories, for use outside Foldwise."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.base.errors import UserError
from engine.methods.tasks import Durations, Numbers
from engine.planning.dataset import Dataset, make_dataset, outcome_of, task_for
from engine.study.choices import Scheme, Study
from engine.tables.matching import Expected
from engine.tables.reader import with_kinds
from engine.tables.steps import apply_steps
from engine.tables.table import Column, Table, number_column


@dataclass(frozen=True)
class EncodingPlan:
    whole: Table  # Every row, with the computed columns.
    source: Table  # Its target, and the columns to encode as categories.
    dataset: Dataset  # The rows that the codes are learnt from.
    study: Study  # As it was asked for, with the seed and any column's own encoder.
    expected: Expected  # Of a new file to encode.


def plan_encoding(table: Table, study: Study, columns: Sequence[str], drops_rows: bool) -> EncodingPlan:
    """Without `drops_rows`, a row that a step drops is still exported, and counts as a new row."""
    if not columns:
        raise UserError("There is no category column to encode.", "Make a column a category first.")
    whole = apply_steps(table, study.steps if drops_rows else study.steps_for_new_rows)
    names, target = list(dict.fromkeys(whole.column(name).name for name in columns)), whole.column(study.target)
    if target.name in names:
        raise UserError(f'"{target.name}" is the target, so it cannot be encoded.', "Name other columns.")
    is_kept = np.isin(whole.positions, apply_steps(table, study.steps).positions) if study.steps else True
    blanked = replace(target, values=np.where(is_kept, target.values, np.nan if target.levels is None else -1))
    task = task_for(target, study)
    if study.lasting:
        blanked, task = _stand_ins(whole, study, is_kept), Numbers
    kept = dict.fromkeys([*names, *filter(None, [study.scheme.group]), *study.counting_columns])
    source = replace(whole, columns=(blanked, *map(whole.column, kept)))
    source = with_kinds(source, [(name, "category") for name in names])
    inputs, scheme = tuple((name,) for name in names), Scheme(group=study.scheme.group)
    learning = Study(blanked.name, task.name, study.positive, input_sets=(inputs,), scheme=scheme)
    dataset = make_dataset(source, replace(learning, weight=study.weight, exposure=study.exposure), len(source))
    expected = Expected.of_rows(table, names, study)
    # A column that a formula reads keeps its own kind until the formula has been worked out.
    plain = [
        name for name in names if name in expected.columns and not any(name in one.columns for one in expected.steps)
    ]
    known = expected.columns | Expected.of(source, plain, ()).columns
    return EncodingPlan(whole, source, dataset, study, replace(expected, columns=known))


def _stand_ins(table: Table, study: Study, is_kept: np.ndarray | bool) -> Column:
    """What the codes of a duration average."""
    task, lives, values = Durations.of(study, (), 0), outcome_of(table, study), np.full(len(table), np.nan)
    values[is_kept & lives.present] = task.perfect(lives.values[is_kept & lives.present])
    return number_column(task.measure_words(), values)
