"""The ways in which periods follow each other. A tick is a period's number, and the next period has the next tick."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.base.wording import counted
from engine.tables.formulas.date_functions import first_day, months_of
from engine.tables.table import SECONDS_PER_DAY, iso_date

SECONDS_PER_WEEK = 7 * SECONDS_PER_DAY
DAYS_PER_YEAR = 365.2425
FIRST_MONDAY = 4 * SECONDS_PER_DAY  # Of 1970.
MONTH_NAMES = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
USUAL_SEASONS = (4, 7, 12, 24, 52)
WEEKDAY_NAMES = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


def days_of(seconds: np.ndarray) -> np.ndarray:
    return (seconds // SECONDS_PER_DAY).astype(np.int64)


def day_in_month(months: np.ndarray, day: np.ndarray | int) -> np.ndarray:
    """As a time. A month that is too short has its last."""
    return np.minimum(first_day(months) + day - 1, first_day(months + 1) - 1) * float(SECONDS_PER_DAY)


@dataclass(frozen=True)
class Season:
    name: str
    length: int  # In periods.


# Of numbered periods, by the word in their column's name.
NAMED_SEASONS = {"hour": Season("day", 24), "day": Season("week", 7), "week": Season("year", 52)}
NAMED_SEASONS |= {"month": Season("year", 12), "quarter": Season("year", 4)}


@dataclass(frozen=True, kw_only=True)
class Calendar(ABC):
    unit: str  # What one period is called.
    seasons: tuple[Season, ...] = ()  # The shortest first.
    days: float = 0.0  # How long a period is on average, with any closed time. It is 0 where times are no dates.
    namer: Callable[[float], str] | None = None  # Where the table has its own way to name a time.

    @abstractmethod
    def ticks(self, times: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def times(self, ticks: np.ndarray) -> np.ndarray: ...

    def is_open(self, times: np.ndarray) -> np.ndarray:
        """Whether each time is in a period at all."""
        return np.ones(len(times), bool)

    @property
    def season(self) -> int:
        return self.seasons[0].length if self.seasons else 1

    def counted(self, periods: int) -> str:
        return counted(periods, self.unit)

    def label(self, tick: int) -> str:
        time = float(self.times(np.array([tick]))[0])
        return self.namer(time) if self.namer else self._label(tick, time)

    def span_label(self, first: int, last: int) -> str:
        return self.label(first) if first == last else f"{self.label(first)} to {self.label(last)}"

    def _label(self, tick: int, time: float) -> str:
        return iso_date(time).replace("T", " ").removesuffix(":00") if self.days else f"{time:.10g}"


@dataclass(frozen=True, kw_only=True)
class Steps(Calendar):
    """Periods of one length, such as weeks or numbered periods."""

    origin: float
    step: float
    reach_back: float = 0.5  # The share of a step by which a time may come before its period's own.

    def ticks(self, times: np.ndarray) -> np.ndarray:
        return np.floor((times - self.origin) / self.step + self.reach_back).astype(np.int64)

    def times(self, ticks: np.ndarray) -> np.ndarray:
        return np.round(self.origin + ticks * self.step, 9)


@dataclass(frozen=True, kw_only=True)
class Months(Calendar):
    every: int
    offset: int = 0  # The month that dates a period, counted from January.
    day: int = 1
    slack: int = 0  # Days to add to a date before its month is read, where dates fall on both sides of the 1st.

    def ticks(self, times: np.ndarray) -> np.ndarray:
        return (months_of(days_of(times) + self.slack) - self.offset) // self.every

    def times(self, ticks: np.ndarray) -> np.ndarray:
        return day_in_month(ticks * self.every + self.offset, self.day)

    def _label(self, tick: int, time: float) -> str:
        year, month = divmod(tick * self.every + self.offset, 12)
        return str(1970 + year) if self.every == 12 else f"{self.name_in_year(month)} {1970 + year}"

    def name_in_year(self, month: int) -> str:
        is_quarter = self.every == 3 and self.offset in (0, 2)  # By its first month or its last.
        return f"Q{month // 3 + 1}" if is_quarter else MONTH_NAMES[month]


@dataclass(frozen=True, kw_only=True)
class Slots(Calendar):
    """The same days or hours in every week, which need not be all of them."""

    starts: tuple[int, ...]  # In seconds from Monday's midnight.
    length: int

    def ticks(self, times: np.ndarray) -> np.ndarray:
        weeks, within = np.divmod(np.round(times).astype(np.int64) - FIRST_MONDAY, SECONDS_PER_WEEK)
        return weeks * len(self.starts) + np.searchsorted(self.starts, within, side="right") - 1

    def times(self, ticks: np.ndarray) -> np.ndarray:
        weeks, slots = np.divmod(ticks, len(self.starts))
        return (FIRST_MONDAY + weeks * SECONDS_PER_WEEK + np.array(self.starts)[slots]).astype(float)

    def is_open(self, times: np.ndarray) -> np.ndarray:
        return np.round(times) - self.times(self.ticks(times)) < self.length


def yearly(days: float) -> tuple[Season, ...]:
    """The year as a season, for periods of this length."""
    return (Season("year", length),) if (length := round(DAYS_PER_YEAR / days)) > 1 else ()


def months(every: int, offset: int = 0, day: int = 1) -> Months:
    unit = {1: "month", 3: "quarter", 6: "half-year", 12: "year"}.get(every, f"{every}-month period")
    days = every * DAYS_PER_YEAR / 12
    return Months(unit=unit, seasons=() if 12 % every else yearly(days), days=days, every=every, offset=offset, day=day)


def stretches(days: int, origin: float, reach_back: float = 0.5) -> Steps:
    unit, step = {7: "week", 14: "fortnight"}.get(days, f"{days}-day period"), days * SECONDS_PER_DAY
    return Steps(unit=unit, seasons=yearly(days), days=days, origin=origin, step=step, reach_back=reach_back)


def slots(weekdays: list[int], clock: list[int], length: int) -> Slots:
    """`clock` has the second of the day at which each of a day's periods starts."""
    starts = tuple(weekday * SECONDS_PER_DAY + second for weekday in weekdays for second in clock)
    names = {SECONDS_PER_DAY: "day" if len(weekdays) == 7 else "working day", 3600: "hour", 1800: "half-hour"}
    unit = names.get(length, f"{length // 60}-minute period" if length % 3600 else f"{length // 3600}-hour period")
    cycles = {len(starts): "week", len(clock): "day"}
    seasons = tuple(Season(cycles[count], count) for count in sorted(cycles) if count > 1)
    days = 7 / len(starts)
    return Slots(unit=unit, seasons=seasons + yearly(days), days=days, starts=starts, length=length)
