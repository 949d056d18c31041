"""Leaving some flagged rows untouched, and the check that follows."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from statsmodels.stats.proportion import power_proportions_2indep

from engine.use.holding_back import UNFLAGGED, UNTOUCHED, hold_back
from tests.support import write_csv


def customers(rows, seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=rows)
    return pd.DataFrame(
        {"id": np.arange(rows), "x": x, "left": np.where(random.random(rows) < expit(2 * x - 1), "yes", "no")}
    )


@pytest.fixture
def listed(foldwise, tmp_path):
    """A project, and the rows that it scored, with what they would do if nobody called."""
    project, scored, later = tmp_path / "p.foldwise", tmp_path / "scored.csv", customers(6_000, 1)
    foldwise(
        "validate", write_csv(tmp_path / "t.csv", customers(3_000, 0)), "--target left --model logistic --save", project
    )
    new = write_csv(tmp_path / "new.csv", later.drop(columns="left"))
    assert "untouched, at random" in foldwise("predict", project, new, "--worth-finding 10 --output", scored).err
    return project, scored, pd.read_csv(scored).assign(left=later.left)


def test_as_few_rows_are_left_as_would_find_the_change():
    is_flagged = np.arange(5_000) < 2_000
    actions = hold_back(np.full(5_000, 0.7), is_flagged, 10, "").actions
    size = int((actions == UNTOUCHED).sum())
    power = power_proportions_2indep(0.1, 0.6, size, (2_000 - size) / size).power
    assert 0.76 < power < 0.84 and ((actions == UNFLAGGED) == ~is_flagged).all()
    assert "not 2" in hold_back(np.full(5_000, 0.7), is_flagged, 2, "").note


@pytest.mark.parametrize("kept", [0.0, 0.4])
def test_calls_that_keep_customers_are_credited_and_the_model_is_not_blamed(foldwise, tmp_path, listed, kept):
    project, scored, rows = listed
    assert (rows.action.notna() == (rows.predicted == "yes")).all()
    is_kept = (rows.action == "act") & (np.random.default_rng(2).random(len(rows)) < kept)
    truth = -kept * (rows.left[rows.action.notna()] == "yes").mean()
    rows.loc[is_kept, "left"] = "no"
    outcomes = write_csv(tmp_path / "outcomes.csv", rows[["id", "left"]])
    found = foldwise(
        "monitor", project, scored, "--id id --json --outcomes", outcomes, "--report", tmp_path / "r.pdf"
    ).json
    effect = found["action"]["effect"]
    assert (
        found["verdict"] == "as-expected"
        and effect["low"] < truth < effect["high"]
        and (effect["high"] < 0) == bool(kept)
    )
    assert found["outcomes"] == (rows.action != "act").sum()

    unmarked = foldwise("monitor", project, write_csv(tmp_path / "plain.csv", rows[["x", "left"]]), "--json").json
    assert (unmarked["verdict"] == "worse") == ("If you acted" in str(unmarked["notes"])) == bool(kept)


def test_the_marks_may_come_with_the_outcomes_and_the_draw_stays_the_same(foldwise, tmp_path, listed):
    project, scored, rows = listed
    outcomes = write_csv(tmp_path / "outcomes.csv", rows[["id", "action", "left"]][::-1])
    found = foldwise("monitor", project, tmp_path / "new.csv", "--id id --json --outcomes", outcomes).json
    assert found["action"]["untouched"] == (rows.action == "leave untouched").sum()
    before = scored.read_bytes()
    foldwise("predict", project, tmp_path / "new.csv", "--worth-finding 10 --output", scored)
    assert scored.read_bytes() == before
    again = foldwise("predict", project, scored, "--worth-finding 10 --output", tmp_path / "again.csv")
    assert "already says" in again.err and "action (2)" not in pd.read_csv(tmp_path / "again.csv")


def test_a_check_needs_the_outcomes_of_the_untouched(foldwise, tmp_path, listed):
    project, _, rows = listed
    path = write_csv(tmp_path / "some.csv", rows.assign(left=rows.left.mask(rows.action == "leave untouched")))
    assert "Add the outcomes of the untouched rows" in foldwise("monitor", project, path).err
