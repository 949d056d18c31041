"""Deciding a column's kind: the order in which the rules are tried."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.column_kinds import Kind
from engine.tables.table import Column
from engine.tables.values.amounts import read_amounts
from engine.tables.values.cells import Cells
from engine.tables.values.conventions import Conventions
from engine.tables.values.date_columns import as_dates, days_or_years, may_hold_dates
from engine.tables.values.day_numbers import may_be_serial_dates
from engine.tables.values.duration_columns import as_durations, may_hold_durations
from engine.tables.values.durations import read_durations, starts_with_hours
from engine.tables.values.false_numbers import (
    LIKE_A_TENTH_PART,
    LIKE_AN_EXPONENT,
    has_false_exponents,
    numbers_parts,
    would_lose_digits,
)
from engine.tables.values.fiscal_years import are_fiscal_years
from engine.tables.values.label_columns import as_labels
from engine.tables.values.number_columns import as_numbers, as_plain_numbers
from engine.tables.values.numbers import read_numbers
from engine.tables.values.strays import meaningful_strays
from engine.tables.values.ticked_answers import ticked_answers

_IF_A_MEASUREMENT = "If it is a measurement, change its kind to number (--numeric)."


def read_column(cells: Cells, conventions: Conventions, kind: Kind | None = None) -> Column:
    """Read the cells as `kind`; or else as the training file's column, if they bear it; or as the kind that fits."""
    if kind:
        return _read_as(cells, conventions, kind)
    if conventions.precedent:
        column = _read_as(cells, conventions, conventions.precedent.kind)
        if not column.missing or column.levels is not None or (column.kind == "date" and may_hold_dates(cells)):
            return column
        if 2 * column.present.sum() >= cells.counts[cells.meant_as_values].sum():
            return column
    column = _read_as_it_fits(cells, replace(conventions, precedent=None))
    if column.kind == "number" and not column.habits.unit and may_be_serial_dates(cells.name, column.values):
        note = f'"{cells.name}" looks like Excel\'s day numbers. If it holds dates, change its kind to date (--dates).'
        return replace(column, notes=(*column.notes, note))
    return column


def as_asked(column: Column) -> Column:
    """Of a column whose kind the user chose: to call it text is to ask for its words."""
    return replace(column, habits=replace(column.habits, has_words=column.kind == "text"))


def _read_as(cells: Cells, conventions: Conventions, kind: Kind) -> Column:
    precedent = conventions.precedent
    if kind in ("category", "text"):
        return as_labels(cells, kind, precedent)
    if column := as_dates(cells, conventions, forced=True) if kind == "date" else as_plain_numbers(cells, conventions):
        return column
    if may_hold_durations(cells, precedent):
        return as_durations(cells, read_durations(cells.texts), precedent)
    return as_numbers(cells, conventions, read_amounts(cells, precedent))


def _read_as_it_fits(cells: Cells, conventions: Conventions) -> Column:
    plain = as_plain_numbers(cells, conventions)
    if not plain or plain.habits.decimal == ",":
        several = ticked_answers(cells, conventions.asked, conventions.decided)
        if several is not None:
            return _in_doubt(cells, several, "looks like several ticked answers")
    if plain:
        return _as_codes(cells, cells.cells, plain.values) or plain
    if not cells.meant_as_values.any():
        is_label = pc.any(pc.is_in(cells.trimmed, value_set=pa.array(["None", "none"]))).as_py()
        return as_labels(cells, None) if is_label else _read_as(cells, conventions, "number")
    sample = cells.sample()
    if np.asarray(pc.match_substring_regex(sample, r"\pN")).sum() <= len(sample) / 4:
        return as_labels(cells, None)
    if are_fiscal_years(text.as_py() for text in cells.texts.filter(cells.meant_as_values)):
        return as_labels(cells, "category")
    if may_hold_dates(cells) and (column := _as_dates(cells, conventions)):
        return column
    if may_hold_durations(cells, None) and (column := _as_durations(cells)):
        return column
    is_numbered_answer = np.asarray(pc.match_substring_regex(sample, r"^\s*\d+\. +\pL"))  # "1. Yes"
    if np.mean(read_numbers(sample).is_number & ~is_numbered_answer) < 0.25:
        return as_labels(cells, None)
    return _as_codes(cells, cells.texts, cells.numbers.values(".")) or _as_numbers(cells, conventions)


def _as_codes(cells: Cells, texts: pa.ChunkedArray | pa.Array, values: np.ndarray) -> Column | None:
    if would_lose_digits(texts, values):
        return as_labels(cells, None)
    if has_false_exponents(texts, values):
        return _in_doubt(cells, cells.matching(LIKE_AN_EXPONENT), "looks like a code, and not a power of ten")
    if numbers_parts(cells.name, texts, values):
        return _in_doubt(cells, cells.matching(LIKE_A_TENTH_PART), "looks like a code, which its last zero sets apart")
    return None


def _as_dates(cells: Cells, conventions: Conventions) -> Column | None:
    if (doubtful := days_or_years(cells)) is not None:
        remedy = "If it is the year, change the column's kind to date (--dates)."
        return _in_doubt(cells, doubtful, "could end in a day or in a year", remedy)
    return as_dates(cells, conventions, forced=False)


def _as_durations(cells: Cells) -> Column | None:
    durations = read_durations(cells.texts)
    if not cells.prevail(is_read := ~np.isnan(durations.seconds)):
        return None
    if (strays := cells.meant_as_values & ~is_read & cells.matching(r"\d")).any():
        return _in_doubt(cells, strays, "is not written like the durations beside it")
    if durations.has_two_parts.any() and starts_with_hours(cells.name, durations) is None:
        return _in_doubt(cells, durations.has_two_parts, "could be hours and minutes, or minutes and seconds")
    return as_durations(cells, durations, None)


def _as_numbers(cells: Cells, conventions: Conventions) -> Column:
    amounts = read_amounts(cells, None)
    if not cells.prevail(amounts.fits):
        column, example = as_labels(cells, None), cells.example(cells.meant_as_values & ~amounts.fits)
        note = f'"{cells.name}" mixes numbers with other text or units, such as {example}, so it was read as'
        return replace(column, notes=(*column.notes, f"{note} {column.kind}. {_IF_A_MEASUREMENT}"))
    if (strays := meaningful_strays(cells, amounts.fits)).any():
        return _in_doubt(cells, strays, "is not a number like the others")
    return as_numbers(cells, conventions, amounts)


def _in_doubt(cells: Cells, which: np.ndarray, cause: str, remedy: str = _IF_A_MEASUREMENT) -> Column:
    """As categories, which loses no cell and changes none."""
    column = as_labels(cells, "category")
    note = f'"{cells.name}" was kept as categories, because {cells.example(which)} {cause}. {remedy}'
    return replace(column, notes=(*column.notes, note))
