"""Dates in their usual spellings, as seconds since 1970."""

import datetime as dt
import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from engine.tables.table import SECONDS_PER_DAY
from engine.wording import name_words

_MONTH_NAMES = (
    "january januar jänner janvier enero ene gennaio gen januari janeiro",
    "february februar février fév febrero febbraio februari fevereiro",
    "march märz mrz mars marzo maart mrt março",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, len(name))
    if name[:length] != "jui"
}
_TIME = re.compile(r"(?:[ t,]+)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*([ap]m)?\s*(?:z|utc|gmt|([-+]\d\d):?(\d\d)?)?$")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +")
_YEAR_FIRST = re.compile(r"(?P<y>\d{4})[-/.年] ?(?P<m>\d\d?|[^\W\d]{3,})[-/.月] ?(?P<d>\d\d?)日?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_WORD = r"(?P<m>[^\W\d]{3,})\.?"
_UNAMBIGUOUS = (
    _YEAR_FIRST,
    re.compile(rf"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?[- /]?(?:de )?{_WORD},?[- /]?(?:de )?(?P<y>\d{{4}}|\d\d)"),
    re.compile(rf"{_WORD}[- /](?P<d>\d\d?)(?:st|nd|rd|th)?,?[- /](?P<y>\d{{4}}|\d\d)"),
    re.compile(rf"{_WORD},?[- ](?P<y>\d{{4}})"),
    re.compile(r"(?P<y>(?:19|20)\d\d)-(?P<m>\d\d)"),
    re.compile(r"(?P<m>\d\d?)/(?P<y>(?:19|20)\d\d)"),
)
_EPOCH = dt.date(1970, 1, 1).toordinal()


@dataclass(frozen=True)
class DateReadings:
    """Some texts read day first and month first; NaN where a text is no date that way."""

    day_first: np.ndarray
    month_first: np.ndarray

    @property
    def is_date(self) -> np.ndarray:
        return ~(np.isnan(self.day_first) & np.isnan(self.month_first))

    @property
    def ambiguous(self) -> np.ndarray:
        return np.abs(self.day_first - self.month_first) > 0

    @property
    def proofs(self) -> dict[str, int]:
        """For each order that some text needs in order to be a date, the first such text."""
        day, month = ~np.isnan(self.day_first), ~np.isnan(self.month_first)
        alone = {"dmy": day & ~month, "mdy": month & ~day}
        return {order: int(texts.argmax()) for order, texts in alone.items() if texts.any()}

    def values(self, order: str) -> np.ndarray:
        return self.day_first if order == "dmy" else self.month_first


def read_dates(texts: pa.Array) -> DateReadings:
    try:
        iso = texts.cast(pa.timestamp("ms")).cast(pa.int64()).to_numpy() / 1000
    except pa.ArrowInvalid:
        pairs = np.array([read_date(text) for text in texts.to_pylist()], float).reshape(-1, 2)
        return DateReadings(pairs[:, 0], pairs[:, 1])
    return DateReadings(iso, iso)


def read_date(text: str) -> tuple[float, float]:
    """Day first, then month first."""
    text = _WEEKDAY.sub("", " ".join(text.lower().split()))
    seconds = 0.0
    if clock := _TIME.search(text):
        text, seconds = text[: clock.start()], _seconds(clock)
    if found := _YEAR_LAST.fullmatch(text):
        first, mark, second, year = found.groups()
        if mark == "." and len(year) == 2 and len(first + second) < 4:
            return np.nan, np.nan  # 1.2.10 is a version or a section.
        day_first = _moment(year, second, first) + seconds
        # Nobody writes the month first with points, so those dates are never in doubt.
        return day_first, np.nan if mark == "." and not np.isnan(day_first) else _moment(year, first, second) + seconds
    for pattern in _UNAMBIGUOUS:
        if found := pattern.fullmatch(text):
            moment = _moment(found["y"], found["m"], found.groupdict().get("d", "1")) + seconds
            return moment, moment
    return np.nan, np.nan


def serial_dates(numbers: np.ndarray, from_1904: bool) -> np.ndarray:
    """Excel's day numbers, where they fall between about 1920 and 2100."""
    seconds = np.round((numbers - (24_107 if from_1904 else 25_569)) * SECONDS_PER_DAY)
    return np.where((numbers >= 7_000) & (numbers <= 73_000), seconds, np.nan)


def may_be_serial_dates(name: str, numbers: np.ndarray) -> bool:
    """Whether these could be dates that lost their format. Without a telling name, only those of 2000 to 2035 count."""
    is_named = not {"date", "datum", "fecha", "day", "dob", "timestamp"}.isdisjoint(name_words(name))
    low, high = (7_000, 73_000) if is_named else (36_526, 49_674)
    if any(((part < low) | (part > high)).any() for part in (numbers[:100], numbers)):
        return False
    known = numbers[~np.isnan(numbers)]
    return is_named or (len(known) >= 8 and not (known % 1).any() and bool((known % 10).any()))


def _seconds(clock: re.Match[str]) -> float:
    hours, minutes, seconds, half, zone_hours, zone_minutes = clock.groups()
    if int(hours) > 24 or int(minutes) > 59:
        return np.nan
    hour = int(hours) % 12 + 12 * (half == "pm") if half else int(hours)
    offset = int(zone_hours) * 60 + int(zone_hours[0] + (zone_minutes or "0")) if zone_hours else 0
    return (hour * 60 + int(minutes) - offset) * 60 + float((seconds or "0").replace(",", "."))


def _moment(year: str, month: str, day: str) -> float:
    century = 2000 if int(year) < 30 else 1900  # Excel's rule for two digits.
    try:
        date = dt.date(int(year) + (0 if len(year) == 4 else century), _MONTHS.get(month) or int(month), int(day))
    except ValueError:
        return np.nan
    return float((date.toordinal() - _EPOCH) * SECONDS_PER_DAY)
