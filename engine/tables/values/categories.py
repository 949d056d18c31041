"""Labels to numbered levels, with different spellings of one label as one level."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.wording import listed, quoted
from engine.tables.values.codes import are_codes, are_mixed_case_ids, are_of_one_case, are_padded
from engine.tables.values.veils import VEIL, all_veiled, veiled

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


def without_leading_zeros(keys: pa.Array) -> pa.Array:
    """Excel drops them from a code when it saves a CSV."""
    return pc.replace_substring_regex(keys, r"^0+(\d+)$", r"\1")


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


def has_twins(keys: pa.Array) -> bool:
    return pc.count_distinct(keys).as_py() < len(keys)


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
    """The position of each label among the known ones, or -1. Another spelling matches where that leaves no doubt."""
    keys, known_keys = level_keys(labels), level_keys(known)
    places = pc.index_in(keys, value_set=known_keys)
    bare, known_bare = map(without_leading_zeros, (keys, known_keys))
    if not has_twins(known_bare):
        places = pc.coalesce(places, pc.index_in(bare, value_set=known_bare))
    elif has_twins(known_keys):
        counts = pc.value_counts(known_keys)
        is_doubtful = pc.is_in(keys, value_set=counts.field("values").filter(pc.greater(counts.field("counts"), 1)))
        places = pc.if_else(is_doubtful, pc.index_in(written_keys(labels), value_set=written_keys(known)), places)
    if pc.any(pc.starts_with(known, VEIL)).as_py():
        for form, own in enumerate((bare, keys, written_keys(labels))):
            if pc.any(pc.starts_with(known, f"{VEIL}{form}")).as_py():
                places = pc.coalesce(pc.index_in(all_veiled(own, form), value_set=known), places)
    return places.fill_null(-1).to_numpy()


def veils_for(known: pa.Array) -> dict[str, str]:
    """For each label, what `match_levels` takes for it: the digest of its loosest form that no other label shares."""
    keys = level_keys(known)
    forms = [form.to_pylist() for form in (without_leading_zeros(keys), keys, written_keys(known))]
    loosest, counts = int(len(set(forms[0])) < len(known)), Counter(forms[1])
    chosen = (2 if counts[key] > 1 else loosest for key in forms[1])
    return {label: veiled(forms[form][at], form) for at, (label, form) in enumerate(zip(known.to_pylist(), chosen))}


def match_codes(labels: pa.Array, known: pa.Array, is_lookup: bool = False) -> np.ndarray:
    """As `match_levels`, but spellings that either file keeps apart stay apart.

    A lookup that writes all its codes one way shows that the other file's spellings are only careless.
    """
    places = pc.index_in(labels, value_set=known).fill_null(-1).to_numpy().copy()
    if not len(rest := np.flatnonzero(places < 0)):
        return places
    places[rest] = match_levels(labels.take(rest), known)
    if not len(rest := rest[places[rest] >= 0]):
        return places
    own, other = written_keys(labels.take(rest)), written_keys(known.take(places[rest]))
    only_case = np.asarray(pc.equal(pc.utf8_lower(own), pc.utf8_lower(other)))
    keys, known_keys = level_keys(labels), level_keys(known)
    is_one_case, is_one_width = (is_lookup and test(known) for test in (are_of_one_case, are_padded))
    keeps_case = has_twins(known_keys) or (has_twins(keys) and not is_one_case) or are_mixed_case_ids(labels, known)
    keeps_zeros = has_twins(known_keys) or (has_twins(without_leading_zeros(keys)) and not is_one_width)
    places[rest[np.asarray(pc.not_equal(own, other)) & np.where(only_case, keeps_case, keeps_zeros)]] = -1
    return places


def find_label(label: str, known: Sequence[str]) -> int:
    return int(match_levels(pa.array([label]), pa.array(known))[0])
