"""Splits of one split's training rows, by which settings are chosen. They keep groups whole and time in order."""

from dataclasses import replace

import numpy as np

from engine.methods.inputs.encoders import CROSS_FITTING_FOLDS
from engine.methods.models.blend.inner_tests import Sides
from engine.methods.splits.splitters import Forward, Split, inner_folds
from engine.planning.dataset import Dataset

INNER_FOLDS = 3


def inner_splits(dataset: Dataset, outer: Split) -> list[Split]:
    """None, if the training rows have too few times or groups."""
    if dataset.time_rank is None:
        sides = _apart(dataset.training(outer).folds(INNER_FOLDS))
    else:
        sides = _forward(dataset.time_rank, outer, INNER_FOLDS)
    return [replace(outer, train=outer.train[train], test=outer.train[test]) for train, test in sides]


def sides_to_choose_by(dataset: Dataset, outer: Split) -> Sides:
    """At least one split, as positions in the training rows. Those of a single time or group are dealt at random.

    Each fold is made of whole folds of the target encoder, so that its codes are as new to a fit as a new row's are.
    """
    rows, times = np.arange(len(outer.train)), dataset.time_rank
    in_order = [] if times is None else _forward(times, outer, min(INNER_FOLDS, len(np.unique(times[outer.train])) - 1))
    return (
        in_order
        or _apart(dataset.training(outer).folds(CROSS_FITTING_FOLDS) % INNER_FOLDS)
        or _apart(inner_folds(len(rows), None, CROSS_FITTING_FOLDS, outer.seed) % INNER_FOLDS)
        or [(rows, rows)]
    )


def _forward(time_rank: np.ndarray, outer: Split, folds: int) -> Sides:
    splits = Forward(len(outer.train), 0, np.unique(time_rank[outer.train], return_inverse=True)[1], folds)
    return [(split.train, split.test) for split in splits if len(split.train) and len(split.test)]


def _apart(folds: np.ndarray) -> Sides:
    sides = [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(INNER_FOLDS)]
    return [(train, test) for train, test in sides if len(train) and len(test)]
