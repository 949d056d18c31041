"""From a file to a Table."""

import hashlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.errors import UserError
from engine.processes import usable_cores
from engine.tables.formats.delimited import read_delimited
from engine.tables.formats.typed_files import read_parquet, read_statistical
from engine.tables.formats.workbook import read_workbook
from engine.tables.grid import Grid
from engine.tables.layout.header import Layout, find_layout, name_columns
from engine.tables.layout.totals import find_totals
from engine.tables.limits import require_size_within_limit
from engine.tables.options import SEPARATORS, TYPED_SUFFIXES, WORKBOOK_SUFFIXES, Kind, ReadOptions, SkippedRow, Source
from engine.tables.table import Column, Table
from engine.tables.values.columns import Cells, Conventions, observe_conventions, read_column
from engine.wording import counted, listed, name_key, shortened

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_STARTS = {
    _WORKBOOK_STARTS: "a workbook or a zip archive",
    (b"PAR1",): "a Parquet file",
    (b"%PDF",): "a PDF",
    (b"\x1f\x8b",): "a compressed file",
    (b"\x89PNG", b"\xff\xd8\xff"): "a picture",
    (b"<html", b"<!DOCTYPE", b"<!doctype", b"<?xml", b"<table"): "a web page or XML",
}


def read_table(path: Path, options: ReadOptions | None = None) -> Table:
    options = options or ReadOptions()
    try:
        require_size_within_limit(path.name, path.stat().st_size)
        data = path.read_bytes()
    except FileNotFoundError as error:
        raise UserError(f'There is no file "{path}".', "Check whether it was moved or renamed.") from error
    except OSError as error:
        raise UserError(f'"{path}" cannot be read: {error.strerror}.', "Check that you may open it.") from error
    with ThreadPoolExecutor(1) as pool:
        checksum = pool.submit(hashlib.sha256, data)
        grid = _read_grid(path, data, options)
        try:
            table = table_from_grid(path.name, grid, options)
        except UserError as error:
            error.sheets = grid.sheets
            raise
    source = replace(table.source, path=str(path.resolve()), checksum=checksum.result().hexdigest())
    return replace(table, source=source)


def read_like(path: Path, first: Table) -> Table:
    """A second file. Where it is ambiguous, it is taken to follow the habits of the first."""
    options = ReadOptions(encoding=first.source.asked.encoding)
    while True:
        try:
            return read_table(path, options)
        except UserError as error:
            habit = getattr(first.source.decided, error.setting) if error.setting in ("decimal", "date_order") else None
            if habit is None or getattr(options, error.setting):
                raise
            options = replace(options, **{error.setting: habit})


def _read_grid(path: Path, data: bytes, options: ReadOptions) -> Grid:
    name, suffix = path.name, path.suffix.lower()
    if not data or data.isspace():
        raise UserError(f'"{name}" is empty.', "Export it again.")
    if suffix == ".parquet":
        return read_parquet(name, data)
    if suffix in TYPED_SUFFIXES:
        return read_statistical(path, data, options)
    if suffix in WORKBOOK_SUFFIXES and data.startswith(_WORKBOOK_STARTS):
        return read_workbook(name, data, options)
    content = next((content for starts, content in _OTHER_STARTS.items() if data.startswith(starts)), None)
    if content or suffix in WORKBOOK_SUFFIXES:
        raise UserError(
            f'"{name}" is misnamed or damaged: it holds {content or "text or other data"}, not what its ending says.',
            "Give it the right ending, or open it in Excel and save it as .xlsx or .csv.",
        )
    return read_delimited(name, data, options)


def table_from_grid(name: str, grid: Grid, options: ReadOptions) -> Table:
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
        raise UserError(message, "Check the file, or the header row.", "header_row")

    notes = [*grid.notes, *layout.notes, *_check_widths(name, grid, layout, is_data)]
    columns, conventions, naming_notes = _read_columns(grid, layout, is_data, options)
    totals = [] if grid.has_names else np.flatnonzero(is_data)[find_totals(columns)].tolist()
    if totals := [row for row in totals if row not in kept]:
        layout.skipped |= dict.fromkeys(totals, "a total")
        is_data[totals] = False
        columns, conventions, naming_notes = _read_columns(grid, layout, is_data, options)

    sheet_rows = np.flatnonzero(is_data) + 1
    skipped = tuple(
        SkippedRow(row + 1, reason, shortened(" | ".join(filter(None, grid.rows(row, row + 1)[0])), 80))
        for row, reason in sorted(layout.skipped.items())
        if not is_data[row]
    )
    notes += [f'Row {row.row} was skipped ({row.reason}): "{row.text}".' for row in skipped[:40]]
    if len(skipped) > 40:
        notes.append(f"Also skipped: rows {listed((row.row for row in skipped[40:]), 200)}.")
    if len(gaps := empty_rows[(empty_rows >= sheet_rows[0]) & (empty_rows < sheet_rows[-1]) & ~is_data[empty_rows]]):
        notes.append(f"{counted(len(gaps), 'empty row')} inside the table skipped: {listed(gaps + 1)}.")
    decided = replace(conventions.decided, header_row=0 if layout.header is None else layout.header + 1)
    source = Source(name, asked=options, decided=decided, sheets=grid.sheets, dates_from_1904=grid.dates_from_1904)
    table = Table(tuple(columns), sheet_rows, replace(source, skipped=skipped, notes=(*notes, *naming_notes)))
    for wanted, _ in options.kinds:
        table.column(wanted, "kinds")
    return table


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


def _read_columns(
    grid: Grid, layout: Layout, is_data: np.ndarray, options: ReadOptions
) -> tuple[list[Column], Conventions, list[str]]:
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
    sheet_rows = rows + 1
    raw = [
        Cells(name, cells[position], grid.stored[position][rows] if grid.stored else None, sheet_rows)
        for position, name in zip(used, names)
    ]
    conventions = observe_conventions(raw, Conventions(options, grid.decided, grid.dates_from_1904))
    asked = {name_key(name): kind for name, kind in options.kinds}

    def read(position: int, column: Cells) -> Column:
        kind = asked.get(name_key(column.name), "category" if position in grid.labelled else None)
        made = read_column(column, conventions, kind)
        notes = (*filter(None, [grid.column_notes.get(position)]), *made.notes)
        return replace(made, notes=notes, heading=None if used[position] == column.name else used[position])

    if len(rows) < 20_000:
        return list(map(read, used, raw)), conventions, notes
    with ThreadPoolExecutor(usable_cores()) as pool:
        return list(pool.map(read, used, raw)), conventions, notes


def with_kinds(table: Table, kinds: Iterable[tuple[str, Kind]]) -> Table:
    """The table with some columns read again as other kinds, from the cells that it already holds."""
    source = table.source
    conventions = Conventions(source.asked, source.decided, source.dates_from_1904)
    wanted = {table.column(name).name: kind for name, kind in kinds}
    columns = list(table.columns)
    for position, column in enumerate(columns):
        if wanted.get(column.name, column.kind) != column.kind:
            cells = Cells(column.name, column.cells, column.stored, table.sheet_rows)
            columns[position] = replace(read_column(cells, conventions, wanted[column.name]), heading=column.heading)
    asked = replace(source.asked, kinds=tuple((dict(source.asked.kinds) | wanted).items()))
    return replace(table, columns=tuple(columns), source=replace(source, asked=asked))
