"""The automatic model: what it finds, and what it must never do."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import Ridge

from engine.fitting.fit import Fitter
from engine.fitting.inner_splits import sides_to_choose_by
from engine.methods.models.blend import blending, curves
from engine.methods.models.blend.blending import BlendClassifier, BlendRegressor
from engine.methods.models.blend.inner_tests import InnerTests
from engine.methods.models.blend.links import Logarithmic, Plain, link_for_classes
from engine.planning.making import make_plan
from engine.study.choices import Scheme
from engine.validation.runners import Machines
from tests.support import labels, make_study, make_table, mixed_columns, run_study


def thirds(rows):
    return [(np.flatnonzero(np.arange(rows) % 3 != fold), np.arange(fold, rows, 3)) for fold in range(3)]


def errors(columns, scheme=None, **settings):
    """The RMSE of ridge and of the automatic model."""
    study = make_study("y", "ridge blend", scheme=scheme or Scheme("holdout", test_size=0.5), **settings)
    return [outcome.estimate("rmse") for outcome in run_study(make_table(columns), study).outcomes]


def test_it_finds_curves_and_interactions_that_a_line_cannot():
    a, b, c, noise = np.random.default_rng(0).normal(size=(4, 2000))
    ridge, blend = errors({"a": a, "b": b, "c": c, "y": np.sin(2 * a) + (b > 0) * c + 0.2 * noise})
    assert blend < 0.3 and ridge > 0.8


@pytest.mark.parametrize(
    ("rows", "inputs", "noise"), [(600, 5, 0.01), (600, 5, 1), (600, 20, 30), (120, 30, 1), (80, 200, 1)]
)
@pytest.mark.sampled(5)
def test_it_is_not_clearly_worse_than_ridge_where_a_line_is_the_truth(rows, inputs, noise):
    random = np.random.default_rng(rows + inputs)
    lines = random.normal(size=(inputs, rows))
    target = 50 + random.normal(size=inputs) @ lines + noise * random.normal(size=rows)
    ridge, blend = errors({f"x{n}": line for n, line in enumerate(lines)} | {"y": target}, Scheme("kfold", 3))
    assert blend < (1.06 if rows > inputs else 1.1) * ridge  # With so few rows, a choice of penalty is partly luck.


@pytest.mark.parametrize("levels", [15, 130])
def test_it_does_not_overfit_a_weak_category(levels):
    random = np.random.default_rng(levels)
    school, sex = random.integers(levels, size=4000), random.integers(2, size=4000)
    target = random.normal(0, 0.15, levels)[school] + 0.1 * sex + random.normal(size=4000)
    ridge, blend = errors({"school": labels(school), "sex": labels(sex), "y": target}, Scheme("kfold", 3))
    assert blend < 1.005 * ridge


def test_its_mixed_lines_follow_a_slanted_edge_better_than_steps_along_each_input(monkeypatch):
    a, b, c, noise = np.random.default_rng(0).normal(size=(4, 1200))
    columns = {"a": a, "b": b, "c": c, "y": np.sign(a - b) + 0.1 * noise}
    mixed = errors(columns)[1]
    monkeypatch.setattr(blending, "fit_mixes", lambda *_: None)
    assert mixed < 0.9 * errors(columns)[1]


def test_it_carries_a_trend_past_its_training_rows():
    day, ratios = np.arange(400), []
    for seed in range(3):
        columns = {"day": day, "y": 100 + day + np.random.default_rng(seed).normal(0, 5, 400)}
        ridge, blend = errors(columns, Scheme("time", time="day", folds=3), features="day")
        ratios.append(blend / ridge)
    assert np.mean(ratios) < 1.1  # A model that stopped level would have ten times the error.


def test_factors_are_modelled_on_the_log_scale_and_a_wild_input_does_not_explode():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(600, 3))
    target = np.exp(inputs.sum(axis=1) / 2 + random.normal(0, 0.1, 600))
    fitted = BlendRegressor().fit(inputs, target, thirds(600))
    assert isinstance(fitted.blend.link, Logarithmic)
    assert fitted.predict(np.full((1, 3), 50.0))[0] < 100 * target.max()


@pytest.mark.parametrize("is_sparse", [False, True])
def test_a_target_that_is_never_negative_gets_no_negative_prediction(is_sparse):
    x = np.random.default_rng(0).uniform(1, 2, (300, 1))
    target = np.where(np.arange(300) == 0, 5.0, 0.0) if is_sparse else 10 * x[:, 0] - 9
    assert BlendRegressor().fit(x, target, thirds(300)).predict(np.linspace(-20, 20, 50)[:, None]).min() >= 0


@pytest.mark.parametrize("strength", [0.3, 2])
def test_its_probabilities_are_calibrated(strength):
    random = np.random.default_rng(1)
    inputs = random.normal(size=(22_000, 6))
    is_yes = random.random(22_000) < expit(strength * (inputs[:, 0] * (inputs[:, 1] > 0) + inputs[:, 2] ** 2) - 2)
    chances = BlendClassifier().fit(inputs[:2000], is_yes[:2000], thirds(2000)).predict_proba(inputs[2000:])[:, 1]
    gaps = [(is_yes[2000:] - chances)[tenth].mean() for tenth in np.array_split(np.argsort(chances), 10)]
    assert np.abs(gaps).mean() < 0.035
    assert np.polyfit(chances, is_yes[2000:], 1)[0] > 0.9  # Below 1 it is too sure.


@pytest.mark.parametrize("shape", [(200, 8), (20, 50)])
def test_on_two_valued_inputs_the_smooth_part_is_scikit_learns_ridge(shape):
    random = np.random.default_rng(0)
    inputs, target = random.integers(2, size=shape).astype(float), random.normal(size=shape[0])
    target += inputs[:, 0] - target.mean() - inputs[:, 0].mean()
    basis = curves._Basis(inputs, tests := InnerTests(shape[0], thirds(shape[0])))
    trial = curves._Path(basis, 1.0, tests).best(Plain(0, 1, None), target, 30)
    expected = Ridge(trial.penalty).fit(basis.columns, target).predict(basis.columns)
    found = basis.curves(trial.intercepts[-1], trial.coefficients[:, -1]).scores(inputs)
    assert found[:, 0] == pytest.approx(expected, abs=5e-3)


@pytest.mark.parametrize("link", [Plain(0, 1, None), Logarithmic(1, 2), *map(link_for_classes, ([0, 1], [0, 1, 2]))])
def test_each_links_slopes_are_those_of_its_loss(link):
    actual, scores = np.array([0, 1, 1]), np.random.default_rng(0).normal(size=(3, len(link.start)))
    losses, slopes = link.losses(scores, actual)
    for entry, step in enumerate(1e-6 * np.eye(len(link.start))):
        assert (link.losses(scores + step, actual)[0] - losses) / 1e-6 == pytest.approx(slopes[:, entry], abs=1e-4)


@pytest.mark.slow
def test_threads_and_a_sample_for_the_curves_change_nothing_between_runs():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(42_000, 3))
    target = inputs[:, 0] + (inputs[:, 1] > 1) * (inputs[:, 2] > 0) + random.normal(size=42_000)
    one, two = (BlendRegressor(n_jobs=jobs).fit(inputs, target, thirds(42_000)) for jobs in (1, 2))
    assert one.blend.trees and np.array_equal(one.predict(inputs[:500]), two.predict(inputs[:500]))


@pytest.mark.parametrize("seed", range(12))
def test_it_fits_any_tiny_or_degenerate_table(seed):
    random = np.random.default_rng(seed)
    rows = int(random.choice([3, 4, 7, 25]))
    target = [np.arange(rows) % 2, np.arange(rows) ** 3, labels(np.minimum(np.arange(rows), 2 if rows > 3 else 1))]
    columns = {"x": random.integers(1 + seed % 4, size=rows), "gap": np.where(np.arange(rows), np.nan, 1)}
    study = make_study("y", "blend", features="x,gap", scheme=Scheme("kfold", 2))
    (outcome,) = run_study(make_table(columns | {"y": target[seed % 3]}), study, Machines(jobs=1)).outcomes
    assert np.isfinite(outcome.predictions).all()


@pytest.mark.parametrize("scheme", [Scheme("group", 3, group="g"), Scheme("time", 3, time="t"), Scheme("bootstrap")])
def test_its_inner_tests_respect_groups_time_and_copies(scheme, monkeypatch):
    columns, given = mixed_columns(120), []
    plan = make_plan(make_table(columns), make_study("y", "blend", features="x", scheme=scheme))
    monkeypatch.setattr(BlendRegressor, "fit", lambda self, matrix, target, sides: given.extend(sides))
    Fitter(plan.dataset, split := plan.splits[2]).fit(plan.recipe(plan.candidates[0]))
    assert len(given) == 3
    for train, test in ((split.train[one], split.train[other]) for one, other in given):
        units = columns["g"] if scheme.group else np.arange(120)
        assert not set(units[train]) & set(units[test])
        assert not scheme.time or columns["t"][train].max() < columns["t"][test].min()


def test_two_training_years_are_still_tested_in_order():
    columns = mixed_columns(90) | {"t": np.arange(90) // 30}
    plan = make_plan(make_table(columns), make_study("y", "blend", features="x", scheme=Scheme("time", time="t")))
    ((train, test),) = sides_to_choose_by(plan.dataset, plan.splits[1])
    assert (train.tolist(), test.tolist()) == (list(range(30)), list(range(30, 60)))
    assert len(sides_to_choose_by(plan.dataset, replace(plan.splits[1], train=np.arange(30)))) == 3
