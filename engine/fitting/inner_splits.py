"""Splits of one split's training rows, by which settings are chosen. They keep groups whole and time in order."""

from dataclasses import replace

import numpy as np

from engine.methods.blend.inner_tests import Sides
from engine.methods.splits import Forward, Split, inner_folds
from engine.planning.dataset import Dataset

INNER_FOLDS = 3


def inner_splits(dataset: Dataset, outer: Split) -> list[Split]:
    """None, if the training rows have too few times or groups."""
    sides = _shuffled(dataset, outer) if dataset.time_rank is None else _forward(dataset.time_rank, outer, INNER_FOLDS)
    return [replace(outer, train=outer.train[train], test=outer.train[test]) for train, test in sides]


def sides_to_choose_by(dataset: Dataset, outer: Split) -> Sides:
    """At least one split, as positions in the training rows. Those of a single time or group are dealt at random."""
    rows, times = np.arange(len(outer.train)), dataset.time_rank
    in_order = [] if times is None else _forward(times, outer, min(INNER_FOLDS, len(np.unique(times[outer.train])) - 1))
    by_unit = in_order or _shuffled(dataset, outer)
    return by_unit or _apart(inner_folds(len(rows), None, INNER_FOLDS, outer.seed)) or [(rows, rows)]


def _forward(time_rank: np.ndarray, outer: Split, folds: int) -> Sides:
    splits = Forward(len(outer.train), 0, np.unique(time_rank[outer.train], return_inverse=True)[1], folds)
    return [(split.train, split.test) for split in splits if len(split.train) and len(split.test)]


def _shuffled(dataset: Dataset, outer: Split) -> Sides:
    return _apart(dataset.training(outer).folds(INNER_FOLDS))


def _apart(folds: np.ndarray) -> Sides:
    sides = [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(INNER_FOLDS)]
    return [(train, test) for train, test in sides if len(train) and len(test)]
