"""From a file to a Table."""

import hashlib
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from engine.errors import UserError
from engine.tables.assembling import table_from_grid
from engine.tables.formats.choosing import read_grid
from engine.tables.like import NOTHING_KNOWN, Like
from engine.tables.limits import require_size_within_limit
from engine.tables.options import Kind, NewFile, ReadOptions
from engine.tables.table import Table
from engine.tables.values.cells import Cells
from engine.tables.values.columns import read_column
from engine.tables.values.conventions import Conventions
from engine.tables.values.precedent import Precedent


def read_table(path: Path, options: ReadOptions | None = None, like: Like = NOTHING_KNOWN) -> Table:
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
        grid = read_grid(path, data, options)
        try:
            table = table_from_grid(path.name, grid, options, like)
        except UserError as error:
            error.sheets = grid.sheets
            raise
    source = replace(table.source, path=str(path.resolve()), checksum=checksum.result().hexdigest())
    return replace(table, source=source)


def read_like(new: NewFile, first: Table) -> Table:
    """A second file, with each column read as its namesake in the first was, unless its own cells prove otherwise."""
    options = replace(new.options, encoding=new.options.encoding or first.source.asked.encoding)
    return read_table(new.path, options, Like.of(first, new.matches))


def with_kinds(
    table: Table, kinds: Iterable[tuple[str, Kind]], precedents: Mapping[str, Precedent] | None = None
) -> Table:
    """The table with some columns read again as other kinds, from the cells that it already holds."""
    source = table.source
    conventions = Conventions.of(source)
    known = {table.column(name).name: precedent for name, precedent in (precedents or {}).items()}
    wanted = {table.column(name).name: kind for name, kind in kinds}
    columns = list(table.columns)
    for position, column in enumerate(columns):
        if wanted.get(column.name, column.kind) != column.kind:
            cells = Cells.of(column, table.sheet_rows)
            followed = conventions.following(known.get(column.name))
            columns[position] = replace(read_column(cells, followed, wanted[column.name]), heading=column.heading)
    asked = replace(source.asked, kinds=tuple((dict(source.asked.kinds) | wanted).items()))
    return replace(table, columns=tuple(columns), source=replace(source, asked=asked))
