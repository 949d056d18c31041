"""TEXT: a number, a date or a time, written in one of Excel's formats."""

import calendar
import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.formulas.conversions import as_number
from engine.tables.formulas.date_functions import Dates
from engine.tables.formulas.logic_functions import choose
from engine.tables.formulas.number_functions import nearest
from engine.tables.formulas.operands import Misuse, Operand, distinct_of
from engine.tables.table import DAYS_BEFORE_1970, SECONDS_PER_DAY

_NUMBER = re.compile(r"(#,##)?(0{1,30})(?:\.(0{1,15}))?(%?)")
_CODE = re.compile(r'yyyy|yy|m{1,4}|d{1,4}|hh?|ss?|\[(?:hh?|mm?|ss?)\]|am/pm|"[^"]*"|\\.|[ \-/.,:_()]', re.IGNORECASE)
_KNOWN = 'The format must be like "0.00", "#,##0", "000", "0%", "yyyy-mm-dd", "mmm", "dddd", "hh:mm" or "[h]:mm".'
_SECONDS_IN = {"h": 3600, "m": 60, "s": 1}


def formatted(value: Operand, form: Operand) -> Operand:
    if len(form.texts) != 1:
        raise Misuse(_KNOWN)
    number, pattern = as_number(value, value.is_earlier), form.texts[0].as_py()
    distinct, places = distinct_of(number.values)
    own = Operand(number.kind, distinct, is_earlier=value.is_earlier)
    texts = _numbers(own, *found.groups("")) if (found := _NUMBER.fullmatch(pattern)) else _moments(own, pattern)
    result = Operand("text", places, texts.fill_null("")).made_from([number])
    if value.is_earlier:
        return result
    result = result.failing(np.asarray(pc.is_null(texts))[places])
    is_text = Operand("logical", 1.0 * (number.errors & ~value.errors))
    return choose(is_text, value, result) if value.kind == "text" else result  # Excel leaves text as it is.


def _numbers(number: Operand, thousands: str, digits: str, decimals: str, percent: str) -> pa.Array:
    scaled = number.values * (100 if percent else 1)
    rounded = nearest(scaled, np.array([len(decimals)]), is_earlier=number.is_earlier).tolist()
    form = f"0{len(digits) + len(decimals) + bool(decimals)}{',' * bool(thousands)}.{len(decimals)}f"
    return pa.array([f"{'-' * (one < 0)}{abs(one):{form}}{percent}" if one == one else "" for one in rounded])


def _moments(number: Operand, pattern: str) -> pa.Array:
    codes = _CODE.findall(pattern)
    if "".join(codes) != pattern or not any(code[0].isalpha() or code[0] == "[" for code in codes):
        raise Misuse(_KNOWN)
    dates = Dates(number)
    texts = pc.binary_join_element_wise(*_parts(dates, codes), "")
    return pc.if_else(pa.array(np.isnan(dates.gaps)), None, texts)


def _parts(dates: Dates, codes: list[str]) -> Iterator[pa.Array | str]:
    year, month, day = dates.written
    hours, lowered = dates.seconds // 3600, [code.lower() for code in codes]
    for at, code in enumerate(lowered):
        if code in ("mmm", "mmmm"):
            yield pa.array(list(calendar.month_abbr if code == "mmm" else calendar.month_name)).take(month)
        elif code in ("ddd", "dddd"):
            yield pa.array(list(calendar.day_abbr if code == "ddd" else calendar.day_name)).take(dates.weekday)
        elif code == "am/pm":
            yield pa.array(["AM", "PM"]).take(hours // 12)
        elif code[0] == "[":
            elapsed = (dates.days + DAYS_BEFORE_1970) * SECONDS_PER_DAY + dates.seconds
            yield _padded(elapsed // _SECONDS_IN[code[1]], len(code) - 2)
        elif code[0].isalpha():
            numbers = {"y": year % 10 ** len(code), "d": day, "s": dates.seconds % 60}
            numbers["h"] = (hours - 1) % 12 + 1 if "am/pm" in lowered else hours
            numbers["m"] = dates.seconds // 60 % 60 if _is_minutes(lowered, at, dates.operand.is_earlier) else month
            yield _padded(numbers[code[0]], len(code))
        else:
            yield codes[at][1:-1] if code[0] == '"' else codes[at][-1]


def _padded(numbers: np.ndarray, width: int) -> pa.Array:
    return pc.ascii_lpad(pa.array(numbers).cast(pa.string()), width, "0")


def _is_minutes(codes: list[str], at: int, is_earlier: bool) -> bool:
    """Excel's "m" is the minutes after hours or before seconds, and otherwise the month."""
    if is_earlier:
        return codes[max(at - 2, 0) : at] == ["hh", ":"]
    before, after = (
        [code.strip("[]")[0] for code in side if code.strip("[]").isalpha()] for side in (codes[:at], codes[at + 1 :])
    )
    return before[-1:] == ["h"] or after[:1] == ["s"]
