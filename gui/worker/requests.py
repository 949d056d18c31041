"""Everything that the window can ask of the worker, each with the type of its reply. `handlers.py` does the work."""

from pathlib import Path
from typing import TYPE_CHECKING, Generic, Literal, TypeVar

import numpy as np
from msgspec import Struct

from engine.pages.blocks import Block
from engine.study import Choice, Presentation, Study
from engine.tables.options import Kind, NewFile, ReadOptions
from gui.worker.replies import Answer, Opened, Rows, Unmatched, Written
from gui.workspace import KeptRun, Workspace

if TYPE_CHECKING:
    from engine.pages.preview import Preview  # noqa: F401

Reply = TypeVar("Reply")
Purpose = Literal["predict", "encode", "swap"]


class Request(Struct, Generic[Reply], frozen=True):
    pass


class TableChange(Request[Opened], frozen=True):
    workspace: Workspace  # Whatever is to be kept.


class Prepare(TableChange, frozen=True):
    pass


class OpenTable(TableChange, frozen=True):
    path: Path
    options: ReadOptions


class ChangeKind(TableChange, frozen=True):
    column: str
    kind: Kind


class Attach(TableChange, frozen=True):
    path: Path


class SwapData(TableChange, frozen=True):
    new: NewFile


class OpenProject(TableChange, frozen=True):
    path: Path


class Recover(TableChange, frozen=True):
    folder: Path


class PreviewStudy(Request["Preview"], frozen=True):
    workspace: Workspace
    is_timed: bool = False


class RunStudy(Request[Answer], frozen=True):
    workspace: Workspace


class ShowPage(Request[list[Block]], frozen=True):
    run: KeptRun
    candidate: str  # Its id.
    page: str
    presentation: Presentation
    column: str | None
    metric: str | None
    against: str | None


class ShowRows(Request[Rows], frozen=True):
    run: KeptRun
    candidate: str
    positions: np.ndarray  # Among the tested rows.


class CheckNewFile(Request[Unmatched], frozen=True):
    table: str
    study: Study
    new: NewFile
    purpose: Purpose


class Write(Request[Written], frozen=True):
    destination: Path


class SaveProject(Write, frozen=True):
    workspace: Workspace


class WriteHeldOut(Write, frozen=True):
    run: KeptRun


class WriteReport(Write, frozen=True):
    run: KeptRun
    candidate: str
    presentation: Presentation


class WriteEncoded(Write, frozen=True):
    run: KeptRun
    encoder: Choice
    source: NewFile | None


class PredictFile(Write, frozen=True):
    run: KeptRun
    candidate: str
    threshold: float
    source: NewFile
