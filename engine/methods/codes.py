"""The encoders' arithmetic, on categories that are already numbered."""

import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.methods.encoders import ENCODERS
from engine.methods.splits import inner_folds
from engine.methods.sums import sum_by
from engine.study import Choice


@dataclass(frozen=True)
class Training:
    """A split's training rows, as the encoders see them."""

    targets: np.ndarray  # One line for a number or two classes, else one for each class; a column for each row.
    seed: int
    copies: np.ndarray | None = None  # How often each row is in a bootstrap sample.
    units: np.ndarray | None = None  # Rows that inner folds must keep together share a number.
    min_level: int = 0  # Levels with fewer rows are merged.
    weights: np.ndarray | None = None  # With a mean of 1.

    @cached_property
    def prior(self) -> np.ndarray:
        return np.average(self.targets, 1, self.weights, keepdims=True)

    @cached_property
    def centred(self) -> np.ndarray:
        return self.targets - self.prior

    @cached_property
    def origin(self) -> float:
        """What to take off the targets before summing. Only a large offset needs it, and without it 1/4 is exact."""
        prior = float(self.prior[0, 0])
        return prior if abs(prior) > 1e3 * np.ptp(self.targets[0, :100]) > 0 else 0.0

    def folds(self, count: int) -> np.ndarray:
        return inner_folds(self.targets.shape[1], self.units, count, self.seed)


@dataclass(frozen=True)
class Codes:
    """Each has a line for each output column."""

    of_training_rows: np.ndarray
    of_levels: np.ndarray  # What a new row gets.


def fit_codes(encoder: Choice, name: str, levels: np.ndarray, size: int, training: Training) -> Codes:
    """Encode the training rows' `levels`, which are below `size`. One-hot needs no fitting and is not here."""
    settings = ENCODERS.settings(encoder)
    if encoder.name == "target":
        return _cross_fitted(levels, size, training, **settings)
    counts = np.bincount(levels, training.weights, size)
    if encoder.name == "loo":
        codes = _leave_one_out(levels, counts, training, settings["smoothing"])
        if not settings["sigma"]:
            return codes
        random = np.random.default_rng([training.seed, zlib.crc32(name.encode())])
        return Codes(codes.of_training_rows * random.normal(1, settings["sigma"], len(levels)), codes.of_levels)
    ranks = np.where(counts > 0, np.cumsum(counts > 0) - 1.0, -1)
    table = counts / len(levels) if encoder.name == "frequency" else ranks
    return Codes(table[None, levels], table[None])


def _divide(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Zero where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.inf)


def _leave_one_out(levels: np.ndarray, counts: np.ndarray, training: Training, smoothing: float) -> Codes:
    origin, copies = training.origin, training.copies
    targets, prior = training.targets - origin if origin else training.targets, training.prior - origin
    weights = training.weights
    weighted = targets if weights is None else targets * weights
    sums = sum_by(levels, weighted, len(counts)) + smoothing * prior
    rows = counts
    if copies is not None or weights is not None:
        rows = np.bincount(levels, None if copies is None else 1 / copies, len(counts)).round()
    codes = sums.take(levels, axis=1)
    codes -= weighted if copies is None else weighted * copies
    own = (1.0 if copies is None else copies) * (1.0 if weights is None else weights)
    others = (counts + smoothing).take(levels) - own
    if (rows == 1).any():
        alone = np.flatnonzero((rows == 1).take(levels))
        codes[:, alone], others[alone] = prior, 1
    codes /= others
    table = np.where(rows > (0 if smoothing else 1), _divide(sums, counts + smoothing), prior)
    return Codes(codes + origin if origin else codes, table + origin)


def _cross_fitted(levels: np.ndarray, size: int, training: Training, smoothing: float, folds: int) -> Codes:
    fold_of_row, targets = training.folds(folds), training.targets - training.origin
    codes = np.tile(training.prior - training.origin, len(levels))
    for fold in range(folds):
        inside, outside = np.flatnonzero(fold_of_row == fold), np.flatnonzero(fold_of_row != fold)
        if len(inside) and len(outside):
            weights = None if training.weights is None else training.weights.take(outside)
            means = _smoothed_means(levels.take(outside), targets.take(outside, axis=1), weights, size, smoothing)
            codes[:, inside] = means.take(levels.take(inside), axis=1)
    of_levels = _smoothed_means(levels, targets, training.weights, size, smoothing)
    return Codes(codes + training.origin, of_levels + training.origin)


def _smoothed_means(
    levels: np.ndarray, targets: np.ndarray, weights: np.ndarray | None, size: int, smoothing: float
) -> np.ndarray:
    counts, prior = np.bincount(levels, weights, size), np.average(targets, 1, weights, keepdims=True)

    def by_level(values: np.ndarray) -> np.ndarray:
        return _divide(sum_by(levels, values if weights is None else values * weights, size), counts)

    means = by_level(targets)
    if smoothing:
        trust = counts / (counts + smoothing)
    else:  # Empirical Bayes (Micci-Barreca, 2001): trust a mean by its count and by how little its rows vary.
        evidence = np.average((targets - prior) ** 2, 1, weights, keepdims=True) * counts
        trust = _divide(evidence, evidence + by_level((targets - means.take(levels, axis=1)) ** 2))
    return trust * means + (1 - trust) * prior


def merge_rare(levels: np.ndarray, size: int, fewest: int) -> np.ndarray:
    """New numbers for the levels, in which those with too few training rows share the last one."""
    common = np.bincount(levels, minlength=size) >= fewest
    return np.where(common, np.cumsum(common) - 1, common.sum())
