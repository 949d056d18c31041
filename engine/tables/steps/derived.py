"""Adding a computed column."""

import functools
from dataclasses import replace

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import counted
from engine.study.steps import Derivation
from engine.tables.formulas.computing import columns_read, compute
from engine.tables.limits import require_within_limits
from engine.tables.table import SECONDS_PER_DAY, Column, Table, number_column
from engine.tables.values.cells import Cells
from engine.tables.values.columns import as_asked, read_column
from engine.tables.values.conventions import Conventions

_COMBINE = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}


def by_formula(table: Table, name: str, formula: str) -> Derivation:
    return Derivation(name.strip(), "formula", columns_read(table, formula), formula)


def derive(table: Table, derivation: Derivation) -> Column:
    name = derivation.name.strip()
    if not name or table.has(name):
        raise UserError(f'A new column cannot be called "{name}".', "Give it a name that no other column has.", "steps")
    require_within_limits(f"{table.source.name} with {name}", len(table), len(table.columns) + 1)
    is_formula = derivation.operation == "formula"
    column = compute(table, name, derivation.text) if is_formula else _by_one_operation(table, name, derivation)
    if derivation.kind is None:
        return column
    read = read_column(Cells.of(column, table.sheet_rows), Conventions.of(table.source), derivation.kind)
    return as_asked(replace(read, notes=(*column.notes, *read.notes)))


def _by_one_operation(table: Table, name: str, derivation: Derivation) -> Column:
    operation = derivation.operation
    sources = [table.column(source, "steps") for source in derivation.columns]
    between_dates = operation == "-" and [source.kind for source in sources] == ["date", "date"]
    for source in sources:
        if source.kind != "number" and not between_dates:
            raise UserError(f'"{name}" needs numbers, but "{source.name}" is a {source.kind} column.', setting="steps")
    arrays = [source.values for source in sources]
    with np.errstate(all="ignore"):
        values = np.log(arrays[0]) if operation == "log" else functools.reduce(_COMBINE[operation], arrays)
    column = number_column(name, values / SECONDS_PER_DAY if between_dates else values)
    undefined = int(np.count_nonzero(np.all([source.present for source in sources], axis=0) & ~column.present))
    cause = "the log of zero or less" if operation == "log" else "a division by zero"
    note = f'"{name}" is missing in {counted(undefined, "row")} that need {cause}.'
    return replace(column, notes=(note,)) if undefined else column
