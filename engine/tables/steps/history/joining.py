"""Joining another table to a ledger's history, with only what was known at each row's date."""

from dataclasses import replace

import numpy as np

from engine.study.steps import Join
from engine.tables.moments import last_moments
from engine.tables.roles import dates_an_event
from engine.tables.steps.join_rows import lookup_of, matched_keys, row_of_each_key
from engine.tables.table import Column, Table

_NEARLY_ALL, _HARDLY_ANY = 0.9, 0.01


def as_of_the_date(table: Table, as_of: Column, join: Join) -> tuple[Join, list[str]]:
    """With the columns to leave out. A second ledger is summed, and a table of events is seen as they happen.

    A date that nearly every customer has, and that is often still to come, is such as their last login. Even its
    absence would give the future away.
    """
    lookup, keys = lookup_of(table, join), [theirs for _, theirs in join.keys]
    dates = [one for one in lookup.columns if dates_an_event(one) and one.name not in keys]
    if join.known_by or not dates:
        return replace(join, includes_same_time=join.includes_same_time or join.known_by == as_of.name), []
    dated = replace(join, known_by=as_of.name, includes_same_time=True)
    matched = matched_keys(table, replace(join, repeats="count"))
    sizes = np.bincount(matched.theirs[matched.theirs >= 0], minlength=1)
    if join.repeats or join.dated_by or np.mean(sizes[sizes > 0] > 1) > _HARDLY_ANY:
        return replace(dated, repeats=join.repeats or "sum"), []
    rows, now = row_of_each_key(matched)[matched.mine], last_moments(as_of)
    moments = {one.name: one.looked_up(rows).values for one in dates}
    late = [one for one in dates if np.mean(moments[one.name] > now) > _HARDLY_ANY]
    latest = [one.name for one in late if np.mean(~np.isnan(moments[one.name])) > _NEARLY_ALL]
    events = [one.name for one in late if one.name not in latest and not one.missing]
    return replace(dated, repeats="latest", dated_by=events[0]) if events else join, latest


def without_later_dates(column: Column, as_of: Column) -> Column:
    """What has not happened yet is blank."""
    if not dates_an_event(column):
        return column
    return column.looked_up(np.where(column.values > last_moments(as_of), -1, np.arange(len(column.values))))
