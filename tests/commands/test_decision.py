"""One cut-off, on every page and in every export."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from engine.projects.archive import open_project
from engine.study.choices import Study
from tests.support import mixed_columns, write_csv


@pytest.fixture
def decide(foldwise, tmp_path):
    columns = mixed_columns(600, classes=2)
    path = write_csv(tmp_path / "t.csv", columns | {"loan": 10.0 + columns["t"]})

    def run(*flags):
        study = "--target y --positive class1 --features x,z --model logistic --json --predictions", tmp_path / "p.csv"
        decision = foldwise("validate", path, *study, *flags).json["decision"]
        rows = pd.read_csv(tmp_path / "p.csv")
        return decision, rows.assign(real=rows.y == "class1", flagged=rows.predicted == "class1")

    return run


def test_the_cut_off_holds_everywhere_and_belongs_to_its_target(decide, tmp_path):
    decision, rows = decide("--threshold 0.2 --report", tmp_path / "r.html", "--save", tmp_path / "p.foldwise")
    assert (rows.flagged == (rows.probability_class1 >= 0.2)).all() and set(rows.cut_off) == {0.2}
    recall, page = metrics.recall_score(rows.real, rows.flagged), (tmp_path / "r.html").read_text(encoding="utf-8")
    assert decision["metrics"]["recall"]["estimate"] == pytest.approx(recall)
    assert decision["metrics"]["recall"]["low"] < recall < decision["metrics"]["recall"]["high"]
    assert f"<b>{recall:.0%}</b> of the rows of" in page and "from a chance of 20%" in page
    project = open_project(tmp_path / "p.foldwise")
    thresholds = [
        project.presentation.decision(study).threshold for study in (project.study, Study("small", positive="c1"))
    ]
    assert thresholds == [0.2, None]


def test_the_cheapest_cut_off_with_a_cost_from_a_column(decide):
    decision, rows = decide("--miss-column loan --miss-cost 0.5 --false-alarm-cost 3 --cheapest")

    def cost(is_flagged):
        return (0.5 * rows.loan * (rows.real & ~is_flagged) + 3 * (~rows.real & is_flagged)).sum()

    least = min(cost(rows.probability_class1 >= chance) for chance in rows.probability_class1)
    assert decision["chosen"]["cost"] == pytest.approx(cost(rows.flagged)) == pytest.approx(least)
    assert (decision["cost_of_none"], decision["cost_of_all"]) == (cost(rows.real & False), cost(rows.real | True))
    assert 0 < decision["saving"]["estimate"] < decision["cost_of_all"] - least


def test_acting_on_a_number_of_rows_and_the_groups_of_a_column_that_is_no_input(decide):
    decision, rows = decide("--act-on 200 --compare-groups small")
    assert rows.flagged.sum() == 200 and len(decision["groups"]) == 3
    for group in decision["groups"]:
        own = rows[rows.small == group["group"]]
        for name, flags in (("flag_rate", own), ("recall", own[own.real]), ("false_alarm_rate", own[~own.real])):
            limits = binomtest(int(flags.flagged.sum()), len(flags)).proportion_ci(method="wilson")
            np.testing.assert_allclose(list(group[name].values()), [flags.flagged.mean(), *limits], atol=1e-4)


@pytest.mark.parametrize("classes", [2, 3, 4])
@pytest.mark.parametrize("threshold", [None, 0.2, 0.5])
@pytest.mark.sampled(4)
def test_one_cut_off_holds_in_the_json_the_predictions_and_the_promise(foldwise, tmp_path, classes, threshold):
    columns = pd.DataFrame(mixed_columns(900, classes=classes))
    old, new = write_csv(tmp_path / "t.csv", columns[:600]), write_csv(tmp_path / "new.csv", columns[600:])
    project, alone, out = (tmp_path / name for name in ("p.foldwise", "m.foldwise", "out.csv"))
    flags = "--target y --positive class1 --features x,z --model logistic --scheme kfold --json"
    flags += f" --threshold {threshold}" * bool(threshold)
    found = foldwise("validate", old, flags, "--save", project, "--save-model", alone, "--predictions", out).json
    held_out = pd.read_csv(out)
    foldwise("predict", project, new, "--output", out)
    for rows in (held_out, pd.read_csv(out)):
        is_likeliest = "probability_" + rows.predicted == rows.filter(like="probability_").idxmax(axis=1)
        obeys = (
            is_likeliest
            if threshold is None
            else (rows.predicted == "class1") == (rows.probability_class1 >= threshold)
        )
        assert obeys.all() and "predicted_at_cut_off" not in rows
    is_real, is_flagged = held_out.y == "class1", held_out.predicted == "class1"
    expected = {"accuracy": metrics.accuracy_score(held_out.y, held_out.predicted)}
    expected |= {"recall": metrics.recall_score(is_real, is_flagged)}
    promises = [foldwise("monitor", one, new, "--json").json["promised"] for one in (project, alone)]
    for shown in (found["candidates"][0]["metrics"], found["decision"]["metrics"], *promises):
        assert {name: shown[name]["estimate"] for name in expected} == pytest.approx(expected)
    assert found["decision"]["chosen"]["found"] == (is_real & is_flagged).sum()
    assert f"{expected['accuracy']:.1%}" in found["headline"] and '"class1"' in found["headline"]


def test_a_check_at_another_cut_off_is_promised_what_the_test_gives_there(foldwise, decide, tmp_path):
    project, alone = tmp_path / "p.foldwise", tmp_path / "m.foldwise"
    _, rows = decide("--save", project, "--save-model", alone)
    new = write_csv(tmp_path / "new.csv", mixed_columns(200, seed=1, classes=2))
    promised = [foldwise("monitor", one, new, "--threshold 0.3 --json").json["promised"] for one in (project, alone)]
    assert promised[0]["recall"]["estimate"] == pytest.approx((rows.probability_class1[rows.real] >= 0.3).mean())
    assert promised[1]["recall"]["estimate"] is None and promised[1]["auc"] == promised[0]["auc"]
