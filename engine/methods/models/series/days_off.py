"""The days that differ: a country's public holidays, from the holidays package, and the ends of each month."""

import re
import warnings
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from functools import cache, lru_cache

import numpy as np

from engine.base.errors import UserError
from engine.tables.formulas.date_functions import first_day, months_of, weekdays_of
from engine.tables.periods.business import FiscalPeriods
from engine.tables.periods.calendars import Calendar, Months, Slots, Steps, days_of

NO_COUNTRY = "none"
# A country's own list has only what all its regions share, so its most populous region stands for it.
USUAL_REGIONS = {"GB": "ENG", "CH": "ZH", "CA": "ON", "AU": "NSW"}
# Tried when the user names none. The next, and then every country, are tried if none of them fits closely.
USUAL_COUNTRIES = (
    *("US", "GB-ENG", "DE", "FR", "IT", "ES", "NL", "BE", "CH-ZH", "AT", "PL", "CZ", "PT", "IE", "DK", "NO", "FI"),
    *("SE", "CA-ON", "AU-NSW", "NZ", "BR", "MX", "AR", "ZA", "JP", "KR", "CN", "TR"),
)
SECOND_TRIES = (
    *("DE-BY", "DE-BW", "DE-NW", "DE-NI", "DE-SN", "GB-SCT", "GB-NIR", "CA-QC", "CA-BC", "AU-VIC", "AU-QLD"),
    *("LU", "SK", "HU", "RO", "HR", "SI", "GR", "EE", "LV", "LT", "IS", "IL", "SG", "HK", "IN", "CL", "CO"),
)
_OTHER_NAMES = {"UK": "GB", "BRITAIN": "GB", "GREAT BRITAIN": "GB", "ENGLAND": "GB-ENG", "SCOTLAND": "GB-SCT"}
_EPOCH = date(1970, 1, 1).toordinal()


@dataclass(frozen=True, eq=False)
class Holidays:
    """Days that differ from the rest: a country's, and then those of every month."""

    names: list[str]
    is_usual: np.ndarray  # Which of them are a holiday itself, on a working day.
    shares: np.ndarray  # For each period from the first, how much of each it holds.
    public: int = 0  # How many of them are the country's.


NO_HOLIDAYS = Holidays([], np.zeros(0, bool), np.zeros((0, 0)))


@cache
def country_names() -> dict[str, str]:
    """By code."""
    from holidays.registry import COUNTRIES  # Deferred: every command loads this module.

    return {code: name.replace("_", " ").title().replace(" And ", " and ") for name, (_, code, *_) in COUNTRIES.items()}


@cache
def countries_of_their_own() -> list[str]:
    """Not the territories that keep another's holidays and a few more."""
    from holidays import country_holidays  # Deferred, as above.

    return [code for code in country_names() if not getattr(country_holidays(code), "parent_entity", None)]


def country_name(code: str) -> str:
    country, _, region = code.partition("-")
    return country_names().get(country, country) + (f" ({region})" if region else "")


def checked_country(text: str) -> str:
    """A code such as US or DE-BY, from itself or from the country's name."""
    from holidays import country_holidays  # Deferred, as above.
    from holidays.registry import COUNTRIES

    if (text := text.strip()).lower() == NO_COUNTRY:
        return NO_COUNTRY
    codes = {alias: code for _, code, *aliases in COUNTRIES.values() for alias in (code, *aliases)}
    codes |= {name.upper(): code for code, name in country_names().items()} | _OTHER_NAMES
    whole = codes.get(text.upper().replace("-", " "), text)
    country, _, region = whole.partition("-")
    if (country := codes.get(country.upper(), "")) not in country_names():
        raise UserError(f'There are no holidays for "{text}".', "Give a code such as US, GB-ENG or DE-BY.", "time")
    if not (region := region or USUAL_REGIONS.get(country, "")):
        return country
    known = country_holidays(country)
    regions = {one.upper(): one for one in known.subdivisions}
    regions |= {alias.upper(): one for alias, one in known.subdivisions_aliases.items()}
    if region.upper() not in regions:
        raise UserError(f'{country_name(country)} has no region "{region}".', "Give the country alone.", "time")
    return f"{country}-{regions[region.upper()]}"


@lru_cache(maxsize=320)  # Every country, and some regions.
def days_by_name(code: str, first_year: int, last_year: int) -> tuple[dict[str, np.ndarray], list[int]]:
    """In days since 1970; and the weekdays of the country's weekend, from 0 for Monday."""
    import holidays  # Deferred, as above.

    country, _, region = code.partition("-")
    with warnings.catch_warnings(action="ignore"):  # Of years that it has no list for.
        found = holidays.country_holidays(country, region or None, range(first_year, last_year + 1), language="en_US")
    days = defaultdict(list)
    for day in sorted(found):
        days[re.sub(r" \([^)]*\)$", "", found.get_list(day)[0])].append(day.toordinal() - _EPOCH)  # "(observed)"
    return {name: np.array(own) for name, own in days.items()}, sorted(found.weekend)


def years_of(days: np.ndarray) -> tuple[int, int]:
    """Those of the first and the last."""
    first, last = np.clip(months_of(days[[0, -1]]) // 12 + 1970, 1800, 2200).tolist()
    return first, last


def years_without_holidays(code: str, days: np.ndarray) -> list[int]:
    """Among those of these days. The package has no list for them."""
    first, last = years_of(days)
    listed = {int(year) for own in days_by_name(code, first, last)[0].values() for year in months_of(own) // 12 + 1970}
    return [year for year in range(first, last + 1) if year not in listed]


def _of_a_country(code: str, calendar: Calendar, ticks: np.ndarray, days: np.ndarray) -> dict[str, np.ndarray]:
    """Where a period is a day or less, a holiday at the weekend and the days around one are told apart."""
    (by_name, weekend), lines = days_by_name(code, *years_of(days)), dict[str, np.ndarray]()
    if calendar.days >= 7:
        for name, own in by_name.items():
            own = calendar.ticks(own * 86_400.0)
            if not isinstance(calendar, Months) or len(np.unique(own % calendar.season)) > 1:  # Or it is the season's.
                lines[name] = np.isin(ticks, own)
        return lines
    is_weekday = ~np.isin(weekdays_of(days), weekend)
    is_off = np.isin(days, [day for own in by_name.values() for day in own])
    for name, own in by_name.items():
        lines[name], lines[f"{name}, at a weekend"] = (np.isin(days, own) & side for side in (is_weekday, ~is_weekday))
    for name, own in by_name.items():
        for words, shift in (("before", 1), ("after", -1)):
            lines[f"Weekday {words} {name}"] = is_near = np.isin(days + shift, own) & is_weekday & ~is_off
            is_off = is_off | is_near
    return lines


def _of_every_month(calendar: Calendar, ticks: np.ndarray, days: np.ndarray, code: str) -> dict[str, np.ndarray]:
    if isinstance(calendar, FiscalPeriods):
        return {"A fifth week": calendar.weeks_in(ticks) - 4}
    if calendar.days > 7 or not isinstance(calendar, (Slots, Steps)):
        return {}
    if calendar.days == 7:  # A week may be dated by either end.
        dates = days - first_day(months_of(days))
        return {"A date from the 1st to the 7th": dates < 7, "A date in the month's last seven days": _is_last(days, 7)}
    months = np.arange(months_of(days)[0] - 1, months_of(days)[-1] + 2)
    every_day = np.arange(first_day(months)[0], first_day(months + 1)[-1])
    by_name, weekend = ({}, [5, 6]) if code == NO_COUNTRY else days_by_name(code, *years_of(days))
    is_open = np.isin(weekdays_of(every_day), weekdays_of(days))
    is_working = is_open & ~np.isin(weekdays_of(every_day), weekend)
    is_working &= ~np.isin(every_day, [day for own in by_name.values() for day in own])
    lines: dict[str, np.ndarray] = {}
    for noun, own in (("day", every_day[is_open]), ("working day", every_day[is_working])):
        starts = np.flatnonzero(np.diff(months_of(own))) + 1
        for words, shift in (("first", 0), ("second", 1), ("last", -1), ("last but one", -2)) if len(starts) else ():
            line = np.isin(days, own[starts + shift])
            if not any(np.array_equal(line, other) for other in lines.values()):
                lines[f"The month's {words} {noun}".replace(f"but one {noun}", f"{noun} but one")] = line
    return lines | {"The 15th": days - first_day(months_of(days)) == 14}


def _is_last(days: np.ndarray, count: int) -> np.ndarray:
    return first_day(months_of(days) + 1) - days <= count


def holidays_by_period(code: str, calendar: Calendar, first_tick: int, last_tick: int) -> Holidays:
    if not calendar.days:
        return NO_HOLIDAYS
    days = days_of(calendar.times(ticks := np.arange(first_tick, last_tick + 1)))
    public = {} if code == NO_COUNTRY else _of_a_country(code, calendar, ticks, days)
    public = {name: line for name, line in public.items() if line.any()}
    lines = public | {name: line for name, line in _of_every_month(calendar, ticks, days, code).items() if line.any()}
    usual = days_by_name(code, *years_of(days))[0] if public and calendar.days < 7 else {}
    shares = np.array(list(lines.values()), np.float32).reshape(len(lines), len(days)).T
    return Holidays(list(lines), np.array([name in usual for name in lines], bool), shares, len(public))
