"""What all the customers of a ledger came to at each tested date, and what was predicted for them."""

from dataclasses import dataclass

import numpy as np

from engine.tables.table import Table
from engine.validation.scores import Outcome, Scores


@dataclass(frozen=True, eq=False)
class Totals:
    dates: np.ndarray
    customers: np.ndarray
    actual: np.ndarray
    predicted: np.ndarray

    @property
    def misses(self) -> np.ndarray:
        """As shares, where there was anything to miss."""
        return self.predicted[self.actual != 0] / self.actual[self.actual != 0] - 1


def totals_by_date(table: Table, scores: Scores, outcome: Outcome) -> Totals:
    assert table.as_of_column
    rows = scores.held_out(outcome)
    dates, places = np.unique(table.as_of_column.values[scores.rows[scores.tested]], return_inverse=True)
    sums = (np.bincount(places, line * rows.weights) for line in (rows.actual, rows.predicted))
    return Totals(dates, np.bincount(places), *sums)
