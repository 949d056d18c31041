"""Whether the target of a plain study is a time that some rows have not finished, or says which have."""

from collections.abc import Iterable, Iterator
from itertools import permutations

import numpy as np

from engine.base.wording import name_words
from engine.methods.measures import spread_sample
from engine.study.choices import Study
from engine.study.lasting import ENDING_WORDS, NO_WORDS, OPEN_WORDS, UNITS, YES_WORDS, Lasting
from engine.tables.lives import states_of
from engine.tables.roles import dates_an_event
from engine.tables.table import SECONDS_PER_DAY, Column, Table

_SPELL_WORDS = {"time", "tenure", "duration", "durat", "dur", "spell", "lifetime", "life", "followup", "survival"}
_SPELL_WORDS |= {"futime", "stime", "survtime", "ftime", "rfstime", "dtime", "ttr", "los"}
_UNIT_WORDS = {"days", "weeks", "months", "years", "hours", "cycles"}
_OF_THE_ROW = {"company", "service", "employed", "customer", "subscribed", "active", "open", "to", "until"}
_OF_ANOTHER_TIME = {"since", "last", "ago", "per", "age", "full", "part", "over", "log", "wait", "diag", "entry"}
_CENSORING_WORDS = {"censor", "cens", "censoring", "censored", "alive", "delta"}
_STATUS_WORDS = {"status", "vital", "surv", "survival", "state", "outcome", "fustat"}
_START_WORDS = {"start", "started", "begin", "signup", "joined", "opened", "created", "issued", "hire", "hired"}
_FEWEST_ROWS, _FEWEST_LENGTHS, _MOST_DATES = 20, 6, 8


def find_unfinished(table: Table, study: Study) -> Lasting | None:
    if study.lasting or study.history or len(table) < _FEWEST_ROWS or not table.has(study.target):
        return None
    target = table.column(study.target)
    others = [column for column in table.columns if column is not target]
    if target.kind == "date":
        return Lasting(target.name, start=start.name) if (start := start_of(target, table)) else None
    if found := next(_between_dates(target, table), None):
        return found
    if _is_flag(target):
        length = _likeliest_length(target, others)
        return Lasting(length.name, target.name) if length else None
    merits = {event: _merit(target, event) for event in filter(_is_flag, others)} if _is_length(target) else {}
    for event in sorted(filter(merits.get, merits), key=merits.__getitem__, reverse=True):
        if _merit(_likeliest_length(event, table.columns) or target, event) == merits[event]:
            return Lasting(target.name, event.name)
    return None


def _likeliest_length(event: Column, columns: Iterable[Column]) -> Column | None:
    merits = {column: _merit(column, event) for column in columns if column is not event and _is_length(column)}
    return max(filter(merits.get, merits), key=merits.__getitem__, default=None)


def start_of(end: Column, table: Table) -> Column | None:
    """A date that nearly every row has, and that is nearly never after this one."""
    found = [
        column
        for column in table.columns
        if dates_an_event(column) and column is not end and column.missing <= len(table) / 20
        if np.count_nonzero(end.values < column.values - SECONDS_PER_DAY) <= np.count_nonzero(end.present) / 50
    ]
    return max(found, key=lambda column: bool(_START_WORDS.intersection(name_words(column.name))), default=None)


def _between_dates(target: Column, table: Table) -> Iterator[Lasting]:
    """Where the target is the time from one date to another that some rows lack, or whether they have it."""
    dates, rows = list(filter(dates_an_event, table.columns))[:_MOST_DATES], spread_sample(len(table))
    for start, end in permutations(dates, 2):
        gaps = end.values[rows] - start.values[rows]
        if end.missing - start.missing < len(table) / 50 or (gaps < -SECONDS_PER_DAY).sum() > len(rows) / 50:
            continue
        known, own = ~np.isnan(gaps) & target.present[rows], target.values[rows]
        if _is_flag(target):
            if start is start_of(end, table) and _go_together(np.nan_to_num(own, nan=-1), end.present[rows]):
                yield Lasting(end.name, start=start.name)
        elif target.kind == "number" and _go_together(own[known], gaps[known]):
            yield Lasting(end.name, start=start.name)


def _go_together(one: np.ndarray, other: np.ndarray) -> bool:
    return bool(len(one) >= 10 and one.std() and other.std() and np.corrcoef(one, other)[0, 1] ** 2 >= 0.95)


def _is_flag(column: Column) -> bool:
    """The first rows alone rule out most columns."""
    head = column.values[:100]
    return column.kind in ("number", "category") and len(set(head[head == head])) <= 4 and 0 < column.distinct <= 3


def _is_length(column: Column) -> bool:
    return column.kind == "number" and column.span[0] >= 0 and not column.is_year


def _merit(length: Column, event: Column) -> int:
    """0 unless the names of both, or else the rows, say that they are a duration and its event."""
    words = set(name_words(length.name))
    named = 2 * bool(words & _SPELL_WORDS or length.is_duration) or bool(words & _UNIT_WORDS)
    named = (named + bool(words & _OF_THE_ROW)) * bool(named and not words & _OF_ANOTHER_TIME)
    told, piles_up = _tells_of_an_ending(event), _piles_up(length, event)
    if (
        not ((named and told) or (piles_up and (named or told or words & set(UNITS) - {"year"})))
        or length.distinct < _FEWEST_LENGTHS
    ):
        return 0
    return named + told + 3 * piles_up


def _tells_of_an_ending(event: Column) -> int:
    words = {word.rstrip("0123456789") for word in name_words(event.name)}
    labels = {word for label in states_of(event)[0] for word in name_words(label)}
    is_coded = labels <= YES_WORDS | NO_WORDS | {"2"}
    if (labels & (ENDING_WORDS - {"left", "end"}) and labels & OPEN_WORDS) or "censored" in labels:
        return 2
    if words & (ENDING_WORDS | _CENSORING_WORDS) and is_coded and (event.distinct > 1 or event.missing):
        return 2
    return int(bool(words) and words <= _STATUS_WORDS and is_coded and event.distinct > 1)


def _piles_up(length: Column, event: Column) -> bool:
    """Whether the rows of one value all stop at the longest time, and few of the others do."""
    rows = spread_sample(len(length.values))
    at_the_end, states = length.values[rows] == length.span[1], event.values[rows]
    if at_the_end.mean() < 0.1:
        return False
    is_open = states == np.median(states[at_the_end])
    return bool(0 < is_open.mean() < 1 and at_the_end[is_open].mean() >= 0.9 and at_the_end[~is_open].mean() <= 0.2)
