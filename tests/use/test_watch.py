"""Ranges, and the checks of a model on later rows."""

import numpy as np
import pandas as pd
import pytest

from engine.questions.assess.monitoring import monitor
from engine.use.scoring import score
from tests.support import labels, make_table, write_csv
from tests.use.models import chosen


def houses(rows, seed):
    random = np.random.default_rng(seed)
    area, noise, town = random.uniform(50, 250, rows), random.normal(size=rows), random.integers(5, size=rows)
    price = (10 * area + 100 * town) * np.exp(random.normal(size=rows) * np.where(town == 0, 0.3, 0.08))
    return {"area": area, "noise": noise, "town": labels(town), "y": price}


@pytest.fixture(scope="module")
def model():
    return chosen(houses(3000, 0), "ridge")


def checked(model, columns):
    return monitor(score(model, make_table(columns)), None, 0.5, "2025-01-01")


def test_ranges_hold_in_every_kind_of_row_and_are_never_impossible(model):
    new = houses(20_000, 1)
    scored = score(model, make_table(new))
    low, high = scored.limits
    holds = (low <= new["y"]) & (new["y"] <= high)
    assert holds.mean() == pytest.approx(0.95, abs=0.015)
    for rows in (*np.array_split(scored.order, 5), new["town"] == "c0"):
        assert holds[rows].mean() > 0.9
    assert (high - low)[new["town"] == "c0"].mean() > 2 * (high - low)[new["town"] == "c1"].mean()
    assert score(model, make_table(new | {"area": new["area"] - 200})).limits[0].min() >= 0


@pytest.mark.slow
def test_an_unchanged_population_raises_few_alarms(model):
    checks = [checked(model, houses(200, seed)).check for seed in range(1, 101)]
    assert sum(check.verdict == "worse" or bool(check.shifted) for check in checks) <= 5
    large = checked(model, houses(200_000, 1)).check
    assert (large.verdict, large.shifted) == ("as-expected", ())


def test_a_rise_in_prices_and_areas_in_another_unit_are_seen(model):
    new = houses(341, 1)
    risen = checked(model, new | {"y": 1.15 * new["y"]})
    assert (risen.check.verdict, risen.is_biased, risen.check.shifted) == ("worse", True, ())
    errors = score(model, make_table(new)).predicted - 1.15 * new["y"]
    assert (risen.bias, risen.metrics["mae"].estimate) == pytest.approx((errors.mean(), np.abs(errors).mean()))
    del new["y"]
    new["area"][:100] /= 10.76
    moved = checked(model, new | {"noise": new["noise"] + 3}).check
    assert (moved.verdict, [shift.column for shift in moved.shifted]) == ("no-outcomes", ["area", "noise"])
    assert '"area" is below 50' in moved.shifted[0].message


def test_outcomes_are_joined_by_id_and_checks_are_kept(foldwise, tmp_path):
    def classes(rows, seed):
        frame = pd.DataFrame(houses(rows, seed))
        return frame.assign(y=np.where(frame.y > 1700, "dear", "cheap"), id=[f"h{row}" for row in range(rows)])

    project, new = tmp_path / "p.foldwise", classes(400, 1)
    foldwise("validate", write_csv(tmp_path / "t.csv", classes(600, 0)), "--target y --model logistic --save", project)
    rows, answers = write_csv(tmp_path / "new.csv", new.drop(columns="y")), new[["id", "y"]][::-1][:300]
    assert foldwise("monitor", project, rows, "--json").json["verdict"] == "no-outcomes"
    outputs = [word for form in ("html", "pdf", "xlsx") for word in ("--report", tmp_path / f"r.{form}")]
    joining = "--id id --date 2025-03-01 --json --save", project, "--outcomes", write_csv(tmp_path / "a.csv", answers)
    joined = foldwise("monitor", project, rows, *joining, outputs).json
    whole = foldwise("monitor", project, write_csv(tmp_path / "whole.csv", new[100:]), "--json").json
    assert (joined["rows"], joined["outcomes"], joined["verdict"]) == (400, 300, "as-expected")
    assert joined["metrics"]["brier"] == pytest.approx(whole["metrics"]["brier"])
    assert [check["file"] for check in whole["checks"]] == ["new.csv", "whole.csv"]
    assert "doing as expected" in (tmp_path / "r.html").read_text(encoding="utf-8")
    write_csv(tmp_path / "a.csv", pd.concat([answers, answers]))
    assert "several rows whose" in foldwise("monitor", project, rows, *joining).err
