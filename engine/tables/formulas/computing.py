"""Working a formula out on a table."""

import difflib
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from engine.base.errors import UserError
from engine.base.wording import counted
from engine.tables.formulas.functions import FUNCTIONS, INSTEAD, Function
from engine.tables.formulas.operands import Misuse, Operand, as_text, constant, of_column, seconds_of
from engine.tables.formulas.operators import OPERATORS, joined
from engine.tables.formulas.syntax import Node, parse
from engine.tables.table import Column, Table, date_column, labelled_column, number_column
from engine.tables.values.categories import merge_spellings

_TRUTHS = {"TRUE": True, "FALSE": False}


def columns_read(table: Table, formula: str) -> tuple[str, ...]:
    columns = (_column(table, node) for node in parse(formula).walk() if _names_a_column(node))
    return tuple(dict.fromkeys(column.name for column in columns))


def compute(table: Table, name: str, formula: str) -> Column:
    with np.errstate(all="ignore"):
        result = _Computer(table).value(parse(formula))
        column = _as_column(name, result, len(table))
    if not (failed := int(np.count_nonzero(np.broadcast_to(result.errors, len(table))))):
        return column
    note = f'"{name}" is missing in {counted(failed, "row")} where a spreadsheet would show an error'
    return replace(column, notes=(f"{note}, such as a division by zero or text that is not found.",))


def _names_a_column(node: Node) -> bool:
    return node.kind == "column" or (node.kind == "word" and node.value.upper() not in _TRUTHS)


def _column(table: Table, node: Node) -> Column:
    is_of_excel_table = node.value.startswith("@") and not table.has(node.value)
    try:
        return table.column(node.value[is_of_excel_table:])
    except UserError as error:
        raise node.error(f'There is no column "{node.value}". {error.remedy}') from None


def _function(node: Node) -> Function:
    name = node.value.upper()
    if name not in FUNCTIONS:
        close = difflib.get_close_matches(name, FUNCTIONS, n=1)
        hint = INSTEAD.get(name) or "".join(f"Did you mean {other}?" for other in close)
        raise node.error(f"Foldwise has no function {name}. {hint}".strip())
    if not (function := FUNCTIONS[name]).takes(len(node.parts)):
        raise node.error(f"{name} is given {counted(len(node.parts), 'value')}, but is written {function.usage}.")
    return function


class _Computer:
    def __init__(self, table: Table) -> None:
        self._table, self._columns = table, dict[str, Operand]()

    def value(self, node: Node) -> Operand:
        if _names_a_column(node):
            column = _column(self._table, node)
            if column.name not in self._columns:
                self._columns[column.name] = of_column(column)
            return self._columns[column.name]
        if node.kind == "number" and not np.isfinite(node.value):
            raise node.error("This number is too large.")
        if node.kind not in ("call", "chain"):
            return constant(_TRUTHS[node.value.upper()] if node.kind == "word" else node.value)
        try:
            return _function(node).compute(*map(self.value, node.parts)) if node.kind == "call" else self._chain(node)
        except Misuse as misuse:
            raise node.error(str(misuse)) from None

    def _chain(self, node: Node) -> Operand:
        if "&" in node.value:
            return joined(*map(self.value, node.parts))
        if len(node.value) > 1 and node.value[0][0] in "<>" and node.value[1][0] in "<>":
            raise node.error("For a value between two others, write AND(low < value, value < high).")
        result = self.value(node.parts[0])
        for sign, part in zip(node.value, node.parts[1:]):
            result = OPERATORS[sign](result, self.value(part))
        return result


def _as_column(name: str, result: Operand, rows: int) -> Column:
    if result.kind in ("number", "date"):
        values = np.broadcast_to(np.where(result.errors, np.nan, result.values), rows)
        return date_column(name, seconds_of(values)) if result.kind == "date" else number_column(name, values)
    text = as_text(result)
    places = np.broadcast_to(np.where(text.errors | text.blanks, -1, text.values), rows)
    counts = np.bincount(places + 1, minlength=len(text.texts) + 1)[1:]
    usable = (counts > 0) & np.asarray(pc.not_equal(pc.utf8_trim_whitespace(text.texts), ""))
    level_of_text, levels, _ = merge_spellings(text.texts, counts, usable)
    column = labelled_column(name, np.append(level_of_text, -1)[places], levels)
    return replace(column, written=labelled_column(name, places, text.texts).written)
