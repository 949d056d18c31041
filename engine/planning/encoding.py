"""Planning to encode a table's categories, for use outside Foldwise."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.errors import UserError
from engine.planning.dataset import Dataset, make_dataset, task_for
from engine.study import Scheme, Study
from engine.tables.reader import with_kinds
from engine.tables.steps import apply_steps
from engine.tables.table import Table


@dataclass(frozen=True)
class EncodingPlan:
    whole: Table  # Every row, with the computed columns.
    source: Table  # Its target, and the columns to encode as categories.
    dataset: Dataset  # The rows that the codes are learnt from.
    seed: int


def plan_encoding(table: Table, study: Study, columns: Sequence[str]) -> EncodingPlan:
    if not columns:
        raise UserError("There is no category column to encode.", "Make a column a category first.")
    whole = apply_steps(table, study.derivations)
    names, target = list(dict.fromkeys(whole.column(name).name for name in columns)), whole.column(study.target)
    if target.name in names:
        raise UserError(f'"{target.name}" is the target, so it cannot be encoded.', "Name other columns.")
    # A row that a step drops is still exported; without its target it counts as a new row.
    is_kept = np.isin(whole.sheet_rows, apply_steps(table, study.steps).sheet_rows) if study.steps else True
    blanked = replace(target, values=np.where(is_kept, target.values, np.nan if target.levels is None else -1))
    kept = dict.fromkeys([*names, *filter(None, [study.scheme.group])])
    source = replace(whole, columns=(blanked, *map(whole.column, kept)))
    source = with_kinds(source, [(name, "category") for name in names])
    inputs, scheme = tuple((name,) for name in names), Scheme(group=study.scheme.group)
    learning = Study(target.name, task_for(target, study).name, study.positive, input_sets=(inputs,), scheme=scheme)
    return EncodingPlan(whole, source, make_dataset(source, source, learning, len(source)), study.seed)
