"""How one kind of value becomes another in a formula."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.wording import clock
from engine.tables.formulas.operands import (
    Misuse,
    Operand,
    OperandKind,
    day_numbers,
    distinct_of,
    seconds_in,
    seconds_of,
)
from engine.tables.table import SECONDS_PER_DAY, date_texts
from engine.tables.values.dates import read_dates
from engine.tables.values.numbers import number_texts, read_numbers

PLAIN_NUMBER = r"^\s*[-+]?[\d.,]+([eE][-+]?\d+)?\s*%?\s*$"
_MAY_BE_A_DATE = r"\d.*[-/.:年 ]|[-/ ].*\d|\d\pL|\pL\d"
_TIME = re.compile(r"\s*(\d{1,4}):([0-5]?\d)(?::([0-5]?\d(?:\.\d+)?))?\s*(?:([ap])m)?\s*", re.IGNORECASE)
_TRUTHS = pa.array(["FALSE", "TRUE", ""])


def as_number(operand: Operand, must_hold_one: bool = True) -> Operand:
    """Text that spells a number, a time, or a date in no doubt, counts as that."""
    if operand.kind == "text":
        operand = _read(operand, must_hold_one)
    if operand.is_earlier or not (blanks := operand.blanks).any():
        return operand
    filled = Operand(operand.kind, np.where(blanks, 0.0, operand.values)).made_from([operand])
    return filled.failing(operand.worded).guessing(blanks & ~operand.worded & ~operand.errors)


def _read(text: Operand, must_hold_one: bool) -> Operand:
    values, kind = _spelt(text)
    found = Operand(kind, values[text.values]).made_from([text])
    if must_hold_one and np.isnan(values).all() and (example := next(filter(None, text.texts[:1_000].to_pylist()), "")):
        complaint = f'This needs a number, or a date such as "2024-01-31", but is given text such as "{example}".'
        found = replace(found, complaint=complaint)
    is_empty_cell = text.blanks & ~text.worded & (text.is_earlier or text.numbers is not None)
    return found.failing(found.blanks & ~is_empty_cell)


def _spelt(text: Operand) -> tuple[np.ndarray, OperandKind]:
    values = np.full(len(text.texts), np.nan) if text.numbers is None else text.numbers.copy()
    if len(own := _unread(text.texts, values, PLAIN_NUMBER)):
        values[own] = read_numbers(text.texts.take(own)).with_point
    has_numbers = not np.isnan(values).all()
    if not (has_numbers and text.is_earlier) and len(own := _unread(text.texts, values, _MAY_BE_A_DATE)):
        dates = read_dates(text.texts.take(own))
        values[own] = day_numbers(np.where(dates.day_first == dates.month_first, dates.day_first, np.nan))
    has_dates = not np.isnan(values).all()
    if not text.is_earlier and len(own := _unread(text.texts, values, ":")):
        values[own] = list(map(_time_in, text.texts.take(own).to_pylist()))
    return values, "number" if has_numbers or np.isnan(values).all() else "date" if has_dates else "time"


def _unread(texts: pa.Array, values: np.ndarray, pattern: str) -> np.ndarray:
    return np.flatnonzero(np.isnan(values) & np.asarray(pc.match_substring_regex(texts, pattern)))


def _time_in(text: str) -> float:
    if not (found := _TIME.fullmatch(text)) or (found[4] and int(found[1]) > 12):
        return np.nan
    hours = int(found[1]) % 12 + 12 * (found[4] in "pP") if found[4] else int(found[1])
    return (3600 * hours + 60 * int(found[2]) + float(found[3] or 0)) / SECONDS_PER_DAY


def as_logical(operand: Operand) -> Operand:
    if operand.kind == "text":
        places = pc.index_in(pc.utf8_upper(operand.texts), value_set=_TRUTHS)
        if places.null_count:
            example = operand.texts.filter(pc.is_null(places))[0].as_py()
            raise Misuse(f'This needs a condition, but is given text. Compare it, as in [column]="{example}".')
        operand = replace(operand, kind="logical", values=np.array([0, 1, np.nan])[places.to_numpy()][operand.values])
    number = as_number(operand)
    return Operand("logical", np.abs(np.sign(number.values))).made_from([number])


def as_text(operand: Operand) -> Operand:
    """A date or a time is written out, where Excel would write its number."""
    if operand.kind == "text":
        return operand
    if operand.kind == "logical":
        return Operand("text", np.nan_to_num(operand.values, nan=2).astype(np.intp), _TRUTHS).made_from([operand])
    distinct, places = distinct_of(operand.values)
    if operand.kind == "time":
        texts = pa.array([clock(one, 3) if one == one else "" for one in seconds_in(distinct).tolist()], pa.string())
    else:
        texts = date_texts(seconds_of(distinct)) if operand.kind == "date" else number_texts(distinct)
    return Operand("text", places, texts, distinct).made_from([operand])
