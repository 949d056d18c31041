"""Running the Windows installer and its uninstaller, with no questions."""

import os
import subprocess
from pathlib import Path

from engine import __version__
from tests.frozen.screens import wait
from tests.support import DATA

DIST = DATA.parent.parent / "dist"
SETUP = DIST / f"Foldwise-{__version__}-setup.exe"
INSTALLED = Path(os.environ.get("LOCALAPPDATA", ""), "Programs", "Foldwise")
SHORTCUT = Path(os.environ.get("APPDATA", ""), "Microsoft", "Windows", "Start Menu", "Programs", "Foldwise.lnk")
LISTING = r"Software\Microsoft\Windows\CurrentVersion\Uninstall\Foldwise"


def registered(key, name=""):
    import winreg

    try:
        with winreg.OpenKey(winreg.HKEY_CURRENT_USER, key) as opened:
            return winreg.QueryValueEx(opened, name)[0]
    except FileNotFoundError:
        return None


def install():
    return subprocess.run([SETUP, "/S"], check=False).returncode


def uninstall():
    subprocess.run(registered(LISTING, "QuietUninstallString"), check=True)
    wait(lambda: not registered(LISTING, "DisplayName"), 40)  # A copy of it does the work, and this last.
