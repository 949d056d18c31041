"""Whose each file in the build is: a Python library's, a conda or Debian package's, or Python's own."""

import json
import os
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_NOT_TEXT = (".py", ".pyc", ".rtf", ".docx")
_MICROSOFTS = re.compile(r"(vcruntime|msvcp|vcomp|concrt)140\w*\.dll", re.IGNORECASE)
_MICROSOFTS_TERMS = "Copyright (c) Microsoft Corporation. Passed on as Distributable Code, under Visual Studio's terms."


@dataclass(frozen=True)
class Owner:
    name: str
    declared: str = ""
    licence_files: tuple[Path, ...] = ()


def owners_of(sources: Iterable[Path]) -> dict[Path, Owner]:
    """Raises LookupError for a file that nothing here accounts for, since it could not be handed out."""
    wanted = {_real(source): source for source in sources}
    names, found = {path.name for path in wanted}, {}
    for owner, files in (*_debian_packages(), *_conda_packages(), *_python_libraries()):  # The last to list one wins.
        for path in (_real(file) for file in files if file.name in names):
            if path in wanted:
                found[wanted[path]] = owner
    return {source: found.get(source) or _unlisted(path) for path, source in wanted.items()}


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path.parent)) / path.name  # Debian lists /lib for /usr/lib.


def _unlisted(path: Path) -> Owner:
    if path.is_relative_to(_real(Path(sys.base_prefix) / "any").parent):
        folders = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
        return Owner("Python", "PSF-2.0", tuple(file for folder in folders for file in folder.glob("LICENSE*.txt")))
    if _MICROSOFTS.fullmatch(path.name):
        return Owner("Microsoft Visual C++ runtime", _MICROSOFTS_TERMS)
    raise LookupError(f"The licence of {path} is not known. Leave it out in foldwise.spec, or teach owners.py.")


def _licence_files(files: Iterable[Path]) -> tuple[Path, ...]:
    return tuple(file for file in files if file.suffix.lower() not in _NOT_TEXT)


def _python_libraries() -> Iterator[tuple[Owner, list[Path]]]:
    for library in metadata.distributions():
        files = {str(file): Path(str(file.locate())) for file in library.files or []}
        declared = library.metadata.get_all("License-Expression") or library.metadata.get_all("License") or []
        licences = _licence_files(path for name, path in files.items() if _LICENCE_FILE.search(name))
        yield Owner(f"{library.name} {library.version}", "".join(declared), licences), list(files.values())


def _conda_packages() -> Iterator[tuple[Owner, list[Path]]]:
    for record in Path(sys.base_prefix).glob("conda-meta/*.json"):
        package = json.loads(record.read_bytes())
        licences = _licence_files(Path(package["extracted_package_dir"]).glob("info/licenses/**/*"))
        owner = Owner(f"{package['name']} {package['version']}", package.get("license", ""), licences)
        yield owner, [Path(sys.base_prefix, file) for file in package["files"]]


def _debian_packages() -> Iterator[tuple[Owner, list[Path]]]:
    for listing in Path("/var/lib/dpkg/info").glob("*.list") if sys.platform == "linux" else ():
        name = listing.stem.partition(":")[0]
        lines = listing.read_text(encoding="utf-8", errors="replace").splitlines()
        owner = Owner(name, licence_files=(Path("/usr/share/doc") / name / "copyright",))
        yield owner, [Path(line) for line in lines if ".so" in line or "python" in line]
