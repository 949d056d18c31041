"""Finding what really happened to the rows of a new file: in the file itself, or in another by id."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.errors import UserError
from engine.base.wording import counted, quoted
from engine.planning.given import class_positions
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
    column = expected.prepare(source).column(target)
    if changes := expected.unit_changes(expected.conform(source)):
        raise UserError(" ".join(changes), "Foldwise converts no units: give the outcomes in the training file's.")
    values, is_known = column.values, column.present
    if not card.task.has_units:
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
    if 0 < len(rows) < len(new):
        notes.append(f"{len(rows):,} of the {len(new):,} rows have an outcome. If the others differ, so may the error.")
    return Outcomes(rows, values[places[rows]], notes, None if weights is None else weights[rows])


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
