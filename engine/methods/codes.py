"""The encoders' arithmetic, on categories that are already numbered."""

import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.methods.encoders import ENCODERS
from engine.methods.splits import inner_folds
from engine.study import Choice


@dataclass(frozen=True)
class Training:
    """A split's training rows, as the encoders see them."""

    targets: np.ndarray  # One line for a number or two classes, else one for each class; a column for each row.
    seed: int
    copies: np.ndarray | None = None  # How often each row is in a bootstrap sample.
    units: np.ndarray | None = None  # Rows that inner folds must keep together share a number.

    @cached_property
    def prior(self) -> np.ndarray:
        return self.targets.mean(axis=1, keepdims=True)

    @cached_property
    def centred(self) -> np.ndarray:
        """Sums of these keep their precision when the target has a large offset."""
        return self.targets - self.prior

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
    counts = np.bincount(levels, minlength=size)
    if encoder.name == "loo":
        codes = _leave_one_out(levels, counts, training, settings["smoothing"])
        if not settings["sigma"]:
            return codes
        random = np.random.default_rng([training.seed, zlib.crc32(name.encode())])
        return Codes(codes.of_training_rows * random.normal(1, settings["sigma"], len(levels)), codes.of_levels)
    table = counts / len(levels) if encoder.name == "frequency" else np.where(counts > 0, np.cumsum(counts > 0) - 1.0, -1)
    return Codes(table[None, levels], table[None])


def _sums(levels: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    return np.array([np.bincount(levels, line, size) for line in values])


def _reciprocal(values: np.ndarray) -> np.ndarray:
    """Zero where there is nothing to divide by, which leaves a centred code at the prior."""
    return np.divide(1.0, values, out=np.zeros(values.shape), where=values > 0)


def _leave_one_out(levels: np.ndarray, counts: np.ndarray, training: Training, smoothing: float) -> Codes:
    sums = _sums(levels, training.centred, len(counts))
    codes = sums.take(levels, axis=1)
    if training.copies is None:
        codes -= training.centred
        codes *= _reciprocal(counts - 1 + smoothing).take(levels)
        rows = counts
    else:
        codes -= training.centred * training.copies
        others = counts[levels] - training.copies
        codes *= _reciprocal(others + smoothing) * (others > 0)
        rows = np.bincount(levels, 1 / training.copies, len(counts)).round()
    codes += training.prior
    trusted = (rows > 1) | (smoothing > 0)
    return Codes(codes, training.prior + sums * _reciprocal(counts + smoothing) * trusted)


def _cross_fitted(levels: np.ndarray, size: int, training: Training, smoothing: float, folds: int) -> Codes:
    fold_of_row = training.folds(folds)
    codes = np.tile(training.prior, len(levels))
    for fold in range(folds):
        inside = fold_of_row == fold
        if inside.any() and not inside.all():
            means = _smoothed_means(levels[~inside], training.targets[:, ~inside], size, smoothing)
            codes[:, inside] = means[:, levels[inside]]
    return Codes(codes, _smoothed_means(levels, training.targets, size, smoothing))


def _smoothed_means(levels: np.ndarray, targets: np.ndarray, size: int, smoothing: float) -> np.ndarray:
    prior = targets.mean(axis=1, keepdims=True)
    centred = targets - prior
    counts = np.bincount(levels, minlength=size)
    means = _sums(levels, centred, size) * _reciprocal(counts)
    if smoothing:
        return prior + means * counts / (counts + smoothing)
    # Empirical Bayes (Micci-Barreca, 2001): trust a mean by its count and by how little its rows vary.
    within = _sums(levels, (centred - means.take(levels, axis=1)) ** 2, size) * _reciprocal(counts)
    evidence = np.mean(centred**2, axis=1, keepdims=True) * counts
    return prior + means * evidence * _reciprocal(evidence + within)


def merge_rare(levels: np.ndarray, size: int, fewest: int) -> np.ndarray:
    """New numbers for the levels, in which those with too few training rows share the last one."""
    common = np.bincount(levels, minlength=size) >= fewest
    return np.where(common, np.cumsum(common) - 1, common.sum())
