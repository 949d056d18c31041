"""The ways in which a wide table is fitted, against the plain ones."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, Ridge

from engine.fitting import preparation
from engine.fitting.fit import Fitter
from engine.methods.models.least_squares import solve
from engine.planning.making import make_plan
from engine.study.choices import Scheme
from tests.support import labels, make_study, make_table


@pytest.mark.parametrize("penalty", [0, 1e-9, 1, 300])
def test_more_columns_than_rows(penalty):
    inputs = np.random.default_rng(0).normal(size=(20, 91))
    inputs -= inputs.mean(axis=0)
    inputs, target = inputs[:, 1:], inputs[:, 0]
    peer = Ridge(penalty, solver="svd") if penalty else LinearRegression()
    found = solve(inputs, lambda: pytest.fail("The columns' products are not needed"), target, penalty)
    assert found == pytest.approx(peer.fit(inputs, target).coef_, abs=1e-8)


def test_many_small_categories_give_ridge_the_same_predictions_dense_and_sparse(monkeypatch):
    random = np.random.default_rng(0)
    columns = {f"c{number}": labels(random.integers(10, size=900)) for number in range(65)}
    table = make_table(columns | {"x": random.integers(2, size=900), "y": random.normal(size=900)})
    plan = make_plan(table, make_study("y", "ridge", scheme=Scheme("holdout")))

    def predictions(is_sparse):
        fitter = Fitter(plan.dataset, plan.splits[0])
        predictor = fitter.fit(plan.recipe(plan.candidates[0]))
        assert bool(predictor.preparation.sparse) == is_sparse
        return fitter.predict(predictor, fitter.split.test)

    dense = predictions(is_sparse=False)
    monkeypatch.setattr(preparation, "WIDEST_DENSE", 10)
    assert predictions(is_sparse=True) == pytest.approx(dense, abs=1e-6)
