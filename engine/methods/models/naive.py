"""The forecast that needs no model."""

from collections.abc import Sequence

import numpy as np

from engine.methods.scoring.sums import ratio, sum_by
from engine.methods.splits.splitters import Split
from engine.study.choices import Candidate

AS_BEFORE = "Same as in the last"


def rule_words(rule: Candidate) -> str:
    """What one does to follow a naive forecast."""
    return f"{'expecting' if rule.name.startswith(AS_BEFORE) else 'repeating'} the {rule.name.lower()}"


def last_known(
    lines: np.ndarray, sizes: np.ndarray, times: np.ndarray, split: Split, groupings: Sequence[np.ndarray] = ()
) -> np.ndarray:
    """For each tested row, the mean at the latest time of its group, such as its store or its place in the season.

    It takes the last grouping in which training has met the row's group, and otherwise all the rows.
    """
    predicted = np.zeros_like(lines[split.test])
    for groups in (np.zeros(len(times), int), *groupings):
        size, trained, tested = int(groups.max()) + 1, groups[split.train], groups[split.test]
        latest = np.full(size, -1)
        np.maximum.at(latest, trained, times[split.train])
        rows = split.train[times[split.train] == latest[trained]]
        counts = np.bincount(groups[rows], sizes[rows], size)
        means = ratio(sum_by(groups[rows], lines[rows].T * sizes[rows], size), counts).T
        is_met = counts[tested] > 0
        predicted[is_met] = means[tested[is_met]]
    return predicted
