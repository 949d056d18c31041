"""Parquet, SPSS, Stata and SAS files, to a Grid. They name and type their own columns."""

import io
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from engine.errors import UserError
from engine.tables.grid import Grid
from engine.tables.limits import require_within_limits
from engine.tables.options import ReadOptions
from engine.tables.table import Stored

_READERS = {".sav": "sav", ".zsav": "sav", ".por": "por", ".dta": "dta", ".sas7bdat": "sas7bdat", ".xpt": "xport"}


def read_parquet(name: str, data: bytes) -> Grid:
    try:
        file = pyarrow.parquet.ParquetFile(pa.py_buffer(data))
        require_within_limits(name, file.metadata.num_rows, file.metadata.num_columns)
        table = file.read()
    except (pa.ArrowException, OSError) as error:
        raise UserError(f'"{name}" is damaged, or is not a Parquet file.', "Get a fresh copy.") from error
    labelled = {position for position, field in enumerate(table.schema) if pa.types.is_dictionary(field.type)}
    return _grid(table.column_names, table.columns, labelled)


def read_statistical(path: Path, data: bytes, options: ReadOptions) -> Grid:
    import pyreadstat  # Deferred: few files need it.

    read = getattr(pyreadstat, f"read_{_READERS[path.suffix.lower()]}")
    settings: dict[str, str] = {"output_format": "dict"} | ({"encoding": options.encoding} if options.encoding else {})
    try:
        _, facts = read(io.BytesIO(data), metadataonly=True, **settings)
        require_within_limits(path.name, facts.number_rows or 0, facts.number_columns)
        values, facts = read(io.BytesIO(data), **settings)
        labels = facts.variable_value_labels
        if catalogue := _sas_catalogue(path):
            formats = pyreadstat.read_sas7bcat(catalogue, **settings)[1].value_labels
            labels = {name: formats[form] for name, form in facts.variable_to_label.items() if form in formats}
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        message = f'"{path.name}" is damaged, protected by a password, or not a {path.suffix} file ({error}).'
        raise UserError(message, "Save it again from the program that made it.") from error
    # Stata's usual type is single precision, whose 5.1 would otherwise be spelt 5.099999904632568.
    columns = [pa.chunked_array([pa.array(cells, from_pandas=True)]) for cells in values.values()]
    columns = [
        column.cast(pa.float32()) if stored == "float" and pa.types.is_floating(column.type) else column
        for column, stored in zip(columns, map(facts.readstat_variable_types.get, values))
    ]
    grid = _grid(list(values), columns, set())
    for position, name in enumerate(values):
        if name in labels:
            _apply_labels(grid, position, list(values[name]), labels[name])
    return grid


def _sas_catalogue(path: Path) -> Path | None:
    """SAS keeps value labels in a file of their own, by default one for the whole folder."""
    if path.suffix.lower() != ".sas7bdat":
        return None
    return next(filter(Path.is_file, (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))), None)


def _apply_labels(grid: Grid, position: int, values: list[object], labels: dict[object, str]) -> None:
    heading, *cells = grid.columns[position].to_pylist()
    grid.columns[position] = pa.chunked_array([[heading, *map(labels.get, values, cells)]], pa.string())
    is_label = np.array([False, *(value in labels for value in values)])
    if grid.stored:
        grid.stored[position][is_label] = Stored.TEXT
    # A measurement with one label, such as 99 for "Refused", stays a number, and those cells are listed as missing.
    if is_label.sum() * 2 >= sum(map(bool, cells)):
        grid.labelled |= {position}


def _grid(names: list[str], columns: list[pa.ChunkedArray], labelled: set[int]) -> Grid:
    cells, stored = [], []
    for name, column in zip(names, columns):
        text, kind = _spelled(column)
        cells.append(pa.chunked_array([pa.array([name]), *text.fill_null("").chunks], pa.string()))
        stored.append(np.full(len(column) + 1, kind, np.int8))
    return Grid(cells, stored, has_names=True, labelled=frozenset(labelled))


def _spelled(column: pa.ChunkedArray) -> tuple[pa.ChunkedArray, Stored]:
    kind = column.type
    if pa.types.is_boolean(kind):
        return pc.if_else(column, "TRUE", "FALSE"), Stored.BOOLEAN
    if pa.types.is_floating(kind):
        return pc.if_else(pc.is_nan(column), None, column).cast(pa.string()), Stored.NUMBER
    if pa.types.is_integer(kind) or pa.types.is_decimal(kind):
        return column.cast(pa.string()), Stored.NUMBER
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        text = column.cast(pa.timestamp("us"), safe=False).cast(pa.string())
        return pc.replace_substring_regex(text, r"( 00:00:00)?\.000000$", ""), Stored.DATE
    try:
        return column.cast(pa.string()), Stored.TEXT
    except pa.ArrowException:  # Lists, structures and raw bytes.
        texts = [None if cell is None else str(cell) for cell in column.to_pylist()]
        return pa.chunked_array([texts], pa.string()), Stored.TEXT
