"""A series' trend, seasons, holidays and inputs, each on its own."""

import numpy as np

from engine.base.wording import figure
from engine.methods.models.series.days_off import country_name
from engine.methods.models.series.panel import Panel
from engine.pages.blocks import Axis, Block, Cell, Chart, Listing, Number, Series, Text
from engine.questions.forecast.choices import asked
from engine.questions.forecast.components import Effects, components
from engine.questions.forecast.pages.charts import MOST_POINTS, positions, shown_series, subject, time_axis, value_axis
from engine.questions.forecast.result import ForecastFocus
from engine.tables.formulas.date_functions import months_of, weekdays_of
from engine.tables.periods.calendars import MONTH_NAMES, WEEKDAY_NAMES, Months, Season, days_of

_MOST_BARS = 12


def components_page(focus: ForecastFocus) -> list[Block]:

    panel, series = focus.run.panel, shown_series(focus)
    found, rows = components(panel, series), (panel.starts[series] + np.arange(panel.lengths[series]))[-MOST_POINTS:]
    times = positions(panel, rows)
    lines = [Series("trace", times, panel.values[rows].tolist(), "History", colour=-2)] * focus.presentation.row_level
    lines.append(Series("curve", times, found.trend[-MOST_POINTS:].tolist(), "Trend"))
    caption = "The trend is the level with the seasons, holidays and inputs taken out."
    blocks: list[Block] = [
        Chart(f"The trend of {subject(focus)}", time_axis(focus), value_axis(focus), lines, caption, is_wide=True)
    ]
    end = int(rows[-1]) + 1
    blocks += [
        _season(focus, season, effects, np.arange(end - season.length, end))
        for season, effects in found.seasons.items()
    ]
    blocks += _holidays(focus, found.holidays)
    if not found.seasons:
        blocks.append(Text("No pattern that repeats was found. It takes two whole seasons to find one.", "quiet"))
    return blocks + _inputs(focus, found.inputs)


def _change_axis(focus: ForecastFocus, effects: Effects) -> Axis:
    return Axis("Against the trend", style="share") if effects.is_ratio else Axis(f"{focus.target}, against the trend")


def season_names(panel: Panel, season: Season, rows: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Where each of these periods comes in its season, and what it is called there."""
    calendar, ticks = panel.calendar, panel.ticks_of(rows)
    if isinstance(calendar, Months):
        places = (ticks * calendar.every + calendar.offset) % 12
        return places, list(map(calendar.name_in_year, places))
    if calendar.days and season.name == "week":
        places = weekdays_of(days_of(calendar.times(ticks)))
        return places, [WEEKDAY_NAMES[day] for day in places]
    if calendar.days and season.name == "day":
        places = calendar.times(ticks).astype(np.int64) % 86_400
        return places, [f"{second // 3600:02}:{second // 60 % 60:02}" for second in places]
    if calendar.days and season.name == "year":
        months = months_of(days_of(calendar.times(ticks))) % 12
        return ticks, [f"in {MONTH_NAMES[month]}" for month in months]
    return ticks, [calendar.label(int(tick)) for tick in ticks]


def _season(focus: ForecastFocus, season: Season, effects: Effects, rows: np.ndarray) -> Chart:
    panel, title = focus.run.panel, f"Through the {season.name}"
    if season.length > _MOST_BARS:
        curve = Series("curve", positions(panel, rows), effects.values.tolist())
        return Chart(
            title, time_axis(focus), _change_axis(focus, effects), [curve], f"Shown on the latest {season.name}."
        )
    places, names = season_names(panel, season, rows)
    order = np.argsort(places)
    bars = Series("bars", effects.values[order].tolist(), list(range(len(order))))
    return Chart(title, _change_axis(focus, effects), Axis(names=[names[at] for at in order]), [bars])


def _holidays(focus: ForecastFocus, effects: Effects) -> list[Block]:
    names, country = focus.run.panel.holidays.names, country_name(asked(focus.run.result.study).country)
    public = focus.run.panel.holidays.public
    largest = np.argsort(-np.abs(effects.values), kind="stable")[: min(_MOST_BARS, np.count_nonzero(effects.values))]
    if not len(largest):
        return [Text(f"No holiday ({country}) had a clear effect.", "quiet")] if public else []
    bars = Series("bars", effects.values[largest].tolist(), list(range(len(largest))))
    axis = Axis(
        "Against a usual day" if focus.run.panel.calendar.days < 7 else "Change",
        style=_change_axis(focus, effects).style,
    )
    title = f"Holidays and other days: {country}" if public else "What the calendar does"
    return [Chart(title, axis, Axis(names=[names[at] for at in largest]), [bars], "The largest effects.")]


def _inputs(focus: ForecastFocus, effects: Effects) -> list[Block]:
    rows: list[list[Cell]] = []
    for (column, label), effect in zip(focus.run.panel.input_names, effects.values.tolist()):
        text = f"{figure(100 * effect, 2)}%" if effects.is_ratio else figure(effect)
        cell = (
            Number(effect, f"+{text}" if effect > 0 else text, effects.is_ratio)
            if effect
            else Number(None, "not clear")
        )
        rows.append([focus.called(column), f'"{label}", against the usual' if label else "1 more", cell])
    return [Listing("What the inputs do", ["Input", "Change", f"Effect on {focus.target}"], rows)] if rows else []
