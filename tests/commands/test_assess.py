import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from tests.support import mixed_columns, write_csv


def estimates(candidate):
    return {name: figures["estimate"] for name, figures in candidate["metrics"].items()}


def test_numbers_are_judged_as_they_stand(foldwise, tmp_path):
    frame = pd.DataFrame(mixed_columns(300)).eval("formula = 21 + 2 * x").eval("vendor = 21 + 2 * x - z")
    path, known = write_csv(tmp_path / "t.csv", frame), frame.dropna()
    reports = [word for form in ("html", "pdf", "xlsx") for word in ("--report", tmp_path / f"r.{form}")]
    found = foldwise("assess", path, "--target y --predicted formula,vendor --time t --json", reports).json
    assert [(one["name"], one["model"]) for one in found["candidates"]] == [("formula", "given"), ("vendor", "given")]
    assert found["rows"] == len(known) and "cannot know" in found["warnings"][0]["message"]
    assert estimates(found["candidates"][1])["r2"] == pytest.approx(metrics.r2_score(known.y, known.vendor))
    assert found["comparison"]["differences"][0]["conclusion"] == "worse"
    assert "no numbers" in foldwise("assess", path, "--target y --predicted small").err
    assert "no prediction" in foldwise("assess", path, "--target y --predicted y").err


@pytest.mark.parametrize("scheme", ["kfold --repeats 1", "loo", "bootstrap --repeats 20"])
def test_a_column_stands_beside_a_model_unfitted(foldwise, tmp_path, scheme):
    frame = pd.DataFrame(mixed_columns(200)).eval("formula = 25 + 2 * x")
    flags = "--target y --model ridge --predicted formula --json --scheme", scheme, "--predictions", tmp_path / "p.csv"
    ridge, given = foldwise("validate", write_csv(tmp_path / "t.csv", frame), *flags).json["candidates"]
    held_out = pd.read_csv(tmp_path / "p.csv")
    assert "formula" not in ridge["features"] and given["model"] == "given"
    np.testing.assert_allclose(held_out["formula: predicted"], held_out.formula)


def test_classes_probabilities_and_scores(foldwise, tmp_path):
    frame = pd.DataFrame(mixed_columns(300, classes=2)).eval("chance = 1 / (1 + exp(-x))").eval("score = 600 + 50 * x")
    frame = frame.assign(guess=np.where(frame.x > 0, "class1", "class0"), safety=-frame.score)
    path, is_one = write_csv(tmp_path / "t.csv", frame), frame.y == "class1"
    flags = "--target y --positive class1 --json --report", tmp_path / "r.xlsx", "--predicted"
    found = foldwise("assess", path, *flags, "chance,score,guess,safety").json
    chance, score, guess, _ = map(estimates, found["candidates"])
    assert chance["brier"] == pytest.approx(metrics.brier_score_loss(is_one, frame.chance))
    assert score["auc"] == pytest.approx(metrics.roc_auc_score(is_one, frame.score))
    assert guess["accuracy"] == pytest.approx(metrics.accuracy_score(frame.y, frame.guess))
    assert (score["accuracy"], score["brier"], guess["brier"], found["comparison"]["metric"]) == (
        None,
        None,
        None,
        "auc",
    )
    assert "reversed-score" in [warning["code"] for warning in found["warnings"]]
    assert "with an AUC of" in foldwise("assess", path, *flags, "score").json["headline"]
