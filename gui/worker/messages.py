"""What passes between the window and its worker."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from engine.study import Step
from gui.workspace import Run, Workspace

if TYPE_CHECKING:
    from engine.content.blocks import Block, Chart
    from engine.content.profile import ColumnProfile
    from engine.tables.table import Table


@dataclass(frozen=True)
class Status:
    stage: str
    done: int
    total: int
    chart: Chart | None = None


@dataclass
class Rows:
    """A table that travels as the name of its file, and is mapped into memory as it arrives."""

    path: str
    table: Table = field(init=False)

    def __getstate__(self) -> str:
        return self.path

    def __setstate__(self, path: str) -> None:
        from engine.tables.storage import map_snapshot

        self.path, self.table = path, map_snapshot(Path(path))


@dataclass(frozen=True)
class Data:
    """What the Data tab shows: a table after these steps."""

    table: str
    steps: tuple[Step, ...]
    rows: Rows
    profiles: list[ColumnProfile]
    read_columns: list[str]
    read_rows: int


@dataclass(frozen=True)
class Answer:
    run: Run
    blocks: list[Block]
    candidates: list[str]
    best: str
    metric: str  # The one that ranked them.
    naive: list[str]


@dataclass(frozen=True)
class Opened:
    workspace: Workspace
    data: Data
    answers: list[Answer] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
