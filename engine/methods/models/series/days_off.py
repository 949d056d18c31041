"""A country's public holidays, from the holidays package."""

import re
import warnings
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from functools import cache, lru_cache

import numpy as np

from engine.base.errors import UserError
from engine.tables.formulas.date_functions import months_of, weekdays_of
from engine.tables.periods.calendars import Calendar, Months, days_of

NO_COUNTRY = "none"
# Tried when the user names none. England stands for Britain, whose own list lacks two of its bank holidays.
USUAL_COUNTRIES = (
    *("US", "GB-ENG", "DE", "FR", "IT", "ES", "NL", "BE", "CH-ZH", "AT", "PL", "CZ", "PT", "IE", "DK", "NO", "FI"),
    *("CA-ON", "AU-NSW", "NZ", "BR", "MX", "AR", "ZA", "JP", "KR", "CN", "TR"),
)
_EPOCH = date(1970, 1, 1).toordinal()


@dataclass(frozen=True, eq=False)
class Holidays:
    names: list[str]
    is_usual: np.ndarray  # Which of them are a holiday itself, on a weekday.
    shares: np.ndarray  # For each period from the first, how much of each it holds.


NO_HOLIDAYS = Holidays([], np.zeros(0, bool), np.zeros((0, 0)))


@cache
def country_names() -> dict[str, str]:
    """By code."""
    from holidays.registry import COUNTRIES  # Deferred: every command loads this module.

    return {code: name.replace("_", " ").title().replace(" And ", " and ") for name, (_, code, *_) in COUNTRIES.items()}


def country_name(code: str) -> str:
    country, _, region = code.partition("-")
    return country_names().get(country, country) + (f" ({region})" if region else "")


def checked_country(text: str) -> str:
    """A code such as US or DE-BY, from itself or from the country's name."""
    if text.strip().lower() == NO_COUNTRY:
        return NO_COUNTRY
    codes = {name.upper(): code for code, name in country_names().items()} | {"UK": "GB"}
    country, dash, region = text.strip().upper().partition("-")
    code = codes.get(country, country) + dash + region
    if code.partition("-")[0] not in country_names():
        raise UserError(f'There are no holidays for "{text}".', "Give a code such as US, GB-ENG or DE-BY.", "time")
    try:
        _days_by_name(code, 2020, 2020)
    except NotImplementedError as error:
        raise UserError(
            f'{country_name(country)} has no region "{region}".', "Give the country alone.", "time"
        ) from error
    return code


@lru_cache(maxsize=len(USUAL_COUNTRIES) + 8)
def _days_by_name(code: str, first_year: int, last_year: int) -> dict[str, list[int]]:
    import holidays  # Deferred, as above.

    country, _, region = code.partition("-")
    with warnings.catch_warnings(action="ignore"):  # Of years that it has no list for.
        found = holidays.country_holidays(country, region or None, range(first_year, last_year + 1), language="en_US")
    days = defaultdict(list)
    for day in sorted(found):
        days[re.sub(r" \([^)]*\)$", "", found.get_list(day)[0])].append(day.toordinal() - _EPOCH)  # "(observed)"
    return days


def holidays_by_period(code: str, calendar: Calendar, first_tick: int, last_tick: int) -> Holidays:
    """Where a period is a day or less, a holiday at the weekend and the days around one are told apart."""
    if code == NO_COUNTRY or not calendar.days:
        return NO_HOLIDAYS
    days = days_of(calendar.times(np.arange(first_tick, last_tick + 1)))
    years = np.clip(months_of(days[[0, -1]]) // 12 + 1970, 1800, 2200)
    by_name = {name: np.array(own) for name, own in _days_by_name(code, int(years[0]), int(years[1])).items()}
    lines: dict[str, np.ndarray] = {}
    if calendar.days >= 7:
        for name, own in by_name.items():
            ticks = calendar.ticks(own * 86_400.0) - first_tick
            lines[name] = np.isin(np.arange(len(days)), ticks)
            if isinstance(calendar, Months) and len(np.unique(ticks % calendar.season)) == 1:  # It is the season's.
                del lines[name]
    else:
        is_weekday, is_off = weekdays_of(days) < 5, np.isin(days, [day for own in by_name.values() for day in own])
        for name, own in by_name.items():
            lines[name], lines[f"{name}, at a weekend"] = (
                np.isin(days, own) & side for side in (is_weekday, ~is_weekday)
            )
        for name, own in by_name.items():
            for words, shift in (("before", 1), ("after", -1)):
                lines[f"Weekday {words} {name}"] = is_near = np.isin(days + shift, own) & is_weekday & ~is_off
                is_off = is_off | is_near
    names = [name for name, line in lines.items() if line.any()]
    shares = np.array([lines[name] for name in names], np.float32).reshape(len(names), len(days)).T
    return Holidays(names, np.array([name in by_name and calendar.days < 7 for name in names], bool), shares)
