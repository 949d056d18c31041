"""How a cut-off treats the groups of any column."""

from dataclasses import dataclass

import numpy as np

from engine.findings.uncertainty.intervals import Interval, share_interval
from engine.validation.scores import HeldOutRows


@dataclass(frozen=True)
class Group:
    label: str
    rows: int
    flag_rate: Interval
    recall: Interval
    false_alarm_rate: Interval


def compare_groups(
    slots: np.ndarray, labels: list[str], rows: HeldOutRows, is_flagged: np.ndarray, fewest_rows: int
) -> list[Group]:
    """`slots` is each row's place among the labels."""

    def flagged_among(counts: np.ndarray) -> list[Interval]:
        weights = rows.weights * counts
        flagged, sizes, squares = (
            np.bincount(slots, one, len(labels)) for one in (weights * is_flagged, weights, weights**2)
        )
        sums = zip(flagged.tolist(), sizes.tolist(), squares.tolist())
        return [share_interval(own / size, size**2 / square) if size else Interval(None) for own, size, square in sums]

    counts = np.bincount(slots, minlength=len(labels)).tolist()
    groups = map(Group, labels, counts, *map(flagged_among, (np.ones(len(slots)), rows.actual, 1 - rows.actual)))
    return [group for group in groups if group.rows >= fewest_rows]
