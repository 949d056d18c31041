"""The encoders' arithmetic, on categories that are already numbered."""

import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.methods.inputs.earlier_codes import earlier_codes
from engine.methods.inputs.encoders import ENCODERS
from engine.methods.scoring.sums import sum_by
from engine.methods.splits.splitters import inner_folds
from engine.study.choices import Choice

SMOOTHING_LIMITS = 1e-3, 100.0  # Of an estimated one.


@dataclass(frozen=True)
class Training:
    """A split's training rows, as the encoders see them."""

    targets: np.ndarray  # One line for a number or two classes, else one for each class; a column for each row.
    seed: int
    copies: np.ndarray | None = None  # How often each row is in a bootstrap sample.
    units: np.ndarray | None = None  # Rows that inner folds must keep together share a number.
    min_level: int = 0  # Levels with fewer rows are merged.
    weights: np.ndarray | None = None  # With a mean of 1.
    lone: np.ndarray | None = None  # For each level of one category, whether it counts as unseen.
    is_earlier: bool = False  # See `earlier_codes.py`.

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
    if encoder.name == "target" and training.is_earlier:
        folds, targets = training.folds(settings["folds"]), training.targets - training.origin
        own, of_levels = earlier_codes(levels, size, targets, training.weights, folds, settings["smoothing"])
        return Codes(own + training.origin, of_levels + training.origin)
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
    """Every fold is pulled towards the one prior: the mean of the other folds would move against a row's own target."""
    fold_of_row, weights = training.folds(folds), training.weights
    weighted = training.centred if weights is None else training.centred * weights
    pull = smoothing or estimated_smoothing(levels, size, training)

    def shrunk_means(rows: np.ndarray) -> np.ndarray:
        counts = np.bincount(levels.take(rows), None if weights is None else weights.take(rows), size)
        return training.prior + sum_by(levels.take(rows), weighted.take(rows, axis=1), size) / (counts + pull)

    codes = np.empty(weighted.shape)
    for fold in range(folds):
        inside = np.flatnonzero(fold_of_row == fold)
        codes[:, inside] = shrunk_means(np.flatnonzero(fold_of_row != fold)).take(levels.take(inside), axis=1)
    return Codes(codes, shrunk_means(np.arange(len(levels))))


def estimated_smoothing(levels: np.ndarray, size: int, training: Training) -> np.ndarray:
    """For each line, the variance within levels over that between them, by analysis of variance.

    It is pooled over the levels, because the rows of a tiny one agree by chance, and a single row always does.
    """
    rows, weights, centred = len(levels), training.weights, training.centred
    weighted = centred if weights is None else centred * weights
    counts = np.bincount(levels, weights, size)
    seen, distinct = np.count_nonzero(counts), rows if training.copies is None else round(np.sum(1 / training.copies))
    if not 1 < seen < distinct:
        return np.full((len(centred), 1), SMOOTHING_LIMITS[1])
    explained = _divide(sum_by(levels, weighted, size) ** 2, counts).sum(axis=1)
    noise = (np.einsum("ij,ij->i", centred, weighted) - explained) / (distinct - seen)
    between = (explained - (seen - 1) * noise) / (rows - counts @ counts / rows)
    pull = np.divide(noise * distinct / rows, between, np.full(len(centred), np.inf), where=between > 0)
    return np.clip(pull, SMOOTHING_LIMITS[0], SMOOTHING_LIMITS[1])[:, None]


def merge_rare(levels: np.ndarray, size: int, training: Training) -> np.ndarray:
    """New numbers for the levels, in which lone ones and those with too few training rows share the last one."""
    common = np.bincount(levels, minlength=size) >= max(training.min_level, 1)
    if training.lone is not None:
        common &= ~training.lone
    return np.where(common, np.cumsum(common) - 1, common.sum())
