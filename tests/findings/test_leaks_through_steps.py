import numpy as np
import pytest

from engine.base.errors import UserError
from engine.study.steps import Derivation, Filter, Step
from tests.support import codes_of, make_study, make_table, run_study, write_csv

RANDOM = np.random.default_rng(0)
SQFT, AGE = RANDOM.uniform(600, 3000, 300), RANDOM.uniform(0, 50, 300)
HOUSES = make_table({"sqft": SQFT, "age": AGE, "price": SQFT * (150 - AGE + RANDOM.normal(0, 25, 300))})
RATE = Step(derivation=Derivation("rate", "price/sqft", ("price", "sqft")))


def warning(result, code):
    return next(one for one in result.warnings if one.code == code)


@pytest.mark.parametrize(
    ("target", "steps"),
    [("rate", (RATE,)), ("logged", (RATE, Step(derivation=Derivation("logged", "LN(rate)", ("rate",)))))],
)
def test_a_target_made_of_inputs_is_a_leak(target, steps):
    leak = warning(
        run_study(HOUSES, make_study(target, "ridge", features="sqft,age,price", steps=steps)), "target-leak"
    )
    assert '"price"' in leak.message and "is computed as" in leak.message
    mended = run_study(HOUSES, leak.fixed)
    assert "target-leak" not in codes_of(mended) and "price" not in mended.study.input_columns


def test_an_input_made_of_other_inputs_is_none():
    steps = (Step(derivation=Derivation("wear", "age*sqft", ("age", "sqft"))),)
    assert "target-leak" not in codes_of(run_study(HOUSES, make_study("price", "ridge", steps=steps)))


@pytest.mark.parametrize(
    "steps", [(Step(filter=Filter("price", "<", "250000")),), (RATE, Step(filter=Filter("rate", ">", "110")))]
)
def test_a_filter_on_the_target_is_caught(steps):
    filtered = warning(run_study(HOUSES, make_study("price", "ridge", steps=steps)), "target-filtered")
    assert str(steps[-1]) in filtered.message and filtered.fixed.steps == steps[:-1]


@pytest.mark.parametrize(
    "condition", [Filter("age", "<", "30"), Filter("price", ">", "0"), Filter("price", "missing", keep=False)]
)
def test_a_filter_on_an_input_or_one_that_drops_nothing_is_fair(condition):
    assert "target-filtered" not in codes_of(
        run_study(HOUSES, make_study("price", "ridge", steps=(Step(filter=condition),)))
    )


def test_what_is_known_only_afterwards_is_left_out_with_whatever_is_made_of_it():
    steps = (Step(derivation=Derivation("wear", "age*sqft", ("age", "sqft"))),)
    result = run_study(HOUSES, make_study("price", "ridge", steps=steps, afterwards=("age",)))
    assert result.study.input_columns == ["sqft"]
    assert '"age" is not an input: it is known only afterwards.' in result.notes
    with pytest.raises(UserError, match="known only afterwards"):
        run_study(HOUSES, make_study("price", "ridge", features="sqft,wear", steps=steps, afterwards=("age",)))


@pytest.mark.parametrize("dates", [["closed", "opened"], ["opened", "closed"], ["born", "closed"]])
def test_a_join_from_the_future_is_seen_by_any_date_that_may_be_the_moment_of_predicting(foldwise, tmp_path, dates):
    start, ids = np.datetime64("2023-01-01"), np.arange(300)
    days = {"opened": start + ids, "closed": start + 900 + ids, "born": start - 9000 + ids}
    accounts = write_csv(tmp_path / "t.csv", {"id": ids, **{name: days[name] for name in dates}, "y": AGE})
    calls = write_csv(tmp_path / "calls.csv", {"id": ids[::2], "planned": start - 9500, "made": start + 30 + ids[::2]})
    found = foldwise(
        "validate", accounts, "--join", calls, "--on id --when-repeated count --target y --model ridge --json"
    ).json
    assert ("join-future" in [one["code"] for one in found["warnings"]]) == ("opened" in dates)
