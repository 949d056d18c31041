"""What was done to a table to make series of it, where that is no reason for doubt."""

from collections.abc import Iterator

from engine.base.wording import counted, quoted
from engine.findings.judgement import blank_notes
from engine.methods.models.series.days_off import NO_COUNTRY, country_name
from engine.questions.forecast.choices import asked, grid_of
from engine.questions.forecast.planning import ForecastPlan
from engine.tables.groups import group_numbers


def forecast_notes(plan: ForecastPlan) -> Iterator[str]:
    table, study, own = plan.prepared, plan.study, asked(plan.study)
    is_placed = yield from blank_notes(table, study.splitting_columns)  # A blank target is only a gap.
    grid = grid_of(table, study)
    calendar, found = grid.calendar, grid.mending
    keys = [table.column(name).values[is_placed] for name in own.series]
    if empty := len(group_numbers(keys, int(is_placed.sum()))[1]) - len(grid.lengths):
        yield f'Left out for having no whole {calendar.unit} with a "{study.target}": {empty:,} series.'
    if own.combine:
        yield f"The rows of each {calendar.unit} were {'added up' if own.combine == 'sum' else 'averaged'}."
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
    if own.country and own.country != NO_COUNTRY:
        yield f"Holidays follow this calendar: {country_name(own.country)}. Another country can be chosen."
    if names := study.input_columns:
        yield f"The backtests knew {quoted(names)} as it turned out. If your plan may change, expect larger errors."
    if unused := [name for name in table.names if name not in (*study.required_columns, *names)]:
        yield f"Not used, because a forecast takes only what is given for every period to come: {quoted(unused, 4)}."
