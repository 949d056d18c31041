"""Which question a study answers: rows like these, new subjects, or later dates."""

import numpy as np
import pandas as pd
import pytest

from engine.study.choices import Scheme
from engine.workflow import preview_study
from tests.support import DATA, labels, make_study, make_table, mixed_columns, run_study, write_csv

RANDOM = np.random.default_rng(0)


def codes(document):
    return [warning["code"] for warning in document["warnings"]]


def estimate(outcome, metric):
    return outcome["metrics"][metric]["estimate"]


@pytest.fixture
def validate(foldwise, tmp_path):
    def run(columns, flags=""):
        return foldwise("validate", write_csv(tmp_path / "t.csv", columns), "--target y --json", flags).json

    return run


PRODUCT = RANDOM.integers(40, size=600)
SALES = {"product": labels(PRODUCT), "x": RANDOM.normal(size=600)}
SALES["y"] = 3 * RANDOM.normal(size=40)[PRODUCT] + SALES["x"] + RANDOM.normal(size=600)


def test_unasked_the_subject_stays_an_input_with_a_warning(validate):
    document = validate(SALES, "--model ridge")
    assert "product" in document["candidates"][0]["features"] and estimate(document["candidates"][0], "r2") > 0.85
    assert codes(document) == ["grouped-rows"]
    assert document["headline"].startswith('For new rows like these, of a "product" already seen, Ridge misses y by')


def test_either_answer_ends_the_warning(validate):
    known, new = (
        validate(SALES, "--model ridge --same-subjects"),
        validate(SALES, "--model ridge --scheme group --group product"),
    )
    assert "grouped-rows" not in codes(known) + codes(new)
    assert new["headline"].startswith('For rows of a new "product"') and new["candidates"][0]["features"] == ["x"]
    assert estimate(new["candidates"][0], "r2") < 0.2 < 0.85 < estimate(known["candidates"][0], "r2")


@pytest.mark.parametrize("name", ["Chick", "V3"])
@pytest.mark.parametrize("prefix", ["", "k"])
def test_chicks_are_found_whatever_they_are_called(validate, name, prefix):
    frame = pd.read_csv(DATA / "chicks.csv").sample(frac=1, random_state=0).rename(columns={"weight": "y"})
    frame[name] = prefix + frame.pop("Chick").astype(str)
    (warning,) = [one for one in validate(frame, "--model ridge")["warnings"] if one["code"] == "grouped-rows"]
    assert f'"{name}"' in warning["message"]


@pytest.mark.parametrize(("spread", "expected"), [(2, ["grouped-rows"]), (0, [])])
def test_a_large_table_is_judged_by_some_of_its_subjects(validate, spread, expected):
    random = np.random.default_rng(0)
    plot, (x, noise, level) = random.integers(4_000, size=20_000), random.normal(size=(3, 20_000))
    assert codes(validate({"plot": plot, "x": x, "y": x + noise + spread * level[plot]}, "--model ridge")) == expected


def test_an_amount_that_repeats_is_no_subject(validate):
    age = RANDOM.integers(20, 70, size=600)
    assert codes(validate({"age": age, "y": np.sin(age / 8) + 0.3 * RANDOM.normal(size=600)}, "--model tree")) == []


DAYS = pd.date_range("2023-01-02", periods=420)
WEEKLY = 100 + 40 * (DAYS.day_of_week >= 5) + RANDOM.normal(0, 3, 420)


def test_the_time_column_stays_an_input(validate):
    document = validate({"date": DAYS[:336], "x": SALES["x"][:336], "y": WEEKLY[:336]}, "--model ridge")
    assert (document["scheme"]["name"], document["candidates"][0]["features"]) == ("time", ["date", "x"])
    assert estimate(document["candidates"][0], "rmse") < 4 < 15 < estimate(document["baseline"], "rmse")
    assert document["headline"].startswith("In past tests on later dates, up to 56 days ahead, Ridge missed y by")
    assert "drift" not in codes(document)


def panel(weeks=60):
    frame = pd.MultiIndex.from_product([DAYS[::7][:weeks], list("ABCDEFGHIJKL")], names=["week", "store"]).to_frame(
        index=False
    )
    levels = np.random.default_rng(1).normal(size=(weeks, 12)).cumsum(axis=0) + 20 * np.arange(12)
    return frame.assign(y=levels.ravel()).sample(frac=1, random_state=0)


def test_stores_by_week_are_tested_forward_against_each_stores_last_value(validate):
    frame = panel()
    document = validate(frame, "--model ridge")
    assert (document["scheme"]["name"], document["scheme"]["time"]) == ("time", "week")
    assert set(document["candidates"][0]["features"]) == {"week", "store"}
    wide = frame.pivot(index="week", columns="store", values="y").to_numpy()
    folds = [np.abs(wide[start : start + 10] - wide[start - 1]).mean() for start in range(10, 60, 10)]
    assert document["naive"][0]["metrics"]["mae"]["folds"] == pytest.approx(folds)
    assert "no-better-than-naive" in codes(document) and "target-leak" not in codes(document)
    assert "repeating the last known value" in document["headline"]


@pytest.mark.parametrize("gap", [0, 10])
def test_the_seasonal_forecast_looks_as_far_ahead_as_the_model(validate, gap):
    columns = {"date": DAYS, "x": RANDOM.normal(size=420), "y": WEEKLY}
    document = validate(columns, f"--model ridge --features x --scheme time --time date --gap {gap}")
    series, folds = pd.Series(WEEKLY, DAYS.day_of_week), []
    for start in range(70, 420, 70):
        last_week, tested = series.iloc[: start - gap].groupby(level=0).last(), series.iloc[start : start + 70]
        folds.append(np.abs(tested.to_numpy() - last_week[tested.index].to_numpy()).mean())
    assert [one["name"] for one in document["naive"]] == ["Last known value", "Last known week"]
    assert document["naive"][1]["metrics"]["mae"]["folds"] == pytest.approx(folds)
    assert "no-better-than-naive" in codes(document)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (60 * (np.arange(420) > 300), 'the average "y" ranged'),
        (RANDOM.normal(0, 15, 420) * (np.arange(420) > 300), "the average error ranged"),
    ],
)
def test_a_moving_level_or_error_is_drift(validate, change, words):
    document = validate({"date": DAYS, "y": WEEKLY + change}, "--model ridge --scheme time --time date")
    assert words in next(one["message"] for one in document["warnings"] if one["code"] == "drift")


def test_random_splits_have_no_naive_forecast(validate):
    document = validate({"date": DAYS, "y": WEEKLY}, "--model ridge --scheme kfold")
    assert "naive" not in document and "time-order" in codes(document)


@pytest.mark.parametrize("minutes", [5, 15, 30, 60])
def test_the_last_known_day_is_matched_at_the_rows_own_step(minutes):
    ticks = np.arange(12 * 1440 // minutes)
    pattern = np.random.default_rng(0).normal(50, 20, 1440 // minutes)
    columns = {"at": np.datetime64("2024-01-01T00:07") + minutes * ticks, "y": np.resize(pattern, len(ticks))}
    result = run_study(make_table(columns), make_study("y", "ridge", scheme=Scheme("time", time="at")))
    assert result.by_id["seasonal"].estimate("mae") == 0


@pytest.mark.parametrize(("name", "is_objected_to"), [("kfold", False), ("loo", False), ("holdout", True)])
def test_k_fold_is_not_recommended_for_what_the_chosen_scheme_does_too(name, is_objected_to):
    preview = preview_study(make_table(mixed_columns()), make_study("y", features="x", scheme=Scheme(name)))
    assert ("tests every row" in preview.advice.objection_to(preview.study.scheme)) == is_objected_to
