"""Later rows of the levels that a model has met score no worse than its test promised."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from engine.methods.inputs.codes import Training, estimated_smoothing, fit_codes
from engine.methods.inputs.encoders import ENCODERS
from engine.methods.models.catalogue import MODELS
from engine.study.choices import Choice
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


def kept(model, predicts, name, features, encoder=""):
    """The later rows' loss over the promised one, and how much AUC they lack."""
    levels, number = SIZES[name], list(SIZES).index(name)
    spread = 0.6 * (number % 2)
    fitted = chosen(rows_of(levels, predicts, 10 + number, spread), model, features, encoder)
    later = make_table(rows_of(np.tile(levels, 4), predicts, 50 + number, spread))
    found, promised = monitor(score(fitted, later), None, None, "2025-01-01").metrics, fitted.card.intervals
    loss = fitted.card.task.watched
    auc_lost = promised["auc"].estimate - found["auc"].estimate if predicts == "classes" else 0
    is_useless = predicts == "classes" and promised[loss].low > 0.25  # Its chances tested worse than a coin's.
    growth = 1 if is_useless else found[loss].estimate / promised[loss].estimate
    return SimpleNamespace(growth=growth, auc_lost=auc_lost)


@cache
def without_category(model, predicts, name):
    return kept(model, predicts, name, "x")


@pytest.mark.parametrize("encoder", [*ENCODERS.names, "loo:smoothing=3"])
@pytest.mark.parametrize(("model", "predicts"), FITTED)
def test_every_encoder_and_model_keeps_its_promise_from_single_levels_to_large_ones(model, predicts, encoder):
    """A small sample may be lucky, so its promise is scaled by how the same rows fare with no category."""
    for name in SIZES:
        plain, coded = without_category(model, predicts, name), kept(model, predicts, name, "x,customer", encoder)
        assert coded.growth <= 1.15 * max(plain.growth, 1), name
        assert coded.auc_lost <= 0.05 + max(plain.auc_lost, 0), name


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
