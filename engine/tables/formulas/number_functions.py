"""The functions of numbers."""

import functools
import itertools
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyarrow as pa

from engine.tables.formulas.conversions import as_number, as_text
from engine.tables.formulas.operands import ROUNDING, Misuse, Operand, OperandKind, common_kind, computed, slack

_NO_DIGITS = np.zeros(1)


def on_numbers(calculate: Callable[..., np.ndarray], rounds: bool = False) -> Callable[..., Operand]:
    def function(*operands: Operand) -> Operand:
        numbers, own = list(map(as_number, operands)), {"is_earlier": operands[0].is_earlier} if rounds else {}
        return computed("number", calculate(*(number.values for number in numbers), **own), numbers)

    return function


def whole_below(values: np.ndarray, is_earlier: bool) -> np.ndarray:
    """A number that falls short of a whole one only by rounding, as 4.35*100 does, counts as that one."""
    whole = np.floor(values + np.minimum(ROUNDING * np.abs(values), 1e-3))
    rows = np.flatnonzero(whole > values)
    whole[rows] = np.floor(values[rows] + np.minimum(slack(values[rows], is_earlier), 1e-3))
    return whole


def _to_digits(whole: Callable[[np.ndarray, bool], np.ndarray]) -> Callable[..., np.ndarray]:
    def rounded(values: np.ndarray, digits: np.ndarray = _NO_DIGITS, *, is_earlier: bool) -> np.ndarray:
        digits = np.trunc(np.clip(digits, -300, 300))
        up, down = 10 ** np.maximum(digits, 0), 10 ** np.maximum(-digits, 0)
        scaled = np.abs(values) * up / down
        return np.where(scaled > 2**52, values, np.copysign(whole(scaled, is_earlier) * down / up, values) + 0.0)

    return rounded


nearest = _to_digits(lambda values, is_earlier: whole_below(values + 0.5, is_earlier))
towards_zero = _to_digits(whole_below)
away_from_zero = _to_digits(lambda values, is_earlier: -whole_below(-values, is_earlier))


def remainder(values: np.ndarray, divisors: np.ndarray, is_earlier: bool) -> np.ndarray:
    left = values - divisors * whole_below(values / divisors, is_earlier)
    return np.where(np.abs(left) <= slack(values, is_earlier), 0.0, left)


def logarithm(values: np.ndarray, base: np.ndarray | None = None) -> np.ndarray:
    return np.log10(values) if base is None else np.log(values) / np.log(np.where(base > 0, base, np.nan))


def _passing_over_text(operand: Operand) -> Operand:
    """As numbers, with a blank for each cell that holds none."""
    if operand.kind != "text":
        return operand
    if operand.numbers is None:
        return as_number(operand)
    number = as_number(operand, must_hold_one=False)
    return Operand(number.kind, np.where(number.errors | operand.blanks, np.nan, number.values)).made_from([operand])


def number_or_zero(operand: Operand) -> Operand:
    number = _passing_over_text(operand) if operand.kind != "text" or operand.numbers is not None else None
    values = np.zeros(len(operand.values)) if number is None else np.nan_to_num(number.values)
    kind: OperandKind = "time" if operand.kind == "time" else "number"
    return Operand(kind, np.where(operand.guessed, 0.0, values), errors=operand.errors)


def _across(combine: Callable[[list[np.ndarray]], np.ndarray], *operands: Operand) -> Operand:
    """Blanks and cells of text are passed over, as in Excel. If there is nothing else, the result is blank."""
    numbers = list(map(_passing_over_text, operands))
    kind = common_kind({"number" if number.kind == "logical" else number.kind for number in numbers})
    return as_number(computed(kind, combine([number.values for number in numbers]), numbers))


def _mean_or_sum(is_mean: bool, lines: list[np.ndarray]) -> np.ndarray:
    total, count = sum(map(np.nan_to_num, lines)), np.asarray(sum(~np.isnan(line) for line in lines))
    return total / (count if is_mean else np.sign(count))


least = functools.partial(_across, functools.partial(functools.reduce, np.fmin))
greatest = functools.partial(_across, functools.partial(functools.reduce, np.fmax))


def average(*operands: Operand) -> Operand:
    numbers = list(map(_passing_over_text, operands))
    mean = _across(functools.partial(_mean_or_sum, True), *numbers)
    return mean if mean.is_earlier else mean.failing(functools.reduce(np.logical_and, (one.blanks for one in numbers)))


def total(*operands: Operand) -> Operand:
    result = _across(functools.partial(_mean_or_sum, False), *map(_without_guessed_zeros, operands))
    return replace(result, kind="number") if result.kind == "date" else result


def _without_guessed_zeros(operand: Operand) -> Operand:
    """The sum is the same whether such a term is unknown or zero, as a blank price times a quantity is."""
    if operand.kind == "text" or not operand.guessed.any():
        return operand
    is_idle = operand.guessed & (operand.values == 0)
    return replace(operand, values=np.where(is_idle, np.nan, operand.values), guessed=operand.guessed & ~is_idle)


def band(value: Operand, *limits: Operand) -> Operand:
    """Each limit is the first value of a band."""
    value, edges = as_number(value), list(map(as_number, limits))
    if any(len(edge.values) > 1 for edge in edges) or not (np.diff([edge.values[0] for edge in edges]) > 0).all():
        raise Misuse("The limits of the bands must be fixed values that rise, as in BAND([age], 18, 30, 65).")
    words = [as_text(edge).texts[0].as_py() for edge in edges]
    between = (f"{low} to under {high}" for low, high in itertools.pairwise(words))
    labels = pa.array([f"under {words[0]}", *between, f"{words[-1]} and over", ""])
    nudged = value.values + slack(value.values, value.is_earlier)
    places = np.searchsorted([edge.values[0] for edge in edges], nudged, side="right")
    return Operand("text", np.where(value.blanks, len(labels) - 1, places), labels).made_from([value])
