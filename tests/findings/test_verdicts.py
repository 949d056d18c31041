"""What is said of the candidates: which is recommended, which is as good, and what a ranking is worth."""

import numpy as np
import pytest

from engine.findings.uncertainty.comparison import compare
from engine.findings.uncertainty.intervals import intervals
from engine.findings.uncertainty.tenths import top_tenth
from engine.pages.naming import PLAIN
from engine.pages.standing.answer import standings
from engine.pages.standing.headline import headline
from engine.study.choices import Scheme
from tests.support import codes_of, make_study, make_table, mixed_columns, run_study, write_csv

RANDOM = np.random.default_rng(0)
X, NOISE, OTHER = RANDOM.normal(size=(3, 1000))


def run(columns, models="ridge", features="", **settings):
    return run_study(
        make_table(columns), make_study("y", models, features=features, scheme=Scheme("kfold"), **settings)
    )


def words(result):
    return " ".join(getattr(block, "text", "") for block in standings(result, PLAIN))


def test_a_much_worse_score_with_a_wide_interval_is_not_as_good():
    wild = np.where(np.arange(1000) == 7, 3_000, 3 * X + 0.3 * OTHER)
    result = run({"x": X, "wild": wild, "y": 3 * X + NOISE}, "linear", "x", given=("wild",), metric="rmse")
    loser = result.outcomes[1]
    assert loser.estimate("rmse") > 3 * result.recommended.estimate("rmse")
    assert compare(result).against_best(loser.id) == "too uncertain to tell"
    assert "too uncertain to tell" in words(result) and "as good" not in words(result)
    assert compare(result).simplest == result.recommended.id


def test_as_good_rules_out_a_loss_that_matters():
    result = run({"x": X, "other": OTHER, "y": 3 * X + NOISE}, "linear", "x x,other")
    comparison = compare(result)
    (pair,) = comparison.between
    assert pair.conclusion == "as good" and max(-pair.low, pair.high) < comparison.margin
    assert comparison.margin == pytest.approx(0.05 * result.recommended.estimate("mae"))
    assert headline(result).startswith(f"For new rows like these, {result.recommended.name} misses")
    assert f"{result.recommended.name} is recommended" in words(result).replace('"', "")


def test_an_undefined_metric_ranks_nothing():
    result = run({"x": X, "other": OTHER, "y": X + NOISE}, features="other x", metric="mape")
    assert (result.recommended, result.metric.name) == (result.outcomes[1], "rmse")
    assert "undefined-metric" in codes_of(result)


def test_any_two_candidates_can_be_compared(foldwise, tmp_path):
    path = write_csv(tmp_path / "t.csv", mixed_columns(200))
    flags = "--target y --features x,z,many --model ridge --model tree --encoder onehot --encoder loo --json"
    document = foldwise(
        "validate",
        path,
        flags,
        "--candidate",
        ["Decision tree with one-hot encoding"],
        "--compare-with",
        ["Decision tree with leave-one-out encoding"],
    ).json
    mae = {one["name"]: one["metrics"]["mae"]["estimate"] for one in document["candidates"]}
    pair = document["comparison"]["pair"]
    assert document["comparison"]["recommended"] == min(mae, key=mae.get) not in (pair["candidate"], pair["against"])
    assert pair["estimate"] == pytest.approx(
        mae["Decision tree with one-hot encoding"] - mae["Decision tree with leave-one-out encoding"]
    )
    assert pair["low"] < pair["estimate"] < pair["high"]


def test_a_heavy_tail_marks_the_metrics_that_it_carries(foldwise, tmp_path):
    path = write_csv(tmp_path / "t.csv", {"x": X, "y": np.exp(X + NOISE)})
    document = foldwise("validate", path, "--target y --model ridge --json").json
    metrics = document["candidates"][0]["metrics"]
    assert [name for name, one in metrics.items() if one["rough"]] == ["rmse", "mean_error", "r2"]
    assert f"misses y by {metrics['mae']['estimate']:.2f}" in document["headline"]
    assert "RMSE (rough)" in foldwise("validate", path, "--target y --model ridge").out


LOANS = {"x": X, "y": np.where(X + 2 * NOISE > 3.6, "bad", "good")}


def test_a_rare_class_leads_with_what_the_model_finds():
    result = run(LOANS, "logistic")
    is_bad = LOANS["y"] == "bad"
    found = (
        is_bad[np.argsort(-result.recommended.predictions[:, result.classes.index("bad")])[:100]].sum() / is_bad.sum()
    )
    assert top_tenth(result, result.recommended).found.estimate == pytest.approx(found) and found > 0.25
    assert f'likeliest holds {found:.0%} of the rows where y is "bad"' in headline(result)
    assert "no-better-than-baseline" not in codes_of(result)


def test_a_class_that_was_never_found_may_yet_be():
    result = run({"x": OTHER[:200], "y": np.where(np.arange(200) < 10, "bad", "good")}, "knn:n_neighbors=1")
    found = intervals(result, result.recommended)
    assert found["recall"].estimate == 0
    assert found["mcc"].estimate < 0 < 0.1 < found["mcc"].high and found["balanced_accuracy"].high > 0.55
