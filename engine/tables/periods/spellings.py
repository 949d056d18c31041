"""The ways in which a table writes its times: as dates, or as codes such as 202250 or 2006/07."""

import datetime as dt
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import name_words
from engine.tables.table import SECONDS_PER_DAY, Column, Table, computed_column, date_column, number_column
from engine.tables.values.cells import Cells
from engine.tables.values.dates import read_date
from engine.tables.values.day_numbers import may_be_serial_dates, serial_dates
from engine.tables.values.fiscal_years import are_fiscal_years, fiscal_year, written_like

_EPOCH = dt.date(1970, 1, 1)


def by_text(column: Column, read: Callable[[str], float]) -> np.ndarray:
    cells = Cells.of(column)
    return np.array([read(text) for text in cells.trimmed.to_pylist()], float)[cells.text_of_row]


def by_time(name: str, times: np.ndarray, write: Callable[[float], object]) -> Column:
    distinct, places = np.unique(times, return_inverse=True)
    cells = [write(time) for time in distinct.tolist()]
    return computed_column(name, np.array(cells, object if isinstance(cells[0], str) else float)[places])


def number_in(text: str) -> float:
    return float(found[0]) if (found := re.fullmatch(r"\d+(\.\d+)?", text)) else np.nan


def week_start(year: float, week: float) -> float:
    if not (1800 <= year <= 2200 and 1 <= week <= 53):
        return np.nan
    try:
        return float((dt.date.fromisocalendar(int(year), int(week), 1) - _EPOCH).days * SECONDS_PER_DAY)
    except ValueError as error:
        message = f"The times are a year and a week number, but {year:.0f} has no ISO week {week:.0f}."
        raise UserError(message, "Number the weeks with ISOWEEKNUM, or give each week's first day.", "time") from error


def iso_week(time: float) -> tuple[int, int]:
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
        return column if column.kind == "date" else date_column(self.name, by_text(column, self._either))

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
        return week_start(*divmod(number_in(text), 100))

    def written(self, times: np.ndarray, are_dates: bool) -> list[Column]:
        return [by_time(self.name, times, lambda time: np.dot(iso_week(time), (100, 1)))]


def week_name(time: float) -> str:
    return "{}-W{:02}".format(*iso_week(time))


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
        return float(serial_dates(np.array(number_in(text.replace(",", "."))), self.from_1904))


@dataclass(frozen=True)
class FiscalYears(Spelling):
    example: str

    @property
    def namer(self) -> Callable[[float], str]:
        return self._named

    def _named(self, time: float) -> str:
        return written_like(self.example, round(time))

    def read(self, table: Table) -> Column:
        return number_column("year", by_text(table.column(self.name), self.time_of))

    def time_of(self, text: str) -> float:
        return float(fiscal_year(text) or np.nan)

    def written(self, times: np.ndarray, are_dates: bool) -> list[Column]:
        return [by_time(self.name, times, self._named)]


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
        and not np.isnan(by_text(column, _DayCodes(name).time_of)[column.present]).any()
    ):
        return _DayCodes(name)
    is_serial = low > 20_000 and may_be_serial_dates("date" if words & {"month", "week"} else name, column.values)
    return _DayNumbers(name, from_1904) if is_serial else Spelling(name)


def spelling_of(table: Table, name: str, is_earlier: bool = False) -> Spelling:
    """With `is_earlier`, as a run of format 2 read it."""
    column, found = table.column(name), Spelling(name)
    if column.kind == "number":
        found = _of_numbers(column, table.source.dates_from_1904, is_earlier)
    elif not is_earlier and column.present.any():
        example = column.cells[column.present.argmax()].as_py()
        if fiscal_year(example) and are_fiscal_years(column.cells.filter(column.present).unique().to_pylist()):
            found = FiscalYears(name, example)
    return found
