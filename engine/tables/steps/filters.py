"""Keeping the rows that meet a condition."""

from operator import eq, ge, gt, le, lt, ne

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.errors import UserError
from engine.base.wording import quoted
from engine.study.steps import Filter
from engine.tables.moments import INSTANT
from engine.tables.table import Column, Table
from engine.tables.values.affixes import SCALES, Affix
from engine.tables.values.categories import level_keys
from engine.tables.values.dates import read_date, seconds_covered
from engine.tables.values.durations import read_durations
from engine.tables.values.label_matching import match_levels
from engine.tables.values.numbers import read_numbers

_COMPARE = {"=": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}


def filtered(table: Table, condition: Filter, is_replay: bool, is_earlier: bool) -> Table:
    if not (kept := rows_kept(table, condition, is_replay, is_earlier)).any():
        raise UserError(f'No row is left after the step "{condition}".', "Change the condition.", "steps")
    return table.take(np.flatnonzero(kept))


def rows_kept(table: Table, condition: Filter, is_replay: bool = False, is_earlier: bool = False) -> np.ndarray:
    return _meets(table, condition, is_replay, is_earlier) == condition.keep


def _meets(table: Table, condition: Filter, is_replay: bool, is_earlier: bool) -> np.ndarray:
    """A missing value meets no condition but "is missing", or a list that has a blank."""
    column = table.column(condition.column, "steps")
    if condition.comparison == "missing":
        return ~column.present
    if condition.comparison == "in":
        return _is_among(table, column, condition.values, is_earlier)
    if column.levels is None and condition.comparison != "contains":
        return column.present & _COMPARE[condition.comparison](_side(table, column, condition.value, is_earlier), 0)
    if column.levels is None or condition.comparison not in ("=", "!=", "contains"):
        message = f'"{column.name}" is a {column.kind} column, so "{condition.comparison}" does not apply to it.'
        raise UserError(message, "Choose another comparison, or change the column's kind.", "steps")
    wanted = pa.array([condition.value])
    if condition.comparison == "contains":
        hits = np.asarray(pc.match_substring(level_keys(column.levels), level_keys(wanted)[0].as_py()))
        return np.append(hits, False)[column.values]
    level = match_levels(wanted, column.levels)[0]
    if level < 0 and not is_replay:
        remedy = f"Its categories are {quoted(column.labels)}."
        raise UserError(f'"{column.name}" has no category "{condition.value}".', remedy, "steps")
    return column.present & _COMPARE[condition.comparison](column.values, level)


def _is_among(table: Table, column: Column, values: tuple[str, ...], is_earlier: bool) -> np.ndarray:
    named = list(filter(None, values))
    if column.levels is None:
        hits = sum((_side(table, column, value, is_earlier) == 0 for value in named), np.zeros(1)) > 0
    else:
        hits = np.isin(column.values, match_levels(pa.array(named, pa.string()), column.levels))
    return np.where(column.present, hits, "" in values)


def _side(table: Table, column: Column, text: str, is_earlier: bool) -> np.ndarray:
    """Below zero for a row before this value, above it for one after. A day takes in all its times."""
    start = _threshold(table, column, text)
    length = seconds_covered(text) if column.kind == "date" and not is_earlier else 0
    return column.values - np.clip(column.values, start, start + max(length - INSTANT, 0))


def _threshold(table: Table, column: Column, text: str) -> float:
    decided = table.source.decided
    if column.kind == "date":
        readings = {moment for moment in read_date(text) if not np.isnan(moment)}
        if len(readings) != 1:
            raise UserError(f'"{text}" is not a clear date.', "Write it as 2024-01-31.", "steps")
        return readings.pop()
    if column.is_duration and not np.isnan(seconds := read_durations(pa.array([text])).seconds[0]):
        return float(seconds)
    numbers = read_numbers(pa.array([text]))
    # A plain number means the same whatever the file's habits, so that a saved step does too.
    value = float(numbers.values((decided.decimal or ".") if "," in text else ".")[0])
    if np.isnan(value):
        raise UserError(f'"{column.name}" holds numbers, but "{text}" is not one.', "Write it as 12.5.", "steps")
    scale = Affix.parse(numbers.affixes[0].as_py()).scale
    if scale and column.habits.unit != scale and (column.habits.has_scales or scale != "m"):
        return value * SCALES[scale]
    return value
