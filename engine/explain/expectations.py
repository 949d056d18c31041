"""What happened against what was predicted, in groups of held-out rows."""

from dataclasses import dataclass

import numpy as np

from engine.findings.result import Result
from engine.findings.uncertainty.intervals import Interval
from engine.validation.scores import Outcome


@dataclass(frozen=True)
class Expectation:
    """Its averages are for each unit of exposure, if there is one."""

    slot: int
    rows: int
    size: float
    actual: float
    expected: float
    reach: float | None  # Of the 95% interval for the actual average, on each side.

    @property
    def difference(self) -> Interval:
        gap = self.actual - self.expected
        return Interval(gap) if self.reach is None else Interval(gap, gap - self.reach, gap + self.reach)

    @property
    def ratio(self) -> Interval:
        """For a target that is never below zero."""
        if self.expected <= 0:
            return Interval(None)
        ratio = self.actual / self.expected
        if self.reach is None:
            return Interval(ratio)
        return Interval(ratio, max(ratio - self.reach / self.expected, 0.0), ratio + self.reach / self.expected)


def expectations(result: Result, outcome: Outcome, slots: np.ndarray) -> list[Expectation]:
    """`slots` has a group for each tested row."""
    from scipy.special import stdtrit  # Deferred: it is slow to load.

    tested, weights = result.target.take(result.tested), result.tested_weights
    predicted, units = outcome.predictions[result.tested], 1.0 if tested.exposure is None else tested.exposure
    rows, sizes = np.bincount(slots), np.maximum(np.bincount(slots, weights * units), 1e-300)
    actual, expected = (np.bincount(slots, weights * line) / sizes for line in (tested.values, predicted))
    errors = weights * (tested.values - predicted - (actual - expected)[slots] * units)
    # Rows of one group or period share their luck, so their errors are summed first.
    parts = result.part_of_row[result.tested]
    cells, cell_of_row = np.unique(slots.astype(np.int64) * (parts.max() + 1) + parts, return_inverse=True)
    slot_of_cell = cells // (parts.max() + 1)
    counts = np.bincount(slot_of_cell)
    variances = np.bincount(slot_of_cell, np.bincount(cell_of_row, errors) ** 2) * counts / np.maximum(counts - 1, 1)
    # A few rows may happen to agree, or all be zero: they vary at least as much as rows like them do elsewhere.
    is_amount = tested.values.min() >= 0 and predicted.min() > 0
    spreads = weights**2 * units * ((predicted / units) ** (tested.power or 2) if is_amount else 1.0)
    floors = np.bincount(slots, spreads) * np.sum(errors**2) / spreads.sum()
    reaches = stdtrit(np.maximum(counts - 1, 1), 0.975) * np.sqrt(np.maximum(variances, floors)) / sizes
    figures = zip(rows.tolist(), sizes.tolist(), actual.tolist(), expected.tolist())
    return [
        Expectation(slot, *own, float(reaches[slot]) if counts[slot] > 1 else None)
        for slot, own in enumerate(figures)
        if rows[slot]
    ]


def bands_by_prediction(result: Result, outcome: Outcome, count: int) -> np.ndarray:
    """From the lowest predicted rate to the highest, with equal exposure or weight in each. Ties stay together."""
    tested = result.target.take(result.tested)
    rates = result.held_out(outcome).predicted / (1.0 if tested.exposure is None else tested.exposure)
    ties = np.unique(rates.astype(np.float32), return_inverse=True)[1]
    sizes = np.bincount(ties, tested.sizes)
    return np.minimum((count * (np.cumsum(sizes) - sizes / 2) / sizes.sum()).astype(int), count - 1)[ties]
