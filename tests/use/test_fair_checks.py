"""A check sets like against like."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import poisson

from engine.questions.assess.monitoring import monitor
from engine.use.scoring import score
from tests.support import DATA, SAMPLES, make_table, write_csv
from tests.use.models import chosen

HOUSES = pd.read_csv(SAMPLES / "sacramento.csv")


@pytest.fixture
def checked(foldwise, tmp_path):
    def check(old, study, new, *flags, saving="--save"):
        project = tmp_path / "p.foldwise"
        old, new = (
            write_csv(tmp_path / name, one) if isinstance(one, pd.DataFrame) else one
            for name, one in (("old.csv", old), ("new.csv", new))
        )
        assert foldwise("validate", old, "--model ridge --scheme kfold", study, saving, project).status == 0
        return foldwise("monitor", project, new, "--json", *flags)

    return check


def codes(found):
    return [warning["code"] for warning in found["warnings"]]


@pytest.mark.parametrize(
    ("steps", "kept"),
    [
        ("--where sqft<1500", "sqft < 1500"),
        ("--where type=Residential --where baths<3 --features sqft", "type == 'Residential' and baths < 3"),
        ("--derive room=sqft/beds --where room<450 --features sqft,zip", "sqft / beds < 450"),
        ("--where price<250000", "price < 250000"),
    ],
)
@pytest.mark.parametrize("saving", ["--save", "--save-model"])
def test_the_studys_filters_are_applied(checked, steps, kept, saving):
    found = checked(HOUSES[::2], f"--target price {steps}", HOUSES[1::2], saving=saving).json
    assert (found["verdict"], found["outcomes"], found["shifted"]) == ("as-expected", len(HOUSES[1::2].query(kept)), [])


def test_a_filter_that_cannot_be_applied_or_leaves_nothing_is_named(checked):
    study = "--target price --features sqft --where beds<4"
    assert "not-filtered" in codes(checked(HOUSES[::2], study, HOUSES[1::2].drop(columns="beds")).json)
    refused = checked(HOUSES[::2], study, HOUSES.query("beds > 3"))
    assert refused.status == 2 and "beds < 4" in refused.err


def test_a_filter_on_an_outcome_is_applied_in_the_file_of_outcomes(checked, tmp_path):
    later = HOUSES[1::2].assign(id=range(len(HOUSES) // 2))
    outcomes = "--id id --outcomes", write_csv(tmp_path / "sold.csv", later[["id", "price"]][::-1])
    found = checked(HOUSES[::2], "--target price --where price<250000", later.drop(columns="price"), *outcomes).json
    assert found["outcomes"] == (later.price < 250000).sum()


def test_one_wild_outcome_hides_no_decay(checked):
    found = checked(DATA / "costs-train.csv", "--target cost", DATA / "costs-later-one-wild-outcome.csv").json
    assert found["verdict"] == "worse" and "wild-outcomes" in codes(found)


@pytest.mark.parametrize(("spread", "lean", "expected"), [(1, 0, "as-expected"), (1.5, 0, "worse"), (1, 0.5, "worse")])
@pytest.mark.parametrize("wild", [0, 1e3, 1e9])
def test_a_wild_outcome_changes_no_verdict(spread, lean, expected, wild):
    x, noise, new_x, new_noise = np.random.default_rng(1).normal(size=(4, 500))
    later = {"x": new_x, "y": 2 * new_x + lean + spread * new_noise + wild * (np.arange(500) == 3)}
    found = monitor(score(chosen({"x": x, "y": 2 * x + noise}, "ridge"), make_table(later)), None, None, "2025-01-01")
    assert found.check.verdict == expected


@pytest.mark.parametrize("saving", ["--save", "--save-model"])
def test_a_file_without_the_weights_is_set_against_the_test_without_them(checked, saving):
    study = "--target spend --weight survey_weight"
    found = checked(DATA / "survey-train.csv", study, DATA / "survey-later-no-weights.csv", saving=saving).json
    assert found["verdict"] == "as-expected" and found["promised"]["mae"]["estimate"] == pytest.approx(4, abs=0.5)


@pytest.mark.parametrize(("rate", "rows"), [(3, 150), (3, 2000), (0.15, 3000)])
def test_a_range_grows_with_the_exposure(rate, rows):
    random = np.random.default_rng(0)
    years = random.uniform(0.1, 1, rows)
    claims = random.poisson(rate * years) if rate > 1 else 1 * (random.random(rows) < rate * years)
    model = chosen({"x": random.normal(size=rows), "years": years, "y": claims}, "poisson", "x", exposure="years")
    fleets = np.array([5, 40, 400])
    scored = score(model, make_table({"x": np.zeros(3), "years": fleets}))
    low, high = scored.limits
    held = poisson.cdf(high, rate * fleets) - poisson.cdf(np.ceil(low) - 1, rate * fleets)
    assert (held > 0.9).all() and (high - low < 4 * np.ptp(poisson.interval(0.95, rate * fleets), axis=0)).all()
    assert [warning.values["columns"] for warning in scored.warnings] == [["years"]]


def test_predicting_the_training_file_is_warned_of(foldwise, tmp_path):
    project = tmp_path / "p.foldwise"
    foldwise("validate", DATA / "costs-train.csv", "--target cost --model ridge --save", project)
    found = foldwise("predict", project, DATA / "costs-train.csv", "--json --output", tmp_path / "out.csv").json
    assert codes(found) == ["training-file"]
