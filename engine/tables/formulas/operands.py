"""The values that a formula works on, one for each row or one for all, and how one kind becomes another."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.table import DAYS_BEFORE_1970, SECONDS_PER_DAY, Column, date_texts
from engine.tables.values.categories import level_keys
from engine.tables.values.dates import read_dates
from engine.tables.values.numbers import read_numbers

_SECONDS = (-62_135_596_800, 253_402_300_799)  # The years 1 to 9999.
_TRUTHS = pa.array(["FALSE", "TRUE", ""])

OperandKind = Literal["number", "date", "logical", "text"]


class Misuse(Exception):
    """A function was given what it cannot work on. Whoever called it knows where in the formula that is."""


@dataclass(frozen=True, eq=False)
class Operand:
    """Each array has a value for every row, or one value for them all."""

    kind: OperandKind
    values: np.ndarray  # Numbers, Excel's day numbers, or 0 and 1, with NaN for a blank; for text, places in `texts`.
    texts: pa.Array = field(default_factory=lambda: pa.array([], pa.string()))
    errors: np.ndarray = field(default_factory=lambda: np.zeros(1, bool))  # Where Excel would show one.

    @property
    def blanks(self) -> np.ndarray:
        if self.kind != "text":
            return np.isnan(self.values)
        return np.asarray(pc.equal(self.texts, ""))[self.values]

    @property
    def is_nothing(self) -> bool:
        """Whether it is "", which stands for a blank of any kind."""
        return self.kind == "text" and len(self.texts) == 1 and not self.texts[0].as_py()

    def failing(self, errors: np.ndarray) -> "Operand":
        return replace(self, errors=self.errors | errors) if errors.any() else self


def constant(value: float | str | bool) -> Operand:
    if isinstance(value, str):
        return Operand("text", np.zeros(1, np.intp), pa.array([value]))
    return Operand("logical" if isinstance(value, bool) else "number", np.array([value], float))


def computed(kind: OperandKind, values: np.ndarray, sources: Sequence[Operand]) -> Operand:
    """It is blank where one of its sources is, and an error where it has no value for another reason."""
    lacking = ~np.isfinite(values)
    result = Operand(kind, values.astype(float, copy=False))
    if lacking.any():
        result = replace(result, values=np.where(lacking, np.nan, values))
        for source in sources:
            lacking = lacking & (source.kind == "text" or ~source.blanks)
        result = result.failing(lacking)
    return with_errors_of(result, sources)


def with_errors_of(result: Operand, sources: Sequence[Operand]) -> Operand:
    for source in sources:
        result = result.failing(source.errors)
    return result


def of_column(column: Column) -> Operand:
    if column.levels is None:
        is_date = column.kind == "date"
        return Operand("date", day_numbers(column.values)) if is_date else Operand("number", column.values)
    if 0 < len(column.levels) <= 2 and set(column.labels) <= {"TRUE", "FALSE"}:
        return Operand("logical", np.array([*(label == "TRUE" for label in column.labels), np.nan])[column.values])
    # Each cell as it is spelt, unless it was read as another name for its category, or as missing.
    encoded = column.cells.dictionary_encode().combine_chunks()
    places, levels = encoded.indices.to_numpy(), np.empty(len(encoded.dictionary), np.intp)
    levels[places] = column.values
    labels = column.levels.take(pa.array(levels, mask=levels < 0)).fill_null("")
    is_spelling = pc.or_(pc.equal(encoded.dictionary, labels), pc.equal(*map(level_keys, (encoded.dictionary, labels))))
    return Operand("text", places, pc.if_else(pc.and_(is_spelling, pa.array(levels >= 0)), encoded.dictionary, labels))


def day_numbers(seconds: np.ndarray) -> np.ndarray:
    return seconds / SECONDS_PER_DAY + DAYS_BEFORE_1970


def seconds_of(days: np.ndarray) -> np.ndarray:
    """Since 1970, and NaN beyond the calendar."""
    seconds = np.round((days - DAYS_BEFORE_1970) * SECONDS_PER_DAY, 3)
    return np.where((seconds >= _SECONDS[0]) & (seconds <= _SECONDS[1]), seconds, np.nan)


def as_number(operand: Operand, must_hold_one: bool = True) -> Operand:
    """Text that spells a number, or a date in no doubt, counts as that."""
    if operand.kind != "text":
        return operand
    numbers = read_numbers(operand.texts)
    is_plain = np.asarray(pc.match_substring_regex(operand.texts, r"^\s*[-+]?[\d.,]+([eE][-+]?\d+)?\s*%?\s*$"))
    values, kind = np.where(is_plain, numbers.with_point, np.nan), "number"
    if np.isnan(values).all() and not operand.blanks.all():
        dates = read_dates(operand.texts)
        values, kind = day_numbers(np.where(dates.day_first == dates.month_first, dates.day_first, np.nan)), "date"
        if np.isnan(values).all() and must_hold_one:
            example = next(filter(None, operand.texts.to_pylist()))
            raise Misuse(f'This needs a number, or a date such as "2024-01-31", but is given text such as "{example}".')
    found = Operand("date" if kind == "date" else "number", values[operand.values], errors=operand.errors)
    return found.failing(found.blanks & ~operand.blanks)


def as_logical(operand: Operand) -> Operand:
    if operand.kind == "text":
        places = pc.index_in(pc.utf8_upper(operand.texts), value_set=_TRUTHS)
        if places.null_count:
            example = operand.texts.filter(pc.is_null(places))[0].as_py()
            raise Misuse(f'This needs a condition, but is given text. Compare it, as in [column]="{example}".')
        return Operand("logical", np.array([0, 1, np.nan])[places.to_numpy()][operand.values], errors=operand.errors)
    return Operand("logical", np.abs(np.sign(operand.values)), errors=operand.errors)


def as_text(operand: Operand) -> Operand:
    if operand.kind == "text":
        return operand
    if operand.kind == "logical":
        return Operand("text", np.nan_to_num(operand.values, nan=2).astype(np.intp), _TRUTHS, operand.errors)
    distinct, places = distinct_of(operand.values)
    texts = date_texts(seconds_of(distinct)) if operand.kind == "date" else number_texts(distinct)
    return Operand("text", places, texts, operand.errors)


def distinct_of(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different values, and each row's place among them."""
    encoded = pa.array(values).dictionary_encode()
    return encoded.dictionary.to_numpy(), encoded.indices.to_numpy()


def number_texts(values: np.ndarray) -> pa.Array:
    """To Excel's fifteen digits."""
    if (np.abs(values) < 1e15).all() and not (values % 1).any():
        return pa.array(values.astype(np.int64)).cast(pa.string())
    return pa.array([f"{value + 0.0:.15G}" if value == value else "" for value in values.tolist()], pa.string())
