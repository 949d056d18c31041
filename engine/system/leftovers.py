"""Temporary files, named for their process so that those of one that was killed can be swept away later."""

import itertools
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from engine.system.held_files import patiently
from engine.system.home import home_folder

_OURS = re.compile(r"foldwise-(\d{1,9})-\w{8}|\.foldwise-(\d{1,9})(?:-\d+)?\.part")
_DRAFTS = itertools.count()  # A draft that a virus scanner still holds must not block the next.


def temporary_folder() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix=f"foldwise-{os.getpid()}-", ignore_cleanup_errors=True)


@contextmanager
def draft_beside(path: Path) -> Iterator[Path]:
    """A name to write under. Its folder is recorded meanwhile, or no later start would know where to look."""
    draft = path.with_name(f".foldwise-{os.getpid()}-{next(_DRAFTS)}.part")
    record = home_folder() / "drafts" / str(os.getpid())
    sweep_folder(path.parent)
    with suppress(OSError):
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_bytes(os.fsencode(path.parent))
    try:
        yield draft
    finally:
        with suppress(OSError):
            if draft.exists():
                patiently(draft.unlink)
            record.unlink()  # It stays if the draft does, for the next start.


def sweep(killed: int | None = None) -> None:
    """Remove what processes that are gone have left. One that was `killed` just now may still be listed."""
    with suppress(OSError):
        sweep_folder(Path(tempfile.gettempdir()), killed)
    with suppress(OSError):
        for record in list((home_folder() / "drafts").iterdir()):
            if record.name.isdecimal() and _is_gone(int(record.name), killed):
                sweep_folder(Path(os.fsdecode(record.read_bytes())), killed)
                record.unlink()


def sweep_folder(folder: Path, killed: int | None = None) -> None:
    with suppress(OSError):
        for path in list(folder.glob("*foldwise-*")):
            if (ours := _OURS.fullmatch(path.name)) and _is_gone(int(ours[1] or ours[2]), killed):
                if ours[1]:
                    shutil.rmtree(path, ignore_errors=True)
                else:
                    path.unlink()


def _is_gone(process: int, killed: int | None) -> bool:
    import psutil  # Deferred: there is seldom anything to sweep.

    try:
        return process == killed or psutil.Process(process).status() == psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)
