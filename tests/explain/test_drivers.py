import numpy as np
import pytest
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LinearRegression
from sklearn.metrics import roc_auc_score

from engine.explain.decisions import Flagging, Ranking
from engine.pages.why.drivers import drivers_page
from engine.projects.archive import open_project
from engine.study.choices import Scheme
from engine.validation.scores import HeldOutRows
from tests.support import SAMPLES, focus_of, labels, make_study, make_table, run_study

RANDOM = np.random.default_rng(1)
ROWS = 3000
INPUTS = {"sqft": RANDOM.normal(1500, 300, ROWS), "age": RANDOM.uniform(0, 50, ROWS), "noise": RANDOM.normal(size=ROWS)}
TOWN = RANDOM.integers(20, size=ROWS)
PRICE = 110 * INPUTS["sqft"] - 800 * INPUTS["age"] + 1000 * TOWN + RANDOM.normal(0, 3000, ROWS)


def explain(target, model, **settings):
    table = make_table(INPUTS | {"town": labels(TOWN), "y": target})
    result = run_study(table, make_study("y", model, scheme=Scheme("kfold", 4), **settings))
    focus = focus_of(table, result, "drivers")
    words = " ".join(getattr(block, "text", "") for block in drivers_page(focus))
    return focus.run.explanations[0], words


def effects(explanation):
    return {one.column: one.mean for one in explanation.effects}


def test_planted_effects_come_back_in_the_users_units():
    explanation, words = explain(PRICE, "linear")
    assert [one.column for one in explanation.importance] == ["sqft", "age", "town", "noise"]
    assert [effects(explanation)[name] for name in ("sqft", "age")] == pytest.approx([110, -800], rel=0.02)
    assert "(95% interval 1" in words and "across the splits" not in words
    assert f'Each extra unit of "sqft" goes with y being about {effects(explanation)["sqft"]:.0f} higher' in words
    assert "not what changing an input would do" in words
    levels = explanation.categories[0].levels
    assert int(levels[0][0][1:]) > 14 and int(levels[-1][0][1:]) < 5
    assert levels[0][2] == np.sum(labels(TOWN) == levels[0][0])


def test_importance_is_close_to_scikit_learns():
    explanation, _ = explain(PRICE, "linear", features="sqft,age")
    inputs = np.column_stack([INPUTS["sqft"], INPUTS["age"]])
    peer = permutation_importance(
        LinearRegression().fit(inputs, PRICE), inputs, PRICE, scoring="neg_root_mean_squared_error", random_state=0
    )
    assert [one.mean for one in explanation.importance] == pytest.approx(peer.importances_mean, rel=0.05)


def test_a_logged_target_has_effects_in_percent():
    explanation, words = explain(np.exp(0.03 * INPUTS["age"] + RANDOM.normal(0, 0.05, ROWS)), "linear", log_target=True)
    assert effects(explanation)["age"] == pytest.approx(0.03, rel=0.02)
    assert 'Each extra 10 of "age" goes with y being about 35% higher' in words


@pytest.mark.parametrize(("positive", "sign"), [("yes", 1), ("no", -1)])
def test_odds_follow_the_class_of_interest(positive, sign):
    target = np.where(0.1 * (INPUTS["age"] - 25) + np.random.default_rng(2).logistic(size=ROWS) > 0, "yes", "no")
    assert effects(explain(target, "logistic", positive=positive)[0])["age"] == pytest.approx(sign * 0.1, rel=0.12)


def test_partial_dependence_finds_a_planted_step():
    explanation, _ = explain(10 * (INPUTS["age"] > 30) + INPUTS["noise"], "tree")
    age = explanation.dependence[0]
    values, predictions = np.array(age.values), np.array(age.predictions)
    assert (age.column, explanation.effects) == ("age", ())
    assert predictions[values > 31].mean() - predictions[values < 29].mean() == pytest.approx(10, abs=0.2)


def test_an_input_in_an_interaction_has_no_single_effect():
    assert list(effects(explain(PRICE, "linear", features="sqft,age,noise,age:noise")[0])) == ["sqft"]


def rows_of(is_positive, scores):
    ones = np.ones(len(scores))
    return HeldOutRows(np.array(is_positive, float), np.array(scores), ones, ones)


SCORED = rows_of([1, 1, 0, 1, 0, 0, 0, 1, 0, 0], [0.9, 0.8, 0.7, 0.6, 0.5, 0.5, 0.3, 0.2, 0.1, 0.05])
WORKED = Ranking(SCORED)


def test_gains_and_lift_on_a_worked_example():
    assert WORKED.found_in_top(np.array([2, 4, 10])).tolist() == [2, 3, 4]
    assert WORKED.lift(np.array([2, 4, 10])) == pytest.approx([2.5, 1.875, 1])
    assert Ranking(rows_of([1, 0], [0.5, 0.5])).found_in_top(1) == 0.5


def test_thresholds_and_costs_on_a_worked_example():
    half = Flagging.of(SCORED, SCORED.predicted >= 0.5)
    assert (half.found, half.false_alarms, half.missed, half.cleared) == (3, 3, 1, 3)
    assert (half.recall, half.precision) == (0.75, 0.5)
    cheapest = [WORKED.cheapest(np.where(SCORED.actual, -miss, alarm)) for miss, alarm in ((10, 1), (1, 10), (0, 1))]
    assert cheapest[:2] == [0.2, 0.8] and cheapest[2] > 0.9


def test_the_roc_curve_has_scikit_learns_area():
    truth, scores = TOWN > 12, (TOWN + 8 * INPUTS["noise"]).round()
    ranking = Ranking(rows_of(truth, scores))
    assert np.trapezoid(ranking.recall, ranking.false_alarm_rate) == pytest.approx(roc_auc_score(truth, scores))


def test_the_drivers_are_the_same_however_they_are_asked_for(foldwise, tmp_path):
    found = []
    for flags in ("", "--json", "--explain"):
        outputs = "--report", tmp_path / "r.html", "--save", tmp_path / "p.foldwise"
        foldwise("validate", SAMPLES / "mtcars.csv", "--target mpg --model ridge", flags, *outputs)
        found.append(open_project(tmp_path / "p.foldwise").runs[0].explanations)
    assert found[0] and found[0] == found[1] == found[2]
