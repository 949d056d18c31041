"""The largest tables that Foldwise opens."""

from engine.base.errors import UserError

MOST_ROWS = 20_000_000
MOST_COLUMNS = 10_000
MOST_CELLS = 200_000_000
MOST_WORKBOOK_CELLS = 50_000_000
MOST_BYTES = 4_000_000_000

_REMEDY = "Save a sample of its rows, or only the columns that you need, and open that."


def require_within_limits(name: str, rows: int, columns: int, most_cells: int | None = None) -> None:
    sizes = ((rows, MOST_ROWS, "rows"), (columns, MOST_COLUMNS, "columns"))
    for size, limit, unit in (*sizes, (rows * columns, most_cells or MOST_CELLS, "cells")):
        if size > limit:
            raise UserError(f'"{name}" has {size:,} {unit}, past the limit of {limit:,}.', _REMEDY)


def require_size_within_limit(name: str, size: int) -> None:
    if size > MOST_BYTES:
        raise UserError(f'"{name}" holds {size / 1e9:.1f} GB, past the limit of {MOST_BYTES / 1e9:g} GB.', _REMEDY)
