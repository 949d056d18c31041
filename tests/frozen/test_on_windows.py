"""The installer, and what only the Windows application does."""

import filecmp
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from engine import __version__
from tests.frozen.installing import INSTALLED, LISTING, SETUP, SHORTCUT, install, registered, uninstall
from tests.frozen.screens import wait
from tests.support import DATA, SAMPLES, UNDER_WINE

pytestmark = [pytest.mark.skipif(sys.platform != "win32", reason="Windows' own"), pytest.mark.usefixtures("executable")]


def of_each_running(ask):
    """A process that is just starting or ending may not answer."""
    answers = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.name() == "Foldwise.exe":
                answers.append(ask(process))
    return answers


def running():
    return of_each_running(lambda process: process.pid)


def loaded_libraries():
    return {Path(one.path) for maps in of_each_running(psutil.Process.memory_maps) for one in maps}


def end_all():
    while of_each_running(psutil.Process.kill):
        time.sleep(1)


@pytest.fixture(autouse=True)
def as_from_the_desktop(monkeypatch):
    assert not running(), "These tests would end your own Foldwise."
    monkeypatch.delenv("QT_QPA_PLATFORM")
    yield
    end_all()


@pytest.fixture
def usual_home(home, monkeypatch):
    """Where a user's settings and unsaved work really are, since the installer must spare that very folder."""
    if (folder := Path(os.environ["LOCALAPPDATA"], "Foldwise")).exists():
        pytest.skip("It holds your own settings.")
    monkeypatch.delenv("FOLDWISE_HOME")
    yield folder
    end_all()
    shutil.rmtree(folder, ignore_errors=True)


def test_the_installer_asks_for_no_administrator_and_lists_itself_for_this_user():
    assert b'level="asInvoker"' in SETUP.read_bytes()[:1_000_000]
    assert registered(LISTING, "DisplayVersion") == __version__
    assert registered(LISTING, "InstallLocation") == str(INSTALLED)


def test_the_portable_zip_has_the_same_files_and_runs(unpacked):
    names = [str(file.relative_to(unpacked)) for file in unpacked.rglob("*") if file.is_file()]
    assert len(names) > 500 and filecmp.cmpfiles(unpacked, INSTALLED, names, shallow=False)[0] == names
    assert __version__.encode() in subprocess.check_output([unpacked / "foldwise-cli.exe", "--version"])


def test_the_start_menu_opens_it_with_nothing_of_another_python(screen):
    os.startfile(SHORTCUT)
    wait(lambda: screen.title() == "Foldwise")
    wait(lambda: INSTALLED / "_internal" / "lightgbm" / "bin" / "lib_lightgbm.dll" in loaded_libraries(), 90)
    assert not [path for path in loaded_libraries() if any(map(path.is_relative_to, (sys.prefix, sys.base_prefix)))]


def test_a_project_opens_by_double_click(screen, tmp_path):
    if UNDER_WINE:  # Wine reads the machine's file types, but not the user's.
        for key in (r"Software\Classes\.foldwise", r"Software\Classes\Foldwise.Project"):
            subprocess.run(["reg", "copy", rf"HKCU\{key}", rf"HKLM\{key}", "/s", "/f"], check=True)
    os.startfile(shutil.copy(DATA / "version-1.foldwise", tmp_path / "Zoë's 2 études.foldwise"))
    assert wait(lambda: screen.title().startswith("Zoë's 2 études"))


def test_the_window_fits_a_small_screen(screen, windowed):
    """Scaled so that the screen is as low as a laptop's."""
    _, room = screen.edges()
    subprocess.Popen([windowed, "--sample", "cars"], env=screen.environment | {"QT_SCALE_FACTOR": str(room / 700)})
    wait(lambda: ".csv" in screen.title())
    lowest, room = screen.edges()
    assert 0.9 * room < lowest <= room


def test_a_failure_with_no_console_is_shown(screen, windowed):
    application = subprocess.Popen([windowed, "one.csv", "two.csv"], creationflags=subprocess.DETACHED_PROCESS)
    assert "two.csv" in wait(screen.message)
    screen.press("Return")
    assert application.wait(30) == 2


def test_an_upgrade_waits_for_the_window_and_keeps_settings_and_unsaved_work(screen, windowed, usual_home, tmp_path):
    subprocess.Popen([windowed, shutil.copy(SAMPLES / "mtcars.csv", tmp_path)])
    wait((usual_home / "settings.json").exists)
    end_all()
    subprocess.Popen([windowed, "--sample", "cars"])
    wait(lambda: ".csv" in screen.title())
    wait(lambda: screen.press("ctrl+r") or list(usual_home.glob("scratch/*/unsaved.json")))
    (outdated := INSTALLED / "_internal" / "outdated.dll").touch()
    assert install() != 0 and outdated.exists() and running()
    uninstaller = shutil.copy(INSTALLED / "Uninstall.exe", tmp_path)
    assert subprocess.run(f'"{uninstaller}" /S _?={INSTALLED}', check=False).returncode == 2 and outdated.exists()

    end_all()
    assert install() == 0 and not outdated.exists()
    assert "mtcars.csv" in (usual_home / "settings.json").read_text(encoding="utf-8")
    subprocess.Popen([windowed])
    wait(lambda: screen.press("alt+y") or ".csv*" in screen.title().replace(" ", ""))


def test_the_uninstaller_removes_only_its_own(usual_home):
    usual_home.mkdir()
    for file in (theirs := [usual_home / "settings.json", INSTALLED / "mine.foldwise"]):
        file.touch()
    uninstall()
    try:
        assert all(map(Path.exists, theirs)) and list(INSTALLED.iterdir()) == theirs[1:] and not SHORTCUT.exists()
        assert not registered(r"Software\Classes\.foldwise") and not registered(r"Software\Classes\Foldwise.Project")
    finally:
        theirs[1].unlink()
        install()
