"""Each check on a table where it must fire, and on a like one where it must stay quiet."""

import numpy as np
import pytest

from engine.study.choices import Scheme
from engine.tables.reader import read_table
from tests.support import SAMPLES, codes_of, labels, make_study, make_table, run_study

RANDOM = np.random.default_rng(0)
X, NOISE, OTHER = RANDOM.normal(size=(3, 300))
Y = X + NOISE
ROW = np.arange(300)
SUBJECT = ROW // 5


def run(columns, models="ridge", encoders="", features="", scheme=None):
    return run_study(
        make_table({"x": X, "y": Y} | columns),
        make_study("y", models, encoders, features, scheme=scheme or Scheme("kfold", 5)),
    )


def classes(share):
    return np.where(np.quantile(Y, 1 - share) < Y, "yes", "no")


CASES = {
    "a multiple": (
        "target-leak",
        {"columns": {"tax": 0.2 * Y + 0.002 * OTHER}},
        {"columns": {"tax": 0.2 * Y + 0.1 * OTHER}},
    ),
    "a relabelling": (
        "target-leak",
        {"columns": {"y": classes(0.3), "status": np.char.add(classes(0.3), "!")}, "models": "logistic"},
        {"columns": {"y": classes(0.3), "status": classes(0.5)}, "models": "logistic"},
    ),
    "a threshold": (
        "target-leak",
        {"columns": {"y": classes(0.3), "score": Y}, "models": "logistic"},
        {"columns": {"y": classes(0.3), "score": Y + OTHER}, "models": "logistic"},
    ),
    "a telling gap": (
        "target-leak",
        {"columns": {"y": classes(0.3), "left": np.where(classes(0.3) == "yes", OTHER, np.nan)}, "models": "logistic"},
        {"columns": {"y": classes(0.3), "left": np.where(ROW % 3, OTHER, np.nan)}, "models": "logistic"},
    ),
    "a sum": (
        "target-leak",
        {"columns": {"fee": NOISE}},
        {"columns": {"fee": NOISE + 0.5 * OTHER}},
    ),
    "a product": (
        "target-leak",
        {"columns": {"x": np.exp(X), "price": np.exp(NOISE), "y": np.exp(Y), "other": OTHER}},
        {"columns": {"x": np.exp(X), "price": np.exp(NOISE + 0.5 * OTHER), "y": np.exp(Y)}},
    ),
    "three parts": (
        "target-leak",
        {"columns": {"fee": NOISE, "refund": OTHER, "y": Y - OTHER}},
        {"columns": {"fee": NOISE, "y": Y - OTHER}},
    ),
    "a long tail": ("heavy-tail", {"columns": {"y": np.exp(Y)}}, {"columns": {}}),
    "a matter of size": (
        "mostly-size",
        {"columns": {"holders": np.exp(X), "y": np.exp(X + 0.1 * NOISE)}},
        {"columns": {"holders": np.exp(X), "y": np.exp(NOISE)}},
    ),
    "copies": (
        "duplicate-rows",
        {"columns": {"x": X[ROW % 250], "y": Y[ROW % 250], "id": ROW}},
        {"columns": {"x": X.round(), "y": Y.round()}},
    ),
    "copies kept together": (
        "duplicate-rows",
        {"columns": {"x": X[SUBJECT], "y": Y[SUBJECT], "g": SUBJECT}, "scheme": Scheme("loo")},
        {"columns": {"x": X[SUBJECT], "y": Y[SUBJECT], "g": SUBJECT}, "scheme": Scheme("group", group="g")},
    ),
    "subjects": (
        "grouped-rows",
        {"columns": {"patient": SUBJECT, "y": Y + 2 * OTHER[SUBJECT]}},
        {"columns": {"patient": SUBJECT}},
    ),
    "unnamed subjects": (
        "grouped-rows",
        {"columns": {"plot": labels(SUBJECT), "y": Y + 4 * OTHER[SUBJECT]}},
        {"columns": {"plot": labels(SUBJECT)}},
    ),
    "drift": (
        "time-order",
        {"columns": {"year": 1990 + ROW // 10, "y": Y + ROW / 60}},
        {"columns": {"year": 1990 + ROW // 10}},
    ),
    "a tree": (
        "loo-leak",
        {"columns": {"c": labels(ROW % 6)}, "models": "tree", "encoders": "loo"},
        {"columns": {"c": labels(ROW % 6)}, "models": "tree", "encoders": "target"},
    ),
    "an almost constant column": (
        "loo-leak",
        {"columns": {"c": labels(ROW == 7)}, "encoders": "loo", "scheme": Scheme("loo")},
        {"columns": {"c": labels(ROW % 30), "y": Y + OTHER[ROW % 30]}, "encoders": "loo", "scheme": Scheme("loo")},
    ),
    "rare": (
        "rare-class",
        {"columns": {"y": classes(0.01)}, "models": "logistic"},
        {"columns": {"y": classes(0.1)}, "models": "logistic"},
    ),
    "lopsided": (
        "imbalance",
        {"columns": {"y": classes(0.1)}, "models": "logistic"},
        {"columns": {"y": classes(0.4)}, "models": "logistic"},
    ),
    "noise": ("no-better-than-baseline", {"columns": {"y": OTHER}}, {"columns": {}}),
    "an outlier": ("unstable", {"columns": {"y": Y + 200 * (ROW == 9)}}, {"columns": {}}),
    "strangers": ("unseen-categories", {"columns": {"c": labels(ROW % 200)}}, {"columns": {"c": labels(ROW % 20)}}),
    "many": (
        "winner-optimistic",
        {"columns": {}, "models": "linear ridge lasso tree knn"},
        {"columns": {}, "models": "linear ridge"},
    ),
    "few rows": ("rough-interval", {"columns": {"x": X[:40], "y": Y[:40]}}, {"columns": {}}),
    "pooled": (
        "pooled-auc",
        {"columns": {"y": classes(0.4)}, "models": "baseline", "scheme": Scheme("loo")},
        {"columns": {"y": classes(0.4)}, "models": "baseline"},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_it_fires_with_a_remedy(case):
    code, fires, _ = CASES[case]
    warning = next(warning for warning in run(**fires).warnings if warning.code == code)
    assert warning.message.endswith(".") and warning.remedy.endswith(".")


@pytest.mark.parametrize("case", CASES)
def test_it_stays_quiet(case):
    code, _, quiet = CASES[case]
    assert code not in codes_of(run(**quiet))


@pytest.mark.parametrize("case", ["a multiple", "a product", "subjects", "drift"])
def test_the_one_click_fix_ends_the_warning(case):
    code, fires, _ = CASES[case]
    fixed = next(warning.fixed for warning in run(**fires).warnings if warning.code == code)
    assert code not in codes_of(run_study(make_table({"x": X, "y": Y} | fires["columns"]), fixed))


def test_no_fix_is_offered_that_would_leave_no_input():
    assert [(one.code, one.fixed) for one in run({"fee": NOISE}).warnings] == [("target-leak", None)]


@pytest.mark.parametrize(
    ("case", "scheme"), [("subjects", "kfold"), ("drift", "time"), ("noise", "kfold"), ("lopsided", "stratified")]
)
def test_the_advice_is_the_default(case, scheme):
    table = make_table({"x": X, "y": Y} | CASES[case][1]["columns"])
    assert run_study(table, make_study("y", "tree")).study.scheme.name == scheme


@pytest.mark.parametrize(
    ("sample", "target", "model", "expected"),
    [("sacramento", "price", "ridge", ["heavy-tail"]), ("churn", "churn", "tree", ["imbalance"])],
)
def test_real_tables_raise_no_false_alarm(sample, target, model, expected):
    assert codes_of(run_study(read_table(SAMPLES / f"{sample}.csv"), make_study(target, model))) == expected
