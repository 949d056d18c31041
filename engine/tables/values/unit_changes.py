"""Numbers in a new file that are not in the training file's unit."""

import numpy as np

from engine.tables.habits import DURATION
from engine.tables.table import Column
from engine.tables.values.amounts import read_amounts
from engine.tables.values.cells import Cells
from engine.tables.values.precedent import Precedent


def in_another_unit(column: Column, precedent: Precedent, sheet_rows: np.ndarray) -> np.ndarray:
    units = {column.habits.unit, precedent.habits.unit}
    if {column.kind, precedent.kind} != {"number"} or units in ({""}, {DURATION}):
        return np.zeros(len(column.values), bool)
    if DURATION in units:
        return column.present
    cells = Cells.of(column, sheet_rows)
    return (cells.numbers.is_number & ~read_amounts(cells, precedent).fits)[cells.text_of_row]


def unit_change(column: Column, precedent: Precedent, rows: np.ndarray) -> str:
    unit = f'"{precedent.habits.unit}"' if precedent.habits.unit else "no unit"
    return f'"{column.name}" has "{column.cells[int(rows.argmax())].as_py()}" where training had {unit}'
