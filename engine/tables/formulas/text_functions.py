"""The functions of text. Each works once on every different text, and a blank is the empty text."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.formulas.conversions import as_number, as_text
from engine.tables.formulas.operands import Operand, computed, distinct_of, on_rows
from engine.tables.formulas.operators import combinations, require_room_for

Kernel = Callable[..., pa.Array | None]  # From texts and one value of each setting. None, or a null, is an error.
_LONGEST = 1_000_000


def on_text(kernel: Kernel, settings: str = "", gives_text: bool = True, subject: int = 0) -> Callable[..., Operand]:
    """`settings` has a "t" or an "n" for each other argument: text or a whole number. Arrow takes one at a time."""

    def function(*operands: Operand) -> Operand:
        text, others = as_text(operands[subject]), [*operands[:subject], *operands[subject + 1 :]]
        others = [as_text(other) if kind == "t" else as_number(other) for kind, other in zip(settings, others)]
        choices = [_choices(other) for other in others]
        setting_rows, setting_of_row = combinations([places for _, places in choices])
        rows, places = combinations([setting_of_row, text.values])
        order = np.argsort(own := on_rows(setting_of_row, rows), kind="stable")
        form, results, is_blank = pa.string() if gives_text else pa.float64(), [], []
        for row, members in zip(setting_rows, np.split(order, np.flatnonzero(np.diff(own[order])) + 1)):
            values = [options[on_rows(which, row)] for options, which in choices]
            result = None if None in values else kernel(text.texts.take(on_rows(text.values, rows[members])), *values)
            results.append(pa.nulls(len(members), form) if result is None else result.cast(form))
            is_blank.append(np.full(len(members), None in values))
        found, places = pa.concat_arrays(results), np.argsort(order)[places]
        errors = (np.asarray(pc.is_null(found)) & ~np.concatenate(is_blank))[places]
        if gives_text:
            return Operand("text", places, found.fill_null("")).failing(errors).made_from([text, *others])
        numbers = Operand("number", found.to_numpy(zero_copy_only=False)[places])
        return numbers.failing(errors).made_from([text, *others])

    return function


def _choices(setting: Operand) -> tuple[list[Any], np.ndarray]:
    if setting.kind == "text":
        return setting.texts.to_pylist(), setting.values
    distinct, places = distinct_of(np.trunc(np.clip(setting.values, -1, _LONGEST)))
    return [int(value) if value == value else None for value in distinct.tolist()], places


def left(texts: pa.Array, count: int = 1) -> pa.Array | None:
    return middle(texts, 1, count)


def right(texts: pa.Array, count: int = 1) -> pa.Array | None:
    return pc.utf8_slice_codeunits(texts, -count) if count > 0 else middle(texts, 1, count)


def middle(texts: pa.Array, start: int, count: int) -> pa.Array | None:
    return pc.utf8_slice_codeunits(texts, start - 1, start - 1 + count) if start > 0 and count >= 0 else None


def trimmed(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(pc.utf8_trim(texts, " "), " +", " ")


def substituted(texts: pa.Array, old: str, new: str) -> pa.Array:
    if not old:
        return texts
    counts = pc.count_substring(texts, old).to_numpy().astype(np.int64)
    require_room_for(pc.utf8_length(texts).to_numpy() + counts * (len(new) - len(old)))
    return pc.replace_substring(texts, old, new)


def _literally(text: str) -> str:
    return "".join(f"\\x{{{ord(letter):x}}}" for letter in text)


def _place_of(pattern: str, texts: pa.Array, start: int) -> pa.Array | None:
    if start < 1:
        return None
    found = pc.extract_regex(pc.utf8_slice_codeunits(texts, start - 1), f"(?s)^(?P<before>.*?){pattern}")
    places = pc.add(pc.utf8_length(pc.struct_field(found, "before")), start)
    return pc.if_else(pc.less_equal(places, pc.utf8_length(texts)), places, None)


def find(texts: pa.Array, sought: str, start: int = 1) -> pa.Array | None:
    return _place_of(_literally(sought), texts, start)


def search(texts: pa.Array, sought: str, start: int = 1) -> pa.Array | None:
    """In any case. A ? stands for any letter and a * for any run of them, unless a ~ comes first."""
    wild = {"?": ".", "*": ".*"}
    parts = (wild.get(part) or _literally(part[-1]) for part in re.findall(r"(?s)~[?*~]|.", sought))
    return _place_of(f"(?i:{''.join(parts)})", texts, start)


def exact(first: Operand, second: Operand) -> Operand:
    first, second = as_text(first), as_text(second)
    keys = pa.concat_arrays([first.texts, second.texts]).dictionary_encode().indices.to_numpy()
    return computed("logical", 1.0 * (keys[first.values] == keys[len(first.texts) + second.values]), (first, second))


def value_of(text: Operand) -> Operand:
    return as_number(text, must_hold_one=False)
