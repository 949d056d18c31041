"""A column as the key of a join, a group or a copy: by its cells' own text, where its values would merge some."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.groups import group_numbers
from engine.tables.roles import is_whole
from engine.tables.table import Column, Stored, Table, labelled_column
from engine.tables.values.affixes import unit_key
from engine.tables.values.amounts import LETTER_OF_A_CODE
from engine.tables.values.categories import level_keys, written_keys
from engine.tables.values.cells import Cells


def as_key(table: Table, column: Column) -> Column:
    """Of numbers that one file writes in two ways, such as 1.1 and 1.10, or among which it has other codes."""
    if not _has_spellings(column):
        return column
    cells, rows = Cells.of(column), np.flatnonzero(column.present)
    spellings = _spellings(column, cells).dictionary_encode().indices.to_numpy()[cells.text_of_row[rows]]
    files = [table.file_column.values[rows]] if table.file_column else []
    by_text, by_value = (len(group_numbers([*files, line], len(rows))[1]) for line in (spellings, column.values[rows]))
    has_strays = cells.meant_as_values[cells.text_of_row[~column.present]].any()
    return as_written(column) if has_strays or (len(rows) and by_text > by_value) else column


def as_written(column: Column) -> Column:
    """As categories, one for each text, whatever its padding."""
    cells = Cells.of(column)
    is_usable = cells.meant_as_values & (column.levels is None)
    is_usable[cells.text_of_row[column.present]] = True
    spellings = pc.if_else(pa.array(is_usable), _spellings(column, cells), None).dictionary_encode()
    codes = spellings.indices.fill_null(-1).to_numpy()[cells.text_of_row]
    made = labelled_column(column.name, codes, spellings.dictionary)
    return replace(made, written=column.written, stored=column.stored, heading=column.heading)


def as_keys_of_a_join(tables: tuple[Table, Table], pair: tuple[Column, Column]) -> tuple[Column, Column]:
    """If either side must be compared as text, so must the other."""
    if any(column.kind == "date" for column in pair):
        return pair
    keys = list(map(as_key, tables, pair))
    has_labels = any(key.levels is not None for key in keys)
    if _have_other_units(*pair) or any(map(_has_a_zero_on_purpose, pair)):
        is_text = [True, True]
    else:
        is_text = [has_labels and (has_a_letter(key) or not is_whole(key.values)) for key in keys]
    mine, theirs = (as_written(key) if so and key.levels is None else key for key, so in zip(keys, is_text))
    return mine, theirs


def _have_other_units(*columns: Column) -> bool:
    """A bare 12 may be 12 kg, but is not flat 12A."""
    units = {unit_key(column.habits.unit) for column in columns if column.kind == "number"}
    return len(units - {""}) > 1 or (len(units) > 1 and any(map(has_a_letter, columns)))


def has_a_letter(column: Column) -> bool:
    """Such as flats 12A and 14A, which were read as numbers with a unit."""
    unit = column.habits.unit
    return bool(LETTER_OF_A_CODE.fullmatch(unit)) or (len(unit) == 2 and unit.isalpha() and unit.isupper())


def _has_a_zero_on_purpose(column: Column) -> bool:
    """As 1.10 has beside 1.2, which a program that pads its decimals would have written as 1.20."""
    if not _has_spellings(column) or is_whole(column.values):
        return False
    cells = Cells.of(column)
    return bool(cells.matching(r"^\d+\.[1-9]0$").any() and cells.matching(r"^\d+\.[1-9]$").any())


def _has_spellings(column: Column) -> bool:
    if column.kind != "number" or column.is_duration:
        return False
    if column.stored is not None and (column.stored == Stored.NUMBER).all():
        return False
    return not pc.all(pc.or_(pc.ascii_is_decimal(column.cells), pc.equal(column.cells, ""))).as_py()


def _spellings(column: Column, cells: Cells) -> pa.Array:
    """Among whole numbers, 12.0 is only how some programs write 12."""
    is_counted = column.levels is None and is_whole(column.values) and not column.habits.unit
    return level_keys(cells.texts) if is_counted else written_keys(cells.texts)
