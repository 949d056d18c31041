"""Cells among numbers that are no number, and yet hold a value that would be lost with them."""

import numpy as np

from engine.tables.values.cells import Cells
from engine.tables.values.markers import NO_ANSWER

_AMOUNT = r"\p{Sc}?\d[\d.,]*"
_BOUND_OR_RANGE = (
    rf"(?i)^(([<>]=?|[≤≥]|over|under|above|below|(more|less|fewer) than|at (least|most)|up to) ?-?{_AMOUNT}"
    rf"|{_AMOUNT} ?(\+|plus|(or|and|&) (more|less|fewer|over|under|above|below|up|older|younger))"
    rf"|{_AMOUNT} ?([-–/,;|]|to) ?{_AMOUNT}([,;|] ?\d+)*)( ?[a-z%]+)?$"
)
_MOST_STEPS_OF_A_SCALE = 12


def meaningful_strays(cells: Cells, is_number: np.ndarray) -> np.ndarray:
    """Such as "3+", "<5", "7 lb" among kilograms, or "Studio" among counts of bedrooms."""
    strays = cells.meant_as_values & ~is_number
    if not strays.any():
        return strays
    holds_value = cells.numbers.is_number | cells.matching(_BOUND_OR_RANGE)
    numbers = cells.numbers.values(".")[is_number]
    if len(numbers) <= _MOST_STEPS_OF_A_SCALE and not (numbers % 1).any():
        holds_value |= (cells.counts > 1) & ~cells.matching(NO_ANSWER)
    return strays & holds_value
