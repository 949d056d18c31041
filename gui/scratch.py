"""The folder that holds a window's tables and results, and from which they are recovered after a crash."""

import os
import shutil
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile

from engine.stored import records
from engine.stored.conversion import DamagedError, NewerError, decode, encode, restore
from engine.system.held_files import patiently
from engine.system.home import home_folder
from engine.system.leftovers import sweep_folder
from gui.workspace import Workspace

_UNSAVED = "unsaved.json"


class _StoredRun(records.Record):
    table: str
    result: str
    draft: records.Study
    study: records.Study


class _StoredWorkspace(records.Record):
    table: str
    study: records.Study
    runs: list[_StoredRun]
    presentation: records.Presentation
    project: str
    pick: records.Pick | None = None
    model: str = ""
    checks: tuple[records.Check, ...] = ()
    stamp: str | None = None


def _lock(folder: Path) -> QLockFile | None:
    """None if a running window holds the folder."""
    lock = QLockFile(str(folder / "lock"))
    lock.setStaleLockTime(0)  # Stale only when its process is gone, however old.
    return lock if lock.tryLock(0) else None


class Scratch:
    def __init__(self) -> None:
        self.folder = home_folder() / "scratch" / f"{time.time_ns()}-{os.getpid()}"
        self.folder.mkdir(parents=True, mode=0o700)
        self._lock = _lock(self.folder)

    def remember(self, unsaved: Workspace | None) -> None:
        with suppress(OSError):  # A full disk must not stop the user from saving elsewhere.
            if unsaved is None:
                patiently((self.folder / _UNSAVED).unlink)
            else:
                draft = self.folder / "draft.json"
                draft.write_bytes(encode(unsaved, _StoredWorkspace))
                patiently(lambda: draft.replace(self.folder / _UNSAVED))

    def prune(self, needed: Collection[str]) -> None:
        sweep_folder(self.folder)
        stems = {Path(name).stem for name in needed}
        for file in self.folder.glob("*"):
            if file.suffix.startswith((".table", ".companion", ".result", ".foldwise")) and file.stem not in stems:
                with suppress(OSError):  # Windows keeps a file that is still mapped; it goes next time.
                    file.unlink()

    def abandoned(self) -> tuple[Path, Workspace] | None:
        """The newest unsaved work that a crash left behind. Folders that hold none are cleared away."""
        for folder in sorted(self.folder.parent.iterdir(), reverse=True):
            if folder != self.folder and (lock := _lock(folder)):
                lock.unlock()
                with suppress(OSError, DamagedError, NewerError):  # What cannot be read now is left where it is.
                    if not _holds_work(folder):
                        discard(folder)
                        continue
                    sweep_folder(folder)
                    return folder, restore(decode((folder / _UNSAVED).read_bytes(), _StoredWorkspace), Workspace)
        return None

    def close(self) -> None:
        """Once the work has been saved or given up."""
        self.remember(None)
        self.leave()

    def leave(self) -> None:
        if self._lock:
            self._lock.unlock()
        with suppress(OSError):
            if not _holds_work(self.folder):
                discard(self.folder)


def _holds_work(folder: Path) -> bool:
    """By a listing, which fails for a folder that cannot be read, where `exists` may just say no."""
    return any(file.name == _UNSAVED for file in folder.iterdir())


def discard(folder: Path) -> None:
    with suppress(OSError):
        patiently(lambda: shutil.rmtree(folder))  # A worker that was killed lets go of its files a moment later.
    shutil.rmtree(folder, ignore_errors=True)
