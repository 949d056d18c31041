import numpy as np
import pytest
from sklearn import metrics

from engine.methods.scoring.metrics import METRICS
from engine.methods.scoring.sums import each
from engine.methods.tasks import Classes, Numbers, Target


def scores(target, actual, predicted):
    target = Target(actual, target.task)
    return {metric.name: target.score(metric.name, slice(None), predicted) for metric in target.task.metrics()}


def sample(classes, seed=0):
    random = np.random.default_rng(seed)
    if not classes:
        actual, predicted = random.uniform(5, 15, (2, 60))
        return Target(actual, Numbers()), actual, predicted
    weights = random.integers(0, 6, (60, classes)) + np.eye(classes)[0] / 2  # Ties, and certain mistakes.
    actual = random.integers(classes, size=60)
    return Target(actual, Classes(tuple("abcd"[:classes]), 1)), actual, weights / weights.sum(axis=1, keepdims=True)


def test_numbers_against_scikit_learn():
    target, actual, predicted = sample(0)
    assert scores(target, actual, predicted) == pytest.approx(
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
    target, actual, predicted = sample(classes, seed)
    guessed, chances = predicted.argmax(axis=1), predicted[:, 1] if classes == 2 else predicted
    assert scores(target, actual, predicted) == pytest.approx(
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
    target, actual, predicted = sample(2)
    terms = target.terms(slice(None), predicted, np.arange(60) // 20)
    expected = [metrics.roc_auc_score(actual[rows], predicted[rows, 1]) for rows in np.split(np.arange(60), 3)]
    by_split = each(terms, lambda values: np.add.reduceat(values, [0, 20, 40], axis=-1, dtype=float))
    assert METRICS["auc"].score(by_split, 1) == pytest.approx(expected)


def test_undefined_figures_are_nan():
    assert np.isnan(scores(Target(np.array([0, 0.6]), Numbers()), np.full(3, 0.1), np.ones(3))["r2"])
    assert np.isnan(scores(Target(np.arange(3.0), Numbers()), np.arange(3.0), np.ones(3))["mape"])
    assert np.isnan(scores(sample(2)[0], np.zeros(3, int), np.full((3, 2), 0.5))["auc"])


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_the_no_information_rate_is_the_loss_over_all_pairs(classes):
    target, actual, predicted = sample(classes)
    paired = scores(target, np.tile(actual, 60), np.repeat(predicted, 60, axis=0))
    unrelated = target.task.unrelated_scores(target.held_out(slice(None), predicted))
    assert unrelated == pytest.approx({name: paired[name] for name in unrelated})


def test_632_plus_by_hand():
    weight = 0.632 / (1 - 0.368 * 0.5)
    assert METRICS["mae"].bootstrap_estimates(3, 1, 5) == pytest.approx((0.368 + 0.632 * 3, (1 - weight) + weight * 3))
    assert METRICS["accuracy"].bootstrap_estimates(0.5, 1, 0.5) == pytest.approx((0.684, 0.5))
    assert METRICS["rmse"].bootstrap_estimates(2, 2, 5) == pytest.approx((2, 2))
