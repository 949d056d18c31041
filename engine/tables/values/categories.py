"""Labels to numbered levels, with different spellings of one label as one level."""

import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.wording import listed, quoted
from engine.tables.values.codes import are_codes

_TRUTH = {"true": "TRUE", "false": "FALSE"}


def written_keys(texts: pa.Array) -> pa.Array:
    """What two labels share when they differ only in what cannot be seen: padding, or Unicode form."""
    if pc.all(pc.ascii_is_alnum(texts)).as_py():
        return texts
    keys = pc.utf8_trim_whitespace(
        texts if pc.all(pc.string_is_ascii(texts)).as_py() else pc.utf8_normalize(texts, "NFKD")
    )
    if pc.any(pc.match_substring_regex(keys, r"[^\S ]|  |[\x00\x{200b}\x{feff}]")).as_py():
        for pattern, replacement in ((r"[\x00\x{200b}\x{feff}]", ""), (r"\s+", " ")):
            keys = pc.replace_substring_regex(keys, pattern, replacement)
    return keys


def level_keys(texts: pa.Array) -> pa.Array:
    """The same, and whatever their case or a final `.0`."""
    if pc.all(pc.ascii_is_alnum(texts)).as_py():
        return pc.ascii_lower(texts)
    keys = pc.utf8_lower(written_keys(texts))
    if pc.any(pc.match_substring_regex(keys, r"ς|[.,]0+$")).as_py():
        keys = pc.replace_substring_regex(pc.replace_substring(keys, "ς", "σ"), r"^(-?\d+)[.,]00?$", r"\1")
    return keys


def merge_spellings(
    texts: pa.Array, counts: np.ndarray, usable: np.ndarray, name: str | None
) -> tuple[np.ndarray, pa.Array, str, str]:
    """Each distinct text's level (-1 unless usable), the levels in order, and the spellings that were merged or not.

    A level is named by its commonest spelling. Given their column's name, codes are kept as they are written.
    """
    kept = np.flatnonzero(usable)
    level = _ranks(level_keys(texts.take(kept)))
    apart = ""
    if name is not None and len(kept) > level.max(initial=-1) + 1:
        written = written_keys(texts.take(kept))
        if are_codes(name, written, counts[kept], level):
            exact = _ranks(written)
            most_spelt = np.bincount(level[np.unique(exact, return_index=True)[1]]).argmax()
            apart, level = quoted(pc.unique(written.filter(level == most_spelt)).to_pylist(), 3), exact
    sizes = np.bincount(level)
    by_count = np.argsort(counts[kept][::-1], kind="stable") if len(sizes) < len(kept) else np.arange(len(kept))
    commonest = np.empty(len(sizes), np.intp)
    commonest[level[::-1][by_count]] = kept[::-1][by_count]  # The last assignment wins.
    levels = pc.utf8_trim_whitespace(texts.take(commonest)) if apart else _tidy(texts.take(commonest))
    level_of_text = np.full(len(texts), -1, np.int32)
    level_of_text[kept] = level
    merged = np.flatnonzero(sizes > 1)
    spellings = (texts.take(kept[level == code][:4]).to_pylist() for code in merged[:5])
    examples = (" = ".join(f'"{text}"' for text in alike) for alike in spellings)
    return level_of_text, levels, listed(examples, 5, of=len(merged)), apart


def _ranks(keys: pa.Array) -> np.ndarray:
    if pc.all(pc.ascii_is_decimal(keys)).as_py():  # So that 9 comes before 10. The spaces keep 009 apart from it.
        keys = pc.ascii_lpad(keys, pc.max(pc.binary_length(keys)).as_py())
    return pc.rank(keys, tiebreaker="dense").to_numpy().astype(np.int32) - 1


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
