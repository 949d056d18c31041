"""Finding the period from the times."""

from typing import Literal

import numpy as np

from engine.base.wording import name_words
from engine.tables.formulas.date_functions import first_day, months_of, weekdays_of
from engine.tables.periods import calendars
from engine.tables.periods.business import REGULAR, business_calendar, commonest, steps_within
from engine.tables.periods.calendars import FIRST_MONDAY, MONTHS_IN, NAMED_SEASONS, Calendar, Season, Steps, days_of
from engine.tables.table import SECONDS_PER_DAY, Column

GridPeriod = Literal["hour", "day", "week", "month", "quarter", "year"]
_RARELY_OPEN = 0.05  # Of the busiest weekday's or hour's rows. One with fewer is closed.


def find_calendar(column: Column, times: np.ndarray, series: np.ndarray, is_earlier: bool = False) -> Calendar | None:
    """None if the times are not evenly spaced. There are at least two different ones."""
    if column.kind != "date":
        return _of_numbers(column, np.unique(times))
    steps = steps_within(times, series)
    if len(steps) and np.median(steps) < 0.9 * SECONDS_PER_DAY:
        return _of_clock(np.unique(np.round(times).astype(np.int64)))
    days = days_of(times)
    is_start = not {"start", "begin", "beginning", "from"}.isdisjoint(name_words(column.name))
    if not is_earlier and (kept := business_calendar(days, series, is_start)):
        return kept
    steps, distinct = steps_within(days, series), np.unique(days)
    usual = commonest(steps)
    if usual >= 28 and not np.mean(steps % 28 == 0) >= REGULAR:
        return _of_months(distinct, commonest(steps_within(months_of(days), series)))
    if usual > 1 and (np.mean(steps % usual == 0) >= REGULAR or (usual == 7 and np.mean(abs(steps - 7) < 3) > 0.8)):
        return calendars.stretches(usual, float(commonest(distinct % usual) * SECONDS_PER_DAY))
    return _of_days(distinct, _RARELY_OPEN)


def asked_calendar(period: GridPeriod, times: np.ndarray) -> Calendar:
    """A weekday or an hour in which nothing ever happened is closed. A week starts on Monday."""
    if period == "hour":
        return _slots_of(np.unique(times // 3600).astype(np.int64) * 3600, 3600, 0.0)
    if period == "day":
        return _of_days(np.unique(days_of(times)), 0.0)
    if period == "week":
        return calendars.stretches(7, FIRST_MONDAY, reach_back=0)
    return calendars.months(MONTHS_IN[period])


def _of_numbers(column: Column, distinct: np.ndarray) -> Calendar | None:
    steps = np.diff(distinct)
    counts = np.round(steps / np.quantile(steps, 0.25, method="lower"))
    step = float(steps.sum() / max(counts.sum(), 1))
    if np.abs(steps / step - counts).max() > 0.2 or counts.min() < 1:
        return None
    words, seasons, unit = name_words(column.name), tuple[Season, ...](), "period"
    if step < 1 and distinct[0] > 1_000 and distinct[-1] < 2_500:  # Years with fractions, as R writes them.
        seasons = (Season("year", round(1 / step)),)
        unit = {4: "quarter", 12: "month", 52: "week"}.get(seasons[0].length, unit)
    elif step == 1 and (named := next((word for word in words if word in NAMED_SEASONS), None)):
        seasons, unit = (NAMED_SEASONS[named],), named
    elif step == 1 and (column.is_year or "year" in words):
        unit = "year"
    return Steps(unit=unit, seasons=seasons, origin=float(distinct[0]), step=step)


def _of_months(days: np.ndarray, every: int) -> Calendar:
    months = months_of(days)
    every = every if np.mean(months % every == commonest(months % every)) >= REGULAR else 1
    is_at_the_end = np.median(first_day(months + 1) - days) <= 2  # Or on the last working day.
    return calendars.months(
        every, commonest(months % every), 31 if is_at_the_end else commonest(days - first_day(months)) + 1
    )


def _open(places: np.ndarray, rare: float) -> list[int]:
    distinct, counts = np.unique(places, return_counts=True)
    return distinct[counts > rare * counts.max()].tolist()


def _open_weekdays(seconds: np.ndarray, rare: float) -> list[int]:
    return _open(weekdays_of(days_of(seconds)), rare) if np.ptp(seconds) >= 15 * SECONDS_PER_DAY else list(range(7))


def _of_days(days: np.ndarray, rare: float) -> Calendar:
    return calendars.slots(_open_weekdays(days * SECONDS_PER_DAY, rare), [0], SECONDS_PER_DAY)


def _of_clock(seconds: np.ndarray) -> Calendar | None:
    step = commonest(np.diff(seconds))
    if step % 60 or SECONDS_PER_DAY % step or np.mean(np.diff(seconds) == step) < 0.5:
        return None
    return _slots_of(seconds, step, _RARELY_OPEN) if (seconds % step == seconds[0] % step).all() else None


def _slots_of(seconds: np.ndarray, step: int, rare: float) -> Calendar:
    clock = list(range(int(seconds[0] % step), SECONDS_PER_DAY, step))
    if np.ptp(seconds) >= 3 * SECONDS_PER_DAY:
        clock = _open(seconds % SECONDS_PER_DAY, rare)
    return calendars.slots(_open_weekdays(seconds, rare), clock, step)
