"""Noticing that somebody else has saved a project since it was read."""

import hashlib
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import locket

from engine.base.errors import UserError
from engine.system.home import home_folder
from engine.system.sources import open_source


class ChangedError(UserError):
    """Saving would have replaced another writer's work."""


def stamp_of(archive: zipfile.ZipFile) -> str:
    """By its contents, since OneDrive and backups change a file's times."""
    members = [(member.filename, member.CRC, member.file_size) for member in archive.infolist()]
    return hashlib.sha256(repr(members).encode()).hexdigest()


def stamp_at(path: Path) -> str:
    """Empty if no project is there."""
    if path.is_file():
        with open_source(path) as file, suppress(zipfile.BadZipFile):
            return stamp_of(zipfile.ZipFile(file))
    return ""


@contextmanager
def unchanged(path: Path, stamp: str) -> Iterator[None]:
    """Around the replacing of a project. No other Foldwise of this user's can come between the look and the act."""
    with ExitStack() as held:
        with suppress(OSError):  # A folder for settings that cannot be written must not stop a save.
            home_folder().mkdir(parents=True, exist_ok=True)
            held.enter_context(locket.lock_file(str(home_folder() / "saving.lock")))
        if stamp_at(path) not in (stamp, ""):
            message = f'"{path.name}" was saved by another window or command in the meantime, so it was left as it is.'
            raise ChangedError(message, "Save your work under another name.")
        yield
