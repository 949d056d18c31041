"""These tests need `python resources/tasks.py build` first, and run with `python resources/tasks.py smoke`."""

import platform
import shutil
import sys

import pytest

from engine import __version__
from tests.frozen import installing, x11_screen
from tests.frozen.windows_screen import WindowsScreen


@pytest.fixture(scope="session")
def unpacked(tmp_path_factory):
    """From the archive, outside the checkout, in a folder with a space and accents."""
    (archive,) = installing.DIST.glob(f"Foldwise-{__version__}-{platform.system().lower()}-*")
    folder = tmp_path_factory.mktemp("app") / "Mes données é"
    shutil.unpack_archive(archive, folder)
    yield folder / "Foldwise"
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(scope="session")
def executable(request):
    """The one for commands. On Windows it is installed, as a user has it."""
    if sys.platform != "win32":
        program = "Foldwise.app/Contents/MacOS/foldwise" if sys.platform == "darwin" else "foldwise"
        yield request.getfixturevalue("unpacked") / program
        return
    assert not installing.registered(installing.LISTING, "DisplayName"), "These tests would remove your own Foldwise."
    assert installing.install() == 0
    yield installing.INSTALLED / "foldwise-cli.exe"
    installing.uninstall()


@pytest.fixture
def windowed(executable):
    return executable.with_name("Foldwise.exe") if sys.platform == "win32" else executable


@pytest.fixture
def screen(tmp_path, home):
    if sys.platform == "darwin":
        pytest.skip("There is no mouse for macOS")
    if sys.platform == "win32":
        yield WindowsScreen()
        return
    with x11_screen.new_screen(tmp_path) as made:
        yield made
