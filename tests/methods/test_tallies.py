import numpy as np
import pytest
from sklearn import metrics

from engine.methods.tallies import ClassScorer, NumberScorer, bootstrap_estimates


def scores(scorer, actual, predicted):
    return scorer.scores(scorer.terms(actual, predicted, np.zeros(len(actual), int)).sum(axis=1))


def sample(classes, seed=0):
    random = np.random.default_rng(seed)
    if not classes:
        return NumberScorer(10, True), *random.uniform(5, 15, (2, 60))
    weights = random.integers(0, 6, (60, classes)) + np.eye(classes)[0] / 2  # Ties, and certain mistakes.
    return ClassScorer(classes, 1), random.integers(classes, size=60), weights / weights.sum(axis=1, keepdims=True)


def test_numbers_against_scikit_learn():
    scorer, actual, predicted = sample(0)
    assert scores(scorer, actual, predicted) == pytest.approx(
        {
            "rmse": metrics.root_mean_squared_error(actual, predicted),
            "mae": metrics.mean_absolute_error(actual, predicted),
            "mean_error": np.mean(predicted - actual),
            "r2": metrics.r2_score(actual, predicted),
            "mape": metrics.mean_absolute_percentage_error(actual, predicted),
            "within_10": np.mean(np.abs(predicted / actual - 1) <= 0.1),
            "within_20": np.mean(np.abs(predicted / actual - 1) <= 0.2),
        }
    )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("classes", [2, 4])
def test_classes_against_scikit_learn(classes, seed):
    scorer, actual, predicted = sample(classes, seed)
    guessed, chances = predicted.argmax(axis=1), predicted[:, 1] if classes == 2 else predicted
    assert scores(scorer, actual, predicted) == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(actual, guessed),
            "recall": metrics.recall_score(actual == 1, guessed == 1),
            "precision": metrics.precision_score(actual == 1, guessed == 1),
            "balanced_accuracy": metrics.balanced_accuracy_score(actual, guessed),
            "f1": metrics.f1_score(actual, guessed, average="binary" if classes == 2 else "macro"),
            "mcc": metrics.matthews_corrcoef(actual, guessed),
            "auc": metrics.roc_auc_score(actual, chances, multi_class="ovr"),
            "log_loss": metrics.log_loss(actual, predicted),
            "brier": metrics.brier_score_loss(actual, chances),
        }
    )


def test_auc_compares_rows_only_within_their_split():
    scorer, actual, predicted = sample(2)
    terms = scorer.terms(actual, predicted, np.arange(60) // 20)
    expected = [metrics.roc_auc_score(actual[rows], predicted[rows, 1]) for rows in np.split(np.arange(60), 3)]
    assert scorer.scores(terms.reshape(len(terms), 3, 20).sum(axis=2))["auc"] == pytest.approx(expected)


def test_undefined_figures_are_nan():
    assert np.isnan(scores(NumberScorer(0.3, False), np.full(3, 0.1), np.ones(3))["r2"])
    assert np.isnan(scores(NumberScorer(0, False), np.arange(3.0), np.ones(3))["mape"])
    assert np.isnan(scores(ClassScorer(2, 1), np.zeros(3, int), np.full((3, 2), 0.5))["auc"])


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_the_no_information_rate_is_the_loss_over_all_pairs(classes):
    scorer, actual, predicted = sample(classes)
    paired = scores(scorer, np.tile(actual, 60), np.repeat(predicted, 60, axis=0))
    unrelated = scorer.unrelated_losses(actual, predicted)
    assert unrelated == pytest.approx({name: paired[name] for name in unrelated})


def test_632_plus_by_hand():
    weight = 0.632 / (1 - 0.368 * 0.5)
    assert bootstrap_estimates("mae", 3, 1, 5) == pytest.approx((0.368 + 0.632 * 3, (1 - weight) + weight * 3))
    assert bootstrap_estimates("accuracy", 0.5, 1, 0.5) == pytest.approx((0.684, 0.5))
    assert bootstrap_estimates("rmse", 2, 2, 5) == pytest.approx((2, 2))
