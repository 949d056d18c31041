"""The worker's tables and results, as files in the scratch folder."""

import functools
import uuid
import zipfile
from pathlib import Path

from engine.errors import UserError
from engine.exports.project import read_result, write_result
from engine.files import replacing
from engine.tables.storage import map_snapshot, write_snapshot
from engine.tables.table import Table
from engine.validation.result import Result


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.table = functools.lru_cache(maxsize=3)(self._table)
        self.result = functools.lru_cache(maxsize=2)(self._result)

    def _table(self, name: str) -> Table:
        return map_snapshot(self.folder / name)

    def _result(self, name: str) -> Result:
        with zipfile.ZipFile(self.folder / name) as archive:
            return read_result(archive, "run")

    def put_table(self, table: Table) -> str:
        name = f"{uuid.uuid4().hex}.table"
        try:
            write_snapshot(table, self.folder / name)
        except OSError as error:
            raise UserError(
                f'The table cannot be kept in "{self.folder}": {error}', "Free some space on that disk."
            ) from error
        return name

    def put_result(self, result: Result, name: str | None = None) -> str:
        name = name or f"{uuid.uuid4().hex}.result"
        with replacing(self.folder / name) as draft, zipfile.ZipFile(draft, "w") as archive:
            write_result(archive, "run", result)
        self.result.cache_clear()
        return name
