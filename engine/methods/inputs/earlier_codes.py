"""Cross-fitted codes as Foldwise made them up to 1.9, which is as scikit-learn's `TargetEncoder` does.

A project stores a forest or boosting only as its run, and must predict as it did when that is fitted again.
"""

import numpy as np

from engine.methods.scoring.sums import sum_by


def earlier_codes(
    levels: np.ndarray,
    size: int,
    targets: np.ndarray,
    weights: np.ndarray | None,
    fold_of_row: np.ndarray,
    smoothing: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Those of the training rows, and of the levels."""
    codes = np.tile(np.average(targets, 1, weights, keepdims=True), len(levels))
    for fold in np.unique(fold_of_row):
        inside, outside = np.flatnonzero(fold_of_row == fold), np.flatnonzero(fold_of_row != fold)
        if len(outside):
            own = None if weights is None else weights.take(outside)
            means = _smoothed_means(levels.take(outside), targets.take(outside, axis=1), own, size, smoothing)
            codes[:, inside] = means.take(levels.take(inside), axis=1)
    return codes, _smoothed_means(levels, targets, weights, size, smoothing)


def _smoothed_means(
    levels: np.ndarray, targets: np.ndarray, weights: np.ndarray | None, size: int, smoothing: float
) -> np.ndarray:
    counts, prior = np.bincount(levels, weights, size), np.average(targets, 1, weights, keepdims=True)

    def by_level(values: np.ndarray) -> np.ndarray:
        return sum_by(levels, values if weights is None else values * weights, size) / np.where(counts, counts, np.inf)

    means = by_level(targets)
    if smoothing:
        trust = counts / (counts + smoothing)
    else:
        evidence = np.average((targets - prior) ** 2, 1, weights, keepdims=True) * counts
        total = evidence + by_level((targets - means.take(levels, axis=1)) ** 2)
        trust = evidence / np.where(total > 0, total, np.inf)
    return trust * means + (1 - trust) * prior
