"""The functions of numbers."""

import functools
import itertools
from collections.abc import Callable

import numpy as np
import pyarrow as pa

from engine.tables.formulas.operands import Misuse, Operand, as_number, as_text, computed
from engine.tables.formulas.operators import ROUNDING

_NO_DIGITS = np.zeros(1)


def on_numbers(calculate: Callable[..., np.ndarray]) -> Callable[..., Operand]:
    def function(*operands: Operand) -> Operand:
        numbers = list(map(as_number, operands))
        return computed("number", calculate(*(number.values for number in numbers)), numbers)

    return function


def whole_below(values: np.ndarray) -> np.ndarray:
    """A number that falls short of a whole one only by rounding, as 4.35*100 does, counts as that one."""
    return np.floor(values + np.minimum(ROUNDING * np.abs(values), 1e-3))


def _to_digits(whole: Callable[[np.ndarray], np.ndarray]) -> Callable[..., np.ndarray]:
    def rounded(values: np.ndarray, digits: np.ndarray = _NO_DIGITS) -> np.ndarray:
        digits = np.trunc(np.clip(digits, -300, 300))
        up, down = 10 ** np.maximum(digits, 0), 10 ** np.maximum(-digits, 0)
        scaled = np.abs(values) * up / down
        return np.where(scaled > 2**52, values, np.copysign(whole(scaled) * down / up, values) + 0.0)

    return rounded


nearest = _to_digits(lambda values: whole_below(values + 0.5))
towards_zero = _to_digits(whole_below)
away_from_zero = _to_digits(lambda values: -whole_below(-values))


def remainder(values: np.ndarray, divisors: np.ndarray) -> np.ndarray:
    left = values - divisors * whole_below(values / divisors)
    return np.where(np.abs(left) <= ROUNDING * np.abs(values), 0.0, left)


def logarithm(values: np.ndarray, base: np.ndarray | None = None) -> np.ndarray:
    return np.log10(values) if base is None else np.log(values) / np.log(np.where(base > 0, base, np.nan))


def _across(combine: Callable[[list[np.ndarray]], np.ndarray], keeps_dates: bool) -> Callable[..., Operand]:
    """Blanks are passed over, as in Excel. If all are blank, so is the result."""

    def function(*operands: Operand) -> Operand:
        numbers = list(map(as_number, operands))
        is_date = keeps_dates and all(number.kind == "date" for number in numbers)
        return computed("date" if is_date else "number", combine([number.values for number in numbers]), numbers)

    return function


def _mean_or_sum(is_mean: bool, lines: list[np.ndarray]) -> np.ndarray:
    total, count = sum(map(np.nan_to_num, lines)), np.asarray(sum(~np.isnan(line) for line in lines))
    return total / (count if is_mean else np.sign(count))


least = _across(functools.partial(functools.reduce, np.fmin), keeps_dates=True)
greatest = _across(functools.partial(functools.reduce, np.fmax), keeps_dates=True)
total = _across(functools.partial(_mean_or_sum, False), keeps_dates=False)
average = _across(functools.partial(_mean_or_sum, True), keeps_dates=True)


def band(value: Operand, *limits: Operand) -> Operand:
    """Each limit is the first value of a band."""
    value, edges = as_number(value), list(map(as_number, limits))
    if any(len(edge.values) > 1 for edge in edges) or not (np.diff([edge.values[0] for edge in edges]) > 0).all():
        raise Misuse("The limits of the bands must be fixed values that rise, as in BAND([age], 18, 30, 65).")
    words = [as_text(edge).texts[0].as_py() for edge in edges]
    between = (f"{low} to under {high}" for low, high in itertools.pairwise(words))
    labels = pa.array([f"under {words[0]}", *between, f"{words[-1]} and over", ""])
    nudged = value.values + ROUNDING * np.abs(value.values)
    places = np.searchsorted([edge.values[0] for edge in edges], nudged, side="right")
    return Operand("text", np.where(value.blanks, len(labels) - 1, places), labels, value.errors)
