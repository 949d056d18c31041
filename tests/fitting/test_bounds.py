"""No prediction runs away on an odd row, and yet a trend goes on."""

import numpy as np
import pandas as pd
import pytest

from engine.study.choices import Scheme
from engine.use.scoring import score
from tests.support import make_study, make_table, run_study, write_csv
from tests.use.models import chosen

RANDOM = np.random.default_rng(0)
SIZE, OTHER = RANDOM.uniform(1, 5, (2, 300))
COSTS = {"size": SIZE, "other": OTHER, "y": RANDOM.gamma(8, np.exp(0.6 * SIZE) / 8)}
MODELS = ["ridge", "lasso", "linear", "poisson", "gamma", "tweedie", "blend"]


@pytest.mark.parametrize("model", MODELS)
def test_a_row_far_outside_training_is_bounded_marked_and_explained(foldwise, tmp_path, model):
    project, out = tmp_path / "p.foldwise", tmp_path / "out.csv"
    foldwise("validate", write_csv(tmp_path / "t.csv", COSTS), f"--target y --model {model} --folds 3 --save", project)
    new = write_csv(tmp_path / "new.csv", {"size": [3, 1e9, -1e9, 3], "other": [3, 3, 3, 1e12]})
    assert foldwise("predict", project, new, "--contributions --output", out).status == 0
    rows = pd.read_csv(out)
    assert rows.predicted.abs().max() <= 2 * COSTS["y"].max() and rows.predicted_high.max() < 10 * COSTS["y"].max()
    assert rows.predicted[1] > rows.predicted[0] > rows.predicted[2]
    assert rows.outside_range.notna().tolist() == [False, True, True, True]
    np.testing.assert_allclose(rows.filter(like="contribution_").sum(axis=1), rows.predicted, rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("scheme", ["kfold", "loo"])
def test_one_odd_row_gives_no_candidate_twice_the_baselines_error(scheme):
    odd = {name: values[:60] for name, values in COSTS.items()} | {"size": np.r_[5e4, SIZE[1:60]]}
    result = run_study(make_table(odd), make_study("y", "ridge poisson gamma tweedie", scheme=Scheme(scheme)))
    assert max(one.estimate("rmse") for one in result.outcomes) < 2 * result.baseline.estimate("rmse")


@pytest.mark.parametrize("model", ["ridge", "poisson", "blend"])
@pytest.mark.parametrize("as_dates", [True, False])
def test_a_trend_goes_on_into_later_dates_but_not_without_end(model, as_dates):
    def rows(days):
        time = np.datetime64("2020-01-01") + days if as_dates else days
        return {"day": time, "y": 100 * np.exp(days / 1500) if model == "poisson" else 100 + days / 2}

    known, later = rows(np.arange(300)), rows(np.array([450, 600, 60_000]))
    known["y"] = known["y"] + RANDOM.normal(0, 0.5, 300)
    predicted = score(chosen(known, model, "day", scheme=Scheme("time", 3, time="day")), make_table(later)).predicted
    assert predicted[:2] == pytest.approx(later["y"][:2], rel=0.03) and predicted[2] < 10 * known["y"].max()


def test_a_count_is_never_predicted_below_zero():
    counts = {"size": SIZE, "y": np.random.default_rng(1).poisson(np.exp(1.5 * SIZE - 5))}
    assert score(chosen(counts, "ridge"), make_table({"size": [1.0, 1.1]})).predicted.tolist() == [0, 0]
