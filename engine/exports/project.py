"""Project files: a zip of JSON, Parquet and plain arrays, none of which can carry code. See docs/project-files.md."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet

from engine import __version__
from engine.errors import UserError
from engine.exports.formats import PROJECT_SUFFIX
from engine.exports.migration import migrated
from engine.files import check_output, replacing
from engine.study import Presentation, Study
from engine.tables.limits import require_size_within_limit, require_within_limits
from engine.tables.storage import from_arrow, to_arrow
from engine.tables.table import Table
from engine.validation.result import Result

FORMAT_VERSION = 1
_INDEX = "project.json"


@dataclass(frozen=True)
class Project:
    table: Table
    study: Study
    runs: tuple[tuple[Table, Result], ...] = ()  # Oldest first, each with the table as it was read then.
    presentation: Presentation = field(default_factory=Presentation)


@dataclass(frozen=True)
class _Version:
    format_version: int


@dataclass(frozen=True)
class _Run:
    table: int
    result: str


@dataclass(frozen=True)
class _Index:
    format_version: int
    written_by: str
    study: Study
    presentation: Presentation
    runs: tuple[_Run, ...]


def save_project(project: Project, path: Path) -> None:
    check_output(path, [PROJECT_SUFFIX], project.table.source_paths)
    tables = list(dict.fromkeys([project.table, *(table for table, _ in project.runs)]))
    runs = tuple(_Run(tables.index(table), f"runs/{number}") for number, (table, _) in enumerate(project.runs))
    index = _Index(FORMAT_VERSION, f"Foldwise {__version__}", project.study, project.presentation, runs)
    with replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_INDEX, msgspec.json.format(msgspec.json.encode(index)))
        for number, table in enumerate(tables):
            _write_table(archive, f"tables/{number}", table)
        for run, (_, result) in zip(runs, project.runs):
            write_result(archive, run.result, result)


def open_project(path: Path) -> Project:
    with _naming_damage(path), zipfile.ZipFile(path) as archive:
        require_size_within_limit(path.name, sum(member.file_size for member in archive.infolist()))
        text = archive.read(_INDEX)
        if (version := msgspec.json.decode(text, type=_Version).format_version) > FORMAT_VERSION:
            message = (
                f'"{path.name}" was saved by a newer Foldwise (format {version}; '
                f"this one reads up to {FORMAT_VERSION})."
            )
            raise UserError(message, "Update Foldwise to open it.")
        index = msgspec.json.decode(text, type=_Index)
        tables = {
            number: _read_table(archive, f"tables/{number}") for number in {0, *(run.table for run in index.runs)}
        }
        runs = tuple(
            (tables[run.table], migrated(tables[run.table], read_result(archive, run.result))) for run in index.runs
        )
        return Project(tables[0], index.study, runs, index.presentation)


@contextmanager
def _naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise UserError(
            f'"{path}" cannot be read: {error.strerror}.', "Check whether it was moved or renamed."
        ) from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        msgspec.MsgspecError,
        pa.ArrowException,
        LookupError,
        ValueError,
        TypeError,
        OSError,
        EOFError,
        RuntimeError,
    ) as error:
        raise UserError(
            f'"{path.name}" is damaged, or is not a Foldwise project.', "Get a fresh copy of it."
        ) from error


def _write_table(archive: zipfile.ZipFile, name: str, table: Table) -> None:
    with archive.open(f"{name}.parquet", "w", force_zip64=True) as file:
        pyarrow.parquet.write_table(to_arrow(table), file)
    if table.companion:
        _write_table(archive, f"{name}-companion", table.companion)


def _read_table(archive: zipfile.ZipFile, name: str) -> Table:
    file = pyarrow.parquet.ParquetFile(pa.py_buffer(archive.read(f"{name}.parquet")))
    require_within_limits(name, file.metadata.num_rows, file.metadata.num_columns // 4)
    table = from_arrow(file.read())
    return (
        replace(table, companion=_read_table(archive, f"{name}-companion"))
        if f"{name}-companion.parquet" in archive.namelist()
        else table
    )


def write_result(archive: zipfile.ZipFile, folder: str, result: Result) -> None:
    def store(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        name = f"{len(archive.filelist)}.npy"
        with archive.open(f"{folder}/{name}", "w", force_zip64=True) as file:
            np.save(file, value, allow_pickle=False)
        return name

    archive.writestr(f"{folder}/result.json", msgspec.json.encode(result, enc_hook=store))


def read_result(archive: zipfile.ZipFile, folder: str) -> Result:
    def load(_: type, name: Any) -> np.ndarray:
        return np.load(io.BytesIO(archive.read(f"{folder}/{name}")), allow_pickle=False)

    return msgspec.json.decode(archive.read(f"{folder}/result.json"), type=Result, dec_hook=load)
