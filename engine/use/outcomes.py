"""Finding what really happened to the rows of a new file: in the file itself, or in another by id."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.errors import UserError
from engine.base.wording import counted, quoted
from engine.methods.lifetimes import Lifetable
from engine.planning.given import class_positions
from engine.study.lasting import Lasting
from engine.tables.lives import days_since, lives_of
from engine.tables.table import Column, Table
from engine.tables.values.categories import written_keys
from engine.tables.values.label_matching import match_codes
from engine.use.chosen import Card


@dataclass(frozen=True)
class Lookup:
    table: Table
    key: str  # The column that names each row in both files.


@dataclass(frozen=True, eq=False)
class Outcomes:
    rows: np.ndarray  # Of the new file.
    actual: np.ndarray
    notes: list[str]
    weights: np.ndarray | None = None


def find_outcomes(card: Card, new: Table, lookup: Lookup | None, is_predicted: np.ndarray) -> Outcomes:
    target, source, notes = card.study.target, lookup.table if lookup else new, list[str]()
    expected = card.expected_outcomes
    if not lookup and expected.absent_from(new):
        return Outcomes(np.empty(0, int), np.empty(0), notes)
    column = (prepared := expected.prepare(source)).column(target)
    if lasting := card.study.lasting:
        column, notes = _lives_to_judge(prepared, lasting)
    if changes := expected.unit_changes(expected.conform(source)):
        raise UserError(" ".join(changes), "Foldwise converts no units: give the outcomes in the training file's.")
    values, is_known = column.values, column.present
    if card.task.has_class_of_interest:
        values = class_positions(column, card.classes)
        if (is_strange := is_known & (values < 0)).any():
            names = quoted(pc.unique(column.cells.filter(is_strange)).to_pylist(), 4)
            notes.append(
                f"Left out for a class that training did not have ({names}): {counted(int(is_strange.sum()), 'row')}."
            )
        is_known = values >= 0
    places = places_in(new, lookup) if lookup else np.arange(len(new))
    weights = _weights(card, new, source, places)
    if card.study.weight and weights is None:
        notes.append(f'The file has no "{card.study.weight}", so its rows count equally, and so do those of the test.')
    rows = np.flatnonzero(np.append(is_known, False)[places] & is_predicted & (weights is None or weights > 0))
    if lasting and len(rows) and not _can_judge(values[places[rows]], lasting):
        notes = [f"A check takes rows that have ended, and some that have lasted {lasting.span(lasting.within)}."]
        return Outcomes(np.empty(0, int), np.empty(0), notes)
    if 0 < len(rows) < len(new):
        notes.append(f"{len(rows):,} of the {len(new):,} rows have an outcome. If the others differ, so may the error.")
    return Outcomes(rows, values[places[rows]], notes, None if weights is None else weights[rows])


def _can_judge(lives: np.ndarray, lasting: Lasting) -> bool:
    """A list of today's open rows has none that ended, and is no sign that none do."""
    return bool((lives >= 0).any()) and Lifetable.of(lives).reach >= lasting.within


def _lives_to_judge(table: Table, lasting: Lasting) -> tuple[Column, list[str]]:
    """Only those that began after the model learnt, if dates show that enough did."""
    lives = lives_of(table, replace(lasting, as_of=None))
    notes = ["Each row is judged from its start, so the file must hold all that began, and not only those that lasted."]
    if not lasting.start or not lasting.as_of:
        return lives, notes
    is_new = lives.present & np.isnan(days_since(table.column(lasting.start), lasting.as_of))
    if not _can_judge(lives.values[is_new], lasting):
        return lives, [*notes, f"Too few began after {lasting.as_of}, so any that the model learnt from flatter it."]
    later = replace(lives, values=np.where(is_new, lives.values, np.nan))
    return later, [*notes, f"Only those that began after {lasting.as_of} are judged."]


def _weights(card: Card, new: Table, source: Table, places: np.ndarray) -> np.ndarray | None:
    """From the new file, or else from that of its outcomes."""
    if not (name := card.study.weight):
        return None
    expected = card.known.for_columns([name])
    if not expected.absent_from(new):
        return expected.prepare(new).column(name).values
    return None if expected.absent_from(source) else np.append(expected.prepare(source).column(name).values, 0)[places]


def _ids(column: Column) -> pa.Array:
    return pc.utf8_trim_whitespace(column.cells).combine_chunks()


def places_in(new: Table, lookup: Lookup) -> np.ndarray:
    """Where each new row is in the other file, or -1."""
    own, theirs = (_ids(table.column(lookup.key)) for table in (new, lookup.table))
    named = np.flatnonzero(np.asarray(pc.not_equal(theirs, "")))
    counts = pc.value_counts(written_keys(theirs.take(named)))
    if len(counts) < len(named):
        twice = counts.field("values").filter(pc.greater(counts.field("counts"), 1))[0].as_py()
        message = f'"{lookup.table.source.name}" has several rows whose "{lookup.key}" is "{twice}".'
        raise UserError(message, "Keep one outcome for each, or choose another column to match by.")
    ids = own.dictionary_encode()
    places = np.append(named, -1)[match_codes(ids.dictionary, theirs.take(named), is_lookup=True)][ids.indices]
    if (places < 0).all():
        message = f'No "{lookup.key}" of "{new.source.name}" is in "{lookup.table.source.name}".'
        raise UserError(message, "Choose the column that names each row in both files.")
    return places
