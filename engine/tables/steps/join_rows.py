"""Which rows of the other table each row of a join takes."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import counted, listed
from engine.study.steps import Join
from engine.tables.keys import as_keys_of_a_join, as_written
from engine.tables.moments import last_moments
from engine.tables.steps.join_keys import Matched, key_words, match_keys
from engine.tables.table import Column, Table

_IF_REPEATED = "Say what to take of them: the count, sum, mean or latest (--when-repeated), or add a key."


@dataclass(frozen=True, eq=False)
class Spans:
    """For each row here, its rows there are `order[start:end]`, the latest last."""

    matched: Matched
    order: np.ndarray
    start: np.ndarray
    end: np.ndarray
    gaps: np.ndarray  # NaN for a row with no key or no date, and 0 for any other.

    @property
    def last(self) -> np.ndarray:
        return np.append(self.order, -1)[np.where(self.end > self.start, self.end - 1, -1)]


def lookup_of(table: Table, join: Join) -> Table:
    if join.table not in table.lookups:
        raise UserError(f'The table "{join.table}" is missing.', "Choose it again (--join).", "steps")
    return table.lookups[join.table]


def key_columns(table: Table, join: Join, side: int) -> list[Column]:
    return [table.column(pair[side], "steps") for pair in join.keys]


def matched_keys(table: Table, join: Join, is_earlier: bool = False) -> Matched:
    lookup = lookup_of(table, join)
    pairs = list(zip(key_columns(table, join, 0), key_columns(lookup, join, 1)))
    if is_earlier:
        return match_keys(pairs, is_earlier)
    matched = match_keys(pairs := [as_keys_of_a_join((table, lookup), pair) for pair in pairs])
    if join.repeats or not _disagreeing(lookup, join, matched).any():
        return matched
    # Rows that say different things are of different keys, if the lookup spells those differently.
    return match_keys([(as_written(a), as_written(b)) if b.levels is not None else (a, b) for a, b in pairs])


def row_of_each_key(matched: Matched) -> np.ndarray:
    rows = np.full(matched.count + 1, -1)
    rows[matched.theirs] = np.arange(len(matched.theirs))
    rows[-1] = -1
    return rows


def _disagreeing(lookup: Table, join: Join, matched: Matched) -> np.ndarray:
    """For each row there, whether it is wanted and another of its key says something else."""
    chosen, differs = row_of_each_key(matched)[matched.theirs], np.zeros(len(lookup), bool)
    if len(others := np.flatnonzero((matched.theirs >= 0) & (chosen != np.arange(len(lookup))))):
        others = others[np.isin(matched.theirs[others], matched.mine)]
        for theirs, _ in join.columns:
            first, second = (lookup.column(theirs, "steps").values[rows] for rows in (others, chosen[others]))
            differs[others] |= (first != second) & ~(np.isnan(first) & np.isnan(second))
    return differs


def only_rows(lookup: Table, join: Join, matched: Matched) -> np.ndarray:
    """Each row's one row there, or -1. Rows there that say the same count as one."""
    if (differs := _disagreeing(lookup, join, matched)).any():
        row, keys = int(differs.argmax()), len(np.unique(matched.theirs[differs]))
        rows = listed(lookup.sheet_rows[matched.theirs == matched.theirs[row]], 4)
        example = f"{key_words(key_columns(lookup, join, 1), row)} is in rows {rows}"
        message = f'"{join.table}" has repeated keys: {counted(keys, "key has", "keys have")} several rows ({example}).'
        raise UserError(message, _IF_REPEATED, "repeats")
    return row_of_each_key(matched).take(matched.mine)


def spans_of(table: Table, join: Join, matched: Matched, is_earlier: bool = False) -> Spans:
    lookup = lookup_of(table, join)
    # A day's row is known once the day is over, unless the user says that the same date counts.
    is_at_end = bool(join.known_by) and not (join.includes_same_time or is_earlier)
    dates = _times(lookup, join.dated_by, is_at_end) if join.dated_by else np.zeros(len(lookup))
    # A row with no date may have come at any time: it is never the latest, and never surely known.
    usable = np.flatnonzero((matched.theirs >= 0) & ~(np.isnan(dates) & bool(join.known_by)))
    moments, ranks = np.unique(np.nan_to_num(dates[usable], nan=-np.inf), return_inverse=True)
    slots = matched.theirs[usable].astype(np.int64) * len(moments) + ranks
    order = np.argsort(slots, kind="stable")
    bounds = np.searchsorted(slots[order], np.arange(matched.count + 1) * len(moments))
    start, end = (np.append(side, 0)[matched.mine] for side in (bounds[:-1], bounds[1:]))
    if join.known_by:
        _require_same_kind(table.column(join.known_by, "steps"), lookup.column(join.dated_by or ""))
        now = _times(table, join.known_by, join.includes_same_time and not is_earlier)
        known = np.searchsorted(moments, now, side="right" if join.includes_same_time else "left")
        end = np.searchsorted(slots[order], matched.mine.astype(np.int64) * len(moments) + known)
        end = np.where((matched.mine < 0) | np.isnan(now), start, end)
    is_placed = np.all([table.column(name).present for name in join.own_columns], axis=0)
    return Spans(matched, usable[order], start, end, np.where(is_placed, 0.0, np.nan))


def _times(table: Table, name: str, is_at_end: bool) -> np.ndarray:
    if (column := table.column(name, "steps")).levels is not None:
        raise UserError(f'"{name}" holds neither dates nor numbers, so it has no order in time.', setting="steps")
    return last_moments(column) if is_at_end else column.values


def _require_same_kind(mine: Column, theirs: Column) -> None:
    if mine.kind != theirs.kind:
        message = f'"{mine.name}" is a {mine.kind} column and "{theirs.name}" a {theirs.kind} column'
        raise UserError(f"{message}, so neither comes before the other.", "Give both the same kind.", "steps")


def running(how: Literal["cumsum", "cummax"], values: np.ndarray, spans: Spans, of_none: float) -> np.ndarray:
    import pandas as pd  # Deferred: it is slow to load.

    # Each key has its own running total, so no other key's size, and no later row, touches its rounding.
    so_far = pd.Series(values[spans.order]).groupby(spans.matched.theirs[spans.order]).transform(how).to_numpy()
    return np.append(so_far, of_none)[np.where(spans.end > spans.start, spans.end - 1, -1)]
