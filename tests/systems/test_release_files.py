import io
import json
import re
import tarfile
import zipfile
from pathlib import Path
from urllib.request import url2pathname

from resources.frozen import qt_sources
from resources.frozen.build_folders import RECIPES


def test_the_installer_names_its_files_with_backslashes():
    paths = re.findall(r'"\$\{(?:APPLICATION|ARTWORK)\}[^"]*"', (RECIPES / "installer.nsi").read_text(encoding="utf-8"))
    assert len(paths) == 6 and not [path for path in paths if "/" in path]


def test_qts_source_is_kept_whole_and_its_notices_are_made_from_it(tmp_path):
    borrowed = {"Name": "Squash", "Version": "2", "QDocModule": "qtcore", "License": "MIT", "Copyright": ["A", "B"]}
    entries = [borrowed | {"LicenseFile": "../COPYING"}, borrowed | {"Name": "Tool", "QtParts": ["tools"]}]
    files = {"qt/src/squash/qt_attribution.json": json.dumps(entries).encode(), "qt/src/COPYING": b"Use it."}
    site = (tmp_path / "site").as_uri()
    for at, address in enumerate(qt_sources.addresses(site, "6.1.2", "6.1.3")):
        (path := Path(url2pathname(address.removeprefix("file://")))).parent.mkdir(parents=True, exist_ok=True)
        with tarfile.open(path, "w:xz") as archive:
            for name, data in files.items() if at == 0 else ():
                (member := tarfile.TarInfo(name)).size = len(data)
                archive.addfile(member, io.BytesIO(data))
    text = qt_sources.keep(site, "6.1.2", "6.1.3", tmp_path / "work", tmp_path / "kept.zip")
    assert text.endswith("one system only.\n\n--- Squash, version 2 ---\n\nA\nB\n\nMIT.\n\nUse it.\n")
    with zipfile.ZipFile(tmp_path / "kept.zip") as kept:
        assert len(kept.namelist()) == 4 and kept.read(path.name) == path.read_bytes()
