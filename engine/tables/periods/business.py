"""Calendars that businesses keep: fiscal periods of whole weeks, twice a month, and dates that wander."""

from dataclasses import dataclass, replace

import numpy as np

from engine.tables.formulas.date_functions import first_day, months_of
from engine.tables.periods import calendars
from engine.tables.periods.calendars import (
    DAYS_PER_YEAR,
    FIRST_MONDAY,
    SECONDS_PER_WEEK,
    Calendar,
    Season,
    day_in_month,
    days_of,
)
from engine.tables.table import SECONDS_PER_DAY

REGULAR = 0.9  # The share of the steps that must fit a period.
_WEEKS_OF_PERIODS = (4, 4, 5), (4, 5, 4), (5, 4, 4), (4,)
_YEARS_AHEAD = 900


def commonest(values: np.ndarray) -> int:
    distinct, counts = np.unique(values, return_counts=True)
    return int(distinct[counts.argmax()]) if len(values) else 1


def steps_within(times: np.ndarray, series: np.ndarray) -> np.ndarray:
    order = np.lexsort([times, series])
    steps = np.diff(times[order])[np.diff(series[order]) == 0]
    return steps[steps > 0]


@dataclass(frozen=True, kw_only=True)
class _Dated(Calendar):
    """Its periods are of unequal length, and a time belongs to the one that is dated nearest to it."""

    def ticks(self, times: np.ndarray) -> np.ndarray:
        step = self.days * SECONDS_PER_DAY
        ticks = np.zeros(len(times), np.int64)
        for _ in range(2):
            ticks = ticks + np.round((times - self.times(ticks)) / step).astype(np.int64)
        return ticks - 1 + np.argmin([np.abs(times - self.times(ticks + near)) for near in (-1, 0, 1)], axis=0)


@dataclass(frozen=True, kw_only=True)
class HalfMonths(_Dated):
    dates: tuple[int, int]

    def times(self, ticks: np.ndarray) -> np.ndarray:
        return day_in_month(ticks // 2, np.array(self.dates)[ticks % 2])


@dataclass(frozen=True, kw_only=True)
class FiscalPeriods(_Dated):
    origin: float
    weeks: tuple[int, ...]  # From each date to the next, round and round.
    leaps: tuple[int, ...] = ()  # The ticks that a 53rd week comes before.
    is_dated_by_start: bool = False

    def times(self, ticks: np.ndarray) -> np.ndarray:
        turns, places = np.divmod(ticks, len(self.weeks))
        weeks = turns * sum(self.weeks) + np.cumsum([0, *self.weeks])[places]
        return self.origin + (weeks + np.searchsorted(self.leaps, ticks, side="right")) * float(SECONDS_PER_WEEK)

    def weeks_in(self, ticks: np.ndarray) -> np.ndarray:
        ends = ticks + self.is_dated_by_start
        return (self.times(ends) - self.times(ends - 1)) / SECONDS_PER_WEEK


def business_calendar(days: np.ndarray, series: np.ndarray, is_start: bool) -> Calendar | None:
    """None if the days keep a plainer calendar, or none. `is_start` says that they name their periods' first days."""
    steps, distinct = steps_within(days, series), np.unique(days)
    if len(steps) < 5:
        return None
    usual = np.median(steps)
    if commonest(steps) == 7:
        return _weeks_of_several_weekdays(days, series)
    if 9 <= usual <= 21:
        return _half_months(distinct) if np.mean(steps % commonest(steps) == 0) < REGULAR else None
    if usual < 24:
        return None
    # The last may be dated by the day of the export.
    return _fiscal(distinct, is_start) or _fiscal(distinct[:-1], is_start) or _near_the_first(days, series)


def _weeks_of_several_weekdays(days: np.ndarray, series: np.ndarray) -> Calendar | None:
    """The week starts on Monday, unless another day has more of the series end in one week."""
    numbers = np.unique(series, return_inverse=True)[1]
    counts = np.bincount(numbers * 7 + days % 7, minlength=7 * (numbers.max() + 1)).reshape(-1, 7)
    if len(np.unique(counts[counts.sum(axis=1) > 2].argmax(axis=1))) < 2:
        return None
    lasts = np.full(len(counts), days.min())
    np.maximum.at(lasts, numbers, days)
    starts = FIRST_MONDAY // SECONDS_PER_DAY + np.arange(7)
    weeks = (lasts - starts[:, None]) // 7
    best = starts[np.sum(weeks == weeks.max(axis=1, keepdims=True), axis=1).argmax()]
    return calendars.stretches(7, float(best * SECONDS_PER_DAY), reach_back=0)


def _half_months(days: np.ndarray) -> Calendar | None:
    months = months_of(days)
    dates = np.where(days == first_day(months + 1) - 1, 31, days - first_day(months) + 1)
    first = commonest(dates)
    if not len(others := dates[np.abs((dates - first + 15) % 31 - 15) >= 8]):
        return None
    early, late = sorted((first, commonest(others)))
    seasons = Season("month", 2), Season("year", 24)
    found = HalfMonths(unit="half-month", seasons=seasons, days=DAYS_PER_YEAR / 24, dates=(early, late))
    ticks = found.ticks(days * float(SECONDS_PER_DAY))
    is_near = np.abs(days_of(found.times(ticks)) - days) <= 4
    return found if min(is_near.mean(), np.mean(np.diff(ticks) > 0)) >= REGULAR else None


def _fiscal(days: np.ndarray, is_start: bool) -> Calendar | None:
    if len(days) < 6 or (np.diff(days) % 7).any() or np.median(np.diff(days)) not in (28, 31.5, 35):
        return None
    for weeks in _WEEKS_OF_PERIODS:
        count = 12 if weeks[1:] else 13
        plain = FiscalPeriods(
            unit="fiscal period",
            seasons=(Season("year", count),),
            days=DAYS_PER_YEAR / count,
            origin=float(days[0] * SECONDS_PER_DAY),
            weeks=weeks,
            is_dated_by_start=is_start,
        )
        ticks = np.cumsum(np.append(0, np.maximum(np.round(np.diff(days) / plain.days), 1))).astype(np.int64)
        extra = np.diff(days - days_of(plain.times(ticks))) // 7
        leaps = ticks[1:][extra == 1]
        if np.isin(extra, (0, 1)).all() and (np.diff(leaps) >= 4 * count).all() and (len(leaps) or weeks[1:]):
            return _with_leaps_to_come(replace(plain, leaps=tuple(leaps.tolist())), int(ticks[-1]))
    return None


def _with_leaps_to_come(found: FiscalPeriods, last: int) -> FiscalPeriods:
    """A 53rd week comes whenever the year would otherwise end a week before the date that the last one gave."""
    if not found.leaps:
        return found
    leaps, since, weeks = list(found.leaps), found.leaps[-1], 0
    for years in range(1, _YEARS_AHEAD):
        if years * (DAYS_PER_YEAR - 364) - 7 * weeks >= 7 and since + years * found.season > last:
            leaps, weeks = [*leaps, since + years * found.season], weeks + 1
    return replace(found, leaps=tuple(leaps))


def _near_the_first(days: np.ndarray, series: np.ndarray) -> Calendar | None:
    """Such as meter readings, where one month may have two and the next none."""
    nearest = months_of(days + 15)
    offsets = days - first_day(nearest)
    if np.mean(np.abs(offsets) <= 8) < REGULAR:
        return None
    every, usual = commonest(steps_within(nearest, series)), round(float(np.median(offsets)))
    months, slack = (nearest, 15) if usual >= 0 else (months_of(days - 15), -15)

    def fits(months: np.ndarray) -> int:
        return int(np.count_nonzero(steps_within(months, series) == every))

    if fits(months) <= fits(months_of(days)):
        return None
    return replace(calendars.months(every, commonest(months % every), usual + 1 if usual >= 0 else 31), slack=slack)
