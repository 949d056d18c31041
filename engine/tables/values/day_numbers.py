"""Excel's day numbers: dates that have lost their format."""

import numpy as np

from engine.base.wording import name_words
from engine.tables.table import DAYS_BEFORE_1970, SECONDS_PER_DAY


def serial_dates(numbers: np.ndarray, from_1904: bool) -> np.ndarray:
    """Excel's day numbers, where they fall between about 1920 and 2100."""
    seconds = np.round((numbers - (24_107 if from_1904 else DAYS_BEFORE_1970)) * SECONDS_PER_DAY)
    return np.where((numbers >= 7_000) & (numbers <= 73_000), seconds, np.nan)


def may_be_serial_dates(name: str, numbers: np.ndarray) -> bool:
    """Whether these could be dates that lost their format. Without a telling name, only those of 2000 to 2035 count."""
    is_named = not {"date", "datum", "fecha", "day", "dob", "timestamp"}.isdisjoint(name_words(name))
    low, high = (7_000, 73_000) if is_named else (36_526, 49_674)
    if any(((part < low) | (part > high)).any() for part in (numbers[:100], numbers)):
        return False
    known = numbers[~np.isnan(numbers)]
    if is_named or len(known) < 5:
        return is_named
    if not (known % 1).any():
        return bool((known % 10).any())  # Salaries and prices are rounder.
    return bool((np.round(known, 2) != known).any() and np.allclose(known * SECONDS_PER_DAY, _whole(known), 0, 0.01))


def _whole(days: np.ndarray) -> np.ndarray:
    """To the second, as a time of day is."""
    return np.round(days * SECONDS_PER_DAY)
