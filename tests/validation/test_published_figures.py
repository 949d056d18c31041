"""R 4.2.2's figures for least squares on mtcars, and Kohavi's (1995) two counter-examples."""

import numpy as np
import pytest
from sklearn.datasets import load_iris

from engine.study.choices import Choice, Scheme, Study
from engine.workflow import encode
from tests.support import DATA, SAMPLES, labels, make_study, make_table, run_study


@pytest.fixture
def metrics(foldwise):
    def run(*flags):
        document = foldwise("validate", SAMPLES / "mtcars.csv", "--target mpg --model linear --json", *flags).json
        return [candidate["metrics"] for candidate in document["candidates"]]

    return run


def test_holdout(metrics):
    assert metrics("--splits", DATA / "holdout-splits.csv")[0]["mean_error"]["estimate"] == pytest.approx(
        3.589584804, abs=1e-8
    )


def test_subsampling(metrics):
    error = metrics("--splits", DATA / "subsampling-splits.csv")[0]["mean_error"]
    assert (error["estimate"], error["mean"], error["sd"]) == pytest.approx(
        (0.4253355780, 0.4253355780, 1.7630517028), abs=1e-8
    )
    five = [-7.3148858933, -0.7560398897, 0.3953215613, 1.5589873360, 9.1532403440]
    assert np.quantile(error["folds"], [0, 0.25, 0.5, 0.75, 1]) == pytest.approx(five, abs=1e-8)


def test_kfold(metrics):
    folds = [3.191518177, 3.745701986, 4.279452899, 3.992686109, 4.574193284]
    assert metrics("--splits", DATA / "kfold-splits.csv")[0]["rmse"]["folds"] == pytest.approx(folds, abs=1e-8)


def test_leave_one_out(metrics):
    found = metrics("--scheme loo") + metrics("--scheme loo --features wt,hp --features wt,hp,wt:hp")
    assert [one["rmse"]["estimate"] for one in found] == pytest.approx(
        [3.49020887726, 2.77548565027, 2.34204141994], abs=1e-9
    )
    assert [found[0]["rmse"][key] for key in ("folds", "mean", "sd")] == [None] * 3


def test_leave_one_out_codes():
    encoded = encode(make_table({"c": list("AABBBCCC"), "y": range(1, 9)}), Study("y"), ["c"], Choice("loo"))
    assert encoded.table.column("c_loo").values.tolist() == [2, 1, 4.5, 4, 3.5, 7.5, 7, 6.5]


def test_the_majority_class_scores_nothing_on_iris_under_leave_one_out():
    inputs, species = load_iris(return_X_y=True)
    result = run_study(
        make_table({"x": inputs[:, 0], "y": labels(species)}), make_study("y", "baseline", scheme=Scheme("loo"))
    )
    assert result.recommended.estimate("accuracy") == 0


def test_632_flatters_one_neighbour_on_noise_and_632_plus_does_not():
    random = np.random.default_rng(0)
    table = make_table({"a": random.normal(size=2000), "b": random.normal(size=2000), "y": np.arange(2000) % 2})
    result = run_study(table, make_study("y", "knn:n_neighbors=1", scheme=Scheme("bootstrap", repeats=30)))
    accuracy = result.recommended.scores["accuracy"]
    assert accuracy.bootstrap["632"] == pytest.approx(0.684, abs=0.015)
    assert accuracy.estimate == accuracy.bootstrap["632_plus"] == pytest.approx(0.5, abs=0.03)
