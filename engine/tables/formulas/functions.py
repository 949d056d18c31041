"""The functions that a formula may call. The editor lists these too."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow.compute as pc

from engine.tables.formulas import date_functions as dates
from engine.tables.formulas import logic_functions as logic
from engine.tables.formulas import number_functions as numbers
from engine.tables.formulas import text_functions as texts
from engine.tables.formulas.number_functions import on_numbers
from engine.tables.formulas.operands import Operand, constant
from engine.tables.formulas.operators import OPERATORS, joined
from engine.tables.formulas.text_formats import formatted
from engine.tables.formulas.text_functions import on_text

MOST_ARGUMENTS = 255


@dataclass(frozen=True)
class Function:
    name: str
    arguments: str  # Those in square brackets may be left out, and "…" allows more.
    meaning: str
    compute: Callable[..., Operand]
    in_pairs: bool = False

    @property
    def usage(self) -> str:
        return f"{self.name}({self.arguments})"

    def takes(self, count: int) -> bool:
        names = self.arguments.replace(",", " ").split()
        fewest = sum(name[0] not in "[…" for name in names)
        return fewest <= count <= (MOST_ARGUMENTS if "…" in names else len(names)) and not (self.in_pairs and count % 2)


_F = Function
_rounding = partial(on_numbers, rounds=True)
_ACROSS = "of the values in each row, passing over blanks and text."
_DECLARED = (
    _F("IF", "condition, then, [otherwise]", "One value or another. A blank condition gives a blank.", logic.choose),
    _F("IFS", "condition, then, …", "The value of the first condition that holds.", logic.first_that_holds, True),
    _F("SWITCH", "value, case, then, …", "The value for the matching case; a last one is for any other.", logic.switch),
    _F("IFERROR", "value, otherwise", "Another value wherever the first cannot be worked out.", logic.if_error),
    _F("AND", "condition, …", "Whether every condition holds.", logic.every),
    _F("OR", "condition, …", "Whether any condition holds.", logic.some),
    _F("NOT", "condition", "The opposite.", logic.negation),
    _F("ISBLANK", "value", "Whether it is missing.", logic.is_blank),
    _F("ISNUMBER", "value", 'Whether it is a number. ISNUMBER(SEARCH("red", [name])) finds a word.', logic.is_number),
    _F("ISERROR", "value", "Whether it cannot be worked out.", logic.is_error),
    _F("TRUE", "", "A condition that always holds.", partial(constant, True)),
    _F("FALSE", "", "A condition that never holds.", partial(constant, False)),
    _F("BAND", "value, limit, …", "Its band. BAND([age], 18, 65) starts new bands at 18 and 65.", numbers.band),
    _F("ROUND", "number, [digits]", "Rounded, with halves going away from zero.", _rounding(numbers.nearest)),
    _F("ROUNDUP", "number, [digits]", "Rounded away from zero.", _rounding(numbers.away_from_zero)),
    _F("ROUNDDOWN", "number, [digits]", "Rounded towards zero.", _rounding(numbers.towards_zero)),
    _F("TRUNC", "number, [digits]", "Rounded towards zero.", _rounding(numbers.towards_zero)),
    _F("INT", "number", "The whole number at or below it.", _rounding(numbers.whole_below)),
    _F("MOD", "number, divisor", "What is left after dividing.", _rounding(numbers.remainder)),
    _F("N", "value", "The number, or 0 for a blank or for text.", numbers.number_or_zero),
    _F("ABS", "number", "Its size, without its sign.", on_numbers(np.abs)),
    _F("SIGN", "number", "-1, 0 or 1.", on_numbers(np.sign)),
    _F("SQRT", "number", "The square root.", on_numbers(np.sqrt)),
    _F("POWER", "number, power", "The number raised to the power.", OPERATORS["^"]),
    _F("EXP", "number", "e raised to this power.", on_numbers(np.exp)),
    _F("LN", "number", "The natural logarithm.", on_numbers(np.log)),
    _F("LOG10", "number", "The logarithm to base 10.", on_numbers(np.log10)),
    _F("LOG", "number, [base]", "The logarithm to a base, which is 10 unless given.", on_numbers(numbers.logarithm)),
    _F("PI", "", "3.14159…", partial(constant, np.pi)),
    _F("MIN", "value, value, …", f"The least {_ACROSS}", numbers.least),
    _F("MAX", "value, value, …", f"The greatest {_ACROSS}", numbers.greatest),
    _F("SUM", "value, value, …", f"The sum {_ACROSS}", numbers.total),
    _F("AVERAGE", "value, value, …", f"The mean {_ACROSS}", numbers.average),
    _F("LEFT", "text, [count]", "The first characters.", on_text(texts.left, "n")),
    _F("RIGHT", "text, [count]", "The last characters.", on_text(texts.right, "n")),
    _F("MID", "text, start, count", "Characters from the middle.", on_text(texts.middle, "nn")),
    _F("LEN", "text", "How many characters it has.", on_text(pc.utf8_length, gives_text=False)),
    _F("UPPER", "text", "In capitals.", on_text(pc.utf8_upper)),
    _F("LOWER", "text", "In small letters.", on_text(pc.utf8_lower)),
    _F("PROPER", "text", "With a capital for each word.", on_text(pc.utf8_title)),
    _F("TRIM", "text", "With single spaces between words, and none at the ends.", on_text(texts.trimmed)),
    _F("CONCAT", "text, …", "Joined together, as & does.", joined),
    _F("CONCATENATE", "text, …", "Joined together, as & does.", joined),
    _F("SUBSTITUTE", "text, old, new", "With one text put for another.", on_text(texts.substituted, "tt")),
    _F("FIND", "sought, text, [start]", "Where a text first is, by its case.", on_text(texts.find, "tn", False, 1)),
    _F("SEARCH", "sought, text, [start]", "Where a text first is, in any case.", on_text(texts.search, "tn", False, 1)),
    _F("EXACT", "text, text", "Whether two texts are the same, case and all.", texts.exact),
    _F("VALUE", "text", "The number that a text spells.", texts.value_of),
    _F("TEXT", "value, format", 'Written in a format such as "0.00" or "yyyy-mm".', formatted),
    _F("DATE", "year, month, day", "That date.", dates.date_of),
    _F("DATEVALUE", "text", "The date that a text spells.", dates.date_in),
    _F("YEAR", "date", "Its year.", dates.part(lambda date: date.written[0])),
    _F("MONTH", "date", "Its month, from 1 to 12.", dates.part(lambda date: date.written[1])),
    _F("DAY", "date", "Its day of the month.", dates.part(lambda date: date.written[2])),
    _F("TIME", "hour, minute, second", "That time of day.", dates.time_of),
    _F("TIMEVALUE", "text", "The time of day that a text spells.", dates.time_in),
    _F("HOUR", "time", "Its hour, from 0 to 23.", dates.part(lambda date: date.seconds // 3600)),
    _F("MINUTE", "time", "Its minute.", dates.part(lambda date: date.seconds // 60 % 60)),
    _F("SECOND", "time", "Its second.", dates.part(lambda date: date.seconds % 60)),
    _F("WEEKDAY", "date, [kind]", "From 1 for Sunday; with the kind 2, from 1 for Monday.", dates.weekday),
    _F(
        "WEEKNUM", "date, [kind]", "Its week of the year, from Sunday; with the kind 2, from Monday.", dates.week_number
    ),
    _F("ISOWEEKNUM", "date", "Its week of the year, as Europe counts them.", dates.part(lambda date: date.iso_week)),
    _F("DAYS", "end, start", "The days from one date to another.", dates.days_between),
    _F("DATEDIF", "start, end, unit", 'Whole years ("Y"), months ("M") or days ("D") between.', dates.difference),
    _F("EDATE", "date, months", "The date so many months later.", partial(dates.months_later, False)),
    _F("EOMONTH", "date, months", "The last day of the month so many later.", partial(dates.months_later, True)),
)
FUNCTIONS = {function.name: function for function in _DECLARED}

_BY_JOIN = "To look values up in another table, use Join (--join)."
_BY_SUMMARY = "A formula works on one row at a time. For totals over rows, use Summarise (--summarise-by)."
_BY_DATE = "It would give another result each day. Write the date itself, as in DATE(2024, 12, 31)."
INSTEAD = dict.fromkeys(("VLOOKUP", "HLOOKUP", "XLOOKUP", "LOOKUP", "INDEX", "MATCH"), _BY_JOIN)
INSTEAD |= dict.fromkeys(("SUMIF", "SUMIFS", "COUNT", "COUNTIF", "COUNTIFS", "AVERAGEIF", "RANK"), _BY_SUMMARY)
INSTEAD |= dict.fromkeys(("TODAY", "NOW"), _BY_DATE)
