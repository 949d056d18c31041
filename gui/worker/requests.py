"""Everything that the window can ask of the worker, each with the type of its reply. The handlers do the work."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Generic, Literal, TypeVar

import numpy as np
from msgspec import Struct

from engine.base.column_kinds import Kind
from engine.pages.blocks import Block, Chart
from engine.study.choices import Study
from engine.study.presentation import Presentation
from engine.study.steps import Step
from engine.tables.options import NewFile, ReadOptions, Sheet
from engine.use.fields import Value
from gui.worker.replies import (
    Answer,
    Opened,
    Picked,
    Profiles,
    Proofs,
    ScoredFile,
    ShownCodes,
    ShownEncoding,
    ShownModel,
    Unmatched,
    Written,
)
from gui.workspace import KeptRun, Workspace

if TYPE_CHECKING:
    from engine.pages.data.preview import Preview  # noqa: F401
    from engine.pages.data.step_preview import StepPreview  # noqa: F401

Reply = TypeVar("Reply")
Purpose = Literal["encode", "swap"]


class Request(Struct, Generic[Reply], frozen=True):
    pass


class TableChange(Request[Opened], frozen=True):
    workspace: Workspace  # Whatever is to be kept.


class Prepare(TableChange, frozen=True):
    pass


class OpenTable(TableChange, frozen=True):
    new: NewFile


class Restack(TableChange, frozen=True):
    sheets: tuple[Sheet, ...]  # All that the table is to be made of.


class LookupFile(Struct, frozen=True):
    """A table to join, which is not yet kept with the study."""

    sheet: Sheet
    options: ReadOptions = ReadOptions()


class AddLookup(TableChange, frozen=True):
    name: str
    file: LookupFile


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


class TryStep(Request["StepPreview"], frozen=True):
    workspace: Workspace
    position: int
    draft: Step
    lookup: LookupFile | None = None


class TryStack(Request["StepPreview"], frozen=True):
    workspace: Workspace
    sheets: tuple[Sheet, ...]


class ShowColumnsAt(Request[Profiles], frozen=True):
    workspace: Workspace
    position: int  # Of the step that they come before.


class ShowAgainstTarget(Request[Chart], frozen=True):
    rows: str  # The prepared table.
    study: Study
    column: str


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
    series: int | None = None


class ShowAnswer(Request[list[Block]], frozen=True):
    run: KeptRun
    presentation: Presentation


class ShowRuns(Request[list[Block]], frozen=True):
    runs: dict[str, KeptRun]  # Two, by what they are called.
    presentation: Presentation


class Proof(Request[Proofs], frozen=True):
    presentation: Presentation
    pixels_across: int


class ProofReport(Proof, frozen=True):
    run: KeptRun
    candidate: str


class ReadLogo(Request[bytes], frozen=True):
    path: Path


class FindCutOff(Request[float], frozen=True):
    run: KeptRun
    candidate: str
    presentation: Presentation
    most_rows: int | None  # None for the cheapest.


class ShowRows(Request[Picked], frozen=True):
    run: KeptRun
    candidate: str
    presentation: Presentation
    positions: np.ndarray  # Among the tested rows.


class ShowSplit(Request[Picked], frozen=True):
    run: KeptRun
    candidate: str
    presentation: Presentation
    split: int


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
    presentation: Presentation = Presentation()


class WriteRelativities(Write, frozen=True):
    run: KeptRun
    candidate: str


class WriteForecast(Write, frozen=True):
    run: KeptRun
    candidate: str


class WriteReport(Write, frozen=True):
    run: KeptRun
    candidate: str
    presentation: Presentation


@dataclass(frozen=True)
class Encoding:
    table: str
    study: Study  # With one encoder, beside any column's own.
    is_linear: bool  # The model that an automatic encoder is to suit.
    new: NewFile | None = None  # Its rows take the place of the table's.


class ShowEncoding(Request[ShownEncoding], frozen=True):
    encoding: Encoding


class ShowCodes(Request[ShownCodes], frozen=True):
    encoding: Encoding
    column: str
    row: int


class WriteEncoded(Write, frozen=True):
    encoding: Encoding


class ShowModel(Request[ShownModel], frozen=True):
    """The workspace's model. It is fitted if the workspace has no file for it."""

    workspace: Workspace


class CheckFileToScore(Request[Unmatched], frozen=True):
    workspace: Workspace
    new: NewFile
    holds_outcomes: bool = False


class ScoreFile(Request[ScoredFile], frozen=True):
    workspace: Workspace
    source: NewFile | str  # A text names a table that was read before.
    outcomes: tuple[NewFile | str, str] | None = None  # With the column to match by.
    date: str = ""  # Of the check; empty for today.


class FindFileCutOff(Request[float], frozen=True):
    workspace: Workspace
    table: str
    most_rows: int


class ShowRow(Request[list[Block]], frozen=True):
    workspace: Workspace
    values: dict[str, Value]
    along: str | None


class ShowHistory(Request[list[Block]], frozen=True):
    workspace: Workspace


class WriteScored(Write, frozen=True):
    workspace: Workspace
    table: str
    reasons: int


class WriteCheck(Write, frozen=True):
    scoring: ScoreFile
    presentation: Presentation


class ProofCheck(Proof, frozen=True):
    scoring: ScoreFile


class WriteModel(Write, frozen=True):
    workspace: Workspace
