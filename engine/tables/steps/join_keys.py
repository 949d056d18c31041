"""Matching the keys of two tables as people mean them, and finding the columns that are likely to be keys."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.errors import UserError
from engine.base.wording import name_key, name_words, shortened
from engine.tables.groups import value_numbers
from engine.tables.roles import is_label, is_whole
from engine.tables.table import Column, Table
from engine.tables.values.categories import level_keys
from engine.tables.values.label_matching import match_codes, match_levels
from engine.tables.values.numbers import number_texts

_MOST_TRIED = 12
_SAMPLE = 2_000
_ID_WORDS = {"id", "key", "no", "nr", "code", "number"}

Keys = tuple[tuple[str, str], ...]


@dataclass(frozen=True, eq=False)
class Matched:
    """A number below `count` for each row's key, which is -1 for a blank, and in `mine` for one that they lack."""

    mine: np.ndarray
    theirs: np.ndarray
    count: int
    loosely: tuple[str, ...] = ()  # For each key that matched though it was spelt otherwise, an example.


def match_keys(pairs: Sequence[tuple[Column, Column]], is_earlier: bool = False) -> Matched:
    matched, *others = (_match(mine, theirs, is_earlier) for mine, theirs in pairs)
    for other in others:
        mine, theirs = (
            np.where((first < 0) | (second < 0), -1, first.astype(np.int64) * other.count + second)
            for first, second in ((matched.mine, other.mine), (matched.theirs, other.theirs))
        )
        known = np.unique(theirs[theirs >= 0])
        matched = Matched(_places(mine, known), _places(theirs, known), len(known), matched.loosely + other.loosely)
    return matched


def _places(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Of each value among the known ones, which are in order; or -1."""
    if len(known) and known[-1] - known[0] < 4 * len(values) and is_whole(known) and is_whole(values):
        size = int(known[-1] - known[0]) + 1  # Close whole numbers need no hashing.
        table = np.full(size + 2, -1, np.int32)
        table[(known - known[0] + 1).astype(np.intp)] = np.arange(len(known))
        return table.take(np.fmin(np.fmax(values - (known[0] - 1), 0), size + 1).astype(np.intp))
    return pc.index_in(pa.array(values + 0), value_set=pa.array(known + 0)).fill_null(-1).to_numpy()


def _match(mine: Column, theirs: Column, is_earlier: bool = False) -> Matched:
    if (mine.kind == "date") != (theirs.kind == "date") and mine.present.any():
        kinds = f'"{mine.name}" is a {mine.kind} column and "{theirs.name}" is a {theirs.kind} column'
        raise UserError(f"{kinds}, so they cannot be matched.", "Give both the same kind.", "steps")
    if mine.levels is None and theirs.levels is None:
        known = np.unique(theirs.values[theirs.present])
        return Matched(_places(mine.values, known), _places(theirs.values, known), len(known))
    (own_labels, own_codes), (labels, codes) = _labelled(mine), _labelled(theirs)
    places = match_levels(own_labels, labels) if is_earlier else match_codes(own_labels, labels, is_lookup=True)
    matched = Matched(np.append(places, -1)[own_codes], codes, len(labels))
    return Matched(matched.mine, codes, len(labels), _other_spelling(mine, theirs, matched))


def _labelled(column: Column) -> tuple[pa.Array, np.ndarray]:
    if column.levels is not None:
        return column.levels, column.values
    known = np.unique(column.values[column.present])
    return number_texts(known), _places(column.values, known)


def _other_spelling(mine: Column, theirs: Column, matched: Matched) -> tuple[str, ...]:
    rows = np.full((2, matched.count + 1), -1)
    for side, keys in zip(rows, (matched.mine, matched.theirs)):
        side[keys] = np.arange(len(keys))
    own, other = rows[:, :-1][:, (rows[:, :-1] >= 0).all(axis=0)]
    own_cells, other_cells = mine.cells.take(own), theirs.cells.take(other)
    if (at := pc.index(pc.equal(own_cells, other_cells), False).as_py()) < 0:
        return ()
    return (" with ".join(f'"{cells[at].as_py()[:40]}"' for cells in (own_cells, other_cells)),)


def key_words(columns: Sequence[Column], row: int) -> str:
    return ", ".join(f'"{shortened(column.cells[int(row)].as_py())}"' for column in columns)


def suggest_keys(table: Table, lookup: Table) -> Keys:
    """The pair of columns whose values match best, and more of the same name while a key still repeats."""
    sample = table.take(np.arange(0, len(table), len(table) // _SAMPLE + 1))
    own, other = (_possible_keys(side, rival) for side, rival in ((sample, lookup), (lookup, table)))
    merits = {(mine, theirs): _merit(mine, theirs) for mine in own for theirs in other}
    ranked = sorted((pair for pair, merit in merits.items() if merit > 0), key=lambda pair: -merits[pair])
    chosen = ranked[:1]
    namesakes = [pair for pair in ranked[1:] if name_key(pair[0].name) == name_key(pair[1].name)]
    while chosen and namesakes and _keys_in(chosen) < len(lookup):
        chosen.append(namesakes.pop(0))
    if len(chosen) > 1 and (_keys_in(chosen) < len(lookup) or np.mean(match_keys(chosen).mine >= 0) < 0.5):
        del chosen[1:]
    for pair in reversed(chosen[1:]):
        if _keys_in(others := [other for other in chosen if other is not pair]) == len(lookup):
            chosen = others
    return tuple((mine.name, theirs.name) for mine, theirs in chosen)


def _keys_in(pairs: list[tuple[Column, Column]]) -> int:
    return value_numbers(match_keys(pairs).theirs)[1]


def _possible_keys(table: Table, other: Table) -> list[Column]:
    columns = [column for column in table.columns if is_label(column) or column.kind == "date"]
    columns.sort(key=lambda column: (not other.has(column.name), _ID_WORDS.isdisjoint(name_words(column.name))))
    return columns[:_MOST_TRIED]


def _merit(mine: Column, theirs: Column) -> float:
    if (mine.kind == "date") != (theirs.kind == "date") or not mine.present.any():
        return 0.0
    own, other = set(name_words(mine.name)), set(name_words(theirs.name))
    likeness = len(own & other) / max(len(own | other), 1)
    if not likeness and "number" in (mine.kind, theirs.kind):  # Small whole numbers match by chance.
        if _ID_WORDS.isdisjoint(other):
            return 0.0
    elif not likeness and mine.levels is not None and theirs.levels is not None and len(theirs.levels) > _SAMPLE:
        some = mine.levels.take(mine.values[mine.present][:200])  # Matching every label would be slow.
        if not pc.any(pc.is_in(pc.utf8_lower(theirs.levels), value_set=level_keys(some))).as_py():
            return 0.0
    found = float(np.mean(_match(mine, theirs).mine[mine.present] >= 0))
    variety = mine.distinct / (mine.distinct + 5)
    return found * variety * (0.3 + likeness) * (0.5 + theirs.distinct / len(theirs.values)) if found >= 0.2 else 0.0
