"""What was done to a table to make series of it, where that is no reason for doubt."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from engine.base.wording import listed, quoted
from engine.findings.checks.periods import period_notes
from engine.findings.judgement import blank_notes
from engine.methods.models.series.days_off import NO_COUNTRY, country_name, years_without_holidays
from engine.methods.models.series.panel import Panel
from engine.questions.forecast.choices import asked, grid_of
from engine.questions.forecast.planning import ForecastPlan, marks_of
from engine.questions.forecast.result import Backtested, SeriesShock
from engine.questions.forecast.series_names import labels_of
from engine.tables.groups import group_numbers
from engine.tables.periods.calendars import Steps, days_of

_SHOCK_WORDS = {
    "spike": "a one-off spike",
    "dip": "a one-off dip",
    "closure": "a closure",
    "shift": "a lasting shift",
    "launch": "a launch",
    "end": "a fall to zero for good",
}


def when(panel: Panel, one: SeriesShock) -> str:
    shock, first = one.shock, int(panel.first_ticks[one.series])
    start = shock.stop if shock.kind == "launch" else shock.start
    return panel.calendar.span_label(
        first + start, first + (start if shock.kind in ("launch", "end") else shock.stop - 1)
    )


def shocks_in_words(panel: Panel, names: Sequence[str], shocks: Sequence[SeriesShock]) -> str:
    """The latest few."""
    latest = sorted(shocks, key=lambda one: panel.lengths[one.series] - one.shock.stop)[:3]
    words = (
        f"{_SHOCK_WORDS[one.shock.kind]} ({when(panel, one)})" + f' in "{names[one.series]}"' * (panel.own > 1)
        for one in latest
    )
    return "; ".join(words) + f"; and {len(shocks) - 3:,} more" * (len(shocks) > 3)


def series_names(plan: ForecastPlan) -> list[str]:
    return list(map(", ".join, labels_of(plan.table, plan.panel, asked(plan.study).series)))


def _shock_notes(plan: ForecastPlan, scores: Backtested) -> Iterator[str]:
    own, grid, names = asked(plan.study), grid_of(plan.prepared, plan.study), series_names(plan)
    if scores.shocks:
        found = shocks_in_words(plan.panel, names, scores.shocks)
        yield f"Kept out of the season, the naive forecasts and the ranges: {found}."
    for texts, words in ((own.ignore, "Not learnt from, at your word"), (own.real, "Taken as real, at your word")):
        used = []
        for text, mark in zip(texts, marks_of(grid, texts)):
            if (
                any(map(mark.is_for, names))
                and mark.first <= plan.panel.next_tick
                and mark.last >= grid.first_ticks.min()
            ):
                used.append(text)
            else:
                yield f'"{text}" names no period or series of the history, so it changed nothing.'
        if used:
            yield f"{words}, in the backtests too: {listed(used, 6)}."


def _total_notes(plan: ForecastPlan) -> Iterator[str]:
    panel, own = plan.panel, asked(plan.study)
    if len(panel.totals) and len(apart := np.setdiff1d(np.arange(panel.own), panel.totals.members(0))):
        names = series_names(plan)
        yield f"Left out of the totals, for being a total already: {quoted(names[at] for at in apart)}."
    if own.totals and panel.own == 1:
        yield "There is only one series, so there are no totals."
    if np.isfinite(panel.ceiling):
        yield f'"{plan.study.target}" is taken for a share, so its forecast and range stay within 0 and 100%.'


def _calendar_notes(plan: ForecastPlan) -> Iterator[str]:
    grid, country, panel = grid_of(plan.prepared, plan.study), asked(plan.study).country, plan.panel
    calendar = grid.calendar
    yield from filter(None, [grid.spelling.note])
    if isinstance(calendar, Steps) and not calendar.reach_back and not asked(plan.study).period:
        yield "The series are counted on different weekdays, so each week is dated by its first day."
    if country and country != NO_COUNTRY:
        yield f"Holidays follow this calendar: {country_name(country)}. Another country can be chosen."
        days = days_of(calendar.times(np.array([panel.first_ticks.min(), panel.next_tick + panel.horizon - 1])))
        if years := years_without_holidays(country, days):
            yield f"That calendar has no holidays for {listed(years, 6)}, so their days count as ordinary ones."


def forecast_notes(plan: ForecastPlan, scores: Backtested) -> Iterator[str]:
    table, study, own = plan.prepared, plan.study, asked(plan.study)
    is_placed = yield from blank_notes([*map(table.column, study.splitting_columns)])  # A blank target is only a gap.
    grid = grid_of(table, study)
    calendar, found = grid.calendar, grid.mending
    keys = [table.column(name).values[is_placed] for name in own.series]
    if empty := len(group_numbers(keys, int(is_placed.sum()))[1]) - len(grid.lengths) - found.ended.count:
        yield f'Left out for having no whole {calendar.unit} with a "{study.target}": {empty:,} series.'
    yield from period_notes(grid, own.combine)
    yield from chain(_calendar_notes(plan), _shock_notes(plan, scores), _total_notes(plan))
    if names := study.input_columns:
        yield f"The backtests knew {quoted(names)} as it turned out. If your plan may change, expect larger errors."
    if unused := [name for name in table.names if name not in (study.target, *study.required_columns, *names)]:
        yield f"Not used, because a forecast takes only what is given for every period to come: {quoted(unused, 4)}."
