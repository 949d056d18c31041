"""Project files: a zip of JSON, Parquet and plain arrays, none of which can carry code."""

import hashlib
import io
import zipfile
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import get_type_hints

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet

from engine import __version__
from engine.base.errors import UserError
from engine.explain.run import Run
from engine.exports.formats import PROJECT_SUFFIX
from engine.methods.inputs.encoders import ENCODERS
from engine.methods.looks import LOOKS
from engine.methods.models.catalogue import MODELS
from engine.methods.options import SCHEME
from engine.methods.scoring.metrics import METRICS
from engine.methods.splits.schemes import RANDOM_SCHEMES, SCHEMES
from engine.methods.tasks import TASKS
from engine.projects.format_1 import migrated
from engine.projects.format_2 import migrated_presentation, migrated_run, with_scheme_tests
from engine.projects.model_storage import model_from_json, model_to_json
from engine.projects.stamps import stamp_at, stamp_of, unchanged
from engine.projects.table_storage import from_arrow, to_arrow
from engine.questions import QUESTIONS, USUAL, question_of
from engine.stored import records
from engine.stored.conversion import DamagedError, NewerError, blaming_the_file, decode, encode, restore
from engine.study.choices import Study
from engine.study.presentation import Presentation
from engine.system.files import check_output, replacing
from engine.system.sources import open_source
from engine.tables.limits import require_size_within_limit, require_within_limits
from engine.tables.table import Table
from engine.use.chosen import ChosenModel
from engine.use.history import Check, Pick

_INDEX, _MODEL = "project.json", "model.json"


@dataclass(frozen=True)
class Project:
    table: Table | None  # None in a copy that has the model alone.
    study: Study
    runs: tuple[Run, ...] = ()  # Oldest first.
    presentation: Presentation = field(default_factory=Presentation)
    pick: Pick | None = None
    model: ChosenModel | None = None  # The picked one, if it is plain. Any other is fitted again.
    checks: tuple[Check, ...] = ()
    model_problem: UserError | None = None  # Why the stored model was not opened.
    unread_paths: tuple[str, ...] = ()  # The sources of a table that was left unread.
    stamp: str = ""  # Of the file that it was read from.

    @property
    def source_paths(self) -> list[str]:
        return self.table.source_paths if self.table else list(self.unread_paths)


class _Version(msgspec.Struct):
    format_version: int


class _ResultHeading(msgspec.Struct):
    study: records.Study


class _RunHeading(msgspec.Struct):
    """Enough to tell which question's record it is."""

    result: _ResultHeading


def save_project(project: Project, path: Path, over: str | None = None) -> str:
    """Returns its stamp. Given that of the project to go `over`, it replaces no other."""
    check_output(path, [PROJECT_SUFFIX], project.source_paths)
    tables = list(dict.fromkeys(filter(None, [project.table, *(run.original for run in project.runs)])))
    entries = [records.RunEntry(tables.index(run.original), f"runs/{at}") for at, run in enumerate(project.runs)]
    model = model_to_json(project.model) if project.model and project.model.is_plain else None
    index = {"format_version": records.FORMAT_VERSION, "written_by": f"Foldwise {__version__}", "runs": entries}
    index |= {"has_table": bool(tables), "model_checksum": model and hashlib.sha256(model).hexdigest()}
    index |= {name: getattr(project, name) for name in ("study", "presentation", "pick", "checks", "source_paths")}
    guard = None if over is None else unchanged(path, over)
    with replacing(path, guard) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        if project.model and model:
            archive.writestr(_MODEL, model)
            index["model_lookups"] = list(_write_model_lookups(archive, project.model))
        archive.writestr(_INDEX, msgspec.json.format(encode(index, records.Index)))
        for number, table in enumerate(tables):
            _write_table(archive, f"tables/{number}", table)
        for entry, run in zip(entries, project.runs):
            write_run(archive, entry.result, run)
    return stamp_of(archive)


def _write_model_lookups(archive: zipfile.ZipFile, model: ChosenModel) -> Iterator[tuple[str, str]]:
    before = model.card.known.before
    for number, (name, lookup) in enumerate(before.lookups.items() if before else ()):
        _write_table(archive, f"model/{number}", lookup)
        yield name, hashlib.sha256(archive.read(f"model/{number}.parquet")).hexdigest()


def open_project(path: Path, for_its_model: bool = False) -> Project:
    """`for_its_model` leaves the tables and runs unread where a stored model needs none."""
    with _opened(path) as archive:
        require_size_within_limit(path.name, sum(member.file_size for member in archive.infolist()))
        text = _read(archive, _INDEX)
        if (version := decode(text, _Version).format_version) > records.FORMAT_VERSION:
            raise NewerError(f"format {version}; this one reads up to {records.FORMAT_VERSION}")
        index = decode(text, records.Index)
        _require_known(index.study)
        project = Project(None, restore(index.study, Study), checks=restore(index.checks, tuple[Check, ...]))
        project = _with_model(
            replace(project, unread_paths=index.source_paths, stamp=stamp_of(archive)), archive, index, path
        )
        if index.has_table and not (for_its_model and index.model_checksum):
            tables = {at: _read_table(archive, f"tables/{at}") for at in {0, *(entry.table for entry in index.runs)}}
            runs = tuple(read_run(archive, entry.result, tables[entry.table]) for entry in index.runs)
            runs = runs if version == records.FORMAT_VERSION else tuple(map(migrated_run, runs))
            if index.pick and index.pick.candidate not in dict(enumerate(run.result.by_id for run in runs)).get(
                index.pick.run, ()
            ):
                raise DamagedError
            project = replace(
                project, table=tables[0], runs=runs, pick=restore(index.pick, Pick) if index.pick else None
            )
    presentation = restore(index.presentation, Presentation)
    if version < records.FORMAT_VERSION:
        studies = [run.result.study for run in project.runs if run.result.study.positive] or [project.study]
        presentation = migrated_presentation(presentation, index.presentation, studies)
        if any(run.scheme_tests for run in project.runs):  # There was no choosing among them.
            presentation = replace(presentation, schemes=tuple(RANDOM_SCHEMES.names))
    return replace(project, presentation=presentation)


def holds_rows(path: Path) -> bool:
    """Whether a project with its table is there."""
    if not stamp_at(path):
        return False
    with _opened(path) as archive:
        return "tables/0.parquet" in archive.namelist()


def _with_model(project: Project, archive: zipfile.ZipFile, index: records.Index, path: Path) -> Project:
    """A model that is not as it was saved is never used, but the rest of the project still opens."""
    if index.model_checksum is None and _MODEL not in archive.namelist():
        return project
    try:
        numbered = {f"model/{number}": entry for number, entry in enumerate(index.model_lookups)}
        checksums = {_MODEL: index.model_checksum} | {f"{at}.parquet": one for at, (_, one) in numbered.items()}
        if any(hashlib.sha256(_read(archive, name)).hexdigest() != one for name, one in checksums.items()):
            raise DamagedError
        lookups = {name: _read_table(archive, at) for at, (name, _) in numbered.items()}
        return replace(project, model=model_from_json(_read(archive, _MODEL), lookups))
    except DamagedError:
        message = f'The model in "{path.name}" is damaged: it has been changed or cut off since it was saved.'
        return replace(project, model_problem=UserError(message, "Get a fresh copy, or choose the model again."))


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    file = open_source(path)
    try:
        with blaming_the_file():
            archive = zipfile.ZipFile(file)
        yield archive
    except DamagedError as error:
        message = f'"{path.name}" is damaged, or is not a Foldwise project.'
        raise UserError(message, "Get a fresh copy of it.") from error
    except NewerError as error:
        message = f'"{path.name}" was saved by a newer Foldwise ({error}).'
        raise UserError(message, "Update Foldwise to open it.") from error
    finally:
        file.close()


def _read(archive: zipfile.ZipFile, name: str) -> bytes:
    with blaming_the_file():
        return archive.read(name)


def _require_known(study: records.Study, metrics: Iterable[str] = (), looks: Iterable[records.Look] = ()) -> None:
    if study.question not in QUESTIONS.names:
        raise NewerError(f'this one has no question "{study.question}"')
    question = QUESTIONS[study.question]
    named: list[tuple[str, Iterable[str | None], Container[str]]] = [
        (
            "setting",
            [*dict((*study.roles, *study.settings)), study.scheme.companion],
            [option.name for option in (*question.options, *question.notes)],
        ),
        ("task", [study.task], [question.task.name] if question.task else TASKS),
        ("scheme", [study.scheme.name] * question.has(SCHEME), SCHEMES.names),
        ("metric", [study.metric, *metrics], METRICS.names),
        ("closer look", [look.name for look in looks], LOOKS.names),
    ]
    encoders = [*study.encoders, *(encoder for _, encoder in study.column_encoders)]
    for catalogue, choices in ((MODELS, study.models), (ENCODERS, encoders)):
        settings = [f"{choice.name}:{name}" for choice in choices for name, _ in choice.parameters]
        known = [f"{method.name}:{parameter.name}" for method in catalogue for parameter in method.parameters]
        named += [(catalogue.noun, [choice.name for choice in choices], catalogue.names), ("setting", settings, known)]
    for noun, names, offered in named:
        if unknown := [name for name in names if name and name not in offered]:
            raise NewerError(f'this one has no {noun} "{unknown[0]}"')


def _write_table(archive: zipfile.ZipFile, name: str, table: Table) -> None:
    with archive.open(f"{name}.parquet", "w", force_zip64=True) as file:
        pyarrow.parquet.write_table(to_arrow(table), file)
    if table.companion:
        _write_table(archive, f"{name}-companion", table.companion)
    for number, lookup in enumerate(table.lookups.values()):
        _write_table(archive, f"{name}-lookup-{number}", lookup)


def _read_table(archive: zipfile.ZipFile, name: str) -> Table:
    with blaming_the_file():
        file = pyarrow.parquet.ParquetFile(pa.py_buffer(archive.read(f"{name}.parquet")))
    require_within_limits(name, file.metadata.num_rows, file.metadata.num_columns // 4)
    with blaming_the_file():
        stored = file.read()
    has_companion = f"{name}-companion.parquet" in archive.namelist()
    table = from_arrow(stored, lambda number: _read_table(archive, f"{name}-lookup-{number}"))
    return replace(table, companion=_read_table(archive, f"{name}-companion") if has_companion else None)


def write_run(archive: zipfile.ZipFile, folder: str, run: Run) -> None:
    def store(array: np.ndarray) -> str:
        name = f"{len(archive.filelist)}.npy"
        with archive.open(f"{folder}/{name}", "w", force_zip64=True) as file:
            np.save(file, array, allow_pickle=False)
        return name

    kept = {field.name: getattr(run, field.name) for field in fields(run) if field.name != "original"}
    archive.writestr(f"{folder}/run.json", encode(kept, question_of(run.result.study).stages.record, store))


def read_run(archive: zipfile.ZipFile, folder: str, table: Table) -> Run:
    def load(name: str) -> np.ndarray:
        with blaming_the_file():
            return np.load(io.BytesIO(archive.read(f"{folder}/{name}")), allow_pickle=False)

    if f"{folder}/result.json" in archive.namelist():
        old = decode(_read(archive, f"{folder}/result.json"), records.Format1Run)
        _require_known(old.study, old.baseline.scores, old.looks)
        return with_scheme_tests(USUAL.stages.run(**vars(migrated(table, old, load))), old.looks)
    text = _read(archive, f"{folder}/run.json")
    _require_known(study := decode(text, _RunHeading).result.study)
    stored = decode(text, (stages := QUESTIONS[study.question].stages).record)
    _require_known(study, stored.result.baseline.scores, stored.looks)
    kinds = {name: kind for name, kind in get_type_hints(stages.run).items() if name != "original"}
    run = stages.run(table, **{name: restore(getattr(stored, name), kind, load) for name, kind in kinds.items()})
    return with_scheme_tests(run, stored.looks)
