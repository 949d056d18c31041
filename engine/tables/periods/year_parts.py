"""Times in two columns: a year, and its month, quarter or week."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import name_words
from engine.tables.formulas.date_functions import first_day, months_of
from engine.tables.periods.calendars import MONTH_NAMES, days_of
from engine.tables.periods.spellings import (
    FiscalYears,
    Spelling,
    by_text,
    by_time,
    iso_week,
    number_in,
    spelling_of,
    week_name,
    week_start,
)
from engine.tables.table import SECONDS_PER_DAY, Column, Table, date_column
from engine.tables.values.dates import month_named
from engine.tables.values.fiscal_years import fiscal_year

_PARTS = {
    "quarter": ("quarter", "qtr", "q"),
    "month": ("month", "mon", "mo"),
    "week": ("week", "wk"),
    "period": ("period",),
}


def _part_number(text: str) -> float:
    found = re.fullmatch(r"\D{0,9}(\d\d?)(?:\.0)?", text)
    return float(month_named(text) or (found[1] if found else np.nan))


@dataclass(frozen=True)
class _InParts(Spelling):
    year: Spelling
    part: str  # The name of the other column.
    unit: str  # What that counts.
    texts: tuple[str, ...] = ()  # How it writes each, from the first, unless as a number.
    first: int = 1  # The month that a year starts with.

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, self.part

    @property
    def namer(self) -> Callable[[float], str] | None:
        is_fiscal = self.unit == "period" or self.first > 1 or self.year.namer
        return self._named if is_fiscal else week_name if self.unit == "week" else None

    def _named(self, time: float) -> str:
        year, number = self._apart(time)
        part = MONTH_NAMES[number - 1] if self.unit == "month" else f"{self.unit[0].upper()}{number}"
        return f"{part} of {self.year.namer(year) if self.year.namer else year}"

    def _together(self, year: float, number: float) -> float:
        if self.unit == "week":
            return week_start(year, number)
        month = 3 * number - 2 if self.unit == "quarter" else number
        if not (1800 <= year <= 2200 and 1 <= month <= 12):
            return np.nan
        months = (int(year) - 1970) * 12 + int(month) - 1 + 12 * (month < self.first)
        return float(first_day(np.array([months]))[0] * SECONDS_PER_DAY)

    def _apart(self, time: float) -> tuple[int, int]:
        if self.unit == "week":
            return iso_week(time)
        year, month = divmod(int(months_of(days_of(np.array([time])))[0]), 12)
        return 1970 + year - (month + 1 < self.first), month // 3 + 1 if self.unit == "quarter" else month + 1

    def read(self, table: Table) -> Column:
        pairs = np.nan_to_num([self.year.read(table).values, by_text(table.column(self.part), _part_number)])
        distinct, places = np.unique(pairs, axis=1, return_inverse=True)
        return date_column(self.name, np.array([self._together(*pair) for pair in distinct.T.tolist()])[places])

    def time_of(self, text: str) -> float:
        part, _, year = text.partition(" of ")
        return self._together(fiscal_year(year) or number_in(year), _part_number(part))

    def written(self, times: np.ndarray, are_dates: bool) -> list[Column]:
        def part(time: float) -> object:
            return self.texts[self._apart(time)[1] - 1] if self.texts else self._apart(time)[1]

        years = by_time(self.name, times, lambda time: self._apart(time)[0]).values
        return [*self.year.written(years, are_dates=False), by_time(self.part, times, part)]


def _unit_named(column: Column) -> str | None:
    words = set(name_words(column.name))
    return next((unit for unit, names in _PARTS.items() if words.intersection(names)), None)


def _part_numbers(column: Column) -> np.ndarray | None:
    """None unless every cell is a month, a quarter or a week of a year."""
    if column.kind == "date" or not 1 < column.distinct <= 54:
        return None
    numbers = by_text(column, _part_number)
    return numbers if np.isin(numbers[column.present], np.arange(1, 54)).all() else None


def part_of_year(table: Table, year: Column, others: Sequence[Column]) -> Column | None:
    """The one that divides this column's years, if it has any."""
    if not year.is_year and not isinstance(spelling_of(table, year.name), FiscalYears):
        return None
    named = (
        one for one in others if _unit_named(one) or (one.levels is not None and all(map(month_named, one.labels)))
    )
    return max((one for one in named if _part_numbers(one) is not None), key=lambda one: one.distinct, default=None)


def _first_month(years: np.ndarray, months: np.ndarray) -> int:
    """A fiscal year shows itself where January follows December without a change of year."""
    steps = np.diff(months)
    is_new_year = (np.diff(years) == 1) & (steps == 1)
    is_carried = (np.diff(years) == 0) & (steps == -11)
    is_fiscal = is_new_year.any() and is_carried.any() and not np.ptp(months[1:][is_new_year])
    return int(months[1:][is_new_year][0]) if is_fiscal and not ((np.diff(years) == 1) & (steps == -11)).any() else 1


def with_part(table: Table, year: Spelling, name: str | None) -> Spelling:
    """With the column of this name, if there is one, as the part of the year."""
    if not name:
        return year
    part = table.column(name, "time")
    years = year.read(table)
    if years.kind != "number" or not 1800 <= years.span[0] <= years.span[1] <= 2200:
        raise UserError(f'"{year.name}" holds no years.', "Of two columns for the time, the year comes first.", "time")
    numbers = _part_numbers(part)
    most = 99 if numbers is None else np.nanmax(numbers)
    unit = _unit_named(part) or ("quarter" if most <= 4 else "month" if most <= 12 else "week")
    if numbers is None or most > (count := {"quarter": 4, "week": 53}.get(unit, 12)):
        message = f'"{part.name}" holds no months, quarters or weeks of a year.'
        raise UserError(message, "Use a column of dates, or number the periods.", "time")
    found = _InParts(year.name, year, part.name, unit)
    if unit == "month":
        found = replace(found, first=_first_month(years.values, numbers))
    if part.levels is None:
        return found
    seen, example = {int(_part_number(label.strip())): label for label in part.labels}, part.labels[0]
    made = (MONTH_NAMES[at] if month_named(example) else re.sub(r"\d+", str(at + 1), example) for at in range(count))
    return replace(found, texts=tuple(seen.get(at, text) for at, text in enumerate(made, 1)))
