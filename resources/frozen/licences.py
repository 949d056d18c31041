"""Gathering the licences of everything that the executable carries."""

import re
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from resources import FOLDER

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_PREFACE = """Foldwise carries the software and data below, each under its own licence.

Qt, PySide6 and fpdf2 are under the GNU Lesser General Public License, version 3. They are unmodified, and their
sources are at https://code.qt.io and https://github.com/py-pdf/fpdf2. Qt's libraries are separate files in this
folder, which you may replace."""


def _dependencies(name: str, found: dict[str, metadata.Distribution]) -> dict[str, metadata.Distribution]:
    for requirement in map(Requirement, metadata.requires(name) or []):
        if requirement.marker is None or requirement.marker.evaluate({"extra": ""}):
            distribution = metadata.distribution(requirement.name)
            if distribution.name not in found:
                found[distribution.name] = distribution
                _dependencies(requirement.name, found)
    return found


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def _system_licences(folder: Path) -> dict[str, str]:
    """Of the Debian or Ubuntu libraries that PyInstaller copied in."""
    bundled = {file.name for file in folder.glob("_internal/*.so*") if not file.is_symlink()}
    packages = (
        listing.stem.partition(":")[0]
        for listing in sorted(Path("/var/lib/dpkg/info").glob("*.list"))
        if not bundled.isdisjoint(line.rpartition("/")[2] for line in _read(listing).splitlines())
    )
    notices = {package: Path("/usr/share/doc") / package / "copyright" for package in packages}
    return {
        package: _read(notice) if notice.is_file() else "See its Debian package." for package, notice in notices.items()
    }


def licences_text(folder: Path) -> str:
    parts = {"The samples": _read(FOLDER / "samples" / "CREDITS.md")}
    parts["Noto Sans, Noto Sans Thai and Noto Sans Devanagari"] = _read(FOLDER / "fonts" / "OFL.txt")
    candidates = (Path(sysconfig.get_path("stdlib")) / "LICENSE.txt", Path(sys.base_prefix) / "LICENSE.txt")
    parts["Python"] = next((_read(path) for path in candidates if path.is_file()), "Python Software Foundation License")
    for name, distribution in sorted(_dependencies("foldwise", {}).items()):
        files = [
            Path(str(file.locate()))
            for file in distribution.files or []
            if _LICENCE_FILE.search(str(file)) and file.suffix not in (".py", ".pyc")
        ]
        declared = "".join(
            distribution.metadata.get_all("License-Expression") or distribution.metadata.get_all("License") or []
        )
        parts[f"{name} {distribution.version}"] = "\n\n".join(
            [declared, *(_read(file) for file in files if file.is_file())]
        )
    parts |= _system_licences(folder)
    return "\n\n".join([_PREFACE, *(f"{'=' * 100}\n{name}\n{'=' * 100}\n{text}" for name, text in parts.items())])
