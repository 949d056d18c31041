"""Whoever saves second either keeps the other's work too, or is told."""

import subprocess
import sys
from pathlib import Path

import pytest

from engine import workflow
from engine.commands import using
from engine.projects import saving
from engine.projects.archive import open_project
from tests.support import mixed_columns, write_csv

STUDY = "--target y --features x,z,small --model ridge --scheme holdout --save"


@pytest.fixture
def project(foldwise, tmp_path):
    for name in "tabc":
        write_csv(tmp_path / f"{name}.csv", mixed_columns(120, ord(name)))
    assert foldwise("validate", tmp_path / "t.csv", STUDY, tmp_path / "p.foldwise").status == 0
    return tmp_path / "p.foldwise"


def checked(path):
    return sorted(check.file for check in open_project(path).checks)


def meanwhile(monkeypatch, module, name, act):
    """Before the next call of this function."""
    function = getattr(module, name)

    def interrupted(*arguments, **settings):
        monkeypatch.setattr(module, name, function)
        assert act().status == 0
        return function(*arguments, **settings)

    monkeypatch.setattr(module, name, interrupted)


@pytest.mark.parametrize(("module", "moment"), [(using, "score"), (saving, "save_project")])
def test_two_checks_are_both_kept(foldwise, project, monkeypatch, module, moment):
    meanwhile(
        monkeypatch, module, moment, lambda: foldwise("monitor", project, project.with_name("b.csv"), "--save", project)
    )
    assert foldwise("monitor", project, project.with_name("a.csv"), "--save", project).status == 0
    assert checked(project) == ["a.csv", "b.csv"]


@pytest.mark.slow
def test_checks_of_separate_processes_are_all_kept(project):
    command = [sys.executable, Path(workflow.__file__).parents[1] / "main.py", "monitor", project]
    started = [subprocess.Popen([*command, project.with_name(f"{name}.csv"), "--save", project]) for name in "abc"]
    assert [process.wait(120) for process in started] == [0, 0, 0]
    assert checked(project) == ["a.csv", "b.csv", "c.csv"]


def test_a_run_that_comes_second_is_saved_beside_the_project(foldwise, project, monkeypatch):
    meanwhile(
        monkeypatch,
        workflow,
        "run_plan",
        lambda: foldwise("monitor", project, project.with_name("a.csv"), "--save", project),
    )
    finished = foldwise("run", project, "--save", project)
    assert finished.status == 2 and 'saved as "p-2.foldwise"' in finished.err
    assert checked(project) == ["a.csv"] and len(open_project(project.with_name("p-2.foldwise")).runs) == 2


def test_neither_a_check_nor_a_model_is_saved_over_another_project(foldwise, project, tmp_path):
    foldwise("validate", tmp_path / "c.csv", STUDY, other := tmp_path / "other.foldwise")
    before = other.read_bytes()
    assert "another study" in foldwise("monitor", project, tmp_path / "a.csv", "--save", other).err
    assert "whole project" in foldwise("run", project, "--save-model", other).err
    assert other.read_bytes() == before


def test_a_copy_of_the_project_gathers_its_checks(foldwise, project, tmp_path):
    for name in ("a.csv", "b.csv"):
        assert foldwise("monitor", project, tmp_path / name, "--save", tmp_path / "copy.foldwise").status == 0
    assert (checked(project), checked(tmp_path / "copy.foldwise")) == ([], ["a.csv", "b.csv"])


def test_a_run_says_that_its_source_has_changed(foldwise, project, tmp_path):
    assert "stored rows" not in foldwise("run", project).err
    write_csv(tmp_path / "t.csv", mixed_columns(50))
    assert 'The stored rows are used, though "t.csv" changed' in foldwise("run", project).err
