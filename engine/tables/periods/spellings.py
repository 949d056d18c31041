"""The ways in which a table writes its times: as dates, as codes such as 202250, or in two columns."""

import datetime as dt
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import name_words
from engine.tables.formulas.date_functions import first_day, months_of
from engine.tables.periods.calendars import MONTH_NAMES, days_of
from engine.tables.table import SECONDS_PER_DAY, Column, Table, computed_column, date_column, number_column
from engine.tables.values.cells import Cells
from engine.tables.values.dates import month_named, read_date
from engine.tables.values.day_numbers import may_be_serial_dates, serial_dates
from engine.tables.values.fiscal_years import are_fiscal_years, fiscal_year, written_like

_EPOCH = dt.date(1970, 1, 1)
_PARTS = {
    "quarter": ("quarter", "qtr", "q"),
    "month": ("month", "mon", "mo"),
    "week": ("week", "wk"),
    "period": ("period",),
}


def _by_text(column: Column, read: Callable[[str], float]) -> np.ndarray:
    cells = Cells.of(column)
    return np.array([read(text) for text in cells.trimmed.to_pylist()], float)[cells.text_of_row]


def _by_time(name: str, times: np.ndarray, write: Callable[[float], object]) -> Column:
    distinct, places = np.unique(times, return_inverse=True)
    cells = [write(time) for time in distinct.tolist()]
    return computed_column(name, np.array(cells, object if isinstance(cells[0], str) else float)[places])


def _number(text: str) -> float:
    return float(found[0]) if (found := re.fullmatch(r"\d+(\.\d+)?", text)) else np.nan


def _week_start(year: float, week: float) -> float:
    if not (1800 <= year <= 2200 and 1 <= week <= 53):
        return np.nan
    try:
        return float((dt.date.fromisocalendar(int(year), int(week), 1) - _EPOCH).days * SECONDS_PER_DAY)
    except ValueError as error:
        message = f"The times are a year and a week number, but {year:.0f} has no ISO week {week:.0f}."
        raise UserError(message, "Number the weeks with ISOWEEKNUM, or give each week's first day.", "time") from error


def _iso_week(time: float) -> tuple[int, int]:
    return (_EPOCH + dt.timedelta(seconds=time)).isocalendar()[:2]


@dataclass(frozen=True)
class Spelling:
    """Dates, or numbered periods, as they stand."""

    name: str

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name,)

    @property
    def namer(self) -> Callable[[float], str] | None:
        return None

    @property
    def note(self) -> str:
        return ""

    def read(self, table: Table) -> Column:
        """Of dates, or of numbers."""
        return table.column(self.name)

    def time_of(self, text: str) -> float:
        """NaN unless the text is written in this way."""
        return np.nan

    def written(self, times: np.ndarray, are_dates: bool) -> list[Column]:
        return [(date_column if are_dates else number_column)(self.name, times)]


@dataclass(frozen=True)
class _Coded(Spelling):
    """Dates that are written as numbers. A later file may have real dates in their place."""

    def read(self, table: Table) -> Column:
        column = table.column(self.name)
        return column if column.kind == "date" else date_column(self.name, _by_text(column, self._either))

    def _either(self, text: str) -> float:
        day_first, month_first = read_date(text)
        return day_first if day_first == month_first else self.time_of(text)


class _MonthCodes(_Coded):
    def time_of(self, text: str) -> float:
        return read_date(f"{found[1]}-{found[2]}")[0] if (found := re.fullmatch(r"(\d{4})(\d\d)", text)) else np.nan


class _DayCodes(_Coded):
    def time_of(self, text: str) -> float:
        found = re.fullmatch(r"(\d{4})(\d\d)(\d\d)", text)
        return read_date("-".join(found.groups()))[0] if found else np.nan


class _WeekCodes(_Coded):
    @property
    def namer(self) -> Callable[[float], str]:
        return week_name

    @property
    def note(self) -> str:
        return f'"{self.name}" was read as a year and an ISO week.'

    def time_of(self, text: str) -> float:
        return _week_start(*divmod(_number(text), 100))

    def written(self, times: np.ndarray, are_dates: bool) -> list[Column]:
        return [_by_time(self.name, times, lambda time: np.dot(_iso_week(time), (100, 1)))]


def week_name(time: float) -> str:
    return "{}-W{:02}".format(*_iso_week(time))


@dataclass(frozen=True)
class _DayNumbers(_Coded):
    from_1904: bool

    @property
    def note(self) -> str:
        return f'"{self.name}" holds Excel\'s day numbers, so the forecast reads it as dates.'

    def read(self, table: Table) -> Column:
        if (column := table.column(self.name)).kind == "number" and not column.missing:
            return date_column(self.name, serial_dates(column.values, self.from_1904))
        return super().read(table)

    def time_of(self, text: str) -> float:
        return float(serial_dates(np.array(_number(text.replace(",", "."))), self.from_1904))


@dataclass(frozen=True)
class _FiscalYears(Spelling):
    example: str

    @property
    def namer(self) -> Callable[[float], str]:
        return self._named

    def _named(self, time: float) -> str:
        return written_like(self.example, round(time))

    def read(self, table: Table) -> Column:
        return number_column("year", _by_text(table.column(self.name), self.time_of))

    def time_of(self, text: str) -> float:
        return float(fiscal_year(text) or np.nan)

    def written(self, times: np.ndarray, are_dates: bool) -> list[Column]:
        return [_by_time(self.name, times, self._named)]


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
            return _week_start(year, number)
        month = 3 * number - 2 if self.unit == "quarter" else number
        if not (1800 <= year <= 2200 and 1 <= month <= 12):
            return np.nan
        months = (int(year) - 1970) * 12 + int(month) - 1 + 12 * (month < self.first)
        return float(first_day(np.array([months]))[0] * SECONDS_PER_DAY)

    def _apart(self, time: float) -> tuple[int, int]:
        if self.unit == "week":
            return _iso_week(time)
        year, month = divmod(int(months_of(days_of(np.array([time])))[0]), 12)
        return 1970 + year - (month + 1 < self.first), month // 3 + 1 if self.unit == "quarter" else month + 1

    def read(self, table: Table) -> Column:
        pairs = np.nan_to_num([self.year.read(table).values, _by_text(table.column(self.part), _part_number)])
        distinct, places = np.unique(pairs, axis=1, return_inverse=True)
        return date_column(self.name, np.array([self._together(*pair) for pair in distinct.T.tolist()])[places])

    def time_of(self, text: str) -> float:
        part, _, year = text.partition(" of ")
        return self._together(fiscal_year(year) or _number(year), _part_number(part))

    def written(self, times: np.ndarray, are_dates: bool) -> list[Column]:
        def part(time: float) -> object:
            return self.texts[self._apart(time)[1] - 1] if self.texts else self._apart(time)[1]

        years = _by_time(self.name, times, lambda time: self._apart(time)[0]).values
        return [*self.year.written(years, are_dates=False), _by_time(self.part, times, part)]


def _unit_named(column: Column) -> str | None:
    words = set(name_words(column.name))
    return next((unit for unit, names in _PARTS.items() if words.intersection(names)), None)


def _part_numbers(column: Column) -> np.ndarray | None:
    """None unless every cell is a month, a quarter or a week of a year."""
    if column.kind == "date" or not 1 < column.distinct <= 54:
        return None
    numbers = _by_text(column, _part_number)
    return numbers if np.isin(numbers[column.present], np.arange(1, 54)).all() else None


def part_of_year(table: Table, year: Column, others: Sequence[Column]) -> Column | None:
    """The one that divides this column's years, if it has any."""
    if not year.is_year and not isinstance(spelling_of(table, year.name), _FiscalYears):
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


def _in_parts(table: Table, year: Spelling, part: Column) -> _InParts:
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


def _of_numbers(column: Column, from_1904: bool, is_earlier: bool) -> Spelling:
    name, known = column.name, column.values[column.present]
    words, (low, high) = set(name_words(name)), column.span
    is_of_weeks = any("week" in word or word in ("wk", "kw") for word in words)
    if 180_001 <= low <= high <= 220_053 and np.isin(known % 100, np.arange(1, 54)).all():
        if (known % 100).max() <= 12 and (is_earlier or not is_of_weeks):
            return _MonthCodes(name)
        return Spelling(name) if is_earlier else _WeekCodes(name)
    if is_earlier:
        return Spelling(name)
    if (
        18_000_101 <= low <= high <= 22_001_231
        and not np.isnan(_by_text(column, _DayCodes(name).time_of)[column.present]).any()
    ):
        return _DayCodes(name)
    is_serial = low > 20_000 and may_be_serial_dates("date" if words & {"month", "week"} else name, column.values)
    return _DayNumbers(name, from_1904) if is_serial else Spelling(name)


def spelling_of(table: Table, name: str, part: str = "", is_earlier: bool = False) -> Spelling:
    """With `is_earlier`, as a run of format 2 read it."""
    column, found = table.column(name), Spelling(name)
    if column.kind == "number":
        found = _of_numbers(column, table.source.dates_from_1904, is_earlier)
    elif not is_earlier and column.present.any():
        example = column.cells[column.present.argmax()].as_py()
        if fiscal_year(example) and are_fiscal_years(column.cells.filter(column.present).unique().to_pylist()):
            found = _FiscalYears(name, example)
    return _in_parts(table, found, table.column(part)) if part else found
