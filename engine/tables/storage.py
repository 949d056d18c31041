"""A Table as an Arrow table and back: what project files hold, and how the window and its worker share one."""

from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa

from engine.tables.options import Kind, Source
from engine.tables.table import Column, Table


@dataclass(frozen=True)
class _ColumnFacts:
    name: str
    kind: Kind
    notes: tuple[str, ...]
    heading: str | None


@dataclass(frozen=True)
class _Facts:
    source: Source
    columns: tuple[_ColumnFacts, ...]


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
    facts = _Facts(table.source, tuple(_ColumnFacts(c.name, c.kind, c.notes, c.heading) for c in table.columns))
    return pa.table(arrays, metadata={"foldwise": msgspec.json.encode(facts)})


def from_arrow(stored: pa.Table) -> Table:
    facts = msgspec.json.decode(stored.schema.metadata[b"foldwise"], type=_Facts)
    arrays = dict(zip(stored.column_names, stored.columns))
    columns = tuple(
        Column(
            column.name,
            column.kind,
            arrays[f"cells_{position}"],
            arrays[f"values_{position}"].to_numpy(),
            arrays[f"levels_{position}"][0].values if column.kind in ("category", "text") else None,
            arrays[f"stored_{position}"].to_numpy() if f"stored_{position}" in arrays else None,
            column.notes,
            column.heading,
        )
        for position, column in enumerate(facts.columns)
    )
    return Table(columns, arrays["sheet_row"].to_numpy(), facts.source)


def write_snapshot(table: Table, path: Path) -> None:
    stored = to_arrow(table).combine_chunks()  # In one piece, so that a reader maps it without copying.
    with pa.OSFile(str(path), "wb") as file, pa.ipc.new_file(file, stored.schema) as writer:
        writer.write_table(stored)
    if table.companion:
        write_snapshot(table.companion, path.with_suffix(".companion"))


def map_snapshot(path: Path) -> Table:
    table = from_arrow(pa.ipc.open_file(pa.memory_map(str(path))).read_all())
    companion = path.with_suffix(".companion")
    return replace(table, companion=map_snapshot(companion)) if companion != path and companion.exists() else table
