"""Arithmetic, comparison and the joining of text."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.formulas.operands import Misuse, Operand, as_number, as_text, computed, with_errors_of
from engine.tables.groups import group_numbers
from engine.tables.values.categories import level_keys

# Numbers this close are equal, so that 0.1+0.2 is 0.3 as it is in a spreadsheet.
ROUNDING = 2.0**-48
MOST_LETTERS_IN_A_CELL, MOST_LETTERS_IN_A_COLUMN = 32_767, 1_000_000_000


def arithmetic(operation: Callable[..., np.ndarray], left: Operand, right: Operand) -> Operand:
    left, right = as_number(left), as_number(right)
    dates = left.kind == "date", right.kind == "date"
    is_date = (operation is np.add and sum(dates) == 1) or (operation is np.subtract and dates == (True, False))
    values = operation(left.values, right.values)
    if operation is np.power:  # NumPy makes 1 of a blank to the power 0.
        values = values + 0 * left.values + 0 * right.values
    elif operation is np.subtract and all(dates):  # Day numbers are too large to hold the hours exactly.
        values = np.round(values * 86_400, 3) / 86_400
    return computed("date" if is_date else "number", values, (left, right))


def order_of(left: Operand, right: Operand, only_equality: bool) -> Operand:
    """-1, 0 or 1, and blank where a number to compare is. Text is compared as categories are, whatever its case."""
    if left.is_nothing or right.is_nothing:
        return computed("number", 1.0 * right.blanks - left.blanks, (left, right))
    if {left.kind, right.kind} in ({"text"}, {"text", "logical"}):
        left, right = as_text(left), as_text(right)
        keys = level_keys(pa.concat_arrays([left.texts, right.texts]))
        ranks = pc.rank(keys, tiebreaker="dense").to_numpy().astype(float)
        order = np.sign(ranks[left.values] - ranks[len(left.texts) + right.values])
        return computed("number", order, (left, right))
    must_be_numbers = not only_equality or "date" in (left.kind, right.kind)
    first, second = as_number(left, must_be_numbers), as_number(right, must_be_numbers)
    gap = first.values - second.values
    order = np.sign(gap) * (np.abs(gap) > ROUNDING * np.abs(first.values))
    if only_equality:  # Text that is no number equals none.
        return computed("number", np.where(first.errors | second.errors, 1, order), (left, right))
    return computed("number", order, (first, second))


def compared(test: np.ufunc, left: Operand, right: Operand) -> Operand:
    order = order_of(left, right, test in (np.equal, np.not_equal))
    return Operand("logical", test(order.values, 0) + 0 * order.values, errors=order.errors)


def require_room_for(lengths: np.ndarray) -> None:
    if lengths.max() > MOST_LETTERS_IN_A_CELL or lengths.sum() > MOST_LETTERS_IN_A_COLUMN:
        limits = f"{MOST_LETTERS_IN_A_CELL:,} characters in a cell, or {MOST_LETTERS_IN_A_COLUMN:,} in a column"
        raise Misuse(f"This text would pass the limit of {limits}.")


def combinations(codes: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """A row that shows each combination of these places, and each row's combination."""
    places, examples = group_numbers([own for own in codes if len(own) > 1], max(map(len, codes), default=1))
    return examples, places


def on_rows(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return values[rows % len(values)]


def joined(*operands: Operand) -> Operand:
    parts = list(map(as_text, operands))
    rows, places = combinations([part.values for part in parts])
    taken = [on_rows(part.values, rows) for part in parts]
    lengths = (pc.utf8_length(part.texts).to_numpy().astype(np.int64)[own] for part, own in zip(parts, taken))
    require_room_for(np.asarray(sum(lengths))[places])
    texts = pc.binary_join_element_wise(*(part.texts.take(own) for part, own in zip(parts, taken)), "")
    return with_errors_of(Operand("text", places, texts), parts)


_ARITHMETIC = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power}
_TESTS = {"=": np.equal, "<>": np.not_equal, "<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
OPERATORS: dict[str, Callable[[Operand, Operand], Operand]] = {
    **{sign: partial(arithmetic, operation) for sign, operation in _ARITHMETIC.items()},
    **{sign: partial(compared, test) for sign, test in _TESTS.items()},
    "&": joined,
}
