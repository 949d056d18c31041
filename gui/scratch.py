"""The folder that holds a window's tables and results, and from which they are recovered after a crash."""

import os
import shutil
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import msgspec
from PySide6.QtCore import QLockFile

from engine.home import home_folder
from gui.workspace import Workspace

_UNSAVED = "unsaved.json"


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
                (self.folder / _UNSAVED).unlink()
            else:
                draft = self.folder / "draft.json"
                draft.write_bytes(msgspec.json.encode(unsaved))
                draft.replace(self.folder / _UNSAVED)

    def prune(self, needed: Collection[str]) -> None:
        stems = {Path(name).stem for name in needed}
        for file in self.folder.glob("*"):
            if file.suffix in (".table", ".companion", ".result") and file.stem not in stems:
                with suppress(OSError):  # Windows keeps a file that is still mapped; it goes next time.
                    file.unlink()

    def abandoned(self) -> tuple[Path, Workspace] | None:
        """The newest unsaved work that a crash left behind. Folders that hold none are cleared away."""
        for folder in sorted(self.folder.parent.iterdir(), reverse=True):
            if folder != self.folder and (lock := _lock(folder)):
                lock.unlock()
                try:
                    return folder, msgspec.json.decode((folder / _UNSAVED).read_bytes(), type=Workspace)
                except (OSError, msgspec.MsgspecError):
                    discard(folder)
        return None

    def close(self) -> None:
        if self._lock:
            self._lock.unlock()
        self.remember(None)
        discard(self.folder)


def discard(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
