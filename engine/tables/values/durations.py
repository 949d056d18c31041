"""Lengths of time, as seconds."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from engine.base.wording import name_key
from engine.tables.table import SECONDS_PER_DAY

_AMOUNT = r"(\d+(?:[.,]\d+)?)"
_CLOCK = re.compile(r"(?:(\d+)(?: days?,? | d? ?|\.))?(\d+):([0-5]\d):([0-5]\d(?:[.,]\d+)?)")
_TWO_PARTS = re.compile(r"(\d+):([0-5]\d)([.,]\d+)?")
_ISO = re.compile(rf"p(?:{_AMOUNT}d)?t(?:{_AMOUNT}h)?(?:{_AMOUNT}m)?(?:{_AMOUNT}s)?")
_WORDS = re.compile(
    "".join(
        rf"(?:{_AMOUNT} ?(?:{unit})[ ,]*)?"
        for unit in ("d|days?", "h|hrs?|hours?", "m|mins?|minutes?", "s|secs?|seconds?")
    )
)
_SIZES = (SECONDS_PER_DAY, 3600, 60, 1)


@dataclass(frozen=True)
class Durations:
    """NaN where a text is none. "8:37" is read as minutes and seconds here, and marked."""

    seconds: np.ndarray
    has_two_parts: np.ndarray
    is_compound: np.ndarray  # More than a number with one unit, which is read as that number.


def read_durations(texts: pa.Array) -> Durations:
    found = np.array([_read(text.strip().lower()) for text in texts.to_pylist()], float).reshape(-1, 3)
    return Durations(found[:, 0], found[:, 1] > 0, found[:, 2] > 0)


def _read(text: str) -> tuple[float, bool, bool]:
    sign, text = (-1, text[1:]) if text.startswith("-") else (1, text)
    if found := _TWO_PARTS.fullmatch(text):
        return sign * _total((None, None, found[1], found[2] + (found[3] or ""))), not found[3], True
    for pattern in (_CLOCK, _ISO, _WORDS):
        if (found := pattern.fullmatch(text)) and any(found.groups()):
            return sign * _total(found.groups()), False, pattern is not _WORDS or sum(map(bool, found.groups())) > 1
    return np.nan, False, False


def _total(parts: tuple[str | None, ...]) -> float:
    return sum(float(part.replace(",", ".")) * size for part, size in zip(parts, _SIZES) if part)


def starts_with_hours(name: str, durations: Durations) -> bool | None:
    """Whether "8:37" is hours and minutes, as far as the heading or the other cells tell."""
    heading = name_key(name)
    if re.search(r"m:ss|\bmin(ute)?s?\b", heading.replace("_", " ")) and "h:mm" not in heading:
        return False
    if re.search(r"h:mm(?!:)|\b(hours?|hrs)\b", heading.replace("_", " ")):
        return True
    others = durations.seconds[~durations.has_two_parts & ~np.isnan(durations.seconds)]
    # A stopwatch adds the hours only once there are any, and a fraction only to seconds.
    is_stopwatch = len(others) and ((others >= 3600) | (others % 1 > 0)).all()
    # Excel turns 38:31, typed as minutes, into 38:31:00.
    is_stopwatch = is_stopwatch and np.mean(others % 60 > 0) > 0.5
    return False if is_stopwatch and durations.seconds[durations.has_two_parts].max(initial=0) < 3600 else None
