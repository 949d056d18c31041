"""TEXT: a number or a date, written in one of Excel's formats."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.formulas.number_functions import nearest
from engine.tables.formulas.operands import Misuse, Operand, as_number, distinct_of, seconds_of

_NUMBER = re.compile(r"(#,##)?(0{1,30})(?:\.(0{1,15}))?(%?)")
_DATE_PARTS = {"yyyy": "%Y", "yy": "%y", "mmmm": "%B", "mmm": "%b", "mm": "%m", "dddd": "%A", "ddd": "%a", "dd": "%d"}
_DATE_PARTS |= {"hh:mm:ss": "%H:%M:%S", "hh:mm": "%H:%M", "hh": "%H"}
_DATE_PART = re.compile("|".join(_DATE_PARTS))
_KNOWN = 'The format must be like "0.00", "#,##0", "000", "0%", "yyyy-mm-dd", "mmm", "dddd" or "hh:mm".'


def formatted(value: Operand, form: Operand) -> Operand:
    if len(form.texts) != 1:
        raise Misuse(_KNOWN)
    value, pattern = as_number(value), form.texts[0].as_py().lower()
    distinct, places = distinct_of(value.values)
    if number := _NUMBER.fullmatch(pattern):
        texts = _numbers(distinct, *number.groups(""))
    elif _DATE_PART.search(pattern) and not _DATE_PART.sub("", pattern).strip(" -/.,:"):
        seconds = seconds_of(distinct)
        moments = pa.array(np.round(np.nan_to_num(seconds)).astype(np.int64), mask=np.isnan(seconds))
        layout = _DATE_PART.sub(lambda part: _DATE_PARTS[part[0]], pattern)
        texts = pa.array([moment and moment.strftime(layout) for moment in moments.cast(pa.timestamp("s")).to_pylist()])
    else:
        raise Misuse(_KNOWN)
    return Operand("text", places, pc.cast(texts, pa.string()).fill_null(""), value.errors)


def _numbers(values: np.ndarray, thousands: str, digits: str, decimals: str, percent: str) -> pa.Array:
    rounded = nearest(values * (100 if percent else 1), np.array([len(decimals)])).tolist()
    form = f"0{len(digits) + len(decimals) + bool(decimals)}{',' * bool(thousands)}.{len(decimals)}f"
    return pa.array([f"{'-' * (one < 0)}{abs(one):{form}}{percent}" if one == one else "" for one in rounded])
