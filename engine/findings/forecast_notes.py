"""What was done to a table to make series of it, where that is no reason for doubt."""

from collections.abc import Iterator

import numpy as np

from engine.base.wording import counted, quoted
from engine.methods.models.series.days_off import NO_COUNTRY, country_name
from engine.planning.plan import Plan
from engine.tables.groups import group_numbers
from engine.tables.periods.gridding import gridded


def forecast_notes(plan: Plan, is_placed: np.ndarray) -> Iterator[str]:
    """`is_placed` marks the prepared rows that have a time and a series."""
    table, study, scheme = plan.prepared, plan.study, plan.study.scheme
    grid = gridded(table, study)
    calendar, found = grid.calendar, grid.mending
    keys = [table.column(name).values[is_placed] for name in scheme.series or ()]
    if empty := len(group_numbers(keys, int(is_placed.sum()))[1]) - len(grid.lengths):
        yield f'Left out for having no whole {calendar.unit} with a "{study.target}": {empty:,} series.'
    if scheme.combine:
        yield f"The rows of each {calendar.unit} were {'added up' if scheme.combine == 'sum' else 'averaged'}."
    if found.closed.count:
        rows = counted(found.closed.count, "row")
        yield f"Left out, as that day or hour hardly ever has one: {rows} (the first: {found.closed.first})."
    if found.copies.count:
        periods = calendar.counted(found.copies.count)
        yield f"Repeated with the same value, and counted once: {periods} (the first: {found.copies.first})."
    if found.zeros.count:
        yield f"No row, so taken for zero: {calendar.counted(found.zeros.count)} (the first: {found.zeros.first})."
    if found.cut_first:
        yield f"The first {calendar.unit}, {found.cut_first}, was left out, because the rows start partway through it."
    if scheme.country and scheme.country != NO_COUNTRY:
        yield f"Holidays follow this calendar: {country_name(scheme.country)}. Another can be chosen (--country)."
    if names := study.input_columns:
        yield f"The backtests knew {quoted(names)} as it turned out. If your plan may change, expect larger errors."
    if unused := [name for name in table.names if name not in (*study.required_columns, *names)]:
        yield f"Not used, because a forecast takes only what is given for every period to come: {quoted(unused, 4)}."
