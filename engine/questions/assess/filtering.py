"""Which rows of a new file are of the kind that the study kept, and so made its promise about."""

from functools import partial

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import counted, listed
from engine.findings.warning import StudyWarning
from engine.study.steps import Step
from engine.tables.steps.copies import is_copy
from engine.tables.steps.filters import rows_kept
from engine.tables.table import Table
from engine.use.chosen import Card
from engine.use.outcomes import Lookup, places_in


def rows_like_the_study(
    card: Card, new: Table, lookup: Lookup | None
) -> tuple[np.ndarray, list[str], list[StudyWarning]]:
    """With notes on the others, and a warning of any step that the file lacks a column for."""
    steps = card.study.steps_left_for_checks
    is_kept, applied, unapplied = np.ones(len(new), bool), [], []
    for step in steps:
        kept = ~is_copy(new, step.copies) if step.copies else _meeting(card, step, new, lookup)
        if kept is None:
            unapplied.append(step)
        elif not kept.all():
            applied.append(step)
            is_kept &= kept
    if not is_kept.any():
        message = f'No row of "{new.source.name}" is left after the study\'s steps ({listed(applied, 3)}).'
        raise UserError(
            message, "The model was not tested on such rows. Check it on rows like those that it learnt from."
        )
    note = f"Left out, as in the study ({listed(applied, 3)}): {counted(int((~is_kept).sum()), 'row')}."
    message = f"The file lacks a column for the study's steps ({listed(unapplied, 3)}), so it may hold rows of a kind "
    warning = StudyWarning("not-filtered", f"{message}that the promise is not about.", "Add that column to the file.")
    return np.flatnonzero(is_kept), [note] * bool(applied), [warning] * bool(unapplied)


def _meeting(card: Card, step: Step, new: Table, lookup: Lookup | None) -> np.ndarray | None:
    """The column may be in the file of outcomes. A row that has no outcome yet cannot be chosen by it."""
    assert step.filter
    expected = card.known.for_columns([step.filter.column])
    kept = partial(rows_kept, condition=step.filter, is_replay=True, is_earlier=step.is_earlier)
    if not expected.absent_from(new):
        return kept(expected.prepare(new))
    if lookup and not expected.absent_from(lookup.table):
        return np.append(kept(expected.prepare(lookup.table)), True)[places_in(new, lookup)]
    is_by_outcome = expected.columns.keys() <= card.expected_outcomes.columns.keys()
    return np.ones(len(new), bool) if is_by_outcome else None
