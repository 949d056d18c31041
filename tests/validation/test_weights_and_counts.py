"""Weights against scikit-learn and against copied rows; counts and costs against statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn import metrics
from sklearn.linear_model import LinearRegression

from engine.explain.expectations import bands_by_prediction, expectations
from engine.pages.blocks import Chart
from engine.planning.families import advise_family
from engine.questions.predict.relativities import relativities
from engine.study.choices import Scheme
from engine.workflow import encode
from tests.support import (
    DATA,
    choice,
    focus_of,
    labels,
    make_study,
    make_table,
    mixed_columns,
    page,
    run_of,
    run_study,
    write_csv,
)

INSURANCE = pd.read_csv(DATA / "insurance.csv")
FORMULA = "Claims ~ C(District) + C(Group, Treatment('1-1.5l')) + C(Age, Treatment('>35'))"
FLAGS = "--target Claims --exposure Holders --categorical District"
OWN_FOLDS = Scheme("custom", fold_column="f")


def weighted(classes=0):
    frame = pd.DataFrame(mixed_columns(240, classes=classes))
    return frame.assign(w=np.random.default_rng(1).integers(1, 6, len(frame)))


def poisson(frame):
    return smf.glm(FORMULA, frame, family=sm.families.Poisson(), exposure=frame.Holders).fit(tol=1e-12)


def test_a_weighted_fit_and_its_metrics_agree_with_scikit_learn():
    frame = weighted()
    result = run_study(make_table(frame), make_study("y", "linear", "onehot", "x,small", weight="w", scheme=OWN_FOLDS))
    inputs, expected = pd.get_dummies(frame[["x", "small"]]), np.empty(len(frame))
    for test in (frame.f == fold for fold in range(4)):
        expected[test] = LinearRegression().fit(inputs[~test], frame.y[~test], frame.w[~test]).predict(inputs[test])
    np.testing.assert_allclose(result.recommended.predictions, expected, atol=1e-8)
    for name, peer in (
        ("rmse", metrics.root_mean_squared_error),
        ("mae", metrics.mean_absolute_error),
        ("r2", metrics.r2_score),
    ):
        assert result.recommended.estimate(name) == pytest.approx(peer(frame.y, expected, sample_weight=frame.w))


def test_weighted_metrics_of_classes_agree_with_scikit_learn():
    frame = weighted(classes=2).assign(f=lambda rows: rows.f.clip(0, 1))
    result = run_study(make_table(frame), make_study("y", "logistic", features="x,z", weight="w", scheme=OWN_FOLDS))
    actual, chances = (held_out := result.held_out(result.recommended)).actual, held_out.predicted
    peers = {"accuracy": metrics.accuracy_score, "recall": metrics.recall_score, "mcc": metrics.matthews_corrcoef}
    for name, peer in peers.items():
        assert result.recommended.estimate(name) == pytest.approx(peer(actual, chances > 0.5, sample_weight=frame.w))
    assert result.recommended.estimate("log_loss") == pytest.approx(
        metrics.log_loss(actual, chances, sample_weight=frame.w)
    )
    folds = [
        metrics.roc_auc_score(actual[own], chances[own], sample_weight=frame.w[own])
        for own in (frame.f == 0, frame.f == 1)
    ]
    assert result.recommended.scores["auc"].folds == pytest.approx(folds)


def test_a_code_is_the_weighted_mean_of_the_other_rows():
    frame = weighted()
    codes = encode(make_table(frame), make_study("y", weight="w"), ["small"], choice("loo")).table.column("small_loo")
    sums, sizes = (line.groupby(frame.small).transform("sum") - line for line in (frame.w * frame.y, frame.w))
    np.testing.assert_allclose(codes.values, sums / sizes)


@pytest.mark.parametrize("model", ["ridge", "lasso", "tree", "boosting", "gamma", "blend"])
def test_the_unit_of_the_weights_changes_nothing_and_the_weights_do(model):
    frame, scheme = weighted(), Scheme("holdout")
    own, scaled, none = (
        run_study(
            make_table(frame.assign(w=weights)), make_study("y", model, features="x,z,many", weight="w", scheme=scheme)
        )
        for weights in (frame.w, frame.w * 1024, 1)
    )
    np.testing.assert_allclose(own.recommended.predictions, scaled.recommended.predictions, rtol=1e-6)
    assert not np.allclose(own.recommended.predictions[own.tested], none.recommended.predictions[own.tested])


def test_unequal_weights_widen_the_interval_and_a_model_without_them_says_so():
    frame = weighted().assign(w=np.where(np.arange(240) % 20, 1, 100))
    results = [
        run_study(make_table(frame), make_study("y", "ridge knn", features="x", weight=name)) for name in (None, "w")
    ]
    plain, unequal = (result.interval(result.outcomes[0], "mae") for result in results)
    assert unequal.high / unequal.low > 1.5 * plain.high / plain.low
    assert "cannot take weights" in results[1].outcomes[1].error and not results[0].outcomes[1].error


def test_insurance_agrees_with_statsmodels(foldwise, tmp_path):
    project, factors, out = tmp_path / "p.foldwise", tmp_path / "r.xlsx", tmp_path / "out.csv"
    source, flags = DATA / "insurance.csv", "--model poisson:alpha=0 --scheme loo --json --save"
    found = foldwise("validate", source, FLAGS, flags, project, "--relativities", factors).json
    held_out = (
        np.array([poisson(INSURANCE.drop(row)).predict(INSURANCE.loc[[row]]).item() for row in range(64)])
        * INSURANCE.Holders
    )
    deviance = found["candidates"][0]["metrics"]["deviance"]["estimate"]
    assert deviance == pytest.approx(metrics.mean_poisson_deviance(INSURANCE.Claims, held_out), rel=1e-6)
    others = INSURANCE[["Claims", "Holders"]].sum() - INSURANCE[["Claims", "Holders"]]
    flat = metrics.mean_absolute_error(INSURANCE.Claims, others.Claims / others.Holders * INSURANCE.Holders)
    assert (
        found["baseline"]["metrics"]["mae"]["estimate"] == pytest.approx(flat) and "One flat rate" in found["headline"]
    )

    peer, table = (
        poisson(INSURANCE),
        pd.read_excel(factors, engine="calamine", dtype={"category": str}).set_index("category"),
    )
    expected = np.exp(pd.concat([peer.params, peer.conf_int()], axis=1))
    rows = [table.index[0], *(name.rpartition("[T.")[2][:-1] for name in expected.index[1:])]
    np.testing.assert_allclose(table.loc[rows, ["relativity", "low", "high"]], expected, rtol=1e-6)
    assert table.index[-4:].tolist() == ["<25", "25-29", "30-35", ">35"]

    assert foldwise("predict", project, source, "--contributions --output", out).status == 0
    predicted = pd.read_csv(out)
    np.testing.assert_allclose(predicted.predicted, peer.fittedvalues, rtol=1e-6)
    np.testing.assert_allclose(predicted.filter(like="contribution_").sum(axis=1), predicted.predicted, rtol=1e-6)


def test_a_row_with_no_exposure_gets_no_prediction(foldwise, tmp_path):
    project, new, out = tmp_path / "p.foldwise", tmp_path / "new.csv", tmp_path / "out.csv"
    foldwise("validate", DATA / "insurance.csv", FLAGS, "--model poisson --scheme kfold --save", project)
    INSURANCE.loc[[0, 0, 0, 0]].assign(Holders=[10, 20, None, -1]).to_csv(new, index=False)
    found = foldwise("predict", project, new, "--reasons 1 --json --output", out).json
    predicted = pd.read_csv(out).predicted
    assert predicted[1] == pytest.approx(2 * predicted[0]) and predicted[2:].isna().all()
    assert [warning["code"] for warning in found["warnings"]] == ["no-exposure"]
    assert foldwise("monitor", project, new, "--json").json["outcomes"] == 2


def costs(rows=1_500, zeros=0.0):
    random = np.random.default_rng(4)
    x, kind = random.normal(size=rows), random.integers(3, size=rows)
    y = random.gamma(0.8, np.exp(5 + 0.5 * x + 0.4 * kind)) * (random.random(rows) >= zeros)
    return pd.DataFrame({"x": x, "kind": labels(kind), "y": y, "f": np.arange(rows) % 2})


@pytest.mark.parametrize(("model", "power", "zeros"), [("gamma", 2, 0), ("tweedie", 1.5, 0.4)])
def test_costs_agree_with_statsmodels_and_are_recognised(model, power, zeros):
    frame = costs(zeros=zeros)
    table, family = make_table(frame), sm.families.Tweedie(var_power=power, link=sm.families.links.Log())
    result = run_study(table, make_study("y", f"{model}:alpha=0", features="x,kind", scheme=OWN_FOLDS))
    half = smf.glm("y ~ x + kind", frame[frame.f == 0], family=family).fit(tol=1e-12)
    np.testing.assert_allclose(
        result.recommended.predictions[frame.f == 1], half.predict(frame[frame.f == 1]), rtol=1e-5
    )
    assert result.recommended.estimate("deviance") == pytest.approx(
        metrics.mean_tweedie_deviance(frame.y, result.recommended.predictions, power=power)
    )
    assert advise_family(result.target, result.study).model.name == model
    slope = relativities(run_of(table, result), result.recommended).levels[0]
    step, whole = float(slope.level.split()[1]), smf.glm("y ~ x + kind", frame, family=family)
    plain, robust = (whole.fit(tol=1e-12, cov_type=kind) for kind in ("nonrobust", "HC0"))
    assert np.log(slope.factor.estimate) == pytest.approx(step * plain.params.x, rel=1e-6)
    reach = np.log(slope.factor.high / slope.factor.estimate)
    assert reach == pytest.approx(1.96 * step * max(plain.bse.x, robust.bse.x), rel=0.04)


def test_gamma_refuses_zeros_and_the_blend_takes_the_loss(foldwise, tmp_path):
    costs(zeros=0.4).to_csv(source := tmp_path / "t.csv", index=False)
    found = foldwise(
        "validate", source, "--target y --model gamma --model blend:loss=tweedie --scheme holdout --json"
    ).json
    assert "Use Tweedie" in found["candidates"][0]["error"]
    assert found["candidates"][1]["metrics"]["rmse"]["estimate"] < found["baseline"]["metrics"]["rmse"]["estimate"]
    assert (
        found["candidates"][1]["metrics"]["deviance"]["estimate"] < found["baseline"]["metrics"]["deviance"]["estimate"]
    )


def test_a_category_with_only_zeros_gets_no_factor():
    frame = costs(300).assign(y=lambda rows: np.round(rows.y / 100) * (rows.kind != "c1"))
    table = make_table(frame)
    result = run_study(table, make_study("y", "poisson", features="kind", scheme=OWN_FOLDS))
    factors = {
        level.level: level.factor.estimate for level in relativities(run_of(table, result), result.recommended).levels
    }
    means = frame.groupby("kind").y.mean()
    assert factors["c1"] is None and factors["c2"] / factors["c0"] == pytest.approx(means.c2 / means.c0)


def test_actual_against_expected_finds_a_column_that_was_left_out():
    frame = costs(4_000)
    table = make_table(frame)
    result = run_study(table, make_study("y", "gamma", features="x", scheme=OWN_FOLDS))
    low, _, high = groups = expectations(result, result.recommended, table.column("kind").values)
    sums = frame.assign(expected=result.recommended.predictions).groupby("kind")[["y", "expected"]].sum()
    assert [group.ratio.estimate for group in groups] == pytest.approx((sums.y / sums.expected).tolist())
    assert low.ratio.high < 1 < high.ratio.low
    by_luck = expectations(result, result.recommended, np.arange(4_000) // 2 % 40)
    assert sum(group.ratio.low < 1 < group.ratio.high for group in by_luck) >= 36

    lift = next(
        block
        for block in page(focus_of(table, result), "predictions")
        if isinstance(block, Chart) and block.title == "Lift"
    )
    tenths = pd.qcut(result.recommended.predictions, 10, labels=False)
    assert (bands_by_prediction(result, result.recommended, 10) == tenths).all()
    assert lift.series[0].y == pytest.approx(frame.y.groupby(tenths).mean().tolist())


def test_the_effects_of_a_rate_are_factors(foldwise):
    found = foldwise("validate", DATA / "insurance.csv", FLAGS, "--model poisson --scheme kfold --explain --json").json
    ages = next(one for one in found["explanation"]["categories"] if one["column"] == "Age")
    effects = {level["level"]: 1 + level["effect"] for level in ages["levels"]}
    assert (ages["per"], ages["relative"]) == ("Holders", True)
    assert effects["<25"] / effects[">35"] == pytest.approx(
        np.exp(poisson(INSURANCE).params.filter(like="<25").item()), rel=1e-4
    )


def test_relativities_learn_nothing_from_a_test_file(foldwise, tmp_path):
    kinds = np.tile(["a", "b"], 200)
    old, test = (
        write_csv(
            tmp_path / f"{factor}.csv", {"kind": kinds, "y": np.where(kinds == "b", factor, 1) * np.repeat([2, 4], 200)}
        )
        for factor in (2, 8)
    )
    foldwise("validate", old, "--target y --model poisson --test-file", test, "--relativities", tmp_path / "r.csv")
    assert pd.read_csv(tmp_path / "r.csv").relativity.tolist() == pytest.approx([3, 1, 2])
