"""Codes that only look like numbers: 00123, a long account number, part 7E10, task 1.10."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.wording import name_words
from engine.tables.roles import is_whole

PADDED_OR_LONG = r"^\s*'?(0\d+|\d{16,})\s*$"
# A program that means a power of ten gives it a sign or a point. "1e3" is how a person writes one.
LIKE_AN_EXPONENT = r"^\s*(\d+E\d+|\d\d+e\d+)\s*$"
LIKE_A_TENTH_PART = r"^\s*\d+\.[1-9]0\s*$"
_PART = r"^\s*(\d+(\.(0|[1-9]\d?))?)?\s*$"
_LEAST_OF_LENGTH = np.array([-np.inf, -np.inf, *10.0 ** np.arange(1, 15), np.inf])  # The least value that needs it.
_PART_WORDS = {"version", "release", "section", "clause", "chapter", "task", "wbs", "code", "id", "key", "ref", "icd"}


def would_lose_digits(cells: pa.ChunkedArray | pa.Array, values: np.ndarray) -> bool:
    """Whether reading these whole numbers as numbers would lose leading zeros or digits."""
    if not is_whole(values[:100]):
        return False
    # A cell can only hide a zero or a digit if it is longer than its value needs.
    lengths = np.asarray(pc.binary_length(cells))
    suspect = (values < _LEAST_OF_LENGTH.take(lengths, mode="clip")) | (lengths > 15)
    return bool(
        suspect.any()
        and is_whole(values)
        and pc.any(pc.match_substring_regex(cells.filter(suspect), PADDED_OR_LONG)).as_py()
    )


def has_false_exponents(cells: pa.ChunkedArray | pa.Array, values: np.ndarray) -> bool:
    if not is_whole(values[:100]) or pc.all(is_digits := pc.ascii_is_decimal(cells)).as_py() or not is_whole(values):
        return False
    others = cells.filter(pc.invert(is_digits))
    if not pc.any(pc.match_substring_regex(others, LIKE_AN_EXPONENT)).as_py():
        return False
    return not pc.any(pc.match_substring_regex(others, r"\.\d+[eE]|[eE][-+]")).as_py()


def numbers_parts(name: str, cells: pa.ChunkedArray | pa.Array, values: np.ndarray) -> bool:
    """Whether 1.10 stands beside 1.1 as the tenth part of 1. Prices may be written both ways too, but not in a run."""
    words = name_words(name)
    is_named_so = 0 < len(words) <= 2 and words[-1] in _PART_WORDS
    if not (is_named_so or pc.all(pc.match_substring_regex(cells[:200], _PART)).as_py()) or is_whole(values):
        return False
    tenths = pc.unique(cells.filter(pc.ends_with(cells, "0")))
    if not len(tenths := tenths.filter(pc.match_substring_regex(tenths, LIKE_A_TENTH_PART))):
        return False
    written = pc.utf8_trim_whitespace(pc.unique(cells))
    texts = set(written.to_pylist())
    if not any(text.strip()[:-1] in texts for text in tenths.to_pylist()):
        return False
    parts = [text.split(".") for text in written.filter(pc.match_substring_regex(written, r"^\d+\.\d\d+$")).to_pylist()]
    return is_named_so or all(part[0] != "0" and f"{whole}.{int(part) - 1}" in texts for whole, part in parts)
