"""Codes that only look like numbers: 00123, a long account number, part 7E10."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

PADDED_OR_LONG = r"^\s*'?(0\d+|\d{16,})\s*$"
# A program that means a power of ten gives it a sign or a point. "1e3" is how a person writes one.
LIKE_AN_EXPONENT = r"^\s*(\d+E\d+|\d\d+e\d+)\s*$"


def would_lose_digits(cells: pa.ChunkedArray | pa.Array, values: np.ndarray) -> bool:
    """Whether reading these whole numbers as numbers would lose leading zeros or digits."""
    if _has_fractions(values):
        return False
    # A cell can only hide a zero or a digit if it is longer than its value needs.
    needed = np.searchsorted(10.0 ** np.arange(1, 15), values, side="right") + 1
    suspect = np.asarray(pc.binary_length(cells)) > needed
    return bool(suspect.any() and pc.any(pc.match_substring_regex(cells.filter(suspect), PADDED_OR_LONG)).as_py())


def has_false_exponents(cells: pa.ChunkedArray | pa.Array, values: np.ndarray) -> bool:
    if _has_fractions(values) or pc.all(is_digits := pc.ascii_is_decimal(cells)).as_py():
        return False
    others = cells.filter(pc.invert(is_digits))
    if not pc.any(pc.match_substring_regex(others, LIKE_AN_EXPONENT)).as_py():
        return False
    return not pc.any(pc.match_substring_regex(others, r"\.\d+[eE]|[eE][-+]")).as_py()


def _has_fractions(values: np.ndarray) -> bool:
    return bool((values[:100] % 1 > 0).any() or (np.floor(values) < values).any())
