import errno
import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from dataclasses import make_dataclass, replace
from pathlib import Path

import msgspec
import numpy as np
import pytest

from engine.base.errors import UserError
from engine.commands.documents import result_document
from engine.findings.uncertainty.intervals import Evidence
from engine.pages.focus import Focus
from engine.planning.making import make_plan
from engine.projects.archive import open_project
from engine.stored import records
from engine.stored.conversion import encode
from engine.study.choices import Study
from engine.validation.evaluation import evaluate
from engine.workflow import report
from tests.support import DATA, SAMPLES, focus_of, mixed_columns, write_csv


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: change(name, archive.read(name)) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_a_project_holds_its_results_and_runs_again_to_the_same(saved, foldwise):
    path, document = saved
    (run,) = open_project(path).runs
    assert json.loads(json.dumps(result_document(Focus(run, run.result.recommended)))) == document
    assert foldwise("run", path, "--explain --audit --json").json == document
    assert {Path(name).suffix for name in zipfile.ZipFile(path).namelist()} == {".json", ".parquet", ".npy"}


def test_a_version_1_file_opens_whole(foldwise):
    project = open_project(DATA / "version-1.foldwise")
    run, (first, second) = project.runs[1], (run.result for run in project.runs)
    assert (len(project.table), len(project.table.companion), project.presentation.title) == (32, 32, "Fuel use")
    assert first.recommended.estimate("mean_error") == pytest.approx(3.589584804)
    assert (second.classes, [look.name for look in run.looks], len(run.explanations)) == (
        ("0", "1"),
        ["audit"],
        1,
    )
    assert [str(step) for step in second.study.steps] == ["Keep rows where hp > 60", "Add power = [hp] / [wt]"]
    everything = project.presentation.ticking({look.name: True for look in run.looks})
    assert run.looks and len(report(Focus(run, second.recommended, everything)).sections) == 8 + len(run.looks)
    again = foldwise("run", DATA / "version-1.foldwise", "--json").json
    assert again["candidates"][0]["metrics"]["accuracy"]["estimate"] == pytest.approx(
        second.outcomes[0].estimate("accuracy")
    )


def test_a_stored_lasso_keeps_the_penalty_that_its_errors_are_for():
    (run,) = open_project(DATA / "version-1-numbers.foldwise").runs
    again = evaluate(replace(make_plan(run.original, run.result.study), candidates=[run.result.recommended.candidate]))
    assert (
        again.top.estimate("rmse")
        == pytest.approx(run.result.recommended.estimate("rmse"))
        == pytest.approx(3.54478878)
    )


def test_a_stored_explanation_gets_intervals_in_place_of_its_ranges():
    (run,) = open_project(DATA / "version-1-numbers.foldwise").runs
    (stored,), (fresh,) = run.explanations, focus_of(run.original, run.result, "drivers").run.explanations
    assert stored.effects and (stored.effects, stored.categories) == (fresh.effects, fresh.categories)


def test_a_newer_or_damaged_project_says_so(saved, foldwise):
    path, _ = saved
    whole = path.read_bytes()
    assert (
        "newer Foldwise"
        in foldwise(
            "run",
            rewritten(path, lambda name, content: b'{"format_version": 4}' if name == "project.json" else content),
        ).err
    )
    for damage in (b"", whole[: len(whole) // 2], whole[:3000] + bytes(50) + whole[3050:]):
        path.write_bytes(damage)
        assert "damaged" in foldwise("run", path).err


def with_json(member, edit):
    def change(name, content):
        if not name.endswith(member):
            return content
        edit(document := json.loads(content))
        return json.dumps(document)

    return change


@pytest.mark.parametrize(
    ("member", "edit", "named"),
    [
        ("project.json", lambda index: index["study"].update(weights="x"), "weights"),
        ("project.json", lambda index: index["study"]["scheme"].update(companion="later"), "later"),
        ("project.json", lambda index: index["study"]["models"][0].update(name="oracle"), 'model "oracle"'),
        ("project.json", lambda index: index["study"]["models"][0].update(parameters=[["tol", 1]]), "ridge:tol"),
        ("project.json", lambda index: index["study"].update(task="survival"), 'task "survival"'),
        ("run.json", lambda run: run["result"]["outcomes"][0].update(stars=5), "stars"),
        ("run.json", lambda run: run["looks"][0].update(name="x-ray"), "x-ray"),
    ],
)
def test_whatever_a_newer_release_added_is_refused_by_name(saved, foldwise, member, edit, named):
    finished = foldwise("run", rewritten(saved[0], with_json(member, edit)))
    assert finished.status == 2 and named in finished.err and "Update Foldwise" in finished.err


def test_an_unknown_key_in_format_1_is_refused_too(foldwise, tmp_path):
    path = Path(shutil.copy(DATA / "version-1.foldwise", tmp_path))
    rewritten(path, with_json("project.json", lambda index: index["study"].update(weights="wt")))
    assert "Update Foldwise" in foldwise("run", path).err


@pytest.mark.parametrize("fault", [TypeError, ValueError, KeyError, RuntimeError])
@pytest.mark.parametrize("place", ["archive.restore", "table_storage.Column", "format_1.with_verdicts"])
def test_a_fault_of_ours_is_logged_and_not_blamed_on_the_file(foldwise, monkeypatch, home, fault, place):
    def fail(*_, **__):
        raise fault("ours")

    monkeypatch.setattr(f"engine.projects.{place}", fail)
    finished = foldwise("run", DATA / "version-1.foldwise")
    assert finished.status == 1 and "fault of its own" in finished.err and "damaged" not in finished.err
    assert fault.__name__ in (home / "foldwise.log").read_text(encoding="utf-8")
    (home / "foldwise.log").unlink()


@pytest.mark.slow
def test_any_cut_or_changed_byte_is_called_damage_or_changes_nothing(saved):
    (path, document), random = saved, np.random.default_rng(0)
    whole = path.read_bytes()
    # Half are in the zip's directory, which has no checksum.
    for place in [*random.integers(len(whole), size=60), *(len(whole) - 1 - random.integers(3000, size=60))]:
        for broken in (whole[:place], whole[:place] + bytes([whole[place] ^ 255]) + whole[place + 1 :]):
            path.write_bytes(broken)
            try:
                (run,) = open_project(path).runs
            except UserError as error:
                assert "damaged" in error.message or "past the limit" in error.message
            else:
                assert json.loads(json.dumps(result_document(Focus(run, run.result.recommended)))) == document


def test_a_saved_run_keeps_its_intervals_and_verdicts_when_the_method_changes(saved, monkeypatch, foldwise):
    path, document = saved
    monkeypatch.setattr(Evidence, "few_parts", 50.0)
    (run,) = open_project(path).runs
    assert json.loads(json.dumps(result_document(Focus(run, run.result.recommended)))) == document
    again = foldwise("run", path, "--json").json
    assert again["comparison"] != document["comparison"] and again["candidates"] != document["candidates"]


def test_the_file_has_sums_by_name_candidates_by_id_and_warnings_by_code(foldwise, tmp_path):
    path = tmp_path / "p.foldwise"
    foldwise("validate", SAMPLES / "mtcars.csv", "--target am --model logistic --model tree --audit --save", path)
    run = json.loads(zipfile.ZipFile(path).read("runs/0/run.json"))
    assert {"rows", "hits", "brier", "positive_placement"} < run["result"]["outcomes"][0]["sums"].keys()
    assert [outcome["candidate"]["id"] for outcome in run["result"]["outcomes"]] == ["1", "2"]
    assert run["looks"][0]["candidate"] == run["result"]["comparison"]["recommended"] in ("1", "2")
    values = {warning["code"]: warning["values"] for warning in run["result"]["warnings"]}
    assert values["rough-interval"] == {"rows": 32, "parts": 32}


def test_columns_may_be_named_as_format_1s_keys_were(foldwise, tmp_path):
    columns = mixed_columns()
    source = write_csv(tmp_path / "t.csv", {"features": columns["small"], "views": columns["many"], "y": columns["y"]})
    foldwise("validate", source, "--target y --model ridge --save", tmp_path / "p.foldwise")
    assert open_project(tmp_path / "p.foldwise").runs[0].result.recommended.encoders == {
        "features": "onehot",
        "views": "loo",
    }


def test_a_field_that_the_format_lacks_cannot_be_saved_unnoticed():
    later_study = make_dataclass("Later", [("weights", str, "")], bases=(Study,), frozen=True)
    with pytest.raises(msgspec.ValidationError, match="weights"):
        encode(later_study(), records.Study)


def test_a_pickle_in_a_project_is_never_loaded(saved, foldwise):
    np.save(pickled := io.BytesIO(), np.array([{}], object), allow_pickle=True)
    path = rewritten(saved[0], lambda name, content: pickled.getvalue() if name.endswith(".npy") else content)
    assert "damaged" in foldwise("run", path).err


@pytest.mark.parametrize(
    ("flag", "name"),
    [("--save", "o.foldwise"), ("--predictions", "o.csv"), ("--predictions", "o.xlsx"), ("--predictions", "o.parquet")],
)
@pytest.mark.parametrize(
    ("broken", "error", "cause"),
    [
        ("os.fsync", OSError(errno.ENOSPC, "No space left on device"), "No space left"),
        ("pathlib.Path.replace", PermissionError(13, "In use"), "open in Excel"),
    ],
)
def test_a_full_disk_or_a_lock_leaves_the_old_file_whole(
    foldwise, tmp_path, monkeypatch, flag, name, broken, error, cause
):
    def fail(*_):
        raise error

    (tmp_path / name).write_bytes(b"old")
    monkeypatch.setattr(broken, fail)
    finished = foldwise("validate", SAMPLES / "mtcars.csv", "--target mpg --model ridge", flag, tmp_path / name)
    assert finished.status == 2 and cause in finished.err
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_a_kill_leaves_the_old_file_whole(tmp_path):
    (tmp_path / "o.csv").write_bytes(b"old")
    code = (
        "import os, pathlib, engine.system.files\nwith engine.system.files.replacing(pathlib.Path('o.csv')) "
        "as draft:\n draft.write_text('half'); os._exit(9)"
    )
    finished = subprocess.run(
        [sys.executable, "-c", code],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(DATA.parent.parent)},
        check=False,
    )
    assert (finished.returncode, (tmp_path / "o.csv").read_bytes()) == (9, b"old")


def test_next_months_file(saved, foldwise, tmp_path):
    columns = mixed_columns(300, seed=5)
    new = write_csv(
        tmp_path / "new.csv",
        {name.upper(): values for name, values in columns.items() if name != "g"} | {"extra": columns["x"]},
    )
    finished = foldwise("run", saved[0], "--data", new, "--json")
    assert finished.json["rows"] == np.sum(columns["t"] > 1)
    assert finished.json["candidates"][0]["features"] == ["X", "Z", "SMALL", "MANY"]
    assert 'no longer there: "g"' in finished.err and 'New columns, not used: "extra"' in finished.err
    assert (
        'lacks "z"'
        in foldwise("run", saved[0], "--data", write_csv(new, {n: v for n, v in columns.items() if n != "z"})).err
    )
