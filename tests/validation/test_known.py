"""Nothing that is known is fitted again, and what is taken over is what a fresh run would give."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from engine import workflow
from engine.explain import foundations
from engine.fitting.fit import Fitter
from engine.pages.focus import Focus
from engine.study.choices import Choice, Scheme
from engine.study.presentation import Presentation
from engine.study.steps import Filter, Step
from engine.validation import known
from engine.validation.runners import Machines
from tests.support import make_study, make_table, mixed_columns, write_csv

ONE_CORE = Machines(jobs=1)
FOLDS = Scheme("kfold", 3)


@pytest.fixture
def fits(monkeypatch):
    """How often each model has been fitted."""
    counts, fit = Counter(), Fitter.fit
    monkeypatch.setattr(Fitter, "fit", lambda self, recipe: counts.update([recipe.choice.name]) or fit(self, recipe))
    return counts


def run(table, models, *old, scheme=FOLDS, features="x,z,small,many", **settings):
    study = make_study("y", models, features=features, scheme=scheme, **settings)
    return workflow.run_plan(workflow.plan_study(table, study), ONE_CORE, on_its_table=old)


def asked(one, *pages, candidate=None, **details):
    focus = Focus(one, one.result.outcome(candidate), **details)
    return workflow.prepared(
        focus, map(workflow.question_of(one.result.study).stages.pages(one.result.study).get, pages), ONE_CORE
    ).run


def assert_same_figures(one, other):
    np.testing.assert_array_equal(one.first_split, other.first_split)
    for ours, theirs in zip(one.shown, other.shown, strict=True):
        assert ours.candidate == theirs.candidate and ours.scores.keys() == theirs.scores.keys()
        np.testing.assert_allclose(ours.predictions, theirs.predictions, rtol=1e-12)
        for metric in ours.scores:
            expected = vars(other.interval(theirs, metric))
            assert vars(one.interval(ours, metric)) == pytest.approx(expected, rel=1e-9, abs=1e-12)
    assert [warning.code for warning in one.warnings] == [warning.code for warning in other.warnings]


@pytest.mark.parametrize(
    ("scheme", "added", "is_refitted"),
    [
        (FOLDS, "knn", False),
        (Scheme("bootstrap", repeats=3), "knn", False),
        (FOLDS, "poisson", False),  # It brings a metric that the tree's run did not have.
        (Scheme("kfold", 3, 2), "poisson", True),
        (Scheme("time", 3, time="t"), "poisson", False),
        (Scheme("holdout"), "poisson", False),
        (Scheme("loo"), "poisson", False),
    ],
)
@pytest.mark.sampled(4)
def test_one_more_model_is_all_that_is_fitted(scheme, added, is_refitted, fits):
    table = make_table(mixed_columns(48))
    first = run(table, "tree", scheme=scheme)
    fits.clear()
    second = run(table, f"{added} tree", first, scheme=scheme)
    assert fits[added] and bool(fits["tree"]) == is_refitted
    assert_same_figures(second.result, run(table, f"{added} tree", scheme=scheme).result)


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"scheme": Scheme("kfold", 4)},
        {"features": "x,z,many"},
        {"weight": "g"},
        {"log_target": True},
        {"min_level": 3},
        {"tune": True},
        {"column_encoders": (("many", Choice("frequency")),)},
        {"steps": (Step(filter=Filter("f", ">", "0")),)},
    ],
)
def test_whatever_changes_a_fit_makes_it_again(change, fits):
    first = run(table := make_table(mixed_columns(48)), "tree")
    fits.clear()
    run(table, "tree", first, **change)
    assert fits["tree"]


def test_another_metric_refits_only_what_is_tuned_for_it_and_another_release_all(fits, monkeypatch):
    table = make_table(mixed_columns(200))
    plain, tuned = run(table, "tree"), run(table, "tree", tune=True)
    assert plain.result.rests_on
    fits.clear()
    with monkeypatch.context() as patch:
        patch.delattr(foundations, "_search")
        assert run(table, "tree", plain, metric="rmse").result.rests_on == plain.result.rests_on
    assert not fits
    older = replace(plain, result=replace(plain.result, versions=plain.result.versions | {"Foldwise": "1.9.0"}))
    for old, settings in ((tuned, {"tune": True, "metric": "rmse"}), (older, {})):
        fits.clear()
        run(table, "tree", old, **settings)
        assert fits["tree"]


@pytest.mark.parametrize(("model", "classes"), [("blend", 0), ("logistic", 3)])
def test_drivers_come_from_the_runs_own_fits_and_are_those_of_new_ones(model, classes, fits):
    made = run(make_table(mixed_columns(90, classes=classes)), model)
    fits.clear()
    kept = asked(made, "drivers").explanations
    assert not fits
    known._fits.clear()
    assert asked(made, "drivers").explanations == kept and fits[model] == 3


def test_a_closer_look_never_leaves_its_fits_for_the_drivers():
    made = run(make_table(mixed_columns(90)), "tree")
    after_looks = asked(made, "learning-curve", "audit", "drivers").explanations
    known._fits.clear()
    assert asked(made, "drivers").explanations == after_looks


def test_a_fit_too_large_to_keep_is_made_again(fits, monkeypatch):
    monkeypatch.setattr(known, "_LARGEST_FIT", 100)
    made = run(make_table(mixed_columns(60)), "tree")
    assert asked(made, "drivers").explanations and fits["tree"] == 6


def test_answers_about_a_candidate_follow_it_to_its_new_number(fits):
    table, beside = make_table(mixed_columns(60)), Presentation(schemes=("holdout",))
    pages = "drivers", "learning-curve", "compare-schemes"
    first = asked(run(table, "tree"), *pages, presentation=beside)
    fits.clear()
    second = asked(run(table, "knn tree", first), *pages, candidate="tree", presentation=beside)
    assert not fits["tree"] and fits["knn"] == 3 + 1
    fresh = asked(run(table, "knn tree"), *pages, candidate="tree", presentation=beside)
    assert (second.looks, second.explanations) == (fresh.looks, fresh.explanations)
    for ours, theirs in zip(second.tests_under(["holdout"]), fresh.tests_under(["holdout"]), strict=True):
        for one in fresh.result.shown:
            assert vars(ours.interval(one, "mae")) == pytest.approx(vars(theirs.interval(one, "mae")))


def test_a_saved_project_is_run_again_with_no_fit_but_on_new_rows_with_all(foldwise, fits, tmp_path):
    path, saved = write_csv(tmp_path / "t.csv", mixed_columns()), tmp_path / "p.foldwise"
    foldwise("validate", path, "--target y --model tree --folds 3 --repeats 1 --save", saved)
    fits.clear()
    foldwise("run", saved)
    assert not fits
    foldwise("run", saved, "--data", write_csv(tmp_path / "new.csv", mixed_columns(seed=1)))
    assert fits["tree"] == 3
