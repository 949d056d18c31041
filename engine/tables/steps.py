"""Preparing a table: keeping rows by a condition, and adding computed columns."""

import functools
from collections.abc import Iterable
from dataclasses import replace
from operator import eq, ge, gt, le, lt, ne

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.errors import UserError
from engine.study import Derivation, Filter, Step
from engine.tables.table import SECONDS_PER_DAY, Column, Table, number_column
from engine.tables.values.affixes import SCALES, Affix
from engine.tables.values.categories import level_keys, match_levels
from engine.tables.values.dates import read_date
from engine.tables.values.durations import read_durations
from engine.tables.values.numbers import read_numbers
from engine.wording import counted, quoted

_COMPARE = {"=": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}
_COMBINE = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}


def apply_steps(table: Table, steps: Iterable[Step]) -> Table:
    for step in steps:
        if step.derivation:
            table = table.with_columns([_derive(table, step.derivation)])
        if step.filter:
            kept = _meets(table, step.filter) == step.filter.keep
            if not kept.any():
                raise UserError(f'No row is left after the step "{step}".', "Change the condition.", "steps")
            table = table.take(np.flatnonzero(kept))
    return table


def narrowing_steps(table: Table, steps: Iterable[Step]) -> tuple[Step, ...]:
    """The filters that leave out a row by its value, and not just for lacking one."""
    found = []
    for step in steps:
        after = apply_steps(table, [step])
        if step.filter and step.filter.comparison != "missing":
            name = step.filter.column
            if after.column(name).present.sum() < table.column(name).present.sum():
                found.append(step)
        table = after
    return tuple(found)


def _meets(table: Table, condition: Filter) -> np.ndarray:
    """A missing value meets no condition but "is missing"."""
    column = table.column(condition.column, "steps")
    if condition.comparison == "missing":
        return ~column.present
    if column.levels is None and condition.comparison != "contains":
        threshold = _threshold(table, column, condition.value)
        return column.present & _COMPARE[condition.comparison](column.values, threshold)
    if column.levels is None or condition.comparison not in ("=", "!=", "contains"):
        message = f'"{column.name}" is a {column.kind} column, so "{condition.comparison}" does not apply to it.'
        raise UserError(message, "Choose another comparison, or change the column's kind.", "steps")
    wanted = pa.array([condition.value])
    if condition.comparison == "contains":
        hits = np.asarray(pc.match_substring(level_keys(column.levels), level_keys(wanted)[0].as_py()))
        return np.append(hits, False)[column.values]
    level = match_levels(wanted, column.levels)[0]
    if level < 0:
        remedy = f"Its categories are {quoted(column.labels)}."
        raise UserError(f'"{column.name}" has no category "{condition.value}".', remedy, "steps")
    return column.present & _COMPARE[condition.comparison](column.values, level)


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


def _derive(table: Table, derivation: Derivation) -> Column:
    name, operation = derivation.name.strip(), derivation.operation
    if not name or table.has(name):
        raise UserError(f'A new column cannot be called "{name}".', "Give it a name that no other column has.", "steps")
    sources = [table.column(source, "steps") for source in derivation.columns]
    between_dates = operation == "-" and [source.kind for source in sources] == ["date", "date"]
    for source in sources:
        if source.kind != "number" and not between_dates:
            raise UserError(f'"{name}" needs numbers, but "{source.name}" is a {source.kind} column.', setting="steps")
    arrays = [source.values for source in sources]
    with np.errstate(all="ignore"):
        values = np.log(arrays[0]) if operation == "log" else functools.reduce(_COMBINE[operation], arrays)
    column = number_column(name, values / SECONDS_PER_DAY if between_dates else values)
    undefined = int(np.count_nonzero(np.all([source.present for source in sources], axis=0) & ~column.present))
    cause = "the log of zero or less" if operation == "log" else "a division by zero"
    note = f'"{name}" is missing in {counted(undefined, "row")} that need {cause}.'
    return replace(column, notes=(note,)) if undefined else column
