"""How the window asks the worker for a job: by the job's own name and signature, without loading it.

A job's name says how it is queued. One that starts with `change_` replaces the table. One that starts with `show_` is
pointless once a newer one of that name has been asked for.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar, cast

from engine.study.choices import Study
from engine.tables.options import NewFile, ReadOptions, Sheet
from engine.use.fields import Lasted
from gui.workspace import Workspace

if TYPE_CHECKING:
    from gui.worker.model_jobs import ModelJobs

Reply = TypeVar("Reply")
Arguments = ParamSpec("Arguments")


@dataclass(frozen=True)
class Request(Generic[Reply]):
    job: str
    arguments: tuple[Any, ...]
    named: dict[str, Any]


def job(method: Callable[Arguments, Reply]) -> Callable[Arguments, Request[Reply]]:
    """Only the window calls it by name, and there it gives a Request."""
    return cast(Any, method)


class _Asking:
    def __getattr__(self, name: str) -> Callable[..., Request]:
        return lambda *arguments, **named: Request(name, arguments, named)


jobs = cast("ModelJobs", _Asking())


@dataclass(frozen=True)
class LookupFile:
    """A table to join, which is not yet kept with the study."""

    sheet: Sheet
    options: ReadOptions = field(default_factory=ReadOptions)


@dataclass(frozen=True)
class Encoding:
    table: str
    study: Study  # With one encoder, beside any column's own.
    is_linear: bool  # The model that a tailored encoder is to suit.
    new: NewFile | None = None  # Its rows take the place of the table's.


@dataclass(frozen=True)
class Scoring:
    workspace: Workspace
    source: NewFile | str  # A text names a table that was read before.
    outcomes: tuple[NewFile | str, str] | None = None  # With the column to match by.
    date: str = ""  # Of the check; empty for today.
    lasted: Lasted | None = None  # For durations. With none, it is as the file suggests.
