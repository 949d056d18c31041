"""Columns that have a name and a type, to a Grid."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.wording import clock
from engine.tables.grid import Grid
from engine.tables.table import Stored


def typed_grid(names: list[str], columns: list[pa.ChunkedArray]) -> Grid:
    cells, stored = [], []
    for name, column in zip(names, columns):
        text, kind = _spelled(column)
        cells.append(pa.chunked_array([pa.array([name]), *text.fill_null("").chunks], pa.string()))
        stored.append(np.full(len(column) + 1, kind, np.int8))
    return Grid(cells, stored, has_names=True)


def _spelled(column: pa.ChunkedArray) -> tuple[pa.ChunkedArray, Stored]:
    kind = column.type
    if pa.types.is_boolean(kind):
        return pc.if_else(column, "TRUE", "FALSE"), Stored.BOOLEAN
    if pa.types.is_floating(kind):
        return pc.if_else(pc.is_nan(column), None, column).cast(pa.string()), Stored.NUMBER
    if pa.types.is_integer(kind) or pa.types.is_decimal(kind):
        return column.cast(pa.string()), Stored.NUMBER
    if pa.types.is_duration(kind):
        ticks = column.cast(pa.duration("us"), safe=False).cast(pa.int64()).to_pylist()
        return pa.chunked_array(
            [[None if tick is None else clock(tick / 1e6, 6) for tick in ticks]], pa.string()
        ), Stored.TEXT
    if pa.types.is_timestamp(kind) and kind.tz:  # Through pandas, which brings a table of zones to Windows.
        column = pa.chunked_array([pa.array(column.to_pandas().dt.tz_localize(None))])
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        text = column.cast(pa.timestamp("us"), safe=False).cast(pa.string())
        return pc.replace_substring_regex(text, r"( 00:00:00)?\.000000$", ""), Stored.DATE
    try:
        return column.cast(pa.string()), Stored.TEXT
    except pa.ArrowException:  # Lists, structures and raw bytes.
        texts = [None if cell is None else str(cell) for cell in column.to_pylist()]
        return pa.chunked_array([texts], pa.string()), Stored.TEXT
