"""Each shortcut against the plain loop, on seeded awkward tables."""

from dataclasses import make_dataclass

import numpy as np
import pytest

from engine.fitting.fit import Fitter
from engine.methods.models.least_squares import solve
from engine.planning.making import make_plan
from engine.study.choices import Scheme, Study
from engine.validation.evaluation import evaluate
from engine.validation.stacked import can_stack, predict_stacked
from tests.support import labels, make_study, make_table, mixed_columns, run_study


def awkward_table(seed):
    random = np.random.default_rng(seed)
    rows = int(random.integers(12, 70))
    x = random.normal(size=rows)
    columns = {
        "x": x,
        "copy": 1.8 * x + 32,
        "near": x + 1e-4 * random.normal(size=rows),
        "constant": np.full(rows, 0.1),
        "offset": 1e6 + random.normal(size=rows),
        "gaps": np.where(random.random(rows) < 0.3, np.nan, random.normal(size=rows)),
        "one value": np.where(np.arange(rows) == 3, 5.0, np.nan),
        "spike": 1.0 * (np.arange(rows) == 5),
        "wild": np.where(np.arange(rows) == 7, 1e3, x + random.normal(size=rows)),
        "few": labels(random.integers(3, size=rows)),
        "pairs": labels(np.arange(rows) // 2),
        "sparse": labels(random.integers(rows // 2, size=rows)),
        "ids": labels(np.arange(rows)),
        "blanks": random.choice(["", "a", "b"], rows),
    }
    chosen = [name for name in columns if random.random() < 0.5] or ["x"]
    target = random.choice([10, 1e6]) + x + random.normal(size=rows)
    return make_table({name.replace(" ", "_"): columns[name] for name in chosen} | {"y": target})


def plan_for(table, encoder, scheme, **settings):
    features = ",".join(table.names[:-1])
    return make_plan(
        table, make_study("y", "baseline linear ridge:alpha=2.5", encoder, features, scheme=scheme, **settings)
    )


def plain_predictions(plan, recipe):
    fitters = (Fitter(plan.dataset, split) for split in plan.splits)
    return [fitter.predict(fitter.fit(recipe), fitter.split.test) for fitter in fitters]


def assert_close(fast, plain, actual):
    """To 1e-8, of the error where a near-singular fit predicts wildly."""
    np.testing.assert_array_less(np.abs(fast - plain), 1e-8 * np.maximum(np.abs(plain - actual), 1))


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.sampled(5)
def test_exact_leave_one_out_equals_the_loop(seed):
    table = awkward_table(seed)
    is_small = table.column("y").values[0] < 100
    plan = plan_for(
        table, ("loo", "loo:smoothing=2", "onehot")[seed % 3], Scheme("loo"), log_target=is_small and seed % 4 == 0
    )
    for outcome, recipe in zip(evaluate(plan).outcomes, map(plan.recipe, plan.candidates)):
        assert outcome.computation.startswith("refitted" if recipe.pooled else "exact")
        assert_close(outcome.predictions, np.concatenate(plain_predictions(plan, recipe)), plan.dataset.actual)


def test_an_ordinary_table_needs_no_refit_even_with_collinear_columns():
    columns = mixed_columns(200)
    study = make_study("y", "linear ridge", "auto loo:smoothing=3", "x,copy,z,small,many", scheme=Scheme("loo"))
    result = run_study(make_table(columns | {"copy": 2 * columns["x"]}), study)
    assert [outcome.refitted for outcome in result.outcomes] == [0] * 4


@pytest.mark.parametrize(
    ("model", "encoder", "reason"),
    [("tree", "auto", "only least squares"), ("ridge", "loo:sigma=0.1", "noise"), ("ridge", "target", "only one-hot")],
)
def test_where_there_is_no_closed_form_the_result_says_so(model, encoder, reason):
    result = run_study(make_table(mixed_columns(20)), make_study("y", model, encoder, "x,many", scheme=Scheme("loo")))
    assert result.recommended.refitted == 20
    assert any("refitted for each row" in note and reason in note for note in result.notes)


def test_an_option_that_no_shortcut_lists_goes_to_the_plain_loop():
    later_study = make_dataclass("Later", [("weights", str, "")], bases=(Study,), frozen=True)
    for weights, is_shortened in (("", True), ("z", False)):
        study = later_study(**vars(make_study("y", "ridge", features="x", scheme=Scheme("loo"))), weights=weights)
        plan = make_plan(make_table(mixed_columns(20)), study)
        assert can_stack(plan.dataset, plan.recipe(plan.candidates[0])) == is_shortened
        assert evaluate(plan).top.refitted == (0 if is_shortened else 20)


def test_stacked_splits_equal_the_loop():
    compared = 0
    for seed in range(60):
        plan = plan_for(
            awkward_table(seed), "onehot", Scheme(("subsampling", "bootstrap", "kfold")[seed % 3], repeats=2)
        )
        for recipe in map(plan.recipe, plan.candidates):
            if can_stack(plan.dataset, recipe):
                stacked = predict_stacked(plan.dataset, recipe, list(plan.splits))
                plain = plain_predictions(plan, recipe)
                for index, fast in stacked.items():
                    assert_close(fast, plain[index], plan.dataset.actual[plan.splits[index].test])
                    compared += recipe.penalty is not None
    assert compared > 200


@pytest.mark.parametrize("closeness", [1, 1e-3, 1e-5, 0])
def test_sums_of_products_give_lapacks_solution(closeness):
    random = np.random.default_rng(0)
    inputs, target = random.normal(size=(50, 4)), random.normal(size=50)
    inputs[:, 3] = inputs[:, 0] + closeness * inputs[:, 3]
    expected = np.linalg.lstsq(inputs, target, rcond=1e-6)[0]
    np.testing.assert_allclose(solve(inputs, lambda: inputs.T @ inputs, target, 0), expected, rtol=1e-8)
