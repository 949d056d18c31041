"""What a step would do, shown before it is taken."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from engine.base.column_kinds import Kind
from engine.base.errors import UserError
from engine.base.wording import counted, shortened
from engine.pages.blocks import Cell, Chart, Listing, Number
from engine.pages.data.windows import windows_chart
from engine.study.steps import Join, Step
from engine.tables.formulas.syntax import FormulaError
from engine.tables.options import Part
from engine.tables.roles import reason_to_leave_out
from engine.tables.stacking import parts_of
from engine.tables.steps import apply_steps
from engine.tables.steps.drafts import settled_step
from engine.tables.steps.join_keys import suggest_keys
from engine.tables.steps.join_leaks import look_ahead
from engine.tables.steps.join_rows import lookup_of
from engine.tables.steps.joins import unmatched_rows
from engine.tables.table import Column, Table

_MOST_ROWS, _MOST_UNMATCHED, _MOST_COLUMNS = 50, 500, 30


@dataclass(frozen=True)
class StepPreview:
    step: Step | None = None  # Settled, if it can be taken.
    words: Sequence[str] = ()
    rows: Listing | None = None
    problem: UserError | None = None
    fault: tuple[int, int] | None = None  # The letters of the formula that are at fault.
    caution: str = ""
    inputs: Sequence[str] = ()  # Its new columns that are fit to be inputs.
    # Of a join
    keys: tuple[tuple[str, str], ...] = ()
    theirs: dict[str, Kind] = field(default_factory=dict)
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    unmatched: Listing | None = None
    picture: Chart | None = None  # Of a history.
    # Of a stack
    parts: tuple[Part, ...] = ()


def preview_step(table: Table, draft: Step) -> StepPreview:
    known = StepPreview()
    if join := draft.join:
        lookup = lookup_of(table, join)
        draft = Step(join=replace(join, keys=(keys := join.keys or suggest_keys(table, lookup))))
        known = replace(known, keys=keys, theirs={column.name: column.kind for column in lookup.columns})
        known = replace(known, sheet=lookup.source.decided.sheet, sheets=lookup.source.sheets)
    try:
        step = settled_step(table, draft)
        after = apply_steps(table, [step])
    except UserError as error:
        fault = (error.start, error.end) if isinstance(error, FormulaError) else None
        return replace(known, problem=UserError(error.message, error.remedy, error.setting), fault=fault)
    made = [after.column(name) for name in step.made]
    read = step.summary.by if step.summary else step.columns
    shown = (
        list(after.columns) if step.unpivot or step.history else [*map(after.column, read), *(made or after.columns)]
    )
    words = [*after.step_notes[len(table.step_notes) :], *(note for column in made for note in column.notes)]
    if step.filter:
        words.append(f"{len(after):,} of the {counted(len(table), 'row')} would stay.")
    if step.derivation:
        kind = {"number": "numbers", "date": "dates", "text": "free text"}.get(made[0].kind, "categories")
        words.insert(0, f"It gives {kind}, with {counted(made[0].missing, 'blank')} in {counted(len(after), 'row')}.")
    inputs = [column.name for column in made if not reason_to_leave_out(column)]
    known = replace(known, step=step, words=words, rows=_listing(after, shown, np.arange(len(after))), inputs=inputs)
    if step.history:
        latest = np.flatnonzero((dates := after.column(step.history.as_of).values) == dates.max())
        inputs = [name for name in inputs if name not in step.history.clocks]
        picture = windows_chart(after, step.history)
        return replace(known, rows=_listing(after, shown, latest), picture=picture, inputs=inputs)
    return _of_join(known, table, step.join) if step.join else known


def _of_join(known: StepPreview, table: Table, join: Join) -> StepPreview:
    if len(rows := unmatched_rows(table, join)):
        listing = _listing(table, [*map(table.column, join.own_columns), *table.columns], rows, _MOST_UNMATCHED)
        known = replace(known, unmatched=replace(listing, title=f"Rows with no match ({len(rows):,})"))
    if ahead := look_ahead(table, join):
        guarded, count = ahead
        caution = f'{counted(count, "row")} would get something whose "{guarded.dated_by}" is not before their own '
        advice = "date the rows by it" if join.known_by else 'choose that under "Only what was known by"'
        known = replace(known, caution=f'{caution}"{guarded.known_by}". To keep the future out, {advice}.')
    return known


def preview_stack(table: Table) -> StepPreview:
    parts = parts_of(table)
    starts = np.cumsum([0, *(part.rows for part in parts)])
    rows = np.concatenate([np.arange(start, min(start + 3, end)) for start, end in pairwise(starts)])
    size = f"{counted(len(table), 'row')} and {counted(len(table.columns), 'column')}."
    return StepPreview(
        words=[size, *table.notes], rows=_listing(table, table.columns, rows, _MOST_UNMATCHED), parts=parts
    )


def _listing(table: Table, columns: Sequence[Column], rows: np.ndarray, most: int = _MOST_ROWS) -> Listing:
    rows, shown = rows[:most], list(dict.fromkeys([*filter(None, [table.file_column]), *columns]))[:_MOST_COLUMNS]
    lines = [list(map(str, table.sheet_rows[rows])), *(_cells(column, rows) for column in shown)]
    return Listing("", ["Row", *(column.name for column in shown)], list(zip(*lines)))


def _cells(column: Column, rows: np.ndarray) -> list[Cell]:
    if column.kind == "number":  # Its cells may not have been written out yet, which is slow.
        return [
            Number(value, column.spelt(value).replace(",", "") if value == value else "")
            for value in column.values[rows].tolist()
        ]
    return [shortened(str(column.value_at(row) or ""), 120) for row in rows.tolist()]
