"""What a model remembers of each training column, in place of its rows."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from engine.methods.measures import spread_sample
from engine.tables.table import Column
from engine.tables.values.label_matching import match_levels

_MOST_LABELS = 30
_STEPS = 20


@dataclass(frozen=True)
class Reference:
    name: str
    rows: int
    missing: int
    typical: float | str | None  # The median, or the commonest label.
    span: tuple[float, float] | None = None
    edges: tuple[float, ...] = ()  # Of a number or a date: its twentieths.
    labels: tuple[str, ...] = ()  # Of a category: the commonest, in that order.
    counts: tuple[int, ...] = ()  # The rows up to each edge, or with each label.
    loners: int = 0  # Rows whose label no other has. About as large a share of new rows has an unseen one.
    weight: float = 0.0  # The model's share of leaning on it.

    @classmethod
    def of(cls, column: Column) -> "Reference":
        known, common = column.values[column.present], (column.name, len(column.values), column.missing)
        if not len(known) or column.kind == "text":  # What people wrote stays out of a model.
            return cls(*common, None)
        if column.levels is None:
            steps = np.quantile(
                known[spread_sample(len(known), 100_000)], np.arange(1, _STEPS) / _STEPS, method="lower"
            )
            edges = np.unique(steps)
            counts = tuple(_up_to(known, edges).tolist())
            return cls(*common, float(steps[_STEPS // 2 - 1]), column.span, tuple(edges.tolist()), counts=counts)
        sizes = np.bincount(known)
        top = np.argsort(-sizes, kind="stable")[: min(_MOST_LABELS, np.count_nonzero(sizes))]
        labels = tuple(column.levels.take(top).to_pylist())
        return cls(*common, labels[0], labels=labels, counts=tuple(sizes[top].tolist()), loners=int((sizes == 1).sum()))

    def as_numbers(self, column: Column) -> np.ndarray:
        """A number with its gaps filled; for a category, its label's place, then any other label, then a blank."""
        if column.levels is None:
            return np.nan_to_num(column.values, nan=float(self.typical or 0))
        places = match_levels(column.levels, pa.array(self.labels, pa.string()))
        return np.append(np.where(places < 0, len(self.labels), places), len(self.labels) + 1)[column.values]

    def counts_in(self, column: Column) -> np.ndarray:
        """What `counts` is for the training rows."""
        if column.levels is None:
            return _up_to(column.values[column.present], np.array(self.edges))
        return np.bincount(self.as_numbers(column), minlength=len(self.labels))[: len(self.labels)]


def _up_to(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    return np.cumsum(np.bincount(np.searchsorted(edges, values), minlength=len(edges)))[: len(edges)]
