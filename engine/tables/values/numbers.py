"""Numbers as people write them."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_CURRENCY_CODES = "USD|EUR|GBP|CHF|JPY|CNY|INR|AUD|CAD|NZD|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR|RUB|kr\\.?|Rs\\.?|Fr\\."
_CURRENCY = rf"[A-Z]{{0,2}}\p{{Sc}}|{_CURRENCY_CODES}"
_NUMBER = (
    # An apostrophe in front keeps Excel from taking a minus sign for a formula.
    rf"^'?(?P<lead>[-+−–( ]*)(?P<currency>{_CURRENCY}|[DC][Rr] )?(?P<sign>[-+−–( ]*)"
    r"(?P<digits>\d(?:[\d.,'’ ]*\d)?|[.,]\d+)\.?(?P<exponent>[eE][-+]?\d+)?(?P<trail>[-) ]*)"
    r"(?P<unit>[\pL%°\p{Sc}][\pL\pM/.°]{0,11}(?: \pL{1,5})?(?: ?\p{Sc})?[23]?)?(?P<end>[-) ]*)$"
)
# Unicode's classes take thirty times as long to compile, on every call.
_ASCII_NUMBER = _NUMBER.replace(r" \pL{", " [A-Za-z]{").replace(r"\pL", "A-Za-z").replace(r"\pM", "")
_WITH_POINT = r"^(\d+|[1-9]\d{0,2}([,'’ ]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})?(\.\d+)?$"
_WITH_COMMA = r"^(\d+|[1-9]\d{0,2}([.'’ ]\d{3})+)?(,\d+)?$"
_SIGNS = {"": 1.0, "+": 1.0, "-": -1.0, "()": -1.0, "(-)": -1.0}


@dataclass(frozen=True)
class Readings:
    """Some texts read with each decimal mark; NaN where a text is no number that way."""

    with_point: np.ndarray
    with_comma: np.ndarray
    affixes: pa.DictionaryArray  # The currency in front, the gap after the digits, and the unit, joined by tabs.

    @property
    def is_number(self) -> np.ndarray:
        return ~(np.isnan(self.with_point) & np.isnan(self.with_comma))

    @property
    def ambiguous(self) -> np.ndarray:
        return ~np.isnan(self.with_point) & ~np.isnan(self.with_comma) & (self.with_point != self.with_comma)

    @property
    def proven_marks(self) -> set[str]:
        """The decimal marks that some text needs in order to be a number."""
        point, comma = ~np.isnan(self.with_point), ~np.isnan(self.with_comma)
        return {mark for mark, alone in ((".", point & ~comma), (",", comma & ~point)) if alone.any()}

    def values(self, mark: str) -> np.ndarray:
        first, second = (self.with_point, self.with_comma) if mark == "." else (self.with_comma, self.with_point)
        return np.where(np.isnan(first), second, first)


def read_numbers(texts: pa.Array) -> Readings:
    tidy = pc.utf8_trim_whitespace(pc.utf8_normalize(texts, "NFKC"))
    found = pc.extract_regex(tidy, _ASCII_NUMBER if pc.all(pc.string_is_ascii(tidy)).as_py() else _NUMBER)
    part = {field.name: pc.struct_field(found, field.name).fill_null("") for field in found.type}
    marks = pc.binary_join_element_wise(part["lead"], part["sign"], part["trail"], part["end"], "").dictionary_encode()
    signs = [_SIGNS.get(re.sub("[−–]", "-", mark.replace(" ", "")), np.nan) for mark in marks.dictionary.to_pylist()]
    sign = np.array(signs)[marks.indices.to_numpy()]
    divisor = np.where(pc.equal(part["unit"], "%").to_numpy(zero_copy_only=False), 100.0, 1.0)

    def read(pattern: str, grouping: str) -> np.ndarray:
        valid = pc.and_(found.is_valid(), pc.match_substring_regex(part["digits"], pattern))
        digits = pc.replace_substring(pc.replace_substring_regex(part["digits"], grouping, ""), ",", ".")
        plain = pc.if_else(valid, pc.binary_join_element_wise(digits, part["exponent"], ""), None)
        values = plain.cast(pa.float64()).to_numpy(zero_copy_only=False) * sign / divisor
        return np.where(np.isfinite(values), values, np.nan)

    affixes = pc.binary_join_element_wise(part["currency"], part["trail"], part["unit"], "\t").dictionary_encode()
    return Readings(read(_WITH_POINT, "[,'’ ]"), read(_WITH_COMMA, "[.'’ ]"), affixes)


def read_plain_numbers(cells: pa.ChunkedArray, mark: str) -> np.ndarray | None:
    """The fast path, for a column of nothing but bare numbers and blanks; None for any other."""
    try:
        _cast(cells[:50], mark)  # A failing cast still visits every cell, so try a few first.
        values, blanks = _cast(cells, mark)
    except pa.ArrowInvalid:
        return None
    return values if np.count_nonzero(np.isfinite(values)) + blanks == len(values) > blanks else None


def _cast(cells: pa.ChunkedArray, mark: str) -> tuple[np.ndarray, int]:
    if mark == ",":
        cells = pc.replace_substring(pc.replace_substring(cells, ".", "x"), ",", ".")
    lengths = pc.binary_length(cells)
    if pc.min(lengths).as_py() == 0:
        cells = pc.if_else(pc.equal(lengths, 0), None, cells)
    return cells.cast(pa.float64()).to_numpy(), cells.null_count


def is_currency(unit: str) -> bool:
    return pc.match_substring_regex(pa.scalar(unit), f"^({_CURRENCY})$").as_py()


def is_number_text(texts: pa.ChunkedArray | pa.Array) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(pc.utf8_trim_whitespace(pc.utf8_normalize(texts, "NFKC")), _NUMBER))


def number_texts(values: np.ndarray) -> pa.Array:
    """To Excel's fifteen digits."""
    if (np.abs(values) < 1e15).all() and not (values % 1).any():
        return pa.array(values.astype(np.int64)).cast(pa.string())
    return pa.array([f"{value + 0.0:.15G}" if value == value else "" for value in values.tolist()], pa.string())
