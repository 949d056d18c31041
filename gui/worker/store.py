"""The worker's tables, runs and models, as files in the scratch folder."""

import functools
import uuid
import zipfile
from pathlib import Path

from engine.base.errors import UserError
from engine.explain.run import Run
from engine.projects.archive import Project, open_project, read_run, save_project, write_run
from engine.projects.table_storage import map_snapshot, write_snapshot
from engine.system.files import replacing
from engine.tables.table import Table
from engine.use.chosen import ChosenModel
from engine.workflow import model_in
from gui.workspace import KeptRun


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.table = functools.lru_cache(maxsize=3)(self._table)
        self.run = functools.lru_cache(maxsize=2)(self._run)
        self.model = functools.lru_cache(maxsize=1)(self._model)

    def _table(self, name: str) -> Table:
        return map_snapshot(self.folder / name)

    def _run(self, kept: KeptRun) -> Run:
        with zipfile.ZipFile(self.folder / kept.result) as archive:
            return read_run(archive, "run", self.table(kept.table))

    def _model(self, name: str) -> ChosenModel:
        return model_in(open_project(self.folder / name))

    def put_model(self, model: ChosenModel | None) -> str:
        """Only a plain one has a file."""
        if not model or not model.is_plain:
            return ""
        save_project(
            Project(None, model.card.study, model=model), self.folder / (name := f"{uuid.uuid4().hex}.foldwise")
        )
        return name

    def put_table(self, table: Table) -> str:
        name = f"{uuid.uuid4().hex}.table"
        try:
            write_snapshot(table, self.folder / name)
        except OSError as error:
            message = f'The table cannot be kept in "{self.folder}": {error}'
            raise UserError(message, "Free some space on that disk.") from error
        return name

    def put_run(self, run: Run, name: str | None = None) -> str:
        name = name or f"{uuid.uuid4().hex}.result"
        with replacing(self.folder / name) as draft, zipfile.ZipFile(draft, "w") as archive:
            write_run(archive, "run", run)
        self.run.cache_clear()
        return name
