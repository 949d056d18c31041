"""Looking columns up in another table, with one result for each row."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import counted, listed, name_key, percent, quoted, unused_name
from engine.study.steps import Join
from engine.tables.habits import Habits
from engine.tables.keys import as_keys_of_a_join, as_written
from engine.tables.limits import require_within_limits
from engine.tables.moments import last_moments
from engine.tables.roles import dates_an_event, is_row_id, looks_like_codes
from engine.tables.steps.join_keys import Matched, key_words, match_keys
from engine.tables.table import Column, Table, number_column

_MOST_NAMED = 5
_IF_REPEATED = "Say what to take of them: the count, sum, mean or latest (--when-repeated), or add a key."


@dataclass(frozen=True, eq=False)
class _Spans:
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


def with_lookup(table: Table, lookup: Table, name: str | None = None) -> tuple[Table, str]:
    """In place of the one of this name, or else under a name of its own, which is returned too."""
    source = lookup.source
    own = source.name + (f" ({source.decided.sheet})" if len(source.sheets) > 1 else "")
    name = name or unused_name(own, set(map(name_key, table.lookups)))
    return replace(table, lookups={**table.lookups, name: lookup}), name


def settled_join(table: Table, asked: Join) -> Join:
    """With the columns that it brings, each under a name that is free."""
    lookup = lookup_of(table, asked)
    keys = tuple((table.column(mine, "steps").name, lookup.column(theirs, "steps").name) for mine, theirs in asked.keys)
    if not keys:
        raise UserError("Choose the columns that the rows are matched by.", setting="steps")
    join = replace(asked, keys=keys, known_by=asked.known_by and table.column(asked.known_by, "steps").name)
    join = replace(join, repeats=join.repeats or ("latest" if join.known_by else None))
    join = replace(join, dated_by=_dated_by(lookup, join))
    stem = (len(lookup.source.sheets) > 1 and lookup.source.decided.sheet) or Path(lookup.source.name).stem
    taken, columns = set(map(name_key, table.names)), []
    for column in lookup.columns:
        if column.name in [theirs for _, theirs in keys] or join.repeats == "count":
            continue
        if join.repeats not in ("sum", "mean"):
            name = f"{column.name} ({stem})" if table.has(column.name) else column.name
            columns.append((column.name, unused_name(name, taken)))
        elif _is_amount(column) and column.name != join.dated_by:
            columns.append((column.name, unused_name(f"{column.name} ({join.repeats})", taken)))
    count = unused_name(f"{stem} (count)", taken) if join.repeats in ("count", "sum", "mean") else ""
    if not columns and not count:
        raise UserError(f'"{join.table}" has no column but the key.', "Take the count of its rows.", "steps")
    return replace(join, columns=tuple(columns), count=count)


def _is_amount(column: Column) -> bool:
    return column.kind == "number" and not looks_like_codes(column) and not is_row_id(column)


def _dated_by(lookup: Table, join: Join) -> str | None:
    if not join.known_by and join.repeats != "latest":
        return None
    if join.dated_by:
        return lookup.column(join.dated_by, "steps").name
    keys = [theirs for _, theirs in join.keys]
    dates = [column.name for column in lookup.columns if column.kind == "date" and column.name not in keys]
    if len(dates) > 1 or (join.known_by and not dates):
        choice = f"It has {quoted(dates)}." if dates else "It has no column of dates."
        raise UserError(f'Say which column dates the rows of "{join.table}" (--dated-by).', choice, "steps")
    return next(iter(dates), None)


def joined(table: Table, join: Join, is_replay: bool, is_earlier: bool) -> Table:
    lookup, width = lookup_of(table, join), len(table.columns) + len(join.columns) + bool(join.count)
    require_within_limits(f"{table.source.name} with {join.table}", len(table), width)
    matched = _matched(table, join, is_earlier)
    if not is_replay and matched.mine.max() < 0:
        mine, theirs = (key_words(_keys(side, join, at), 0) for at, side in enumerate((table, lookup)))
        message = f'No row of "{join.table}" matches: the first key here is {mine}, and there it is {theirs}.'
        raise UserError(message, "Choose other columns to match by.", "steps")
    if join.repeats:
        spans = _spans(table, join, matched, is_earlier)
        places, columns = spans.last, list(_combined(lookup, join, spans))
    else:
        places = _only_rows(lookup, join, matched)
        columns = [_named(lookup.column(theirs, "steps").looked_up(places), name) for theirs, name in join.columns]
    return _noted(table.with_columns(columns), join, matched, places)


def unmatched_rows(table: Table, join: Join) -> np.ndarray:
    matched = _matched(table, join)
    return np.flatnonzero((_spans(table, join, matched).last if join.repeats else matched.mine) < 0)


def look_ahead(table: Table, join: Join) -> tuple[Join, int] | None:
    """If rows get something from later ones: the join that would not do so, and how many rows they are."""
    lookup, found = lookup_of(table, join), []
    own = [table.column(join.known_by)] if join.known_by else list(filter(dates_an_event, table.columns))
    passed = {*(theirs for _, theirs in join.keys), join.known_by and join.dated_by}
    dates = [column for column in lookup.columns if column.kind == "date" and column.name not in passed]
    if not own or own[0].kind != "date" or not dates or (join.known_by and not join.columns):
        return None
    spans = _spans(table, join, _matched(table, join))
    for theirs in dates:
        # What a customer's one row says of the day of an order, such as that it was the first, is seldom news.
        is_whole_day = bool(join.repeats) and not join.known_by
        latest = _latest_used(last_moments(theirs) if is_whole_day else theirs.values, spans, join)
        for mine in own:
            if rows := int(np.count_nonzero(latest > (mine.values if is_whole_day else last_moments(mine)))):
                found.append(
                    (replace(join, repeats=join.repeats or "latest", known_by=mine.name, dated_by=theirs.name), rows)
                )
    # Any of the dates may be the moment of predicting, so the strictest is the one that is safe.
    return max(found, key=lambda pair: pair[1], default=None)


def _latest_used(dates: np.ndarray, spans: _Spans, join: Join) -> np.ndarray:
    if join.repeats == "latest":
        return np.append(dates, np.nan)[spans.last]
    return _running("cummax", np.nan_to_num(dates, nan=-np.inf), spans, -np.inf)


def _keys(table: Table, join: Join, side: int) -> list[Column]:
    return [table.column(pair[side], "steps") for pair in join.keys]


def _matched(table: Table, join: Join, is_earlier: bool = False) -> Matched:
    lookup = lookup_of(table, join)
    pairs = list(zip(_keys(table, join, 0), _keys(lookup, join, 1)))
    if is_earlier:
        return match_keys(pairs, is_earlier)
    matched = match_keys(pairs := [as_keys_of_a_join((table, lookup), pair) for pair in pairs])
    if join.repeats or not _disagreeing(lookup, join, matched).any():
        return matched
    # Rows that say different things are of different keys, if the lookup spells those differently.
    return match_keys([(as_written(a), as_written(b)) if b.levels is not None else (a, b) for a, b in pairs])


def _named(column: Column, name: str) -> Column:
    return replace(column, name=name, heading=None)


def _row_of_each_key(matched: Matched) -> np.ndarray:
    rows = np.full(matched.count + 1, -1)
    rows[matched.theirs] = np.arange(len(matched.theirs))
    rows[-1] = -1
    return rows


def _disagreeing(lookup: Table, join: Join, matched: Matched) -> np.ndarray:
    """For each row there, whether it is wanted and another of its key says something else."""
    chosen, differs = _row_of_each_key(matched)[matched.theirs], np.zeros(len(lookup), bool)
    if len(others := np.flatnonzero((matched.theirs >= 0) & (chosen != np.arange(len(lookup))))):
        others = others[np.isin(matched.theirs[others], matched.mine)]
        for theirs, _ in join.columns:
            first, second = (lookup.column(theirs, "steps").values[rows] for rows in (others, chosen[others]))
            differs[others] |= (first != second) & ~(np.isnan(first) & np.isnan(second))
    return differs


def _only_rows(lookup: Table, join: Join, matched: Matched) -> np.ndarray:
    """Each row's one row there, or -1. Rows there that say the same count as one."""
    if (differs := _disagreeing(lookup, join, matched)).any():
        row, keys = int(differs.argmax()), len(np.unique(matched.theirs[differs]))
        rows = listed(lookup.sheet_rows[matched.theirs == matched.theirs[row]], 4)
        example = f"{key_words(_keys(lookup, join, 1), row)} is in rows {rows}"
        message = f'"{join.table}" has repeated keys: {counted(keys, "key has", "keys have")} several rows ({example}).'
        raise UserError(message, _IF_REPEATED, "repeats")
    return _row_of_each_key(matched).take(matched.mine)


def _spans(table: Table, join: Join, matched: Matched, is_earlier: bool = False) -> _Spans:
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
    return _Spans(matched, usable[order], start, end, np.where(is_placed, 0.0, np.nan))


def _times(table: Table, name: str, is_at_end: bool) -> np.ndarray:
    if (column := table.column(name, "steps")).levels is not None:
        raise UserError(f'"{name}" holds neither dates nor numbers, so it has no order in time.', setting="steps")
    return last_moments(column) if is_at_end else column.values


def _require_same_kind(mine: Column, theirs: Column) -> None:
    if mine.kind != theirs.kind:
        message = f'"{mine.name}" is a {mine.kind} column and "{theirs.name}" a {theirs.kind} column'
        raise UserError(f"{message}, so neither comes before the other.", "Give both the same kind.", "steps")


def _combined(lookup: Table, join: Join, spans: _Spans) -> Iterator[Column]:
    """With no row there, a count or a sum is zero. It is blank if this row has no key, or no date to go by."""
    sizes, places = (spans.end - spans.start).astype(float), spans.last
    for theirs, name in join.columns:
        column = lookup.column(theirs, "steps")
        if join.repeats == "latest":
            yield _named(column.looked_up(places), name)
            continue
        if column.kind != "number":
            raise UserError(f'"{theirs}" of "{join.table}" holds no numbers, so it has no {join.repeats}.', "", "steps")
        totals, counts = (
            _running("cumsum", line, spans, 0.0) for line in (np.nan_to_num(column.values), 1.0 * column.present)
        )
        divisors = np.where(counts > 0, counts if join.repeats == "mean" else 1, np.nan)
        values = np.where((sizes == 0) & (join.repeats == "sum"), 0, totals / divisors)
        habits = column.habits if column.is_duration else Habits()
        yield replace(number_column(name, values + spans.gaps), notes=column.notes, habits=habits)
    if join.count:
        yield number_column(join.count, sizes + spans.gaps)


def _running(how: Literal["cumsum", "cummax"], values: np.ndarray, spans: _Spans, of_none: float) -> np.ndarray:
    import pandas as pd  # Deferred: it is slow to load.

    # Each key has its own running total, so no other key's size, and no later row, touches its rounding.
    running = pd.Series(values[spans.order]).groupby(spans.matched.theirs[spans.order]).transform(how).to_numpy()
    return np.append(running, of_none)[np.where(spans.end > spans.start, spans.end - 1, -1)]


def _noted(table: Table, join: Join, matched: Matched, places: np.ndarray) -> Table:
    lacking, lookup = np.flatnonzero(places < 0), lookup_of(table, join)
    found = len(table) - len(lacking)
    share = f" ({percent(min(found / len(table), 0.999), 1)})" if len(lacking) else ""
    earlier = f' dated {"up to" if join.includes_same_time else "before"} their "{join.known_by}"' * bool(join.known_by)
    note = f'{found:,} of {counted(len(table), "row")}{share} found a match in "{join.table}"{earlier}.'
    if len(lacking):
        note += " The others have " + ("a count of 0." if join.count else "blanks in its columns.")
    if matched.loosely:
        note += " Keys that differ only in case, padding or leading zeros were matched."
    if join.repeats == "latest" and not join.dated_by:
        note += " It has no dates, so the latest row is the last in the file."
    details = [f'In "{join.table}": {words}' for words in lookup.source.notes]
    if matched.loosely:
        details.insert(0, f"Matched although spelt otherwise: {listed(matched.loosely)}, for one.")
    if len(lacking):
        rows = (f"{table.row_name(row)} ({key_words(_keys(table, join, 0), row)})" for row in lacking[:_MOST_NAMED])
        details.insert(0, f'With no match in "{join.table}": {listed(rows, _MOST_NAMED, len(lacking))}.')
    return table.noting(note, *details)
