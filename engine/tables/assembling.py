"""From a Grid to a Table: the rows that are data, read as columns."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.errors import UserError
from engine.base.wording import counted, listed, name_key, shortened
from engine.system.processes import usable_cores
from engine.tables.grid import Grid
from engine.tables.layout.found import Layout
from engine.tables.layout.header import find_layout
from engine.tables.layout.naming import name_columns
from engine.tables.layout.pivots import flatten_pivot
from engine.tables.layout.totals import find_totals, kept_total
from engine.tables.like import NOTHING_KNOWN, Like
from engine.tables.options import SEPARATORS, ReadOptions, SkippedRow, Source
from engine.tables.table import Column, Table
from engine.tables.values.cells import Cells
from engine.tables.values.columns import as_asked, read_column
from engine.tables.values.conventions import Conventions, observe_conventions


class NoRowsError(UserError):
    headings: Sequence[str] = ()


@dataclass(frozen=True)
class _Read:
    columns: dict[int, Column]  # By their position in the grid.
    conventions: Conventions
    notes: list[str]


def table_from_grid(name: str, grid: Grid, options: ReadOptions, like: Like = NOTHING_KNOWN) -> Table:
    is_data = np.ones(len(grid), bool)
    if len(grid):
        is_data[grid.rows_equal_to([""] * len(grid.columns))] = False
    if not is_data.any():
        raise UserError(f'"{name}" is empty.', "Choose another sheet or file.", "sheet" if grid.sheets else "")
    empty_rows = np.flatnonzero(~is_data)
    layout = find_layout(name, grid, options.header_row, int(is_data.argmax()))
    if layout.header is not None and not grid.has_names:
        repeats = grid.rows_equal_to(grid.rows(layout.header, layout.header + 1)[0])
        if len(grid.columns) > 1:
            layout.skipped |= {row: "the header again" for row in repeats.tolist() if row > layout.header}
    layout.skipped = {row: reason for row, reason in layout.skipped.items() if is_data[row]}
    kept = [row - 1 for row in options.keep_rows if 0 < row <= len(grid) and row - 1 != layout.header]
    is_data[: layout.start] = False
    is_data[list(layout.skipped)] = False
    is_data[kept] = True
    if not is_data.any():
        message = f'"{name}" has a header but no rows of data.'
        error = NoRowsError(message, "Check the file, or the header row.", "header_row")
        error.headings = layout.headings
        raise error

    notes = [*grid.notes, *layout.notes, *_check_widths(name, grid, layout, is_data)]

    def read_without(skipped: dict[int, str]) -> _Read:
        layout.skipped |= skipped
        is_data[[row for row in skipped if row not in kept]] = False
        return _read_columns(grid, layout, is_data, options, like)

    read, source_grid = read_without({}), grid
    if not grid.has_names:
        rows = np.flatnonzero(is_data)
        totals = rows[find_totals(list(read.columns.values()), rows)].tolist()
        if totals := [row for row in totals if row not in kept]:
            read = read_without(dict.fromkeys(totals, "a total"))
        elif rows[-1] not in kept and (label := kept_total(list(read.columns.values()))):
            notes.append(f'Row {rows[-1] + 1} is called "{label}" but is no total of the rows above, so it was kept.')
        if pivot := flatten_pivot(grid, layout, read.columns, np.flatnonzero(is_data)):
            grid, layout.headings = pivot.grid, pivot.headings
            read = read_without(pivot.skipped)
            notes.append(pivot.note)

    sheet_rows = np.flatnonzero(is_data) + 1
    skipped = tuple(
        SkippedRow(row + 1, reason, shortened(" | ".join(filter(None, source_grid.rows(row, row + 1)[0])), 80))
        for row, reason in sorted(layout.skipped.items())
        if not is_data[row]
    )
    notes += [f'Row {row.row} was skipped ({row.reason}): "{row.text}".' for row in skipped[:40]]
    if len(skipped) > 40:
        notes.append(f"Also skipped: rows {listed((row.row for row in skipped[40:]), 200)}.")
    if len(gaps := empty_rows[(empty_rows >= sheet_rows[0]) & (empty_rows < sheet_rows[-1]) & ~is_data[empty_rows]]):
        notes.append(f"{counted(len(gaps), 'empty row')} inside the table skipped: {listed(gaps + 1)}.")
    decided = replace(read.conventions.decided, header_row=0 if layout.header is None else layout.header + 1)
    source = Source(name, asked=options, decided=decided, sheets=grid.sheets, dates_from_1904=grid.dates_from_1904)
    source = replace(source, skipped=skipped, notes=(*notes, *read.notes))
    return Table(tuple(read.columns.values()), sheet_rows, source)


def _check_widths(name: str, grid: Grid, layout: Layout, is_data: np.ndarray) -> list[str]:
    """A line with more fields than the header has a stray separator, which shifts every value after it."""
    if grid.widths is None:
        return []
    usual = int(np.bincount(grid.widths[is_data]).argmax())
    width = usual if layout.header is None else int(grid.widths[layout.header])
    overflows = np.zeros(len(grid), bool)
    for column in grid.columns[width:]:
        overflows |= np.asarray(pc.not_equal(pc.utf8_trim_whitespace(column), ""))
    overflows |= grid.widths > max(width, usual)
    overflows &= is_data & (grid.widths > width)
    if overflows.any():
        row, separator = int(overflows.argmax()), SEPARATORS.get(grid.decided.separator or "", "separator")
        raise UserError(
            f'Row {row + 1} of "{name}" has {grid.widths[row]} cells, but the header has {width}.',
            f"Put quotes round any value that holds a {separator}, or choose another separator or header row.",
            "separator",
        )
    short = np.flatnonzero(is_data & (grid.widths < min(width, usual))) + 1
    return [f"Rows that end early were filled with missing values: {listed(short)}."] if len(short) else []


def _read_columns(grid: Grid, layout: Layout, is_data: np.ndarray, options: ReadOptions, like: Like) -> _Read:
    rows = np.flatnonzero(is_data)
    span = slice(int(rows[0]), int(rows[-1]) + 1)
    is_span = len(rows) == span.stop - span.start
    cells = [column[span] if is_span else column.filter(pa.array(is_data)) for column in grid.columns]
    used = {
        position: heading
        for position, heading in enumerate(layout.headings)
        if heading or pc.any(pc.not_equal(pc.utf8_trim_whitespace(cells[position]), "")).as_py()
    }
    names, notes = name_columns(used)
    names, matching_notes = like.renamed(names)
    sheet_rows, stored = rows + 1, grid.stored
    raw = [
        Cells(
            name, cells[position], stored[position][rows] if stored else None, sheet_rows, grid.labels.get(position, ())
        )
        for position, name in zip(used, names)
    ]
    conventions = observe_conventions(raw, Conventions(options, grid.decided, grid.dates_from_1904))
    asked = {name_key(name): kind for name, kind in options.kinds}

    def read(position: int, column: Cells) -> Column:
        precedent = like.precedents.get(name_key(column.name))
        kind = asked.get(name_key(column.name), None if precedent else grid.kinds.get(position))
        made = read_column(column, conventions.following(precedent), kind)
        made = as_asked(made) if name_key(column.name) in asked else made
        notes = (*filter(None, [grid.column_notes.get(position)]), *made.notes)
        return replace(made, notes=notes, heading=None if used[position] == column.name else used[position])

    with ThreadPoolExecutor(usable_cores()) as pool:
        columns = dict(zip(used, (map if len(rows) < 20_000 else pool.map)(read, used, raw)))
    return _Read(columns, conventions, [*notes, *matching_notes])
