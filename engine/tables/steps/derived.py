"""Adding a computed column."""

from dataclasses import replace

import numpy as np

from engine.base.errors import UserError
from engine.study.steps import Derivation
from engine.tables.formulas.computing import columns_read, compute, picks_numbers
from engine.tables.limits import require_within_limits
from engine.tables.table import Column, Table
from engine.tables.values.categories import merge_spellings
from engine.tables.values.cells import Cells
from engine.tables.values.columns import as_asked, read_column
from engine.tables.values.conventions import Conventions


def by_formula(table: Table, name: str, formula: str) -> Derivation:
    return Derivation(name.strip(), formula, columns_read(table, formula), picks_numbers=picks_numbers(table, formula))


def derive(table: Table, derivation: Derivation, is_replay: bool, is_earlier: bool) -> Column:
    name = derivation.name.strip()
    if not name or table.has(name):
        raise UserError(f'A new column cannot be called "{name}".', "Give it a name that no other column has.", "steps")
    require_within_limits(f"{table.source.name} with {name}", len(table), len(table.columns) + 1)
    column = compute(table, derivation, is_replay, is_earlier)
    if derivation.kind is None:
        return column
    read = read_column(Cells.of(column, table.sheet_rows), Conventions.of(table.source), derivation.kind)
    if is_earlier and read.levels is not None:
        level, levels, *_ = merge_spellings(
            read.levels, np.bincount(read.values[read.present]), np.ones(len(read.levels), bool), None
        )
        read = replace(read, values=np.append(level, -1)[read.values], levels=levels)
    return as_asked(replace(read, notes=(*column.notes, *read.notes)))
