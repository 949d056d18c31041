"""Dates in their usual spellings, as seconds since 1970 on the local clock: no zone is ever applied."""

import datetime as dt
import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.table import SECONDS_PER_DAY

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
_ZONE = r"(?:z|(?:utc|gmt)?[-+]\d\d?(?::?\d\d)?|[a-z]{1,4}t|utc|msk|wib|[a-z]+/[a-z_/]+)"
# SAS puts a colon before the time, and Oracle points within it.
_TIME = re.compile(
    r"(?:[ t,]+|(?<=[a-z]{3}\d\d):|(?<=[a-z]{3}\d{4}):)(?:at )?"
    r"(\d\d?)(?::|\.(?=\d\d\.\d\d))(\d\d)(?:[:.](\d\d(?:[.,]\d+)?))?"
    rf"\s*(?:([ap])\.?m\.?)?(?:\s*\(?{_ZONE}\)?){{0,2}}$"
)
_ISO_ZONE = r"(\d:\d\d(?:\.\d+)?) ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?)$"
HAS_ZONE = rf"(?i)\d:\d\d(?:[.,]\d+)?\s*(?:[ap]m)?\s*{_ZONE}$"
# As in a log, with the year last: "Jan 5 09:30:00 EST 2021".
_YEAR_AFTER_TIME = re.compile(r"(.* \d\d?)( \d\d:\d\d:\d\d(?: \S+)?)( \d{4})")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +")
_YEAR_FIRST = re.compile(r"(?P<y>\d{4})[-/.年] ?(?P<m>\d\d?|[^\W\d]{3,})[-/.月] ?(?P<d>\d\d?)[日.]?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)\.?")
_WORD = r"(?P<m>[^\W\d]{3,})\.?"
_YEAR = r"(?P<y>(?:19|20)\d\d)"
_UNAMBIGUOUS = (
    _YEAR_FIRST,
    re.compile(rf"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?[- /]?(?:de )?{_WORD},?[- /]?(?:de )?(?P<y>\d{{4}}|\d\d)"),
    re.compile(rf"{_WORD}[- /](?P<d>\d\d?)(?:st|nd|rd|th)?,?[- /](?P<y>\d{{4}}|\d\d)"),
    re.compile(rf"{_WORD},?[- /]?(?P<y>\d{{4}})"),
    re.compile(rf"{_WORD}(?:[-/]| ?'|)(?P<y>\d\d)"),  # Not "Jan 21", which is as often a day.
    re.compile(rf"{_YEAR}[- /]?{_WORD}"),
    re.compile(rf"{_YEAR}(?:-(?=\d\d)|/(?=\d\d)|[- ]?m|年)(?P<m>\d\d?)月?"),
    re.compile(rf"(?P<m>\d\d?)/{_YEAR}"),
    re.compile(rf"{_YEAR}[- /]?q(?P<q>[1-4])"),
    re.compile(rf"q(?P<q>[1-4])[- /]?{_YEAR}"),
    re.compile(r"q(?P<q>[1-4])(?:[-/]| ?')(?P<y>\d\d)"),
    re.compile(rf"(?P<q>[1-4]) ?q[- ]?{_YEAR}"),
    re.compile(rf"{_YEAR}[- ]?w(?P<w>\d\d?)"),
)
_EPOCH = dt.date(1970, 1, 1).toordinal()


@dataclass(frozen=True)
class DateReadings:
    """Some texts read day first and month first; NaN where a text is no date that way."""

    day_first: np.ndarray
    month_first: np.ndarray
    lacks_century: np.ndarray

    @property
    def is_date(self) -> np.ndarray:
        return ~(np.isnan(self.day_first) & np.isnan(self.month_first))

    @property
    def ambiguous(self) -> np.ndarray:
        return np.abs(self.day_first - self.month_first) > 0

    @property
    def proofs(self) -> dict[str, np.ndarray]:
        """For each order that some texts need in order to be dates, those texts."""
        day, month = ~np.isnan(self.day_first), ~np.isnan(self.month_first)
        alone = {"dmy": day & ~month, "mdy": month & ~day}
        return {order: texts for order, texts in alone.items() if texts.any()}

    def values(self, order: str) -> np.ndarray:
        return self.day_first if order == "dmy" else self.month_first


def read_dates(texts: pa.Array) -> DateReadings:
    iso = _read_iso(texts)
    if iso is None:
        iso = _read_iso(pc.replace_substring_regex(texts, _ISO_ZONE, r"\1"))
    if iso is not None:
        return DateReadings(iso, iso, np.zeros(len(iso), bool))
    found = np.array([_read(text) for text in texts.to_pylist()], float).reshape(-1, 3)
    return DateReadings(found[:, 0], found[:, 1], found[:, 2] == 2)


def _read_iso(texts: pa.Array) -> np.ndarray | None:
    try:
        texts[:20].cast(pa.timestamp("ms"))  # A failing cast still visits every cell, so try a few first.
        return texts.cast(pa.timestamp("ms")).cast(pa.int64()).to_numpy() / 1000
    except pa.ArrowInvalid:
        return None


def month_named(text: str) -> int | None:
    """From 1."""
    return _MONTHS.get(text.strip().rstrip(".").lower())


def read_date(text: str) -> tuple[float, float]:
    """Day first, then month first."""
    return _read(text)[:2]


def seconds_covered(text: str) -> float:
    """The length of the day, week, month or quarter that a date names; 0 if it has a time of day."""
    text = _WEEKDAY.sub("", " ".join(text.lower().split()))
    if _TIME.search(text) or _YEAR_AFTER_TIME.fullmatch(text):
        return 0.0
    parts = next((found.groupdict() for pattern in _UNAMBIGUOUS if (found := pattern.fullmatch(text))), {"d": ""})
    if "d" in parts or "w" in parts or np.isnan(start := _moment(**parts)):
        return SECONDS_PER_DAY * (7.0 if "w" in parts else 1.0)
    month = np.datetime64(int(start), "s").astype("datetime64[M]") + (3 if "q" in parts else 1)
    return float(month.astype("datetime64[s]").astype(np.int64)) - start


def _read(text: str) -> tuple[float, float, int]:
    """Day first, month first, and the digits of the year."""
    text = _WEEKDAY.sub("", " ".join(text.lower().split()))
    if found := _YEAR_AFTER_TIME.fullmatch(text):
        text = found[1] + found[3] + found[2]
    seconds = 0.0
    if clock := _TIME.search(text):
        text, seconds = text[: clock.start()], _seconds(clock)
    if found := _YEAR_LAST.fullmatch(text):
        first, mark, second, year = found.groups()
        if mark == "." and len(year) == 2 and len(first + second) < 4:
            return np.nan, np.nan, 0  # 1.2.10 is a version or a section.
        day_first, month_first = _moment(y=year, m=second, d=first), _moment(y=year, m=first, d=second)
        # Nobody writes the month first with points, so those dates are never in doubt.
        month_first = np.nan if mark == "." and not np.isnan(day_first) else month_first
        return day_first + seconds, month_first + seconds, len(year)
    for pattern in _UNAMBIGUOUS:
        if found := pattern.fullmatch(text):
            moment = _moment(**found.groupdict()) + seconds
            return moment, moment, len(found["y"])
    return np.nan, np.nan, 0


def _seconds(clock: re.Match[str]) -> float:
    hours, minutes, seconds, half = clock.groups()
    if int(hours) > 24 or int(minutes) > 59:
        return np.nan
    hour = int(hours) % 12 + 12 * (half == "p") if half else int(hours)
    return (hour * 60 + int(minutes)) * 60 + float((seconds or "0").replace(",", "."))


def _moment(y: str, m: str = "1", d: str = "1", q: str = "", w: str = "") -> float:
    """A month, a quarter or an ISO week is its first day."""
    year = int(y) + (0 if len(y) == 4 else 2000 if int(y) < 30 else 1900)  # Excel's rule for two digits.
    try:
        month = 3 * int(q) - 2 if q else _MONTHS.get(m) or int(m)
        date = dt.date.fromisocalendar(year, int(w), 1) if w else dt.date(year, month, int(d))
    except ValueError:
        return np.nan
    return float((date.toordinal() - _EPOCH) * SECONDS_PER_DAY)
