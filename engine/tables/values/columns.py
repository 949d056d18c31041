"""Deciding a column's kind, and reading its cells as that kind."""

import itertools
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.errors import UserError
from engine.tables.options import Kind, ReadOptions
from engine.tables.table import Column, Stored
from engine.tables.values.categories import merge_spellings, near_twins
from engine.tables.values.dates import may_be_serial_dates, read_dates, serial_dates
from engine.tables.values.markers import ERROR_VALUE, MISSING_LABELS, MISSING_WORDS
from engine.tables.values.numbers import Readings, holds_codes, is_currency, read_numbers, read_plain_numbers
from engine.wording import counted, listed, quoted, shortened

_MOST_LISTED = 30
_SAMPLE = 300


@dataclass(frozen=True)
class Conventions:
    """What is known of how this file writes values."""

    asked: ReadOptions
    decided: ReadOptions  # What was asked for or, failing that, what the file's other columns show.
    dates_from_1904: bool = False


class Cells:
    """One column's cells. The slow work is done once for each distinct text."""

    def __init__(self, name: str, cells: pa.ChunkedArray, stored: np.ndarray | None, sheet_rows: np.ndarray) -> None:
        self.name, self.cells, self.stored, self.sheet_rows = name, cells, stored, sheet_rows

    @cached_property
    def _encoded(self) -> pa.DictionaryArray:
        return self.cells.dictionary_encode().combine_chunks()

    @property
    def texts(self) -> pa.Array:
        return self._encoded.dictionary

    @cached_property
    def text_of_row(self) -> np.ndarray:
        return self._encoded.indices.to_numpy()

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.text_of_row, minlength=len(self.texts))

    @cached_property
    def trimmed(self) -> pa.Array:
        return pc.utf8_trim_whitespace(self.texts)

    @cached_property
    def blank(self) -> np.ndarray:
        return np.asarray(pc.binary_length(self.trimmed)) == 0

    @cached_property
    def errors(self) -> np.ndarray:
        hashed = pc.starts_with(self.trimmed, "#")
        return np.asarray(pc.match_substring_regex(self.trimmed, ERROR_VALUE) if pc.any(hashed).as_py() else hashed)

    @cached_property
    def meant_as_values(self) -> np.ndarray:
        """The texts that are neither blank nor a known way of saying "missing"."""
        words = pc.is_in(pc.ascii_lower(self.trimmed), value_set=pa.array(sorted(MISSING_WORDS)))
        return ~(self.blank | self.errors | np.asarray(words))

    @cached_property
    def numbers(self) -> Readings:
        readings = read_numbers(self.texts)
        if self.stored is None:
            return readings
        typed = np.zeros(len(self.texts), bool)
        typed[self.text_of_row[self.stored == Stored.NUMBER]] = True
        return replace(readings, with_comma=np.where(typed, readings.with_point, readings.with_comma))

    def sample(self) -> pa.Array:
        """Some of the filled cells, spread over the column."""
        rows = np.flatnonzero(self.meant_as_values[self.text_of_row[:: max(len(self.cells) // 20_000, 1)]])
        rows = rows[:: max(len(rows) // _SAMPLE, 1)] * max(len(self.cells) // 20_000, 1)
        return self.texts.take(self.text_of_row[rows])

    def share(self, which: np.ndarray) -> float:
        return float(self.counts[which].sum() / max(self.counts[self.meant_as_values].sum(), 1))

    def prevail(self, which: np.ndarray) -> bool:
        """Whether the other texts are just a few strays."""
        strays = self.counts[self.meant_as_values & ~which].sum()
        return self.share(which) >= 0.8 or (self.share(which) > 0.6 and strays <= 3)

    def example(self, text: int) -> str:
        row = self.sheet_rows[np.argmax(self.text_of_row == text)]
        return f'"{shortened(self.texts[int(text)].as_py())}" in row {row}'

    def note_missing(self, which: np.ndarray) -> list[str]:
        if not (which & ~self.blank).any():
            return []
        notes = []
        # Strays come first and apart, so that a thousand NAs cannot bury one.
        for texts in (which & self.meant_as_values, which & ~self.meant_as_values & ~self.blank):
            rows = np.flatnonzero(texts[self.text_of_row])
            places = (f'row {self.sheet_rows[row]} "{shortened(self.cells[row].as_py())}"' for row in rows)
            if shown := listed(itertools.islice(places, _MOST_LISTED), _MOST_LISTED, of=len(rows)):
                notes.append(f'"{self.name}" has {counted(len(rows), "cell")} treated as missing: {shown}.')
        return notes

    def column(self, kind: Kind, values: np.ndarray, notes: list[str], levels: pa.Array | None = None) -> Column:
        return Column(self.name, kind, self.cells, values, levels, self.stored, tuple(notes))


def read_column(cells: Cells, conventions: Conventions, kind: Kind | None = None) -> Column:
    """Read the cells as `kind`, or as the kind that fits them."""
    if kind in ("category", "text"):
        return _as_labels(cells, kind)
    plain = None if kind == "date" else _plain_numbers(cells, conventions)
    if plain is not None:
        is_code = kind is None and holds_codes(cells.cells, plain)
        note = f'"{cells.name}" looks like Excel\'s day numbers. If it holds dates, change its kind to date (--dates).'
        notes = [note] if kind is None and may_be_serial_dates(cells.name, plain) else []
        return _as_labels(cells, None) if is_code else cells.column("number", plain, notes)
    if not cells.meant_as_values.any() and kind is None:
        is_label = np.asarray(pc.is_in(cells.trimmed, value_set=pa.array(["None", "none"]))).any()
        return _as_labels(cells, None) if is_label else _as_numbers(cells, conventions)
    sample = cells.sample()
    has_digits = np.asarray(pc.match_substring_regex(sample, r"\pN")).sum() > len(sample) / 4
    if kind == "date" or (kind is None and has_digits and read_dates(sample).is_date.mean() >= 0.2):
        dated = _as_dates(cells, conventions, forced=kind == "date")
        if dated:
            return dated
    if kind == "number":
        return _as_numbers(cells, conventions)
    if not (has_digits and read_numbers(sample).is_number.mean() >= 0.25):
        return _as_labels(cells, None)
    usable, _ = _numbers_in_one_unit(cells)
    if holds_codes(cells.texts, cells.numbers.values(".")):
        return _as_labels(cells, None)
    if cells.prevail(usable):
        return _as_numbers(cells, conventions)
    column = _as_labels(cells, None)
    note = (
        f'"{cells.name}" mixes numbers with other text or units, such as '
        f"{cells.example(int(np.argmax(cells.meant_as_values & ~usable)))}, so it was read as {column.kind}. "
        "If it is a measurement, change its kind to number (--numeric)."
    )
    return replace(column, notes=(*column.notes, note))


def _plain_numbers(cells: Cells, conventions: Conventions) -> np.ndarray | None:
    if cells.stored is not None and (cells.stored == Stored.NUMBER).any():
        typed = (cells.stored == Stored.NUMBER) | (np.asarray(pc.binary_length(cells.cells)) == 0)
        return read_plain_numbers(cells.cells, ".") if typed.all() else None
    mark = conventions.decided.decimal or ("." if conventions.decided.separator == "," else None)
    values = read_plain_numbers(cells.cells, mark or ".")
    if mark is None and values is not None and pc.any(pc.match_substring(cells.cells, ".")).as_py():
        return None
    return values


def _numbers_in_one_unit(cells: Cells) -> tuple[np.ndarray, str]:
    """The texts that are numbers in the column's usual unit, and that unit."""
    readings = cells.numbers
    units, unit_of_text = readings.units.dictionary.to_pylist(), readings.units.indices.to_numpy()
    totals = np.bincount(unit_of_text, cells.counts * readings.is_number, len(units))
    bare = np.array([not unit for unit in units])
    usual = int(np.argmax(totals * ~bare))
    if totals[usual] < totals[bare].sum() and not (units[usual] == "%" or is_currency(units[usual])):
        return readings.is_number & bare[unit_of_text], ""
    # "1st" beside "2nd", or one "3 bed" among names, is no measurement.
    return readings.is_number & (bare[unit_of_text] | (unit_of_text == usual)), units[usual]


def _as_numbers(cells: Cells, conventions: Conventions) -> Column:
    usable, unit = _numbers_in_one_unit(cells)
    mark, notes = _decimal_mark(cells, conventions, usable)
    values = np.where(usable, cells.numbers.values(mark), np.nan)
    if unit == "%":
        notes.append(f'"{cells.name}" holds percentages, read as fractions: 12% is 0.12.')
    elif unit:
        notes.append(f'"{cells.name}" was read as numbers, without the "{unit}" beside them.')
    return cells.column("number", values[cells.text_of_row], notes + cells.note_missing(~usable))


def _decimal_mark(cells: Cells, conventions: Conventions, usable: np.ndarray) -> tuple[str, list[str]]:
    readings = cells.numbers
    doubtful = np.flatnonzero(readings.ambiguous & usable)
    proven = readings.proven_marks
    if conventions.asked.decimal or not len(doubtful):
        return conventions.asked.decimal or ".", []
    if len(proven) == 1:
        return proven.pop(), []
    example = cells.example(doubtful[0])
    if not proven:
        if conventions.decided.decimal or conventions.decided.separator == ",":
            return conventions.decided.decimal or ".", []
        # Points on every value, outside a file of semicolons, are a measurement to three places.
        pointed = np.asarray(pc.match_substring(cells.texts, "."))
        if conventions.decided.separator != ";" and pointed[usable].all():
            return ".", [f'In "{cells.name}", the point in {example} was taken for a decimal point.']
    message = f'In "{cells.name}", {example} is ambiguous: its mark could separate thousands or start the decimals.'
    raise UserError(message, "Set the decimal mark to a point or a comma (--decimal).", "decimal")


def _as_dates(cells: Cells, conventions: Conventions, forced: bool) -> Column | None:
    readings = read_dates(pc.if_else(pa.array(cells.meant_as_values), cells.trimmed, "1970-01-01"))
    is_date = readings.is_date & cells.meant_as_values
    serials = np.full(len(is_date), np.nan)
    if (cells.meant_as_values & ~is_date).any():
        serials = serial_dates(cells.numbers.values("."), conventions.dates_from_1904)
        if forced:  # 20240131, which is a number until the user says otherwise.
            compact = read_dates(pc.replace_substring_regex(cells.trimmed, r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3"))
            serials = np.where(np.isnan(serials), compact.day_first, serials)
    is_serial = ~np.isnan(serials) & ~is_date
    if not forced and not cells.prevail(is_date | is_serial):
        return None
    order, proofs, notes = conventions.asked.date_order, readings.proofs, []
    if order is None and len(proofs) == 2:
        raise UserError(
            f'"{cells.name}" mixes day-first dates, such as {cells.example(proofs["dmy"])}, '
            f"with month-first ones, such as {cells.example(proofs['mdy'])}.",
            "Correct the file, or set the date order (--date-order) to treat the others as missing.",
            "date_order",
        )
    order = order or next(iter(proofs), conventions.decided.date_order)
    if readings.ambiguous.any():
        example = cells.example(int(readings.ambiguous.argmax()))
        if order is None:
            message = f'In "{cells.name}", the date {example} is ambiguous: the day or the month could come first.'
            raise UserError(message, "Set the date order to dmy or mdy (--date-order).", "date_order")
        notes.append(f'Dates in "{cells.name}" were read {"day" if order == "dmy" else "month"} first.')
    if is_serial.any():
        notes.append(
            f'"{cells.name}" is mixed: {counted(int(cells.counts[is_serial].sum()), "cell")} with bare serial numbers, '
            f"such as {cells.example(int(is_serial.argmax()))}, were read as dates too."
        )
    values = np.where(is_date, readings.values(order or "dmy"), np.where(is_serial, serials, np.nan))
    return cells.column("date", values[cells.text_of_row], notes + cells.note_missing(np.isnan(values)))


def _as_labels(cells: Cells, kind: Kind | None) -> Column:
    missing = cells.errors | np.asarray(pc.is_in(cells.trimmed, value_set=pa.array(MISSING_LABELS)))
    is_na = np.asarray(pc.equal(cells.trimmed, "NA"))
    if is_na.any():  # Namibia or North America among other codes, and R's missing value anywhere else.
        codes = np.asarray(pc.match_substring_regex(cells.trimmed, r"^[A-Z]{2,5}$"))
        answers = np.asarray(pc.is_in(cells.trimmed, value_set=pa.array(["NA", "YES", "TRUE", "FALSE"])))
        others = set(cells.trimmed.filter(codes & ~answers).to_pylist())
        if not others or (others == {"NO"} and "YES" in cells.trimmed.to_pylist()):
            missing = missing | is_na
    usable = ~(missing | cells.blank)
    level_of_text, levels, merged = merge_spellings(cells.texts, cells.counts, usable)
    notes = cells.note_missing(missing)
    if merged:
        notes.append(f'In "{cells.name}", spellings that differ only in case, padding or form are one: {merged}.')
    if twins := near_twins(levels):
        likeness = "differs from another category only by its last mark"
        notes.append(f'In "{cells.name}", {quoted(twins, 5)} {likeness}, and was kept apart.')
    if kind is None:
        filled = int(cells.counts[usable].sum())
        is_prose = len(levels) > filled / 2 and pc.mean(pc.utf8_length(levels)).as_py() > 40
        kind = "text" if is_prose or (filled >= 8 and len(levels) >= 0.95 * filled) else "category"
    return cells.column(kind, level_of_text[cells.text_of_row], notes, levels)


def observe_conventions(columns: list[Cells], conventions: Conventions) -> Conventions:
    """Add the decimal mark and date order that the first rows prove, so that one column can settle another."""
    heads = []
    for column in columns[:200]:
        head = column.cells[:100]
        if column.stored is not None:
            head = head.filter(column.stored[:100] == Stored.TEXT)
        heads.append(head.combine_chunks())
    texts = pa.concat_arrays(heads)
    readings = read_numbers(texts)
    dated = np.asarray(pc.match_substring_regex(texts, r"^\s*\d\d?[-/]\d\d?[-/]\d"))
    marks: set[str] = set()
    start = 0
    for head in heads:
        part = slice(start, start := start + len(head))
        if readings.is_number[part].sum() > len(head) / 2:
            marks |= Readings(readings.with_point[part], readings.with_comma[part], readings.units).proven_marks
    orders = read_dates(texts.filter(dated)).proofs
    decimal = conventions.asked.decimal or (marks.pop() if len(marks) == 1 else None)
    date_order = conventions.asked.date_order or (next(iter(orders)) if len(orders) == 1 else None)
    return replace(conventions, decided=replace(conventions.decided, decimal=decimal, date_order=date_order))
