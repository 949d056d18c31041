"""The few columns that a score rests on, and the score without them."""

import numpy as np
import pytest

from engine.study.choices import Scheme
from tests.support import codes_of, labels, make_study, make_table, run_study, write_csv

RANDOM = np.random.default_rng(0)
ROWS = 1200
INCOME, AGE, NOISE, CHANCE = RANDOM.normal(size=(4, ROWS))
APPROVED = 0.9 * INCOME + CHANCE > -0.6
SPENT = APPROVED * (RANDOM.random(ROWS) < 0.97) * RANDOM.lognormal(4, 1, ROWS)
CARDS = {"income": INCOME, "age": AGE, "noise": NOISE, "spent": SPENT, "share": SPENT / np.exp(3 + INCOME / 4)}
CARDS["y"] = np.where(APPROVED, "yes", "no")


def studied(columns, models, features="", **settings):
    study = make_study("y", models, features=features, **{"scheme": Scheme("kfold", 3)} | settings)
    return run_study(make_table(columns), study)


def named(result):
    return set(result.foundation(result.recommended).columns)


@pytest.mark.parametrize("model", ["logistic", "blend"])
def test_stand_ins_are_named_together_and_the_figure_without_them_is_a_real_runs(model):
    result = studied(CARDS, model)
    assert named(result) == {"spent", "share"}
    honest = studied(CARDS, model, afterwards=("spent", "share"))
    for metric in ("accuracy", "brier"):
        own, without = result.with_and_without(result.recommended, metric)
        assert own == result.recommended.estimate(metric) and without == pytest.approx(
            honest.recommended.estimate(metric), abs=0.02
        )


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"y": 3 * INCOME + CHANCE}, {"income"}),
        ({"y": 3 * INCOME + 2.2 * AGE + CHANCE}, {"income", "age"}),
        ({"y": 3 * np.sign(INCOME) * np.sign(AGE) + CHANCE}, {"income"}),
        ({"y": 3 * INCOME**2 + CHANCE}, {"income"}),
        ({"shop": labels(np.arange(ROWS) % 200), "y": 3 * np.tile(NOISE[:200], 6) + CHANCE}, {"shop"}),
    ],
)
def test_what_carries_the_score_is_found_whatever_its_shape(columns, expected):
    found = named(studied({"income": INCOME, "age": AGE, "other": RANDOM.normal(size=ROWS)} | columns, "blend"))
    assert found and "other" not in found and (found == expected or found <= {"income", "age"} > expected)


def test_no_more_than_five_are_named():
    copies = {f"copy{at}": INCOME + RANDOM.normal(0, 0.2, ROWS) for at in range(8)}
    assert len(named(studied(copies | {"y": INCOME + CHANCE / 2}, "ridge"))) == 5


def test_a_targets_parts_are_named_but_not_a_smaller_measure():
    size = RANDOM.lognormal(5, 1, ROWS)
    night, day = RANDOM.poisson(0.3 * size * RANDOM.lognormal(0, 0.4, ROWS)), RANDOM.poisson(0.7 * size)
    columns = {"people": 1000 * size * RANDOM.lognormal(0, 0.5, ROWS), "rate": np.log1p(size) / 1000, "night": night}
    result = studied(columns | {"y": night + day}, "ridge")
    (warning,) = [one for one in result.warnings if one.code == "target-parts"]
    assert warning.values["columns"] == ["night"] and "night" in named(result)
    assert "target-parts" not in codes_of(run_study(make_table(columns | {"y": night + day}), warning.fixed))


def test_each_set_of_inputs_has_its_own():
    result = studied(CARDS, "logistic", "income,age spent,age")
    assert [result.foundation(one).columns for one in result.outcomes] == [("income",), ("spent",)]


def test_the_json_and_a_project_keep_the_answer(foldwise, tmp_path):
    path, project = write_csv(tmp_path / "t.csv", CARDS), tmp_path / "p.foldwise"
    study = "validate", path, "--target y --model logistic --folds 3 --json"
    asked, partly = (foldwise(*study, flags).json for flags in ("", "--known-beforehand share"))
    assert set(asked["rests_on"]) == {"columns", "metric", "with", "without", "confirmed"}
    assert asked["rests_on"]["with"] == asked["candidates"][0]["metrics"]["brier"]["estimate"]
    assert [(one["rests_on"]["confirmed"], one["reliance"]) for one in (asked, partly)] == [(False, "care")] * 2
    confirmed = foldwise(*study, "--known-beforehand Share,spent --save", project).json
    again = foldwise("run", project, "--json").json
    assert [(one["rests_on"]["confirmed"], one["reliance"]) for one in (confirmed, again)] == [(True, "rely")] * 2
    assert foldwise(*study, "--features noise").json["rests_on"] is None
    assert foldwise(*study, "--known-beforehand spend").status == 2
    assert foldwise(*study, "--known-beforehand spent --known-afterwards spent").status == 2
