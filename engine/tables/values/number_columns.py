"""Reading a column as numbers."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from engine.base.errors import UserError
from engine.base.wording import name_key
from engine.tables.habits import Habits
from engine.tables.table import Column, Stored
from engine.tables.values.aliases import numbers_by_name
from engine.tables.values.amounts import Amounts
from engine.tables.values.cells import Cells
from engine.tables.values.conventions import Conventions
from engine.tables.values.numbers import read_plain_numbers


def as_plain_numbers(cells: Cells, conventions: Conventions) -> Column | None:
    """The fast path, for bare numbers and blanks whose mark is in no doubt."""
    precedent = conventions.precedent
    if precedent and precedent.habits.unit == "%":
        return None
    if cells.stored is not None and (cells.stored == Stored.NUMBER).any():
        typed = (cells.stored == Stored.NUMBER) | (np.asarray(pc.binary_length(cells.cells)) == 0)
        mark, values = None, read_plain_numbers(cells.cells, ".") if typed.all() else None
    else:
        mark = conventions.decided.implied_decimal
        values = read_plain_numbers(cells.cells, mark or ".")
        if mark is None and values is not None and pc.any(pc.match_substring(cells.cells, ".")).as_py():
            return None
    return None if values is None else cells.column("number", values, [], Habits(decimal=mark))


def as_numbers(cells: Cells, conventions: Conventions, amounts: Amounts) -> Column:
    precedent = conventions.precedent
    # In a new file another unit is warned of on its rows, and among percentages a bare number has its note.
    usable = cells.numbers.is_number if precedent else amounts.fits | amounts.is_bare
    mark, notes = _decimal_mark(cells, conventions, usable)
    values = np.where(usable, cells.numbers.values(mark or ".") * amounts.factors, np.nan)
    if named := numbers_by_name(cells.labels, precedent):
        unread = np.flatnonzero(~usable)
        values[unread] = [named.get(name_key(text), np.nan) for text in cells.texts.take(unread).to_pylist()]
    notes += [*amounts.notes, *cells.note_missing(np.isnan(values))]
    return cells.column("number", values[cells.text_of_row], notes, replace(amounts.habits, decimal=mark))


def _decimal_mark(cells: Cells, conventions: Conventions, usable: np.ndarray) -> tuple[str | None, list[str]]:
    """None if no cell has a say in it."""
    doubtful, proven = cells.numbers.ambiguous & usable, cells.numbers.proven_marks
    if conventions.asked.decimal or len(proven) == 1:
        return conventions.asked.decimal or proven.pop(), []
    if not doubtful.any():
        return None, []
    example, decided = cells.example(doubtful), conventions.decided
    if not proven:
        if mark := decided.implied_decimal:
            value = f"{cells.numbers.values(mark)[doubtful.argmax()]:g}"
            return mark, [f'In "{cells.name}", {example} was read as {value}.'] if conventions.precedent else []
        # Points on every value, outside a file of semicolons, are a measurement to three places.
        if decided.separator != ";" and cells.matching(r"\.")[usable].all():
            return ".", [f'In "{cells.name}", the point in {example} was taken for a decimal point.']
    message = f'In "{cells.name}", {example} is ambiguous: its mark could separate thousands or start the decimals.'
    raise UserError(message, "Set the decimal mark to a point or a comma (--decimal).", "decimal")
