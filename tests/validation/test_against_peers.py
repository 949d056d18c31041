import numpy as np
import pandas as pd
import pytest
from category_encoders import CountEncoder
from mlxtend.evaluate import bootstrap_point632_score
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import PredefinedSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import OrdinalEncoder, TargetEncoder

from engine.methods.splits.splitters import inner_folds
from engine.planning.making import make_plan
from engine.study.choices import Scheme
from tests.peers import leave_one_out, one_hot, pipeline
from tests.support import labels, make_study, make_table, mixed_columns, run_study

CATEGORIES = ["small", "many"]


class CrossFitted(BaseEstimator):
    """scikit-learn's codes, fitted fold by fold, with the mean of all the training rows in place of each fold's."""

    def __init__(self, folds, smooth):
        self.folds, self.smooth = folds, smooth

    def fit_transform(self, inputs, target):
        self.encoder_ = TargetEncoder(target_type="continuous", smooth=self.smooth).fit(inputs, target)
        codes = np.empty(inputs.shape)
        for others, own in PredefinedSplit(self.folds).split():
            inner = clone(self.encoder_).fit(inputs.iloc[others], target.iloc[others])
            rows = inputs.iloc[own].apply(
                lambda cells, at=others: cells.map(inputs[cells.name].iloc[at].value_counts())
            )
            shift = (target.mean() - inner.target_mean_) * self.smooth / (rows.fillna(0) + self.smooth)
            codes[own] = inner.transform(inputs.iloc[own]) + shift
        return codes

    fit = fit_transform

    def transform(self, inputs):
        return self.encoder_.transform(inputs)


def peer_encoders(name, split):
    return {
        "loo": [leave_one_out(CATEGORIES)],
        "onehot": [one_hot(CATEGORIES)],
        "auto": [one_hot(["small"]), leave_one_out(["many"])],
        "target:smoothing=4": [(CrossFitted(inner_folds(len(split.train), None, 5, split.seed), 4), CATEGORIES)],
        "ordinal": [(OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1), CATEGORIES)],
        "frequency": [(CountEncoder(cols=CATEGORIES, normalize=True, handle_unknown=0), CATEGORIES)],
    }[name]


def assert_same_predictions(columns, model, peer, encoder, scheme, tolerance=1e-8):
    table, frame = make_table(columns), pd.DataFrame(columns)
    study = make_study("y", model, encoder, "x,z,small,many", scheme=scheme)
    result = run_study(table, study)
    assert result.recommended.error is None
    for index, split in enumerate(make_plan(table, study).splits):
        train, test = (frame.iloc[rows].reset_index(drop=True) for rows in (split.train, split.test))
        target = (train.y == result.classes[result.positive]).astype(int) if result.classes else train.y
        fitted = pipeline(peer, ["x", "z"], *peer_encoders(encoder, split)).fit(train, target)
        expected = fitted.predict_proba(test)[:, 1] if result.classes else fitted.predict(test)
        ours = (
            result.recommended.predictions[split.test, result.positive]
            if result.classes
            else result.recommended.predictions[split.test]
        )
        kept = result.first_split[split.test] == index
        np.testing.assert_allclose(ours[kept], expected[kept], rtol=0, atol=tolerance)


@pytest.mark.parametrize("encoder", ["loo", "onehot", "auto", "target:smoothing=4", "ordinal", "frequency"])
@pytest.mark.parametrize(("model", "peer"), [("linear", LinearRegression()), ("ridge:alpha=3", Ridge(alpha=3))])
def test_linear_models_with_every_encoder(model, peer, encoder):
    assert_same_predictions(mixed_columns(), model, peer, encoder, Scheme("kfold", 4))


@pytest.mark.parametrize(
    "scheme",
    [
        Scheme("loo"),
        Scheme("subsampling", repeats=4),
        Scheme("group", 3, group="g"),
        Scheme("time", 3, time="t"),
        Scheme("custom", fold_column="f"),
    ],
    ids=lambda scheme: scheme.name,
)
@pytest.mark.sampled(3)
def test_ridge_under_other_schemes(scheme):
    assert_same_predictions(mixed_columns(48), "ridge", Ridge(), "loo", scheme)


@pytest.mark.parametrize(
    ("model", "peer", "classes"),
    [
        ("lasso:alpha=0.05", Lasso(alpha=0.05), 0),
        ("knn", KNeighborsRegressor(), 0),
        ("logistic", LogisticRegression(max_iter=1000), 2),
        ("naive-bayes", GaussianNB(), 2),
    ],
)
def test_other_models(model, peer, classes):
    assert_same_predictions(mixed_columns(classes=classes), model, peer, "loo", Scheme("kfold", 4))


@pytest.mark.parametrize(("model", "peer"), [("linear", LinearRegression()), ("ridge", Ridge())])
def test_wide_one_hot_columns_are_sparse_and_give_the_same_predictions(model, peer):
    columns = mixed_columns(2000) | {"many": labels(np.arange(2000) % 700)}
    assert_same_predictions(columns, model, peer, "onehot", Scheme("holdout"))


def test_the_bootstrap_is_close_to_mlxtends():
    """It draws other samples, and corrects each one before averaging, so the two agree only roughly."""
    columns = mixed_columns(150)
    result = run_study(
        make_table(columns), make_study("y", "linear", features="x", scheme=Scheme("bootstrap", repeats=200))
    )
    for ours, theirs in (("out_of_bag", "oob"), ("632", ".632")):
        scores = bootstrap_point632_score(
            LinearRegression(), columns["x"][:, None], columns["y"], 200, theirs, mean_absolute_error, random_seed=0
        )
        assert result.recommended.scores["mae"].bootstrap[ours] == pytest.approx(scores.mean(), rel=0.015)
