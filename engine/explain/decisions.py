"""Acting on predicted probabilities: what each threshold flags, finds and costs. Every count is of weights."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.validation.scores import HeldOutRows


@dataclass(frozen=True)
class Flagging:
    """What flagging some of the rows gives."""

    found: float
    false_alarms: float
    missed: float
    cleared: float

    @classmethod
    def of(cls, rows: HeldOutRows, is_flagged: np.ndarray) -> "Flagging":
        cells = np.bincount(2 * rows.actual.astype(int) + is_flagged, rows.weights, 4).tolist()
        cleared, false_alarms, missed, found = (int(cell) if cell.is_integer() else cell for cell in cells)
        return cls(found, false_alarms, missed, cleared)

    @property
    def recall(self) -> float | None:
        return self.found / (self.found + self.missed) if self.found + self.missed else None

    @property
    def precision(self) -> float | None:
        return self.found / (self.found + self.false_alarms) if self.found + self.false_alarms else None


class Ranking:
    """Rows from the likeliest to the least. The arrays have a value for each distinct score, after one for none."""

    def __init__(self, rows: HeldOutRows) -> None:
        distinct, step_of_row = np.unique(-rows.predicted, return_inverse=True)
        self.step_of_row = step_of_row + 1
        self.thresholds = np.append(np.inf, -distinct)
        self.flagged = np.cumsum(np.bincount(self.step_of_row, rows.weights))
        self.found = np.cumsum(np.bincount(self.step_of_row, rows.actual * rows.weights))
        self.rows, self.positives = float(self.flagged[-1]), float(self.found[-1])

    @cached_property
    def recall(self) -> np.ndarray:
        return self.found / (self.positives or 1)

    @cached_property
    def false_alarm_rate(self) -> np.ndarray:
        return (self.flagged - self.found) / (self.rows - self.positives or 1)

    @cached_property
    def precision(self) -> np.ndarray:
        return np.append(self.found[1] / self.flagged[1], self.found[1:] / self.flagged[1:])

    def found_in_top(self, rows: np.ndarray | float) -> np.ndarray:
        """Rows that tie at the cut count in proportion."""
        return np.asarray(np.interp(rows, self.flagged, self.found))

    def lift(self, rows: np.ndarray | float) -> np.ndarray:
        return self.found_in_top(rows) / rows / ((self.positives or 1) / self.rows)

    def cheapest(self, extra_if_flagged: np.ndarray) -> float:
        """Of the thresholds that cost least, the one that flags fewest rows."""
        totals = np.cumsum(np.bincount(self.step_of_row, extra_if_flagged))
        return self._threshold(int(np.argmax(totals <= totals.min() + 1e-12 * np.abs(extra_if_flagged).sum())))

    def at_most(self, rows: int) -> float:
        """The lowest threshold that flags no more than this many rows."""
        return self._threshold(int(np.searchsorted(self.flagged, rows, side="right")) - 1)

    def _threshold(self, step: int) -> float:
        """The roundest that flags just the rows up to this step."""
        below = self.thresholds[step + 1] if step + 1 < len(self.thresholds) else -1.0
        top = self.thresholds[step] if step else 1.01
        rounded = (np.floor(top * 10**digits) / 10**digits for digits in range(2, 16))
        return float(next((value for value in rounded if below < value <= top), top))
