"""Dates that a database writes where there is none, such as 9999-12-31."""

import numpy as np

from engine.tables.table import SECONDS_PER_DAY
from engine.tables.values.precedent import Precedent

# The first, the last or the zeroth day of Excel, SQL Server, MySQL, .NET, Windows, Unix, SAS, SPSS and pandas.
_STAND_INS = np.array(
    [
        *("0001-01-01", "0100-01-01", "1000-01-01", "1582-10-14", "1601-01-01", "1753-01-01", "1800-01-01"),
        *("1899-12-29", "1899-12-30", "1899-12-31", "1900-01-01", "1901-01-01", "1904-01-01", "1960-01-01"),
        *("1969-12-31", "1970-01-01", "2079-06-06", "2099-01-01", "2099-12-31", "2100-01-01", "2100-12-31"),
        *("2199-12-31", "2200-01-01", "2200-12-31", "2222-02-22", "2262-04-11"),
    ],
    "datetime64[D]",
).astype(float)
_NEVER = float(np.datetime64("2400-01-01").astype(float))
_YEAR_1800 = float(np.datetime64("1800-01-01").astype(float))
_FAR = 15 * 365
# Not dates at all: MySQL's zeros, and the day before Excel's first.
ZEROS = r"^(0+[-/.]0+[-/.]0+|0?0[-/.]0?1[-/.]1900|0?1/0?0/1900|1900-01-00)([ T]0?0:00(:00)?)?$"


def stand_ins(seconds: np.ndarray, precedent: Precedent | None) -> np.ndarray:
    """One counts only far from the other dates, since a birthday or a long record may hold it in earnest."""
    days = seconds // SECONDS_PER_DAY
    found, suspects = days >= _NEVER, np.isin(days, _STAND_INS)
    if not suspects.any():
        return found
    others = np.unique(days[~suspects & ~found & ~np.isnan(days)])
    far = max(_FAR, 3 * np.median(np.diff(others))) if len(others) > 4 else _FAR
    if precedent and not np.isnan(precedent.low):
        others = np.append(others, np.array([precedent.low, precedent.high]) / SECONDS_PER_DAY)
        suspects &= ~precedent.spans(seconds)
    for day in np.unique(days[suspects]):
        is_apart = not others.min() - far <= day <= others.max() + far if len(others) else day < _YEAR_1800
        found |= (days == day) & is_apart
    return found
