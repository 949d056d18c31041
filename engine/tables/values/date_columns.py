"""Reading a column as dates."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.errors import UserError
from engine.base.wording import counted
from engine.tables.habits import Habits
from engine.tables.table import Column
from engine.tables.values.cells import Cells
from engine.tables.values.conventions import Conventions
from engine.tables.values.dates import HAS_ZONE, DateReadings, read_dates
from engine.tables.values.day_numbers import serial_dates
from engine.tables.values.no_dates import ZEROS, stand_ins

_MONTH_AND_TWO_DIGITS = r"^[A-Za-z]{3,9}[-/]?"


def may_hold_dates(cells: Cells) -> bool:
    sample = cells.sample()
    is_date = read_dates(sample).is_date | np.asarray(pc.match_substring_regex(sample, ZEROS))
    return bool(len(sample) and is_date.mean() >= 0.2)


def days_or_years(cells: Cells) -> np.ndarray | None:
    """The texts such as "Jan-30", in a column where none is past 31: they are likelier days than years."""
    thirties = cells.matching(_MONTH_AND_TWO_DIGITS + "3[01]$")
    if (
        thirties.any()
        and cells.matching(_MONTH_AND_TWO_DIGITS + r"(0[1-9]|[12]\d|3[01])$")[cells.meant_as_values].all()
    ):
        return thirties
    return None


def as_dates(cells: Cells, conventions: Conventions, forced: bool) -> Column | None:
    """None if too few of the cells are dates, unless `forced`."""
    readings = read_dates(pc.if_else(pa.array(cells.meant_as_values), cells.trimmed, "1970-01-01"))
    is_date = readings.is_date & cells.meant_as_values
    serials, is_zeros = np.full(len(is_date), np.nan), np.zeros(len(is_date), bool)
    if (cells.meant_as_values & ~is_date).any():
        serials, is_zeros = serial_dates(cells.numbers.values("."), conventions.dates_from_1904), cells.matching(ZEROS)
        if forced:  # 20240131, which is a number until the user says otherwise.
            compact = read_dates(pc.replace_substring_regex(cells.trimmed, r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3"))
            serials = np.where(np.isnan(serials), compact.day_first, serials)
    is_serial = ~np.isnan(serials) & ~is_date
    if not forced and not cells.prevail(is_date | is_serial | is_zeros):
        return None
    order, notes = _order(cells, readings, conventions)
    values = np.where(is_date, readings.values(order or "dmy"), np.where(is_serial, serials, np.nan))
    no_date = stand_ins(values, conventions.precedent) | is_zeros
    values[no_date] = np.nan
    notes += _notes(cells, no_date, is_serial, readings.lacks_century & ~np.isnan(values))
    notes += cells.note_missing(np.isnan(values) & ~no_date)
    return cells.column("date", values[cells.text_of_row], notes, Habits(date_order=order))


def _order(cells: Cells, readings: DateReadings, conventions: Conventions) -> tuple[str | None, list[str]]:
    order, proofs = conventions.asked.date_order, readings.proofs
    if order is None and len(proofs) == 2:
        raise UserError(
            f'"{cells.name}" mixes day-first dates, such as {cells.example(proofs["dmy"])}, '
            f"with month-first ones, such as {cells.example(proofs['mdy'])}.",
            "Correct the file, or set the date order (--date-order) to treat the others as missing.",
            "date_order",
        )
    if not readings.ambiguous.any():
        return (order or next(iter(proofs))) if proofs else None, []
    order = order or next(iter(proofs), conventions.decided.date_order)
    if order is None:
        example = cells.example(readings.ambiguous)
        message = f'In "{cells.name}", the date {example} is ambiguous: the day or the month could come first.'
        raise UserError(message, "Set the date order to dmy or mdy (--date-order).", "date_order")
    return order, [f'Dates in "{cells.name}" were read {"day" if order == "dmy" else "month"} first.']


def _notes(cells: Cells, no_date: np.ndarray, is_serial: np.ndarray, lacks_century: np.ndarray) -> list[str]:
    name, notes = cells.name, []

    def how_many(which: np.ndarray) -> str:
        return counted(int(cells.counts[which].sum()), "cell")

    if is_serial.any():
        example = cells.example(is_serial)
        notes.append(
            f'"{name}" is mixed: {how_many(is_serial)} of serial numbers, such as {example}, were read as dates too.'
        )
    if no_date.any():
        example = cells.example(no_date)
        notes.append(f'"{name}" has {how_many(no_date)} treated as missing, since {example} stands for "no date".')
    if lacks_century.any():
        notes.append(
            f'In "{name}", {cells.example(lacks_century)} has a year of two digits, so the century is a guess: '
            "as in Excel, 00 to 29 are 2000 to 2029, and 30 to 99 are 1930 to 1999."
        )
    if pc.any(pc.match_substring_regex(cells.trimmed[:1000], HAS_ZONE)).as_py():
        notes.append(f'Times in "{name}" keep the day and hour that are written, whatever their zone.')
    return notes
