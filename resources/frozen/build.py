"""Builds the folder and the archive in `dist`."""

import platform
import shutil
import subprocess
import sys
from pathlib import Path

from engine import __version__
from resources import FOLDER
from resources.frozen.licences import licences_text

MOST_MEGABYTES = 500
DIST = FOLDER.parent / "dist"
_HERE = Path(__file__).parent


def _strip(folder: Path) -> None:
    """Drop debugging symbols, except from the libraries that a wheel's maker has patched, which can break."""
    libraries = [
        file
        for file in folder.rglob("*.so*")
        if file.is_file() and not file.is_symlink() and not file.parent.name.endswith(".libs")
    ]
    if shutil.which("strip"):
        subprocess.run(["strip", "--strip-unneeded", *libraries], check=False, capture_output=True)


def main() -> None:
    places = ["--distpath", str(DIST), "--workpath", str(FOLDER.parent / "build")]
    subprocess.run(
        [sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level", "WARN", *places, _HERE / "foldwise.spec"],
        check=True,
    )
    folder = DIST / "Foldwise"
    licences = licences_text(folder)
    if sys.platform == "darwin":  # Beside the bundle, since a file added inside would break its signature.
        shutil.rmtree(folder)
        folder.mkdir()
        shutil.move(DIST / "Foldwise.app", folder)
    (folder / "THIRD-PARTY-LICENCES.txt").write_text(licences, encoding="utf-8")
    if sys.platform == "linux":
        for link in [link for link in folder.rglob("*") if link.is_symlink() and not link.exists()]:
            link.unlink()
        _strip(folder)
        for file in (_HERE / "foldwise.desktop", _HERE / "add-to-menu.sh", FOLDER / "icons" / "foldwise.png"):
            shutil.copy(file, folder)
    megabytes = sum(file.lstat().st_size for file in folder.rglob("*")) / 1e6
    if megabytes > MOST_MEGABYTES:
        sys.exit(f"{folder} is {megabytes:.0f} MB, past the limit of {MOST_MEGABYTES} MB.")
    name = DIST / f"Foldwise-{__version__}-{platform.system().lower()}-{platform.machine().lower()}"
    archive = shutil.make_archive(str(name), "zip" if sys.platform == "win32" else "gztar", DIST, folder.name)
    print(f"Built {folder} ({megabytes:.0f} MB) and {archive} ({Path(archive).stat().st_size / 1e6:.0f} MB).")


if __name__ == "__main__":
    main()
