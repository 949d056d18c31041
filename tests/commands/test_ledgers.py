"""From a ledger to a tested model, its predictions and a later check."""

import numpy as np
import pandas as pd
import pytest

from engine.study.choices import Study
from engine.study.steps import Step
from engine.tables.steps.history.choosing import history_of
from engine.workflow import plan_study
from tests.ledgers import ledger, table_of
from tests.support import write_csv

WHOLE = ledger(customers=300, days=240, refunds=True)
END = WHOLE.date.max() - pd.Timedelta(days=30)
HISTORY = "--history-of customer --history-date date --ahead 30"


@pytest.fixture
def files(tmp_path):
    frames = {"past": WHOLE[WHOLE.date <= END], "whole": WHOLE, "new": WHOLE[WHOLE.date > END]}
    return {name: write_csv(tmp_path / f"{name}.csv", frame) for name, frame in frames.items()}


def test_the_test_goes_forward_by_whole_customers_and_no_outcome_is_an_input():
    table = table_of(WHOLE)
    history = history_of(table, "customer", "date", 30)
    plan = plan_study(table, Study("next_any", steps=(Step(history=history),)))
    dates = plan.table.column("as of").values / 86_400
    assert plan.study.scheme.name == "time" and len(plan.splits) == 3
    assert all(dates[split.train].max() + 30 <= dates[split.test].min() for split in plan.splits)
    assert {"customer", "as of", *history.outcomes}.isdisjoint(plan.study.input_columns)
    assert plan.dataset.groups.max() + 1 == plan.table.column("customer").distinct


def test_a_model_predicts_from_the_ledgers_end_and_a_later_ledger_checks_it(foldwise, files, tmp_path):
    model, out = tmp_path / "m.foldwise", tmp_path / "out.csv"
    flags = "--target next_sum_amount --model ridge --json --save-model"
    reports = ["--report", tmp_path / "r.xlsx", "--report", tmp_path / "r.pptx"]
    found = foldwise("validate", files["past"], HISTORY, reports, flags, model).json
    (naive,), errors = found["naive"], []
    for back in (1, 2, 3):
        day = (WHOLE.date - END).dt.days + 30 * back
        sums = WHOLE.amount.groupby([(day - 1) // 30, WHOLE.customer]).sum().unstack(0).fillna(0)
        errors += list((sums[0] - sums[-1])[WHOLE.customer[(day <= 0) & (WHOLE.amount >= 0)].unique()])
    assert naive["metrics"]["rmse"]["estimate"] == pytest.approx(np.sqrt(np.mean(np.square(errors))))

    told = foldwise("predict", model, files["past"], "--json --output", out).json
    rows, past = pd.read_csv(out), WHOLE[(WHOLE.date <= END) & (WHOLE.amount >= 0)]
    assert sorted(rows.customer) == sorted(past.customer.unique()) and set(rows["as of"]) == {str(END.date())}
    assert rows["rank"].is_monotonic_increasing and rows.predicted.is_monotonic_decreasing
    assert told["total"] == pytest.approx(rows.predicted.sum()) and not any(name.startswith("next_") for name in rows)
    assert "training-file" not in [warning["code"] for warning in told["warnings"]]

    actual = WHOLE[WHOLE.date > END].groupby("customer").amount.sum().reindex(rows.customer, fill_value=0).to_numpy()
    check = foldwise("monitor", model, files["whole"], "--json").json
    assert check["metrics"]["mae"]["estimate"] == pytest.approx(np.abs(rows.predicted - actual).mean())
    assert check["verdict"] == "as-expected"
    early = foldwise("monitor", model, files["past"], "--json").json
    assert early["verdict"] == "no-outcomes" and str(WHOLE.date.max().date()) in early["notes"][-1]
    assert "lacks the customers' past" in foldwise("predict", model, files["new"], "--output", out).err


def test_a_project_joins_a_second_ledger_and_runs_again_on_a_later_one(foldwise, files, tmp_path):
    calls, project = (
        write_csv(tmp_path / "calls.csv", ledger(3, 300, 240)[["customer", "date"]]),
        tmp_path / "p.foldwise",
    )
    flags = "--on customer --target next_any --model logistic --json --save"
    first = foldwise("validate", files["past"], HISTORY, "--join", calls, flags, project).json
    assert "join-future" not in [warning["code"] for warning in first["warnings"]]
    assert foldwise("run", project, "--json --data", files["whole"]).json["rows"] > first["rows"]
    assert foldwise("predict", project, files["whole"], "--output", tmp_path / "out.csv").status == 0
    assert pd.read_csv(tmp_path / "out.csv")["calls, last 30 days"].sum() > 0
