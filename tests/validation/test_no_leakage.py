"""With the splits fixed, a split's predictions never depend on the targets of its held-out rows."""

from dataclasses import replace

import numpy as np
import pytest

from engine.fitting.fit import Fitter
from engine.fitting.inner_splits import inner_splits
from engine.methods.inputs.encoders import ENCODERS
from engine.methods.models.catalogue import MODELS
from engine.methods.splits.schemes import SCHEMES
from engine.planning.making import make_plan
from engine.questions.forecast.calibration import backtest_factors
from engine.questions.forecast.choices import asked
from engine.study.choices import Choice, Scheme, Study
from engine.validation.evaluation import evaluate
from engine.validation.loop import Workload, run_batch
from engine.workflow import encode, plan_study
from tests.support import QUICKER, daily_sales, make_study, make_table, mixed_columns, run_study, study_of

EVERY_ENCODER = " ".join([*ENCODERS.names, "loo:sigma=0.1,smoothing=3"])


def plan_for(scheme, models, encoders, classes=0, **settings):
    scheme = Scheme(scheme, folds=3, repeats=2, group="g", time="t", fold_column="f")
    study = make_study("y", models, encoders, "x,z,small,many,x:small", scheme=scheme, **settings)
    return make_plan(make_table(mixed_columns(60, classes=classes)), study)


def with_other_targets(plan, rows):
    actual, classes = plan.dataset.actual.copy(), plan.dataset.task.classes
    actual[rows] = (actual[rows] + 1) % len(classes) if classes else actual[rows] * 3 + 7
    return replace(plan, dataset=replace(plan.dataset, target=replace(plan.dataset.target, values=actual)))


def assert_sealed(plan):
    def predictions(plan):
        attempts = run_batch(
            Workload(plan.dataset, plan.splits, (*map(plan.recipe, plan.candidates),)), [1 % len(plan.splits)]
        ).attempts
        assert [attempt.error for attempt in attempts] == [None] * len(attempts)
        return np.array([attempt.predictions[0] for attempt in attempts])

    split = plan.splits[1 % len(plan.splits)]
    np.testing.assert_array_equal(predictions(with_other_targets(plan, split.test)), predictions(plan))
    assert not np.allclose(predictions(with_other_targets(plan, split.train[::2])), predictions(plan))


@pytest.mark.parametrize("scheme", SCHEMES.names)
@pytest.mark.parametrize(("models", "classes"), [("ridge tree", 0), ("logistic", 2), ("logistic", 3)])
@pytest.mark.sampled(4)
def test_every_scheme_and_encoder(scheme, models, classes):
    assert_sealed(plan_for(scheme, models, EVERY_ENCODER, classes))


@pytest.mark.parametrize(("task", "classes"), [("numbers", 0), ("classes", 3)])
def test_every_model(task, classes):
    assert_sealed(
        plan_for(
            "kfold",
            " ".join(QUICKER.get(model.name, model.name) for model in MODELS if task in model.estimators),
            "loo",
            classes,
        )
    )


@pytest.mark.parametrize("scheme", ["kfold", "group", "time", "bootstrap"])
def test_tuning_merging_and_the_log(scheme):
    assert_sealed(plan_for(scheme, "ridge tree", "auto", tune=True, min_level=3, log_target=True))


@pytest.mark.parametrize("role", ["weight", "exposure"])
@pytest.mark.parametrize("scheme", ["kfold", "bootstrap"])
def test_weights_and_exposure(scheme, role):
    assert_sealed(plan_for(scheme, "baseline ridge poisson tree", "loo target", **{role: "f"}))


@pytest.mark.parametrize("model", ["ridge", "tree"])
def test_held_out_inputs_change_no_code_mean_or_scale(model):
    plan = plan_for("kfold", model, "target")
    split, recipe = plan.splits[0], plan.recipe(plan.candidates[0])

    def predictions_after_shuffling(rows):
        order = np.arange(60)
        order[rows] = np.roll(split.train, 7)[: len(rows)]
        shuffled = replace(plan.dataset, values={input: values[order] for input, values in plan.dataset.values.items()})
        return Fitter(plan.dataset, split).predict(Fitter(shuffled, split).fit(recipe), np.arange(60))

    plain = predictions_after_shuffling([])
    np.testing.assert_array_equal(predictions_after_shuffling(split.test), plain)
    assert not np.allclose(predictions_after_shuffling(split.train[:20]), plain)


def wide_plan(scheme, models):
    columns, lines = mixed_columns(300), np.random.default_rng(1).normal(size=(50, 300))
    columns |= {f"w{number}": 1e6 * (number % 2) + line for number, line in enumerate(lines)}
    inputs = ",".join(["x", "z", "small", "many", *(f"w{number}" for number in range(50))])
    return make_plan(make_table(columns), make_study("y", models, features=inputs, scheme=scheme))


@pytest.mark.parametrize("scheme", [Scheme("kfold", 4), Scheme("group", 4, group="g")])
def test_products_that_the_splits_share_hold_nothing_of_a_splits_own_test(scheme):
    plan = wide_plan(scheme, "linear ridge")
    split, recipes = plan.splits[1], tuple(map(plan.recipe, plan.candidates))

    def predictions_after_spoiling(rows):
        spoilt = with_other_targets(plan, rows).dataset
        values = {input: line.copy() for input, line in spoilt.values.items()}
        for line in values.values():
            line[rows] = np.nan if line.dtype.kind == "f" else 0
        work = Workload(replace(spoilt, values=values), plan.splits, recipes)
        run_batch(work, [0, 2, 3])  # These train on that test, and leave their products behind.
        assert work._fold_products._blocks
        fitter = work.fitter(1, split)
        return [Fitter(plan.dataset, split).predict(fitter.fit(recipe), split.test) for recipe in recipes]

    plain = predictions_after_spoiling(split.test[:0])
    np.testing.assert_array_equal(predictions_after_spoiling(split.test), plain)
    assert not np.allclose(predictions_after_spoiling(split.train[:20]), plain)
    alone = Fitter(plan.dataset, split)
    np.testing.assert_allclose(plain, [alone.predict(alone.fit(recipe), split.test) for recipe in recipes], rtol=1e-8)


def test_the_default_candidates_together_with_their_mixed_lines():
    columns = mixed_columns(400)
    columns["y"] += 4 * (columns["x"] > np.nan_to_num(columns["z"]))
    plan = make_plan(
        make_table(columns), make_study("y", "ridge blend", features="x,z,small,many", scheme=Scheme("kfold", 3))
    )
    assert Fitter(plan.dataset, plan.splits[1]).fit(plan.recipe(plan.candidates[1])).learnt.fitted.blend.mixes
    assert_sealed(plan)


@pytest.mark.parametrize("row", [0, 17, 59])
def test_the_closed_form(row):
    plan = plan_for("loo", "baseline linear ridge", "loo auto loo:smoothing=2")
    before, after = (evaluate(one) for one in (plan, with_other_targets(plan, [row])))
    assert [one.predictions[row] for one in after.outcomes] == pytest.approx(
        [one.predictions[row] for one in before.outcomes], abs=1e-9
    )


def test_this_check_sees_the_leak_of_encoding_the_whole_table_first():
    columns = mixed_columns(60)

    def first_fold(target):
        table = encode(make_table(columns | {"y": target}), Study("y"), ["many"], Choice("loo")).table
        plan = make_plan(table, make_study("y", "ridge", features="many_loo", scheme=Scheme("custom", fold_column="f")))
        return evaluate(plan).top.predictions[columns["f"] == 0]

    assert not np.allclose(first_fold(columns["y"]), first_fold(columns["y"] + 9 * (columns["f"] == 0)))


@pytest.mark.parametrize("scheme", ["group", "bootstrap", "time"])
def test_inner_folds_keep_groups_and_copies_together_and_time_in_order(scheme):
    plan = plan_for(scheme, "ridge", "auto")
    dataset, outer = plan.dataset, plan.splits[1]
    units = np.arange(60) if dataset.groups is None else dataset.groups
    splits = inner_splits(dataset, outer)
    assert len(splits) == 3
    for inner in splits:
        assert not set(units[inner.train]) & set(units[inner.test])
        assert {*inner.train, *inner.test} <= set(outer.train)
        assert scheme != "time" or dataset.time_rank[inner.train].max() < dataset.time_rank[inner.test].min()


@pytest.mark.sampled(9)
@pytest.mark.parametrize("backtest", [0, 2])
def test_a_backtest_knows_nothing_of_any_series_from_its_origin_on(backtest):
    """Through every model, the holidays, the yearly pattern, the filling of gaps, the scales and the ranges."""
    columns = daily_sales(days=700, shops=2, coming=7)
    columns["y"][np.arange(len(columns["y"])) % 23 == 0] = np.nan
    study = study_of("forecast", "y", time="date", horizon=7, folds=3)

    def run(values):
        table = make_table(columns | {"y": values})
        plan = plan_study(table, study)
        result = run_study(table, study)
        is_own = result.first_split == backtest
        origin = plan.table.column("date").values[result.rows[is_own]].min()
        assert (asked(result.study).country, result.study.input_columns, len(result.scored)) == ("US", ["price"], 8)
        seen = [*(one.predictions[is_own] for one in result.scored), *result.backtests.scales[:, is_own]]
        return np.array(seen), table.column("date").values >= origin

    before, is_later = run(columns["y"])
    noise = np.random.default_rng(1).uniform(1, 3, len(is_later))
    np.testing.assert_array_equal(run(np.where(is_later, columns["y"] * noise, columns["y"]))[0], before)
    is_just_before = np.roll(is_later, -10) & ~is_later
    changed = run(np.where(is_just_before, columns["y"] * 1.05, columns["y"]))[0]
    assert (changed != before).any(axis=1).all()


def test_a_backtests_range_rests_only_on_errors_known_at_its_origin():
    ticks, origins = np.arange(40), np.arange(40) // 10 * 10
    ratios = np.random.default_rng(0).exponential(size=40)
    factors, changed = (backtest_factors(line, ticks, origins, 10) for line in (ratios, ratios + 9 * (ticks >= 20)))
    np.testing.assert_array_equal(changed[:30], factors[:30])
    assert (changed[30:] > factors[30:]).all()
