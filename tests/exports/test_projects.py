import errno
import io
import json
import os
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

from engine.commands.documents import result_document
from engine.content.focus import Focus
from engine.content.pages import report
from engine.exports.project import open_project
from engine.findings.assessment import plan_study
from engine.findings.drivers import with_explanation
from engine.validation.evaluation import evaluate
from tests.peers import leave_one_out, one_hot, pipeline
from tests.support import DATA, SAMPLES, mixed_columns, write_csv


@pytest.fixture
def saved(foldwise, tmp_path):
    """A project whose source has gone, and the JSON of its run."""
    source = write_csv(tmp_path / "t.csv", mixed_columns(400))
    flags = (
        "--target y --features x,z,small,many --model ridge --model tree --where t>1 --explain --audit --json --save"
    )
    document = foldwise("validate", source, flags, tmp_path / "p.foldwise").json
    source.unlink()
    return tmp_path / "p.foldwise", document


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: change(name, archive.read(name)) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_a_project_holds_its_results_and_runs_again_to_the_same(saved, foldwise):
    path, document = saved
    table, result = open_project(path).runs[0]
    assert json.loads(json.dumps(result_document(Focus(table, result, result.best)))) == document
    assert foldwise("run", path, "--explain --audit --json").json == document
    assert {Path(name).suffix for name in zipfile.ZipFile(path).namelist()} == {".json", ".parquet", ".npy"}


def test_a_version_1_file_opens_whole(foldwise):
    project = open_project(DATA / "version-1.foldwise")
    (_, first), (table, second) = project.runs
    assert (len(project.table), len(project.table.companion), project.presentation.title) == (32, 32, "Fuel use")
    assert first.best.estimate("mean_error") == pytest.approx(3.589584804)
    assert (second.classes, [view.name for view in second.views], len(second.explanations)) == (
        ("0", "1"),
        ["audit"],
        1,
    )
    assert [str(step) for step in second.study.steps] == ["Keep rows where hp > 60", "Add power = hp / wt"]
    assert len(report(Focus(table, second, second.best, project.presentation)).sections) == 9
    again = foldwise("run", DATA / "version-1.foldwise", "--json").json
    assert again["candidates"][0]["metrics"]["accuracy"]["estimate"] == pytest.approx(
        second.outcomes[0].estimate("accuracy")
    )


def test_a_stored_lasso_keeps_the_penalty_that_its_errors_are_for():
    ((table, stored),) = open_project(DATA / "version-1-numbers.foldwise").runs
    again = evaluate(plan_study(table, stored.study), [stored.best.candidate])
    assert again.best.estimate("rmse") == pytest.approx(stored.best.estimate("rmse")) == pytest.approx(3.54478878)


def test_a_stored_explanation_gets_intervals_in_place_of_its_ranges():
    ((table, stored),) = open_project(DATA / "version-1-numbers.foldwise").runs
    (explanation,) = stored.explanations
    (fresh,) = with_explanation(
        table, replace(stored, explanations=()), stored.outcome(explanation.candidate)
    ).explanations
    assert explanation.effects and (explanation.effects, explanation.categories) == (fresh.effects, fresh.categories)


def test_a_newer_or_damaged_project_says_so(saved, foldwise):
    path, _ = saved
    whole = path.read_bytes()
    assert (
        "newer Foldwise"
        in foldwise(
            "run",
            rewritten(path, lambda name, content: b'{"format_version": 2}' if name == "project.json" else content),
        ).err
    )
    for damage in (b"", whole[: len(whole) // 2], whole[:3000] + bytes(50) + whole[3050:]):
        path.write_bytes(damage)
        assert "damaged" in foldwise("run", path).err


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
        "import os, pathlib, engine.files\nwith engine.files.replacing(pathlib.Path('o.csv')) "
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


def test_predictions_for_a_new_file_equal_the_peers(saved, foldwise, tmp_path):
    old = pd.DataFrame(mixed_columns(400)).query("t > 1").reset_index(drop=True)
    new = old[["many", "small", "z", "x"]].head(50).copy()
    new.loc[3, "many"] = "never seen"
    new.to_csv(tmp_path / "new.csv", index=False)
    assert (
        foldwise("predict", saved[0], tmp_path / "new.csv", "--candidate ridge --output", tmp_path / "out.csv").status
        == 0
    )
    scored = pd.read_csv(tmp_path / "out.csv")
    peer = pipeline(Ridge(), ["x", "z"], one_hot(["small"]), leave_one_out(["many"])).fit(old[list(new)], old.y)
    np.testing.assert_allclose(scored.predicted, peer.predict(new), atol=1e-8)
    assert scored.unseen_categories.dropna().to_dict() == {3: "many"}


def test_prediction_intervals_hold_most_new_values(foldwise, tmp_path):
    frame = pd.DataFrame(mixed_columns(3000))
    foldwise(
        "validate",
        write_csv(tmp_path / "old.csv", frame[:1000]),
        "--target y --features x,z --model ridge --save",
        tmp_path / "p.foldwise",
    )
    foldwise(
        "predict",
        tmp_path / "p.foldwise",
        write_csv(tmp_path / "new.csv", frame[1000:]),
        "--output",
        tmp_path / "out.parquet",
    )
    scored = pd.read_parquet(tmp_path / "out.parquet")
    assert scored.y.between(scored.predicted_low, scored.predicted_high).mean() == pytest.approx(0.95, abs=0.02)


def test_classes_get_probabilities_and_the_saved_threshold(foldwise, tmp_path):
    path = write_csv(tmp_path / "t.csv", mixed_columns(classes=2))
    foldwise(
        "validate",
        path,
        "--target y --model logistic --positive class1 --threshold 0.2 --save",
        tmp_path / "p.foldwise",
    )
    foldwise("predict", tmp_path / "p.foldwise", path, "--output", tmp_path / "out.csv")
    scored = pd.read_csv(tmp_path / "out.csv")
    np.testing.assert_allclose(scored.probability_class0 + scored.probability_class1, 1)
    assert ((scored.predicted == "class1") == (scored.probability_class1 >= 0.2)).all()
    assert scored.probability_class1.between(0.2, 0.5).any()
