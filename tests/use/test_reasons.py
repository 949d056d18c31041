import lightgbm
import numpy as np
import pandas as pd
import pytest
import shap

from engine.fitting.trees import add_trees, trees_of
from engine.use.contributions import model_matrix
from engine.use.scoring import score
from engine.use.tree_shares import TreeShares
from engine.use.what_if import what_if
from tests.support import make_table, mixed_columns, write_csv
from tests.use.models import chosen


@pytest.mark.parametrize(("leaves", "is_random"), [(2, False), (16, True), (90, False)])
def test_trees_predict_as_lightgbm_and_are_explained_as_shap_does(leaves, is_random):
    inputs = np.random.default_rng(leaves).normal(size=(1500, 6)).round(1)
    target = inputs[:, 0] * inputs[:, 1] + np.sin(3 * inputs[:, 2]) + (inputs[:, 3] > 1)
    settings = {
        "num_leaves": leaves,
        "extra_trees": is_random,
        "min_data_in_leaf": 3,
        "verbosity": -1,
        "num_threads": 1,
    }
    booster = lightgbm.train(settings | {"objective": "regression"}, lightgbm.Dataset(inputs, target), 8)
    trees, shares = tuple(trees_of(booster, 1.0)), np.zeros((6, 400))
    assert add_trees(trees, inputs, np.zeros((1500, 1)))[:, 0] == pytest.approx(booster.predict(inputs), abs=1e-12)
    for tree in trees:
        TreeShares(tree).add_to(shares, inputs[:400].T)
    np.testing.assert_allclose(shares.T, shap.TreeExplainer(booster).shap_values(inputs[:400]), atol=1e-9)


def test_a_line_is_explained_as_shap_does():
    columns = mixed_columns(90)
    scored = score(model := chosen(columns, "ridge", "x,z,t"), make_table(columns))
    matrix, curves = model_matrix(model.predictor, scored.columns, 90), model.explainer.summed.curves
    expected = shap.LinearExplainer((curves.slopes[:, 0], curves.intercept[0]), matrix).shap_values(matrix)
    np.testing.assert_allclose(scored.contributions().amounts.T, expected, atol=1e-7)


def test_estimates_for_other_models_are_near_shaps_exact_values():
    columns = mixed_columns(200)
    model = chosen(columns, "forest:n_estimators=10", "x,t,g")
    scored, start = score(model, make_table(columns)).take(np.arange(10)), model.explainer.background

    def predict(rows):
        held = {name: start[name].holding(values) for name, values in zip(start, rows.T)}
        return model.predictor.predict_columns(held, len(rows))

    background, rows = (np.transpose([column.values for column in one.values()]) for one in (start, scored.columns))
    expected = shap.KernelExplainer(predict, background).shap_values(rows, silent=True)
    assert np.abs(scored.contributions().amounts.T - expected).mean() < 0.15 * np.abs(expected).mean()


def test_what_a_mixed_line_adds_goes_to_its_columns_much_as_shap_would_share_it():
    a, b, idle, noise = np.random.default_rng(0).normal(size=(4, 1000))
    columns = {"a": a, "b": b, "idle": idle, "y": 10 + np.sign(a - b) + np.abs(a + b) + 0.1 * noise}
    model = chosen(columns, "blend", "a,b,idle")
    assert model.explainer.summed.mixes
    scored = score(model, make_table(columns)).take(np.arange(40))
    found, rows = scored.contributions(), np.transpose([a, b, idle])

    def predict(cells):
        held = {name: scored.columns[name].holding(line) for name, line in zip(columns, cells.T)}
        return model.predictor.predict_columns(held, len(cells))

    np.testing.assert_allclose(found.base + found.amounts.sum(axis=0), predict(rows[:40]), rtol=1e-9)
    expected = shap.KernelExplainer(predict, rows[-100:]).shap_values(rows[:40], silent=True)
    assert np.corrcoef(found.amounts.T.ravel(), expected.ravel())[0, 1] > 0.8
    assert np.abs(found.amounts[2]).mean() < 0.15 * np.abs(found.amounts[:2]).mean()


@pytest.mark.parametrize(
    ("classes", "flags"),
    [(0, "blend"), (0, "ridge --log-target"), (0, "knn"), (0, "baseline"), (2, "logistic"), (3, "blend"), (2, "tree")],
)
def test_contributions_add_up_and_the_reasons_are_the_largest(foldwise, tmp_path, classes, flags):
    source, project = write_csv(tmp_path / "t.csv", mixed_columns(150, classes=classes)), tmp_path / "p.foldwise"
    study = "--target y --features x,z,small,many --scheme holdout --json --model"
    positive = foldwise("validate", source, study, flags, "--save", project).json["positive"]
    foldwise("predict", project, source, "--reasons 2 --contributions --output", tmp_path / "out.csv")
    rows = pd.read_csv(tmp_path / "out.csv")
    parts, total = rows.filter(like="contribution_"), rows[f"probability_{positive}" if classes else "predicted"]
    np.testing.assert_allclose(parts.sum(axis=1), total, atol=1e-8)
    assert total[rows["rank"].argsort()].is_monotonic_decreasing
    if flags != "baseline":
        largest = parts.drop(columns="contribution_base").abs().idxmax(axis=1).str.removeprefix("contribution_")
        assert all(reason.startswith(f"{name} ") for name, reason in zip(largest, rows.reason_1))
        assert rows.reason_1.str.contains(r": [+-]\d").all()


def test_a_typed_row_gets_what_a_files_row_gets_and_a_mark_for_the_unseen():
    columns = mixed_columns(300)
    model, values = chosen(columns, "ridge", "x,small"), {"x": float(columns["x"][7]), "small": columns["small"][7]}
    found = what_if(model, values, "x")
    assert found.row.predicted[0] == pytest.approx(score(model, make_table(columns)).predicted[7])
    assert np.polyfit(found.column.values, found.varied.predicted, 1)[0] == pytest.approx(2, abs=0.3)
    strange = what_if(model, {"x": 99.0, "small": "moon"}, "small").row
    assert not found.row.warnings and [one.code for one in strange.warnings] == ["unseen-categories", "out-of-range"]
