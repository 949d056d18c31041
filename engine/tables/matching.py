"""Lining a second file up with the first, so that a name or a code means the same in both."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from engine.errors import UserError
from engine.tables.categories import match_levels
from engine.tables.reader import with_kinds
from engine.tables.table import Column, Table
from engine.wording import quoted


def conform(new: Table, known: Table, needed: Sequence[str]) -> Table:
    """`new`, with the needed columns read as the kinds that they have in `known`."""
    if absent := [name for name in needed if not new.has(name)]:
        message = f'"{new.source.name}" lacks {quoted(absent, 20)}, which the study needs.'
        raise UserError(message, f"It has {quoted(new.names, 20)}. Add or rename the columns.")
    conformed = with_kinds(new, [(name, known.column(name).kind) for name in needed])
    for name in needed:
        before, after = new.column(name), conformed.column(name)
        if after.missing == len(new) > before.missing:
            message = f'"{name}" is a {after.kind} column in "{known.source.name}", but not in "{new.source.name}".'
            raise UserError(message, "Check that the column holds the same thing in both files.")
    return conformed


def stack(known: Table, new: Table, names: Sequence[str]) -> Table:
    """These columns of `known`, with the rows of the conformed table `new` below. One that it lacks is missing."""
    columns = []
    for name in dict.fromkeys(names):
        upper = known.column(name)
        if new.has(name):
            columns.append(_stack_column(upper, new.column(name)))
        else:
            blanks = np.full(len(new), np.nan if upper.levels is None else -1, upper.values.dtype)
            columns.append(
                _stack_column(upper, replace(upper, cells=pa.chunked_array([pa.repeat("", len(new))]), values=blanks))
            )
    return Table(tuple(columns), np.concatenate([known.sheet_rows, new.sheet_rows]), known.source, known.companion)


def _stack_column(upper: Column, lower: Column) -> Column:
    levels, values = upper.levels, lower.values
    if levels is not None and lower.levels is not None:
        level = match_levels(lower.levels, levels).copy()
        unseen = level < 0
        level[unseen] = len(levels) + np.arange(unseen.sum())
        levels, values = pa.concat_arrays([levels, lower.levels.filter(unseen)]), np.append(level, -1)[values]
    cells = pa.chunked_array([*upper.cells.chunks, *lower.cells.chunks], pa.string())
    return Column(upper.name, upper.kind, cells, np.concatenate([upper.values, values]), levels)


def column_changes(known: Table, new: Table) -> list[str]:
    """How next month's file differs from the one that a study was made on."""
    changes = []
    if gone := [name for name in known.names if not new.has(name)]:
        changes.append(f"Columns no longer there: {quoted(gone, 30)}.")
    if added := [name for name in new.names if not known.has(name)]:
        changes.append(f"New columns, not used: {quoted(added, 30)}.")
    asked = dict(known.source.asked.kinds)
    for before in known.columns:
        if new.has(before.name) and before.name not in asked and (after := new.column(before.name)).kind != before.kind:
            changes.append(f'"{before.name}" was a {before.kind} column and now looks like a {after.kind} column.')
    return changes or ["The columns are the same as before."]
