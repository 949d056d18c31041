"""Labels to numbered levels, with different spellings of one label as one level."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.wording import listed

_TRUTH = {"true": "TRUE", "false": "FALSE"}


def level_keys(texts: pa.Array) -> pa.Array:
    """What two labels share when they differ only in case, padding, Unicode form or a final `.0`."""
    if pc.all(pc.ascii_is_alnum(texts)).as_py():
        return pc.ascii_lower(texts)
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.utf8_normalize(texts, "NFKD")
    keys = pc.utf8_lower(pc.utf8_trim_whitespace(texts))
    if pc.any(pc.match_substring_regex(keys, r"[^\S ]|  |[\x00\x{200b}\x{feff}ßς]|[.,]0+$")).as_py():
        for pattern, replacement in ((r"[\x00\x{200b}\x{feff}]", ""), (r"\s+", " "), ("ς", "σ")):
            keys = pc.replace_substring_regex(keys, pattern, replacement)
        keys = pc.replace_substring_regex(keys, r"^(-?\d+)[.,]00?$", r"\1")
    return keys


def merge_spellings(texts: pa.Array, counts: np.ndarray, usable: np.ndarray) -> tuple[np.ndarray, pa.Array, str]:
    """Each distinct text's level (-1 unless usable), the levels in order, and the spellings that were merged.

    A level is named by its commonest spelling.
    """
    kept = np.flatnonzero(usable)
    keys = level_keys(texts.take(kept))
    if pc.all(pc.ascii_is_decimal(keys)).as_py():  # So that 9 comes before 10.
        keys = pc.ascii_lpad(keys, pc.max(pc.binary_length(keys)).as_py())
    level = pc.rank(keys, tiebreaker="dense").to_numpy().astype(np.int32) - 1
    sizes = np.bincount(level)
    by_count = np.argsort(counts[kept][::-1], kind="stable") if len(sizes) < len(kept) else np.arange(len(kept))
    commonest = np.empty(len(sizes), np.intp)
    commonest[level[::-1][by_count]] = kept[::-1][by_count]  # The last assignment wins.
    levels = _tidy(texts.take(commonest))
    level_of_text = np.full(len(texts), -1, np.int32)
    level_of_text[kept] = level
    merged = np.flatnonzero(sizes > 1)
    spellings = (texts.take(kept[level == code][:4]).to_pylist() for code in merged[:5])
    examples = (" = ".join(f'"{text}"' for text in alike) for alike in spellings)
    return level_of_text, levels, listed(examples, 5, of=len(merged))


def _tidy(levels: pa.Array) -> pa.Array:
    levels = pc.utf8_trim_whitespace(levels)
    if pc.any(pc.ends_with(levels, "0")).as_py() and pc.any(pc.match_substring(levels, ".0")).as_py():
        levels = pc.replace_substring_regex(levels, r"^(-?\d+)\.00?$", r"\1")
    if len(levels) <= 2 and all(label.lower() in _TRUTH for label in levels.to_pylist()):
        return pa.array([_TRUTH[label.lower()] for label in levels.to_pylist()], pa.string())
    if pc.all(pc.string_is_ascii(levels)).as_py() is False:
        return pa.array([unicodedata.normalize("NFC", label) for label in levels.to_pylist()], pa.string())
    return levels


def near_twins(levels: pa.Array) -> list[str]:
    """Labels that are another one with a stop or a comma after it. They may be the same, so the user is told."""
    ends = pc.or_(pc.ends_with(levels, "."), pc.ends_with(levels, ","))
    punctuated = levels.filter(ends)
    if not len(punctuated):
        return []
    bare = level_keys(pc.utf8_rtrim(punctuated, ".,"))
    return punctuated.filter(pc.is_in(bare, value_set=level_keys(levels))).to_pylist()


def match_levels(labels: pa.Array, known: pa.Array) -> np.ndarray:
    """The position of each label among the known ones, or -1."""
    keys, known_keys = level_keys(labels), level_keys(known)
    exact = pc.index_in(keys, value_set=known_keys)
    # Excel drops a code's leading zeros when it saves a CSV. Match without them where that leaves no doubt.
    bare, known_bare = (pc.replace_substring_regex(side, r"^0+(\d+)$", r"\1") for side in (keys, known_keys))
    if pc.count_distinct(known_bare).as_py() == len(known):
        exact = pc.coalesce(exact, pc.index_in(bare, value_set=known_bare))
    return exact.fill_null(-1).to_numpy()


def find_label(label: str, known: Sequence[str]) -> int:
    return int(match_levels(pa.array([label]), pa.array(known))[0])
