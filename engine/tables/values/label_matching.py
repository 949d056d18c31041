"""Finding the labels of one file among those of another."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.values.categories import level_keys, written_keys
from engine.tables.values.codes import are_mixed_case_ids, are_of_one_case, are_padded
from engine.tables.values.veils import VEIL, all_veiled, veiled


def without_leading_zeros(keys: pa.Array) -> pa.Array:
    """Excel drops them from a code when it saves a CSV."""
    return pc.replace_substring_regex(keys, r"^0+(\d+)$", r"\1")


def has_twins(keys: pa.Array) -> bool:
    return pc.count_distinct(keys).as_py() < len(keys)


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
