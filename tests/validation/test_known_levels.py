"""Later rows of the levels that a model has met score no worse than its test promised."""

import numpy as np
import pytest

from engine.methods.inputs.codes import Training, estimated_smoothing, fit_codes
from engine.study.choices import Choice
from tests.benchmarks.known_levels import broken_promises


@pytest.mark.parametrize(
    ("model", "predicts", "encoder"),
    [("ridge", "numbers", "onehot"), ("tree", "classes", "auto"), ("knn", "classes", "target")],
)
def test_a_model_keeps_its_promise_from_single_levels_to_large_ones(model, predicts, encoder):
    assert list(broken_promises(model, predicts, encoder)) == []


def test_a_level_that_no_other_fold_has_gets_the_same_code_in_every_fold():
    targets = np.random.default_rng(0).random((1, 500))
    codes = fit_codes(Choice("target"), "customer", np.arange(500), 501, Training(targets, seed=0))
    assert np.unique(codes.of_training_rows).tolist() == [targets.mean()]


def test_the_smoothing_is_the_ratio_of_a_mixed_models_variances():
    from statsmodels.regression.mixed_linear_model import MixedLM

    random, levels = np.random.default_rng(0), np.arange(600) // 6
    target = 0.5 * random.normal(size=100)[levels] + random.normal(size=600)
    peer = MixedLM(target, np.ones(600), levels).fit()
    found = estimated_smoothing(levels, 100, Training(target[None], seed=0))
    assert found.item() == pytest.approx(peer.scale / peer.cov_re.item(), rel=1e-3)
