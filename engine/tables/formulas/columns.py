"""A column as a formula's operand, and its result as a column."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.formulas.conversions import PLAIN_NUMBER, as_text
from engine.tables.formulas.operands import Operand, day_numbers, seconds_in, seconds_of
from engine.tables.habits import DURATION, Habits
from engine.tables.table import SECONDS_PER_DAY, Column, Stored, date_column, labelled_column, number_column
from engine.tables.values.categories import level_keys, merge_spellings
from engine.tables.values.cells import Cells
from engine.tables.values.false_numbers import PADDED_OR_LONG
from engine.tables.values.numbers import read_numbers

_MONEY = r"^\s*-?\p{Sc} ?-?[\d.,]+\s*$|^\s*-?[\d.,]+ ?\p{Sc}\s*$"


def of_column(column: Column, decimal: str, is_earlier: bool) -> Operand:
    if column.levels is None:
        operand = _of_amounts(column, is_earlier)
    elif 0 < len(column.levels) <= 2 and set(column.labels) <= {"TRUE", "FALSE"}:
        operand = Operand("logical", np.array([*(label == "TRUE" for label in column.labels), np.nan])[column.values])
    else:
        operand = _of_labels(column, decimal)
    return operand if is_earlier or not column.missing else _with_unread_cells(operand, column)


def _of_amounts(column: Column, is_earlier: bool) -> Operand:
    if column.is_duration and not is_earlier:
        return Operand("time", column.values / SECONDS_PER_DAY)
    return Operand("date", day_numbers(column.values)) if column.kind == "date" else Operand("number", column.values)


def _of_labels(column: Column, decimal: str) -> Operand:
    """Each cell as it is spelt, unless it was read as another name for its category, or as missing."""
    assert column.levels is not None
    cells = Cells.of(column)
    levels = np.empty(len(cells.texts), np.intp)
    levels[cells.text_of_row] = column.values
    labels = column.levels.take(pa.array(levels, mask=levels < 0)).fill_null("")
    is_spelling = pc.or_(pc.equal(cells.texts, labels), pc.equal(*map(level_keys, (cells.texts, labels))))
    texts = pc.if_else(pc.and_(is_spelling, pa.array(levels >= 0)), cells.texts, labels)
    numbers = np.full(len(texts), np.nan)
    if len(own := np.flatnonzero(np.asarray(pc.match_substring_regex(texts, f"{PLAIN_NUMBER}|{_MONEY}")))):
        readings = read_numbers(spelt := texts.take(own))
        values = np.where(pc.match_substring_regex(spelt, PADDED_OR_LONG), np.nan, readings.values(decimal))
        numbers[own] = np.where(cells.typed_as_number[own], readings.with_point, values)
    return Operand("text", cells.text_of_row, texts, numbers)


def _with_unread_cells(operand: Operand, column: Column) -> Operand:
    """Of the cells that were read as missing, #N/A is still an error, and a stray word is still text."""
    rows = np.flatnonzero(~column.present)
    if column.stored is not None and (column.stored[rows] != Stored.TEXT).all():
        return operand
    cells, masks = Cells.of(column.take(rows)), np.zeros((2, len(column.values)), bool)
    is_word = cells.meant_as_values & cells.matching(r"\pL") & (column.levels is None)
    masks[:, rows] = cells.errors[cells.text_of_row], is_word[cells.text_of_row]
    return replace(operand, worded=masks[1]).failing(masks[0])


def holds_only_numbers(result: Operand, rows: int) -> bool:
    """Whether it picked the numbers out of cells that hold text too, as IF(ISNUMBER(a), a, 0) does."""
    if result.kind != "text" or result.numbers is None:
        return False
    is_word = np.isnan(result.numbers) & np.asarray(pc.not_equal(result.texts, ""))
    used = np.setdiff1d(_places(result, rows), [-1])
    keeps_them_apart = len(np.unique(result.numbers[used])) == pc.count_distinct(result.texts.take(used)).as_py()
    return bool(len(used) and is_word.any() and not is_word[used].any() and keeps_them_apart)


def _places(text: Operand, rows: int) -> np.ndarray:
    return np.broadcast_to(np.where(text.errors | text.guessed | text.blanks, -1, text.values), rows)


def as_column(name: str, result: Operand, rows: int) -> Column:
    if result.kind in ("number", "date", "time"):
        values = np.broadcast_to(np.where(result.errors | result.guessed, np.nan, result.values), rows)
        if result.kind == "time":
            return replace(number_column(name, seconds_in(values)), habits=Habits(unit=DURATION))
        return date_column(name, seconds_of(values)) if result.kind == "date" else number_column(name, values)
    text = as_text(result)
    places = _places(text, rows)
    counts = np.bincount(places + 1, minlength=len(text.texts) + 1)[1:]
    usable = (counts > 0) & np.asarray(pc.not_equal(pc.utf8_trim_whitespace(text.texts), ""))
    level_of_text, levels, *_ = merge_spellings(text.texts, counts, usable, None if result.is_earlier else name)
    column = labelled_column(name, np.append(level_of_text, -1)[places], levels)
    return replace(column, written=labelled_column(name, places, text.texts).written)
