"""Opening a user's file to read, so that one which is out of reach is never taken for a damaged one."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from engine.base.errors import UserError
from engine.system.held_files import open_beside_others, patiently

_SHARING_VIOLATION, _LOCK_VIOLATION = 32, 33
_CLOSE_IT = "If it is open in Excel or another program, close it there."


class UnreachableError(UserError):
    """The system would not hand the bytes over, which says nothing of what they hold."""


def open_source(path: Path) -> io.BufferedReader:
    if path.is_dir():
        raise UnreachableError(f'"{path}" cannot be read: it is a folder.', "Choose a file in it.")
    with _naming_cause(path):
        return io.BufferedReader(_Source(path))


class _Source(io.FileIO):
    """A file in the cloud or on a network can open, and then fail at any read."""

    def __init__(self, path: Path) -> None:
        super().__init__(patiently(lambda: open_beside_others(path)))
        self._path = path

    def readinto(self, buffer: Any) -> int | None:
        with _naming_cause(self._path):
            return super().readinto(buffer)

    def readall(self) -> bytes:
        with _naming_cause(self._path):
            return super().readall()


@contextmanager
def _naming_cause(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise UnreachableError(f'There is no file "{path}".', "Check whether it was moved or renamed.") from error
    except OSError as error:
        cause = (error.strerror or str(error)).rstrip(". \r\n")
        remedy = "If it is kept in OneDrive or on a network, check that you are connected, and try again."
        if getattr(error, "winerror", None) in (_SHARING_VIOLATION, _LOCK_VIOLATION):
            cause, remedy = "another program is holding it", f"{_CLOSE_IT} If OneDrive is copying it, wait."
        elif isinstance(error, PermissionError):
            remedy = f"{_CLOSE_IT} Otherwise check that you may open it."
        raise UnreachableError(f'"{path}" cannot be read: {cause}.', remedy) from error
