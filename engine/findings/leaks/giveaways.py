"""Inputs that give the target away on their own."""

from collections.abc import Callable

import numpy as np

from engine.methods.measures import explained, ranks_of, spread_sample
from engine.methods.tasks import Target
from engine.tables.table import Column


def find_giveaways(columns: list[Column], rows: np.ndarray, target: Target) -> list[str]:
    """The columns that predict the target almost perfectly on their own."""
    sample = spread_sample(len(rows))
    if len(sample) < 12:
        return []
    sample = sample[np.argsort(target.values[sample])]
    lines, follows = target.lines(sample), _FOLLOWS[target.task.predicts]
    return [column.name for column in columns if _gives_away(column, column.values[rows[sample]], lines, follows)]


def _gives_away(column: Column, values: np.ndarray, lines: np.ndarray, follows: Callable[..., bool]) -> bool:
    """The rows are in the target's order."""
    if column.levels is not None:
        return explained(values + 1, lines) >= 0.97
    known = ~np.isnan(values)
    if not known.all() and explained(known.astype(int), lines) >= 0.97:
        return True  # Such as a leaving date, which only those who left have.
    return known.sum() >= max(12, len(values) / 2) and follows(values[known], lines[:, known])


def _sorts_the_classes(values: np.ndarray, lines: np.ndarray) -> bool:
    """Whether, in the order of these values, the classes fall into a few unbroken runs."""
    tie, classes = np.unique(values, return_inverse=True)[1], lines.argmax(axis=0)
    counts = np.zeros((tie.max() + 1, len(lines)))
    np.add.at(counts, (tie, classes), 1)
    changes = np.count_nonzero(np.diff(counts.argmax(axis=1))) + (counts.sum(axis=1) - counts.max(axis=1)).sum()
    minority = len(classes) - np.bincount(classes).max()
    return bool(minority >= 5 and changes <= len(lines) - 1 + 0.02 * minority)


def _sorts_the_numbers(values: np.ndarray, lines: np.ndarray) -> bool:
    if _goes_both_ways(values):  # Far quicker than ranking.
        return False
    ranks = ranks_of(values)
    return bool(ranks.std() > 0 and lines[0].std() > 0 and np.corrcoef(ranks, lines[0])[0, 1] ** 2 >= 0.98)


def _goes_both_ways(values: np.ndarray) -> bool:
    """Whether, between rows a quarter of the way apart, it often rises and often falls."""
    earlier, later = values[: -(len(values) // 4)], values[len(values) // 4 :]
    return bool(min(np.count_nonzero(later > earlier), np.count_nonzero(later < earlier)) > 0.1 * len(later))


_FOLLOWS = {"numbers": _sorts_the_numbers, "classes": _sorts_the_classes}
