"""The inputs as plain lines of numbers, made without the target, to compare groups by."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.methods.inputs.plain import BLANK
from engine.tables.table import Column, Table

_MOST_LEVELS, _MOST_CELLS = 30, 40_000_000
_FEWEST_ROWS = 5  # A rarer label says nothing, and may name a person.
_WILDEST = 5.0  # Spreads from the mean.


@dataclass(frozen=True, eq=False)
class Lines:
    names: list[tuple[str, str]]  # Each one's column, and its label unless it is the number itself.
    scores: np.ndarray  # In spreads from the mean, with a row for each row of the table.

    @classmethod
    def of(cls, table: Table, names: Sequence[str], rows: np.ndarray) -> "Lines":
        """Scaled by these rows."""
        columns = [column for column in map(table.column, names) if column.kind != "text"]
        levels = int(np.clip(_MOST_CELLS // (len(table) * len(columns) + 1), 2, _MOST_LEVELS))
        found, scores = [], []
        for column in columns:
            for label in _labels(column, rows, levels):
                values = line_of(column, label)
                if len(known := values[rows][~np.isnan(values[rows])]) and np.ptp(known):
                    found.append((column.name, label))
                    score = np.nan_to_num((values - known.mean()) / known.std()).astype(np.float32)
                    scores.append(score if label else score.clip(-_WILDEST, _WILDEST))
        return cls(found, np.reshape(scores, (len(scores), len(table))).T)


def _labels(column: Column, rows: np.ndarray, most: int) -> Iterator[str]:
    if column.levels is None:
        yield ""
    else:
        counts = np.bincount(column.values[rows] + 1)[1:]
        common = np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts))]
        common = common[len(common) == 2 :]  # One of two labels says it all.
        yield from (column.labels[code] for code in common[counts[common] >= _FEWEST_ROWS].tolist())
    if column.missing:
        yield BLANK


def line_of(column: Column, label: str) -> np.ndarray:
    """In the column's own units, or 1 and 0 for a label."""
    if label == BLANK and label not in column.labels:
        return (~column.present).astype(float)
    return (column.values == column.labels.index(label)).astype(float) if label else column.values


def mean_of(table: Table, name: tuple[str, str], rows: np.ndarray, weights: np.ndarray) -> float:
    """Of those rows of the table that have a value; of the whole table if none has."""
    whole = line_of(table.column(name[0]), name[1])
    is_known = ~np.isnan(whole[rows])
    return float(np.average(whole[rows][is_known], weights=weights[is_known]) if is_known.any() else np.nanmean(whole))
