"""Finding the period from the times."""

from typing import Literal

import numpy as np

from engine.base.wording import name_words
from engine.tables.formulas.date_functions import first_day, months_of, weekdays_of
from engine.tables.periods import calendars
from engine.tables.periods.calendars import FIRST_MONDAY, MONTHS_IN, NAMED_SEASONS, Calendar, Season, Steps, days_of
from engine.tables.table import SECONDS_PER_DAY, Column, date_column

GridPeriod = Literal["hour", "day", "week", "month", "quarter", "year"]
_REGULAR = 0.9  # The share of the steps that must fit a period.
_RARELY_OPEN = 0.05  # Of the busiest weekday's or hour's rows. One with fewer is closed.


def as_times(column: Column) -> Column:
    """Numbers such as 202403 are months."""
    known = column.values[column.present]
    if column.kind != "number" or not len(known) or not 180_001 <= known.min() <= known.max() <= 220_012:
        return column
    if not np.isin(known % 100, np.arange(1, 13)).all():
        return column
    year, month = np.divmod(np.where(column.present, column.values, 197_001).astype(np.int64), 100)
    seconds = first_day((year - 1970) * 12 + month - 1) * float(SECONDS_PER_DAY)
    return date_column(column.name, np.where(column.present, seconds, np.nan))


def find_calendar(column: Column, times: np.ndarray, series: np.ndarray) -> Calendar | None:
    """None if the times are not evenly spaced. There are at least two different ones."""
    if column.kind != "date":
        return _of_numbers(column, np.unique(times))
    steps = _steps_within(times, series)
    if len(steps) and np.median(steps) < 0.9 * SECONDS_PER_DAY:
        return _of_clock(np.unique(np.round(times).astype(np.int64)))
    days = days_of(times)
    steps, distinct = _steps_within(days, series), np.unique(days)
    usual = _commonest(steps)
    if usual >= 28 and not np.mean(steps % 28 == 0) >= _REGULAR:
        return _of_months(distinct, _commonest(_steps_within(months_of(days), series)))
    if usual > 1 and (np.mean(steps % usual == 0) >= _REGULAR or (usual == 7 and np.mean(abs(steps - 7) < 3) > 0.8)):
        return calendars.stretches(usual, float(_commonest(distinct % usual) * SECONDS_PER_DAY))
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


def _steps_within(times: np.ndarray, series: np.ndarray) -> np.ndarray:
    order = np.lexsort([times, series])
    steps = np.diff(times[order])[np.diff(series[order]) == 0]
    return steps[steps > 0]


def _commonest(values: np.ndarray) -> int:
    distinct, counts = np.unique(values, return_counts=True)
    return int(distinct[counts.argmax()]) if len(values) else 1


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
    every = every if np.mean(months % every == _commonest(months % every)) >= _REGULAR else 1
    is_at_the_end = np.median(first_day(months + 1) - days) <= 2  # Or on the last working day.
    return calendars.months(
        every, _commonest(months % every), 31 if is_at_the_end else _commonest(days - first_day(months)) + 1
    )


def _open(places: np.ndarray, rare: float) -> list[int]:
    distinct, counts = np.unique(places, return_counts=True)
    return distinct[counts > rare * counts.max()].tolist()


def _open_weekdays(seconds: np.ndarray, rare: float) -> list[int]:
    return _open(weekdays_of(days_of(seconds)), rare) if np.ptp(seconds) >= 15 * SECONDS_PER_DAY else list(range(7))


def _of_days(days: np.ndarray, rare: float) -> Calendar:
    return calendars.slots(_open_weekdays(days * SECONDS_PER_DAY, rare), [0], SECONDS_PER_DAY)


def _of_clock(seconds: np.ndarray) -> Calendar | None:
    step = _commonest(np.diff(seconds))
    if step % 60 or SECONDS_PER_DAY % step or np.mean(np.diff(seconds) == step) < 0.5:
        return None
    return _slots_of(seconds, step, _RARELY_OPEN) if (seconds % step == seconds[0] % step).all() else None


def _slots_of(seconds: np.ndarray, step: int, rare: float) -> Calendar:
    clock = list(range(int(seconds[0] % step), SECONDS_PER_DAY, step))
    if np.ptp(seconds) >= 3 * SECONDS_PER_DAY:
        clock = _open(seconds % SECONDS_PER_DAY, rare)
    return calendars.slots(_open_weekdays(seconds, rare), clock, step)
