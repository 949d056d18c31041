"""The intervals are as wide as those whose coverage was measured, worked out again from `docs/methods.md`.

Before changing a figure here, run the `real_tables` and `coverage` benchmarks and rewrite `docs/coverage.md`.
"""

import math
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import log_loss, matthews_corrcoef

from engine.findings.uncertainty.intervals import Evidence, intervals, is_rough
from engine.methods.scoring.metrics import METRICS
from engine.study.choices import Candidate, Choice, Scheme
from engine.tables.reader import read_table
from engine.validation.scores import Outcome
from tests.benchmarks.coverage import run
from tests.support import SAMPLES, make_study, make_table, run_study

HUNDRED = Evidence(rows=100, parts=12, training_share=1.0, table_rows=100)
USUAL = (2.15 + 0.33) * 1.2


@pytest.mark.parametrize(
    ("metric", "model", "changes", "skew", "width", "expected"),
    [
        ("accuracy", "logistic", {}, 0, 1, (USUAL, USUAL)),
        ("accuracy", "forest", {}, 0, 1, (USUAL + 0.6, USUAL + 0.6)),
        ("accuracy", "forest", {"training_share": 0.8}, 0, 1, (USUAL + 0.6, USUAL + 1.35)),
        ("auc", "logistic", {}, 0, 1, (1.25 * USUAL, 1.25 * USUAL)),
        ("mae", "ridge", {}, 1, 1, (USUAL - 0.33, USUAL + 0.33)),
        ("rmse", "ridge", {}, -1, 1, (USUAL - 0.33, 1.5 * (USUAL + 0.33))),
        ("r2", "ridge", {}, 4, 1, (1.75 * (USUAL + 0.33), USUAL - 0.33)),
        ("accuracy", "logistic", {"training_share": 0.5}, 0, 1, (USUAL, USUAL + 2.7)),
        ("accuracy", "logistic", {}, 0, 50, (USUAL * math.sqrt(3 * 9 / 11),) * 2),
        ("accuracy", "logistic", {}, 0, 90, (USUAL * math.sqrt(4 * 9 / 11),) * 2),
    ],
)
def test_each_widening_on_a_worked_example(metric, model, changes, skew, width, expected):
    outcome = Outcome(Candidate("1", "", Choice(model)), width=width)
    assert replace(HUNDRED, **changes).reaches(METRICS[metric], outcome, skew) == pytest.approx(expected)


X, NOISE = np.random.default_rng(0).normal(size=(2, 100))


def study_of(target, model, rows=100, scheme=None, **settings):
    table = make_table({"x": X[:rows], "y": target[:rows], "g": np.arange(rows) % 14})
    return run_study(table, make_study("y", model, features="x", scheme=scheme or Scheme("loo"), **settings))


def test_an_error_and_a_difference_from_the_held_out_rows():
    result, few_parts = study_of(X + NOISE, "ridge"), 1 + 2.2 / 99
    sizes, guessed = (np.abs(one.predictions - result.actual) for one in (result.recommended, result.baseline))
    reaches = 2.48 * few_parts * np.array([-1, 1]) + 0.33
    found = intervals(result, result.top)["mae"]
    assert [found.low, found.high] == pytest.approx(
        sizes.mean() * np.exp(reaches * sizes.std(ddof=1) / 10 / sizes.mean())
    )
    (pair,) = study_of(X + NOISE, "ridge", metric="mae").comparison.against_baseline
    assert pair.high - pair.estimate == pytest.approx(1.959964 * 1.3 * few_parts * (sizes - guessed).std(ddof=1) / 10)


def test_a_class_that_is_never_found_allows_for_two_finds():
    is_rare = np.isin(np.arange(100), np.argsort(X)[5::10])
    result = study_of(np.where(is_rare, "yes", "no"), "knn:n_neighbors=1")
    flagged, found = (
        result.recommended.predictions[:, result.positive] > 0.5,
        intervals(result, result.recommended)["mcc"],
    )
    assert flagged.any() and not flagged[is_rare].any()
    flagged[np.flatnonzero(is_rare)[:2]] = True
    assert found.high == pytest.approx(matthews_corrcoef(is_rare, flagged))


def test_a_model_that_was_sure_and_right_allows_for_two_sure_misses():
    is_high = np.abs(X) > 0.5
    result = study_of(np.where(is_high, "yes", "no"), "forest:n_estimators=10")
    sure_and_wrong = log_loss([1, 0], [0.0, 1.0])
    found = intervals(result, result.recommended)["log_loss"]
    assert found.high == pytest.approx(found.estimate + 2 * sure_and_wrong / 100)


def test_few_rows_or_few_groups_are_called_rough():
    studies = [study_of(X, "ridge"), study_of(X, "ridge", 99), study_of(X, "ridge", scheme=Scheme("group", group="g"))]
    assert list(map(is_rough, studies)) == [False, True, True]


@pytest.mark.slow
def test_the_intervals_hold_on_samples_of_a_real_table():
    population, missed = read_table(SAMPLES / "sacramento.csv"), []
    for seed in range(150):
        order = np.random.default_rng(seed).permutation(len(population))
        table = replace(population.take(order[:80]), companion=population.take(order[80:]))
        study = make_study("price", "ridge", features="sqft,beds,baths,type", scheme=Scheme("kfold"))
        result = run(replace(table, companion=None), study)
        truth = run(table, replace(study, scheme=Scheme("custom", companion="test"))).top.estimate("mae")
        found = intervals(result, result.top)["mae"]
        missed.append(not found.low <= truth <= found.high)
    assert 0 < sum(missed) <= 0.05 * len(missed)
