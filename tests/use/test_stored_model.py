import hashlib
import json
import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

from engine.fitting import preparation
from engine.fitting.fit import Fitter
from engine.fitting.tuning import fitted_on_all_rows
from engine.planning.making import make_plan
from engine.projects.model_storage import model_from_json, model_to_json
from engine.use.scoring import score
from tests.support import DATA, make_table, mixed_columns, write_csv
from tests.use.models import chosen


@pytest.mark.parametrize(
    ("model", "classes", "settings"),
    [
        ("ridge", 0, {"log_target": True, "min_level": 3}),
        ("lasso", 0, {"encoders": "onehot"}),
        ("logistic", 2, {}),
        ("logistic", 3, {}),
        ("blend", 0, {}),
        ("blend", 3, {}),
    ],
)
@pytest.mark.sampled(3)
def test_a_stored_model_predicts_what_the_librarys_own_fit_does(model, classes, settings, monkeypatch):
    monkeypatch.setattr(preparation, "WIDEST_DENSE", 30)
    columns = mixed_columns(300, classes=classes)
    columns["x"] = columns["x"] * np.where(columns["g"] > 5, 1, -1)
    original = chosen(columns, model, "x,z,g,small,many" + ",x:small" * (model != "blend"), **settings)
    stored, table = model_from_json(model_to_json(original), {}), make_table(columns)
    plan = make_plan(table, original.card.study)
    with fitted_on_all_rows(plan, plan.recipe(plan.candidates[0]), 1) as plain:
        expected = plain.predict_columns(plan.dataset.columns, 300)
    before, after = score(original, table), score(stored, table)
    np.testing.assert_allclose(after.predicted, expected, atol=1e-9)
    np.testing.assert_array_equal(after.limits, before.limits)
    np.testing.assert_allclose(after.contributions().amounts, before.contributions().amounts, atol=1e-12)
    assert bool(stored.explainer.summed.trees) == (model == "blend")


@pytest.fixture
def project(foldwise, tmp_path):
    columns = mixed_columns(120)
    columns |= {"y": columns["y"].round(1), "secret": np.char.add("person ", np.arange(120).astype(str))}
    source = write_csv(tmp_path / "t.csv", columns)
    flags = "--target y --features x,z,small --model ridge --model tree --folds 3 --repeats 1 --choose ridge --save"
    assert (
        foldwise("validate", source, flags, tmp_path / "p.foldwise", "--save-model", tmp_path / "m.foldwise").status
        == 0
    )
    return tmp_path / "p.foldwise"


def predicted(foldwise, path, *flags):
    finished = foldwise("predict", path, path.with_name("t.csv"), *flags, "--output", path.with_name("out.csv"))
    return pd.read_csv(path.with_name("out.csv")) if finished.status == 0 else finished.err


def test_predict_fits_nothing_and_the_copy_has_no_rows(project, foldwise, monkeypatch):
    monkeypatch.setattr(Fitter, "fit", lambda *_: pytest.fail("It fitted"))
    copy = project.with_name("m.foldwise")
    pd.testing.assert_frame_equal(predicted(foldwise, project), predicted(foldwise, copy))
    with zipfile.ZipFile(copy) as archive:
        assert sorted(archive.namelist()) == ["model.json", "project.json"]
        assert b"person" not in archive.read("model.json") and b"t.csv" not in archive.read("project.json")
    assert "no rows" in foldwise("run", copy).err and "no rows" in predicted(foldwise, copy, "--candidate tree")


def test_a_chosen_model_stays_through_later_runs_and_others_refit(project, foldwise):
    assert foldwise("run", project, "--candidate tree --save", project).status == 0
    assert set(predicted(foldwise, project).model_name) == {"Ridge"}
    assert foldwise("run", project, "--choose tree --save", project).status == 0
    assert set(predicted(foldwise, project, "--reasons 1").model_name) == {"Decision tree"}
    assert "cannot go without them" in foldwise("run", project, "--save-model", project.with_name("c.foldwise")).err


@pytest.mark.parametrize("harm", ["slope", "cut", "gone", "slope and checksum"])
def test_a_changed_model_is_refused(project, foldwise, harm):
    with zipfile.ZipFile(project) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    model = json.loads(text := members.pop("model.json"))
    model["slopes"][0][0] += 1
    if harm != "gone":
        members["model.json"] = text[:-50] if harm == "cut" else json.dumps(model).encode()
    if "checksum" in harm:
        old, new = (hashlib.sha256(one).hexdigest().encode() for one in (text, members["model.json"]))
        members["project.json"] = members["project.json"].replace(old, new)
    with zipfile.ZipFile(project, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    assert "changed or cut off" in predicted(foldwise, project)
    assert foldwise("run", project, "--choose ridge --save", project).status == 0
    assert len(predicted(foldwise, project)) == 120


def test_a_workbook_rounds_as_the_target_and_names_the_model(project, foldwise, tmp_path):
    foldwise("predict", project, tmp_path / "t.csv", "--output", tmp_path / "out.xlsx")
    headings, first = openpyxl.load_workbook(tmp_path / "out.xlsx").active[1:2]
    cells = {heading.value: cell for heading, cell in zip(headings, first)}
    assert cells["predicted"].number_format == "#,##0.0" and cells["predicted"].value % 0.1 > 0
    assert cells["model_name"].value == "Ridge" and len(cells["model_date"].value) == 10


def test_dates_are_stored():
    columns = mixed_columns(200) | {"day": 1.6e9 + 86_400.0 * 5 * np.arange(200)}
    table = make_table(columns)
    table = replace(table, columns=(*table.columns[:-1], replace(table.columns[-1], kind="date")))
    model = chosen(table, "ridge", "x,day")
    assert len(model.predictor.preparation.inputs) == 4
    stored = model_from_json(model_to_json(model), {})
    np.testing.assert_array_equal(score(stored, table).predicted, score(model, table).predicted)


def test_a_released_model_gives_the_numbers_that_it_always_gave(foldwise, tmp_path):
    foldwise("predict", DATA / "model-1.foldwise", DATA / "houses-new.csv", "--reasons 1 --output", tmp_path / "o.csv")
    expected = pd.read_csv(DATA / "model-1-predicted.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "o.csv")[list(expected)], expected, rtol=1e-9)
