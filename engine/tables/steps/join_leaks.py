"""Whether a join brings in what was not yet known."""

from dataclasses import replace

import numpy as np

from engine.study.steps import Join
from engine.tables.moments import last_moments
from engine.tables.roles import dates_an_event
from engine.tables.steps.join_rows import Spans, lookup_of, matched_keys, running, spans_of
from engine.tables.table import Table


def look_ahead(table: Table, join: Join) -> tuple[Join, int] | None:
    """If rows get something from later ones: the join that would not do so, and how many rows they are."""
    if table.as_of_column and not join.repeats:  # Later dates are blanked as they are joined.
        return None
    lookup, found = lookup_of(table, join), []
    own = [table.column(join.known_by)] if join.known_by else list(filter(dates_an_event, table.columns))
    passed = {*(theirs for _, theirs in join.keys), join.known_by and join.dated_by}
    dates = [column for column in lookup.columns if column.kind == "date" and column.name not in passed]
    if not own or own[0].kind != "date" or not dates or (join.known_by and not join.columns):
        return None
    spans = spans_of(table, join, matched_keys(table, join))
    # What a customer's one row says of the day of an order, such as that it was the first, is seldom news.
    is_whole_day = bool(join.repeats) and not join.known_by
    moments = {mine.name: mine.values if is_whole_day else last_moments(mine) for mine in own}
    dated = replace(join, repeats=join.repeats or "latest")
    for theirs in dates:
        latest = _latest_used(last_moments(theirs) if is_whole_day else theirs.values, spans, join)
        for name, now in moments.items():
            if rows := int(np.count_nonzero(latest > now)):
                found.append((replace(dated, known_by=name, dated_by=theirs.name), rows))
    # Any of the dates may be the moment of predicting, so the strictest is the one that is safe.
    return max(found, key=lambda pair: pair[1], default=None)


def _latest_used(dates: np.ndarray, spans: Spans, join: Join) -> np.ndarray:
    if join.repeats == "latest":
        return np.append(dates, np.nan)[spans.last]
    return running("cummax", np.nan_to_num(dates, nan=-np.inf), spans, -np.inf)
