"""SPSS, Stata and SAS files, to a Grid."""

import io
from pathlib import Path
from typing import Any

import pyarrow as pa

from engine.base.errors import UserError
from engine.system.sources import open_source
from engine.tables.formats.delimited import system_code_page
from engine.tables.formats.statistical_dates import as_times
from engine.tables.formats.typed_columns import typed_grid
from engine.tables.formats.value_labels import apply_labels
from engine.tables.grid import Grid
from engine.tables.limits import require_within_limits
from engine.tables.options import ReadOptions

_READERS = {".sav": "sav", ".zsav": "sav", ".por": "por", ".dta": "dta", ".sas7bdat": "sas7bdat", ".xpt": "xport"}
_PROGRAMS = {"sav": "SPSS", "por": "SPSS", "dta": "Stata", "sas7bdat": "SAS", "xport": "SAS"}


def read_statistical(path: Path, data: bytes, options: ReadOptions) -> Grid:
    import pyreadstat  # Deferred: few files need it.

    form = _READERS[path.suffix.lower()]
    read = getattr(pyreadstat, f"read_{form}")
    settings: dict[str, Any] = {"output_format": "dict"}
    if options.encoding and form != "por":  # Which names its own letters.
        settings["encoding"] = options.encoding
    try:
        _, facts = read(io.BytesIO(data), metadataonly=True, **settings)
        require_within_limits(path.name, facts.number_rows or 0, facts.number_columns)
        values, facts = read(io.BytesIO(data), disable_datetime_conversion=True, **settings)
        labels = facts.variable_value_labels
        if catalogue := _sas_catalogue(path):
            with open_source(catalogue) as file:
                formats = pyreadstat.read_sas7bcat(io.BytesIO(file.read()), **settings)[1].value_labels
            labels = {name: formats[named] for name, named in facts.variable_to_label.items() if named in formats}
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        if isinstance(error, UnicodeError) or "encoding" in str(error) or "character set" in str(error):
            message = f'The text in "{path.name}" is not in {options.encoding or "the encoding that it should have"}.'
            raise UserError(
                message, f"Set the encoding (--encoding), perhaps to {system_code_page()}.", "encoding"
            ) from error
        message = f'"{path.name}" is damaged, protected by a password, or not a {path.suffix} file ({error}).'
        raise UserError(message, "Save it again from the program that made it.") from error
    columns = []
    for name, cells in values.items():
        column = pa.array(cells, from_pandas=True)
        if (times := as_times(column, facts.original_variable_types.get(name) or "", _PROGRAMS[form])) is not None:
            column, labels = times, labels | {name: {}}
        elif facts.readstat_variable_types.get(name) == "float" and pa.types.is_floating(column.type):
            column = column.cast(pa.float32())  # Stata's usual type, whose 5.1 would else be spelt 5.099999904632568.
        columns.append(pa.chunked_array([column]))
    grid = typed_grid(list(values), columns)
    grid.decided = ReadOptions(encoding=settings.get("encoding"))
    for position, name in enumerate(values):
        if labels.get(name):
            apply_labels(grid, position, list(values[name]), labels[name], facts.variable_measure.get(name))
    return grid


def _sas_catalogue(path: Path) -> Path | None:
    """SAS keeps value labels in a file of their own, by default one for the whole folder."""
    if path.suffix.lower() != ".sas7bdat":
        return None
    return next(filter(Path.is_file, (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))), None)
