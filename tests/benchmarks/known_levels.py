"""Whether every encoder and model keeps its promise on later rows of known levels, from single ones to large ones."""

from functools import cache
from itertools import product
from types import SimpleNamespace

import numpy as np

from engine.methods.inputs.encoders import ENCODERS
from engine.methods.models.catalogue import MODELS
from engine.questions.assess.monitoring import monitor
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


def broken_promises(model, predicts, encoder):
    """A small sample may be lucky, so its promise is scaled by how the same rows fare with no category."""
    for name in SIZES:
        plain, coded = without_category(model, predicts, name), kept(model, predicts, name, "x,customer", encoder)
        if coded.growth > 1.15 * max(plain.growth, 1) or coded.auc_lost > 0.05 + max(plain.auc_lost, 0):
            yield f"{model} with {encoder} on {name}: {coded}"


if __name__ == "__main__":
    cases = list(product(FITTED, [*ENCODERS.names, "loo:smoothing=3"]))
    broken = [words for fitted, encoder in cases for words in broken_promises(*fitted, encoder)]
    print(*broken, f"{len(broken)} of {len(cases) * len(SIZES)} promises were broken.", sep="\n")
    raise SystemExit(bool(broken))
