"""Later rows of the levels that a model has met score no worse than its test promised."""

import numpy as np
import pytest

from engine.methods.codes import Training, estimated_smoothing, fit_codes
from engine.methods.encoders import ENCODERS
from engine.methods.models import MODELS
from engine.study import Choice
from engine.use.monitoring import monitor
from engine.use.scoring import score
from tests.support import labels, make_table
from tests.use.models import chosen

ROWS = 480
SIZES = {
    "all single": np.arange(ROWS),
    "a few pairs": np.r_[np.arange(ROWS - 10), np.arange(10)],
    "single or large": np.r_[np.arange(ROWS // 2), -1 - np.arange(ROWS // 2) % 6],
    "pairs": np.arange(ROWS) // 2,
    "all large": np.arange(ROWS) % 16,
}
_QUICKER = {"forest": "forest:n_estimators=15", "boosting": "boosting:max_iter=15"}
FITTED = [
    (_QUICKER.get(model.name, model.name), "classes" if "classes" in model.estimators else "numbers")
    for model in MODELS
    if not model.is_constant and "series" not in model.estimators
] + [("blend", "numbers")]


def rows_of(levels, predicts, seed, spread):
    """Each level has an effect of its own, of this spread."""
    effects = spread * np.random.default_rng(99).normal(size=2 * ROWS)[levels]
    x, noise = np.random.default_rng(seed).normal(size=(2, len(levels)))
    y = x + effects + noise
    return {"x": x, "customer": labels(levels), "y": 10 + y if predicts == "numbers" else labels(y > 0)}


@pytest.mark.parametrize("encoder", [*ENCODERS.names, "loo:smoothing=3"])
@pytest.mark.parametrize(("model", "predicts"), FITTED)
def test_every_encoder_and_model_keeps_its_promise_from_single_levels_to_large_ones(model, predicts, encoder):
    for number, (name, levels) in enumerate(SIZES.items()):
        spread = 0.6 * (number % 2)
        fitted = chosen(rows_of(levels, predicts, number, spread), model, "x,customer", encoder)
        later = make_table(rows_of(np.tile(levels, 4), predicts, 50 + number, spread))
        found = monitor(score(fitted, later), None, None, "2025-01-01")
        assert found.metrics[fitted.card.task.watched].estimate <= fitted.card.promise.loss.high, name
        if predicts == "classes":
            assert found.metrics["auc"].estimate >= fitted.card.intervals["auc"].low, name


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
