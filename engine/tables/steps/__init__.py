"""Preparing a table by its steps, in order."""

from collections.abc import Iterable

from engine.base.errors import UserError
from engine.study.steps import Step
from engine.tables.steps.copies import without_copies
from engine.tables.steps.derived import derive
from engine.tables.steps.filters import filtered
from engine.tables.steps.history import with_history
from engine.tables.steps.joins import joined
from engine.tables.steps.summaries import summarised
from engine.tables.steps.unpivots import unpivoted
from engine.tables.table import Table

_MOST_REMEMBERED = 2


def apply_steps(table: Table, steps: Iterable[Step], is_replay: bool = False) -> Table:
    """On a later file, a category or a key that no row has is no mistake of the user's."""
    for step in steps:
        known = table.after_steps
        if (step, is_replay) not in known:
            if len(known) >= _MOST_REMEMBERED:
                del known[next(iter(known))]
            known[step, is_replay] = _apply(table, step, is_replay)
        table = known[step, is_replay]
    return table


def _apply(table: Table, step: Step, is_replay: bool) -> Table:
    if step.filter:
        return filtered(table, step.filter, is_replay, step.is_earlier)
    if step.derivation:
        return table.with_columns([derive(table, step.derivation, is_replay, step.is_earlier)])
    if step.join:
        return joined(table, step.join, is_replay, step.is_earlier)
    if step.makes_rows and table.as_of_column:
        message = "A ledger's history must keep its row for each customer and date."
        raise UserError(message, "Take this step before that one.", "steps")
    if step.history:
        return with_history(table, step.history)
    if step.summary:
        return summarised(table, step.summary, step.is_earlier)
    if step.unpivot:
        return unpivoted(table, step.unpivot)
    assert step.copies
    return without_copies(table, step.copies, step.is_earlier)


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
