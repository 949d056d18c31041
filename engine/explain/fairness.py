"""How a cut-off treats the groups of any column."""

from dataclasses import dataclass

import numpy as np

from engine.findings.intervals import Interval, share_interval


@dataclass(frozen=True)
class Group:
    label: str
    rows: int
    flag_rate: Interval
    recall: Interval
    false_alarm_rate: Interval


def compare_groups(
    slots: np.ndarray, labels: list[str], is_positive: np.ndarray, is_flagged: np.ndarray, fewest_rows: int
) -> list[Group]:
    """`slots` is each row's place among the labels."""
    counts = np.bincount(4 * slots + 2 * is_positive.astype(int) + is_flagged, minlength=4 * len(labels)).reshape(-1, 4)
    groups = []
    for label, (cleared, false_alarms, missed, found) in zip(labels, counts.tolist()):
        if (rows := cleared + false_alarms + missed + found) >= fewest_rows:
            shares = (found + false_alarms, rows), (found, found + missed), (false_alarms, false_alarms + cleared)
            groups.append(Group(label, rows, *(share_interval(*share) for share in shares)))
    return groups
