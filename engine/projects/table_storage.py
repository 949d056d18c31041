"""A Table as an Arrow table and back: what project files hold, and how the window and its worker share one."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from engine.base.errors import UserError
from engine.stored import records
from engine.stored.conversion import blaming_the_file, decode, encode, restore
from engine.system.held_files import CAN_BE_HELD
from engine.tables.habits import Habits
from engine.tables.options import Source
from engine.tables.table import Column, Table

_WORTH_MAPPING = 50_000_000  # Bytes.


def to_arrow(table: Table) -> pa.Table:
    arrays = {"sheet_row": pa.array(table.sheet_rows)}
    for position, column in enumerate(table.columns):
        arrays[f"cells_{position}"], arrays[f"values_{position}"] = column.cells, pa.array(column.values)
        if column.stored is not None:
            arrays[f"stored_{position}"] = pa.array(column.stored)
        if column.levels is not None:  # As one list in the first row, since there may be any number of them.
            offsets = np.full(len(table) + 1, len(column.levels), np.int32)
            offsets[0] = 0
            arrays[f"levels_{position}"] = pa.ListArray.from_arrays(offsets, column.levels)
    columns = [
        {field: getattr(column, field) for field in records.Column.__struct_fields__} for column in table.columns
    ]
    facts = {"source": table.source, "columns": columns, "step_notes": table.step_notes, "lookups": list(table.lookups)}
    return pa.table(arrays, metadata={"foldwise": encode(facts, records.Table)})


def from_arrow(stored: pa.Table, read_lookup: Callable[[int], Table]) -> Table:
    facts, columns = decode((stored.schema.metadata or {}).get(b"foldwise", b""), records.Table), []
    arrays = dict(zip(stored.column_names, stored.columns))
    source, sheet_rows = restore(facts.source, Source), arrays["sheet_row"].to_numpy()
    for position, column in enumerate(facts.columns):
        with blaming_the_file():
            cells, values = arrays[f"cells_{position}"], arrays[f"values_{position}"].to_numpy()
            levels = arrays[f"levels_{position}"][0].values if column.kind in ("category", "text") else None
            types = arrays[f"stored_{position}"].to_numpy() if f"stored_{position}" in arrays else None
        read = Column(column.name, column.kind, cells, values, levels, stored=types)
        habits = restore(column.habits, Habits) if column.habits else _habits_of(read, source, sheet_rows)
        columns.append(
            replace(read, notes=tuple(column.notes), heading=column.heading, habits=habits, decimals=column.decimals)
        )
    lookups = {name: read_lookup(number) for number, name in enumerate(facts.lookups)}
    return Table(tuple(columns), sheet_rows, source, lookups=lookups, step_notes=facts.step_notes)


def _habits_of(column: Column, source: Source, sheet_rows: np.ndarray) -> Habits:
    """For a project that did not store them. Its values stay, since its results rest on them."""
    from engine.tables.values.cells import Cells  # Deferred: the window maps tables, and never needs these.
    from engine.tables.values.columns import read_column
    from engine.tables.values.conventions import Conventions

    try:
        again = read_column(Cells.of(column, sheet_rows), Conventions.of(source), column.kind)
    except UserError:
        return Habits(is_outdated=True)
    return replace(again.habits, is_outdated=not np.array_equal(again.values, column.values, equal_nan=True))


def write_snapshot(table: Table, path: Path) -> None:
    stored = to_arrow(table).combine_chunks()  # In one piece, so that a reader maps it without copying.
    with pa.OSFile(str(path), "wb") as file, pa.ipc.new_file(file, stored.schema) as writer:
        writer.write_table(stored)
    if table.companion:
        write_snapshot(table.companion, path.with_suffix(".companion"))
    for number, lookup in enumerate(table.lookups.values()):
        write_snapshot(lookup, _lookup_path(path, number))


def _lookup_path(path: Path, number: int) -> Path:
    """With the same stem, so that it is kept and cleared away with its table."""
    return path.with_suffix(f"{path.suffix}-{number}")


def map_snapshot(path: Path) -> Table:
    table, companion = _mapped(path), path.with_suffix(".companion")
    return replace(table, companion=_mapped(companion)) if companion.exists() else table


def _mapped(path: Path) -> Table:
    # Windows cannot delete a mapped file, so it would outlast the window. Only a large one is worth that.
    is_copied = CAN_BE_HELD and path.stat().st_size < _WORTH_MAPPING
    stored = pa.ipc.open_file(pa.py_buffer(path.read_bytes()) if is_copied else pa.memory_map(str(path))).read_all()
    return from_arrow(stored, lambda number: _mapped(_lookup_path(path, number)))
