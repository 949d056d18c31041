"""Effects with the other inputs held equal, against textbook formulas and scikit-learn."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression, PoissonRegressor

from engine.explain.regression import regress
from engine.pages.why.drivers import drivers_page
from engine.study.choices import Scheme
from engine.study.presentation import Presentation
from tests.support import DATA, focus_of, labels, make_study, make_table, run_study

RANDOM = np.random.default_rng(0)
ROWS = 600
GRADE = RANDOM.integers(3, size=ROWS)
X, NOISE = RANDOM.normal(size=(2, ROWS))
AREA = X - 2 * GRADE  # The better the grade, the smaller the house.
PRICE = 3 * AREA + 2 * GRADE + NOISE


def explain(columns, model="ridge", **settings):
    table = make_table(columns)
    result = run_study(table, make_study("y", model, **{"scheme": Scheme("kfold", 3)} | settings))
    return focus_of(table, result, "drivers")


def category(focus, name):
    return next(one for one in focus.run.explanations[0].categories if one.column == name)


def steps(means):
    """Each level's effect above the lowest."""
    return {one.column: one.mean - means.effects[-1].mean for one in means.effects}


@pytest.mark.parametrize("model", ["ridge", "tree"])
def test_a_confounder_does_not_reverse_the_order(model):
    focus = explain({"area": AREA, "grade": labels(GRADE), "y": PRICE}, model)
    means = category(focus, "grade")
    assert list(steps(means)) == ["c2", "c1", "c0"]
    assert steps(means) == pytest.approx({"c2": 4, "c1": 2, "c0": 0}, abs=0.3)
    assert [mean for _, mean, _ in means.levels] == pytest.approx([PRICE[one == GRADE].mean() for one in (2, 1, 0)])
    assert means.levels[0][1] < means.levels[-1][1]
    chart = next(block for block in drivers_page(focus) if getattr(block, "title", "") == "Effect of grade")
    assert chart.series[1].x == [one.mean for one in means.effects] and "held equal" in chart.caption


def test_a_flexible_model_has_a_curved_confounder_held_equal_too():
    kind = np.abs(X) + 0.5 * NOISE > 0.8
    columns = {
        "x": X,
        "kind": labels(kind),
        "y": 2 * np.maximum(np.abs(X), 0.43) - 0.5 * kind + 0.1 * RANDOM.normal(size=ROWS),
    }
    assert steps(category(explain(columns, "tree"), "kind")) == pytest.approx({"cFalse": 0.5, "cTrue": 0}, abs=0.05)


def test_claims_are_compared_for_each_holder(foldwise):
    document = foldwise("validate", DATA / "insurance.csv", "--target Claims --model ridge --explain --json").json
    found = {one["column"]: one for one in document["explanation"]["categories"]}
    assert {name: one["levels"][0]["level"] for name, one in found.items()} == {
        "Age": "<25",
        "Group": ">2l",
        "District": "4",
    }
    assert [one["column"] for one in document["explanation"]["effects"]] == ["Holders"]
    frame = pd.read_csv(DATA / "insurance.csv", dtype={"District": str})
    inputs = pd.get_dummies(frame[list(found)]).drop(
        columns=[f"{name}_{one['reference']}" for name, one in found.items()]
    )
    peer = PoissonRegressor(alpha=0, solver="newton-cholesky", tol=1e-12).fit(
        inputs, frame.Claims / frame.Holders, frame.Holders
    )
    ours = {f"{name}_{level['level']}": level["effect"] for name, one in found.items() for level in one["levels"]}
    assert [ours[name] for name in inputs] == pytest.approx(np.expm1(peer.coef_), abs=1e-4)
    assert (found["Age"]["per"], found["Age"]["relative"]) == ("Holders", True)


def test_an_interval_is_the_wider_of_the_classical_and_hc3():
    design = np.column_stack([np.ones(ROWS), X, GRADE])
    target = X + NOISE * np.abs(X) / (0.3 + np.abs(GRADE - 1))
    bread = np.linalg.inv(design.T @ design)
    coefficients = bread @ design.T @ target
    residuals = target - design @ coefficients
    inflated = residuals / (1 - np.diag(design @ bread @ design.T))
    hc3 = np.diag(bread @ (design.T * inflated**2) @ design @ bread)
    classical = np.diag(bread) * (residuals @ residuals) / (ROWS - 3)
    assert hc3[1] > classical[1] and hc3[2] < classical[2]
    found = regress(design, target)
    assert found.values == pytest.approx(coefficients)
    assert found.reaches == pytest.approx(stats.t.ppf(0.975, ROWS - 3) * np.sqrt(np.maximum(hc3, classical)))


def test_log_odds_are_scikit_learns():
    design, target = np.column_stack([np.ones(ROWS), 1e6 * X, GRADE]), (X + GRADE + 2 * NOISE > 1).astype(float)
    peer = LogisticRegression(C=1e12, tol=1e-10).fit(np.column_stack([X, GRADE]), target)
    assert regress(design, target, "logit").values[1:] * [1e6, 1] == pytest.approx(peer.coef_[0], rel=1e-3)


@pytest.mark.parametrize("rows_each", [1, 8])
def test_intervals_hold_a_true_effect_of_nothing(rows_each):
    random, held = np.random.default_rng(rows_each), []
    clusters = np.arange(160) // rows_each
    for _ in range(400):
        x, shared = random.normal(size=(2, 160))[:, clusters]
        _, low, high = regress(
            np.column_stack([np.ones(160), x]),
            shared * np.abs(x) + 0.3 * random.normal(size=160),
            clusterings=[clusters],
        ).limits(1)
        held.append(low < 0 < high)
    assert 0.91 <= np.mean(held) <= 0.98


def test_rows_of_one_subject_buy_no_certainty():
    def width(subject):
        columns = {"x": X[:60].repeat(10), "patient": subject, "y": (X + NOISE)[:60].repeat(10) + 0.01 * NOISE}
        (effect,) = explain(columns, features="x").run.explanations[0].effects
        return effect.high - effect.low

    assert width(np.arange(ROWS) // 10) > 2.5 * width(np.arange(ROWS) % 59)


def test_the_years_of_one_store_buy_no_certainty():
    store, year = np.divmod(np.arange(ROWS), 20)
    columns = {"store": store, "year": 2000 + year, "x": X[store], "y": (X + NOISE)[store] + 0.01 * NOISE}
    (effect,) = explain(columns, features="x", scheme=Scheme("time", time="year")).run.explanations[0].effects
    assert effect.high - effect.mean > 1.5 * stats.linregress(X[:30], (X + NOISE)[:30]).stderr


def test_what_cannot_be_told_apart_gets_no_effect():
    focus = explain({"feet": X, "inches": 12 * X, "grade": GRADE, "y": PRICE})
    assert [one.column for one in focus.run.explanations[0].effects] == ["grade"]
    assert explain({"x": X, "y": labels(X > 0)}, "logistic").run.explanations[0].effects == ()


def test_a_city_and_its_postcodes_each_get_an_effect():
    postcode = RANDOM.integers(9, size=ROWS)
    focus = explain({"city": labels(postcode // 3), "zip": labels(postcode), "x": X, "y": postcode + X + 0.1 * NOISE})
    assert steps(category(focus, "city")) == pytest.approx({"c2": 6, "c1": 3, "c0": 0}, abs=0.3)
    assert steps(category(focus, "zip"))["c8"] == pytest.approx(8, abs=0.1)
    assert (category(focus, "city").unequal, category(focus, "zip").unequal) == (("zip",), ("city",))


def test_classes_have_effects_in_shares_and_a_log_in_ratios():
    chance = 0.2 + 0.5 * (GRADE == 2)
    target = np.where(RANDOM.random(ROWS) < chance, "yes", "no")
    assert steps(category(explain({"grade": labels(GRADE), "y": target}, "logistic"), "grade"))["c2"] == pytest.approx(
        0.5, abs=0.1
    )
    doubled = explain({"grade": labels(GRADE == 2), "y": 2.0 ** (GRADE == 2) * np.exp(0.05 * NOISE)}, log_target=True)
    assert category(doubled, "grade").effects[0].mean == pytest.approx(1, abs=0.03)


def test_more_levels_than_rows_allow_are_merged_and_never_named():
    many = np.where(np.arange(ROWS) < 100, np.arange(ROWS) % 2, np.arange(ROWS) // 1.1).astype(int)
    focus = explain({"many": labels(many), "x": X, "y": 5 * (many == 1) + X + 0.1 * NOISE}, features="many,x")
    assert steps(category(focus, "many")) == pytest.approx({"c1": 5, "c0": 0}, abs=0.1)


def test_a_report_without_rows_shows_no_tiny_category():
    focus = explain(
        {"x": X[:24], "pair": labels(np.arange(24) // 3), "y": X[:24] + np.arange(24) // 3}, features="x,pair"
    )
    hidden = replace(focus, presentation=Presentation(row_level=False))
    titles = [[getattr(block, "title", "") for block in drivers_page(one)] for one in (focus, hidden)]
    assert ["Effect of pair" in one for one in titles] == [True, False]
