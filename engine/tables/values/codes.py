"""Telling codes, in which a capital or a last zero means something, from words that are spelt in several ways."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.wording import name_words

_ID_WORDS = {"id", "ids", "key", "uuid", "guid", "token", "hash", "ref"}
_MOST_SLIPS = 0.2  # Of the rows that have a twin, the share that may be spelt the rarer way by mistake.
_SAMPLE = 2_000


def are_codes(name: str, written: pa.Array, counts: np.ndarray, level: np.ndarray) -> bool:
    """`level` is what each spelling would be if its case and a final `.0` were ignored."""
    encoded = written.dictionary_encode()
    texts, places = encoded.dictionary, encoded.indices.to_numpy()
    counts, levels = np.bincount(places, counts), np.empty(len(texts), np.intp)
    levels[places] = level
    has_twin = np.bincount(levels)[levels] > 1
    if (has_twin & _matching(texts, r"^-?\d+[.,]0+$")).any() and _matching(texts, r"^\pL?\d+[.,]\d*[1-9]0*$").any():
        return True  # Beside 250.1, both 250 and 250.0 may be codes.
    if not (has_twin := has_twin & _matching(texts, r"^[^ @]*\pL[^ @]*$")).any():
        return False
    is_mixed = _has_inner_capitals(texts)
    is_plainly_so = is_mixed.mean() >= 0.5 and np.bincount(levels, is_mixed).max() > 1
    if is_plainly_so or not _ID_WORDS.isdisjoint(name_words(name)[-1:]):
        return True
    commonest = np.zeros(levels.max() + 1)
    np.maximum.at(commonest, levels[has_twin], counts[has_twin])
    are_slips = 1 - commonest.sum() / counts[has_twin].sum() <= _MOST_SLIPS
    are_like_codes = (has_twin & _matching(texts, r"\d")).any() or (
        is_mixed[has_twin].any() and is_mixed.mean() >= 0.25
    )
    return bool(are_like_codes and not are_slips)


def are_mixed_case_ids(*sides: pa.Array) -> bool:
    """Such as aBcDe, which nobody comes to by holding down a key."""
    return all(_has_inner_capitals(labels[:_SAMPLE]).mean() >= 0.5 for labels in sides)


def are_of_one_case(labels: pa.Array) -> bool:
    return any(pc.all(pc.equal(labels, cased(labels))).as_py() for cased in (pc.utf8_lower, pc.utf8_upper))


def are_padded(labels: pa.Array) -> bool:
    """With zeros, to one width."""
    return pc.count_distinct(pc.binary_length(labels)).as_py() == 1 and pc.any(pc.starts_with(labels, "0")).as_py()


def _has_inner_capitals(texts: pa.Array) -> np.ndarray:
    is_mixed = _matching(texts, r"^[^ @]+$")
    for cased in (pc.utf8_lower, pc.utf8_upper, pc.utf8_title, pc.utf8_capitalize):
        is_mixed = is_mixed & np.asarray(pc.not_equal(texts, cased(texts)))
    return is_mixed


def _matching(texts: pa.Array, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(texts, pattern))
