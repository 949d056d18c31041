"""Fetches the source of the Qt that a build carries, to keep with its release, and writes Qt's notices from it."""

import json
import posixpath
import shutil
import tarfile
import urllib.request
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from engine import __version__
from resources.frozen.build_folders import DIST, RECIPES, WORK

ARCHIVE = f"Foldwise-{__version__}-qt-sources.zip"
_SITE = "https://download.qt.io"
_CARRIED = ("qtcore", "qtdbus", "qtgui", "qtnetwork", "qtsvg", "qtwayland", "qtwidgets")
_LARGEST_NOTICE = 200_000


def addresses(site: str, qt: str, pyside: str) -> list[str]:
    folder = f"{site}/archive/qt/{qt.rpartition('.')[0]}/{qt}/submodules"
    own = f"{site}/official_releases/QtForPython/pyside6/PySide6-{pyside}-src/pyside-setup-everywhere-src-{pyside}"
    modules = (f"{folder}/{module}-everywhere-src-{qt}" for module in ("qtbase", "qtsvg", "qtwayland"))
    return [f"{address}.tar.xz" for address in (*modules, own)]


def fetch(site: str, qt: str, pyside: str, folder: Path) -> Iterator[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    for address in addresses(site, qt, pyside):
        path = folder / posixpath.basename(address)
        with urllib.request.urlopen(address, timeout=60) as source, path.open("wb") as file:
            shutil.copyfileobj(source, file)
        yield path


def small_files(archive: Path) -> dict[str, bytes]:
    with tarfile.open(archive, "r|xz") as members:
        wanted = (one for one in members if one.isfile() and one.size < _LARGEST_NOTICE and "/tests/" not in one.name)
        return {one.name: file.read() for one in wanted if (file := members.extractfile(one))}


def notices_in(files: Mapping[str, bytes]) -> Iterator[str]:
    """Each folder of borrowed code has a qt_attribution.json, from which Qt's own documentation is made."""
    for name in sorted(name for name in files if name.endswith("/qt_attribution.json")):
        for entry in _several(json.loads(files[name], strict=False)):
            if "libs" in entry.get("QtParts", ["libs"]) and entry.get("QDocModule", "").startswith(_CARRIED):
                keys = "CopyrightFile", "LicenseFile", "LicenseFiles"
                named = (own for key in keys for own in _several(entry.get(key) or []))
                texts = [files[posixpath.normpath(posixpath.join(posixpath.dirname(name), own))] for own in named]
                heading = (
                    f"--- {entry['Name']}{', version ' * bool(entry.get('Version'))}{entry.get('Version', '')} ---"
                )
                holders = "\n".join(_several(entry.get("Copyright", [])))
                texts = texts or _usual_texts(files, name, entry.get("LicenseId", ""))
                parts = heading, holders, f"{entry['License']}.", *(text.decode(errors="replace") for text in texts)
                yield "\n\n".join(filter(None, map(str.strip, parts)))


def _several(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _usual_texts(files: Mapping[str, bytes], name: str, expression: str) -> list[bytes]:
    paths = (f"{name.partition('/')[0]}/LICENSES/{word.strip('()')}.txt" for word in expression.split())
    return [files[path] for path in paths if path in files]


def keep(site: str, qt: str, pyside: str, folder: Path, archive: Path) -> str:
    """Returns the notices."""
    sources = list(fetch(site, qt, pyside, folder))
    with zipfile.ZipFile(archive, "w") as kept:
        for source in sources:
            kept.write(source, source.name)
    notices = (notice for source in sources for notice in notices_in(small_files(source)))
    return "\n\n".join([f"The notices of the code that Qt {qt} holds. Some apply to one system only.", *notices]) + "\n"


if __name__ == "__main__":
    import PySide6
    from PySide6.QtCore import qVersion

    DIST.mkdir(exist_ok=True)
    text = keep(_SITE, qVersion() or "", PySide6.__version__, WORK / "qt-sources", DIST / ARCHIVE)
    (RECIPES / "notices" / "qt.txt").write_text(text, encoding="utf-8", newline="\n")
    print(f"Made {DIST / ARCHIVE}, and wrote Qt's notices again.")
