"""These tests need `python resources/tasks.py build` first, and run with `python resources/tasks.py smoke`."""

import shutil
import sys

import pytest

from tests.support import DATA

PROGRAMS = {"win32": "foldwise-cli.exe", "darwin": "Foldwise.app/Contents/MacOS/foldwise"}


@pytest.fixture(scope="session")
def executable(tmp_path_factory):
    """Unpacked from the archive, outside the checkout, in a folder with a space and accents."""
    archive = max((DATA.parent.parent / "dist").glob("Foldwise-*"), key=lambda path: path.stat().st_mtime)
    folder = tmp_path_factory.mktemp("app") / "Mes données é"
    shutil.unpack_archive(archive, folder)
    yield folder / "Foldwise" / PROGRAMS.get(sys.platform, "foldwise")
    shutil.rmtree(folder, ignore_errors=True)
