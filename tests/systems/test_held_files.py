"""Files that Excel, OneDrive or a virus scanner holds: for real on Windows, and as documented elsewhere."""

import errno
import os
import threading
from pathlib import Path

import pandas as pd
import pytest

from engine.base.errors import UserError
from engine.projects.archive import open_project
from engine.system import held_files, sources
from engine.system.files import replacing
from engine.tables.reader import read_table
from tests.support import DATA, mixed_columns
from tests.systems.holding import ALONE, EXCEL, EXCEL_IN_ONEDRIVE, SCANNER, held, hold, windows_only

QUICK = "--target y --features x --model ridge --scheme holdout"
READERS = [(read_table, "rents.csv"), (open_project, "version-1.foldwise")]


@pytest.fixture
def workbook(tmp_path):
    pd.DataFrame(mixed_columns()).to_excel(path := tmp_path / "Zoë 東京.xlsx", index=False)
    return path


def write(path, content=b"new"):
    with replacing(path) as draft:
        draft.write_bytes(content)


@windows_only
@pytest.mark.parametrize("holder", [EXCEL, EXCEL_IN_ONEDRIVE])
def test_a_workbook_that_is_open_in_excel_is_read(workbook, holder):
    with held(workbook, holder):
        if holder == EXCEL_IN_ONEDRIVE:
            with pytest.raises(PermissionError):
                workbook.read_bytes()
        assert len(read_table(workbook)) == 80


@windows_only
def test_a_workbook_that_nothing_may_share_says_to_close_it(workbook):
    with held(workbook, ALONE), pytest.raises(UserError, match=r"another program is holding it.*Excel"):
        read_table(workbook)


@windows_only
def test_a_workbook_that_is_held_for_a_moment_is_read(workbook):
    threading.Timer(0.2, hold(workbook, ALONE)).start()
    assert len(read_table(workbook)) == 80


@windows_only
def test_an_output_that_is_open_in_excel_is_refused_before_the_run(foldwise, workbook, tmp_path):
    (output := tmp_path / "p.xlsx").write_bytes(b"old")
    with held(output, EXCEL):
        finished = foldwise("validate", workbook, QUICK, "--predictions", output)
        with pytest.raises(UserError, match="open in Excel"):
            write(output)
    assert (finished.status, finished.out) == (2, "") and "open in Excel" in finished.err
    assert output.read_bytes() == b"old" and set(tmp_path.iterdir()) == {workbook, output}


@windows_only
@pytest.mark.parametrize("holder", [SCANNER, ALONE])
def test_a_scanner_that_holds_the_draft_for_a_moment_costs_nothing(tmp_path, holder):
    with replacing(path := tmp_path / "a.csv") as draft:
        draft.write_bytes(b"new")
        threading.Timer(0.2, hold(draft, holder)).start()
    assert path.read_bytes() == b"new" and list(tmp_path.iterdir()) == [path]


@windows_only
def test_a_draft_that_stays_held_does_not_block_the_next_save(tmp_path):
    with pytest.raises(UserError), replacing(path := tmp_path / "a.csv") as draft:
        draft.write_bytes(b"first")
        release = hold(draft, ALONE)
    write(path)
    release()
    assert path.read_bytes() == b"new"


@pytest.mark.parametrize(("refusals", "content"), [(3, b"new"), (100, b"old")])
def test_a_move_is_tried_again_but_not_for_ever(tmp_path, monkeypatch, refusals, content):
    (path := tmp_path / "a.csv").write_bytes(b"old")
    answers, move = iter(range(refusals)), Path.replace

    def refuse_at_first(draft, target):
        if next(answers, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied.")
        return move(draft, target)

    monkeypatch.setattr(held_files, "CAN_BE_HELD", True)
    monkeypatch.setattr(Path, "replace", refuse_at_first)
    try:
        write(path)
    except UserError as error:
        assert "Access is denied. If it is open" in str(error)
    assert path.read_bytes() == content and list(tmp_path.iterdir()) == [path]


def test_a_read_only_file_is_kept_and_blocks_no_other(foldwise, workbook, tmp_path):
    (report := tmp_path / "r.html").write_bytes(b"old")
    report.chmod(0o444)
    finished = foldwise("validate", workbook, QUICK, "--report", report)
    assert (finished.status, finished.out) == (2, "") and "it is read-only" in finished.err
    with pytest.raises(UserError, match="it is read-only"):
        write(report)
    write(other := tmp_path / "other.html")
    assert report.read_bytes() == b"old" and set(tmp_path.iterdir()) == {workbook, report, other}


@pytest.mark.parametrize(("read", "name"), READERS)
@pytest.mark.parametrize("fails_at", ["opening", "reading"])
def test_a_file_that_onedrive_cannot_fetch_is_not_called_damaged(monkeypatch, tmp_path, read, name, fails_at):
    def offline(_):
        if fails_at == "opening":
            raise OSError(errno.EINVAL, "The cloud file provider is not running.")
        (copy := tmp_path / name).write_bytes((DATA / name).read_bytes())
        return os.open(copy, os.O_WRONLY)  # It has its size, but every read fails.

    monkeypatch.setattr(sources, "open_beside_others", offline)
    with pytest.raises(UserError, match=r"cannot be read: [^.]+\. If it is kept in OneDrive"):
        read(DATA / name)
