"""The default test and inputs, for tables that would flatter a careless one."""

import numpy as np
import pandas as pd
import pytest

from engine.planning.making import make_plan
from engine.study.choices import ROW_ORDER, Scheme, Study
from engine.tables.reader import read_table
from tests.support import DATA, SAMPLES, codes_of, labels, make_study, make_table, run_study, write_csv

RANDOM = np.random.default_rng(0)
WALKS, (X, NOISE, OTHER) = RANDOM.normal(size=(3, 200)).cumsum(axis=1), RANDOM.normal(size=(3, 200))
PLAIN = pd.DataFrame({"x": X, "other": OTHER, "kind": labels(np.arange(200) // 50), "y": 3 * X + NOISE})


@pytest.mark.parametrize(
    "columns",
    [
        {"a": WALKS[0], "b": WALKS[1], "y": WALKS[2]},
        {"x": X, "other": OTHER, "third": NOISE, "fourth": X * OTHER, "y": WALKS[2]},
        {"x": X, "y": np.arange(200) / 15 + NOISE},
        {"a": WALKS[0], "b": WALKS[1], "y": labels(WALKS[2] > np.median(WALKS[2]))},
    ],
)
def test_a_table_in_time_order_is_tested_forwards_although_it_has_no_date(columns):
    plan = make_plan(make_table(columns), Study("y"))
    assert (plan.study.scheme.name, plan.study.scheme.time) == ("time", ROW_ORDER)
    assert all(split.train.max() < split.test.min() for split in plan.splits)
    assert "time-order" in codes_of(run_study(make_table(columns), make_study("y", "tree", scheme=Scheme("kfold", 3))))


@pytest.mark.parametrize("order", [["y"], ["x"], ["kind", "y"], ["kind", "x"], ["kind"]])
def test_a_table_that_is_merely_sorted_is_not(order):
    frame = PLAIN.assign(y=PLAIN.y + 9 * (np.arange(200) // 50) * ("kind" in order)).sort_values(order)
    assert make_plan(make_table(dict(frame)), Study("y")).study.scheme.name == "kfold"


@pytest.mark.parametrize(
    ("path", "target"),
    [(SAMPLES / "sacramento.csv", "price"), (SAMPLES / "mtcars.csv", "mpg"), (DATA / "chicks.csv", "weight")],
)
def test_nor_are_real_tables_that_were_listed_in_some_other_order(path, target):
    assert make_plan(read_table(path), Study(target)).study.scheme.time != ROW_ORDER


def test_a_study_in_the_order_of_its_rows_is_saved_rerun_and_used(foldwise, tmp_path):
    path, project = write_csv(tmp_path / "t.csv", {"a": WALKS[0], "y": WALKS[0] + NOISE / 3}), tmp_path / "p.foldwise"
    outputs = "--explain --fold-curve --save", project, "--report", tmp_path / "r.html", "--report", tmp_path / "r.py"
    first = foldwise("validate", path, "--target y --model ridge --json", *outputs).json
    assert first["scheme"]["time"] == ROW_ORDER and first["rests_on"]["columns"] == ["a"]
    assert foldwise("run", project, "--json --data", path).json["candidates"] == first["candidates"]
    assert foldwise("monitor", project, path, "--json").json["outcomes"] == 200


def test_copies_stay_in_one_fold_unless_a_scheme_is_named():
    table = make_table({"x": np.tile(X, 2), "other": np.tile(OTHER, 2), "y": np.tile(NOISE, 2)})
    usual, named = (
        run_study(table, make_study("y", "knn:n_neighbors=1", scheme=one)) for one in (Scheme(), Scheme("kfold"))
    )
    assert np.array_equal(*usual.first_split.reshape(2, -1)) and usual.recommended.estimate(
        "r2"
    ) < 0 < named.recommended.estimate("r2")
    assert "duplicate-rows" in codes_of(usual)


@pytest.mark.parametrize("spelt", ["C{:05}".format, int])
def test_the_key_of_a_summary_is_no_input_but_a_store_that_comes_back_is(foldwise, tmp_path, spelt):
    ledger = {
        "customer": [spelt(7 * at) for at in RANDOM.integers(300, size=1500)],
        "store": labels(RANDOM.integers(5, size=1500)),
    }
    ledger |= {"day": np.datetime64("2023-01-01") + RANDOM.integers(700, size=1500), "amount": RANDOM.gamma(2, 9, 1500)}
    path = write_csv(tmp_path / "t.csv", ledger)

    def inputs(keys):
        flags = f"--summarise-by {keys} --measures count,amount:sum --model ridge --json --target"
        return foldwise("validate", path, flags, ["amount (sum)"]).json["candidates"][0]["features"]

    assert inputs("customer") == ["rows"] and inputs("store,day:month") == ["store", "day", "rows"]
