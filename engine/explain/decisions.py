"""Acting on predicted probabilities: what each threshold flags, finds and costs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Flagging:
    """What flagging the rows at or above a threshold gives."""

    threshold: float
    found: int
    false_alarms: int
    missed: int
    cleared: int

    @property
    def recall(self) -> float | None:
        return self.found / (self.found + self.missed) if self.found + self.missed else None

    @property
    def precision(self) -> float | None:
        return self.found / (self.found + self.false_alarms) if self.found + self.false_alarms else None

    @property
    def accuracy(self) -> float:
        return (self.found + self.cleared) / (self.found + self.cleared + self.missed + self.false_alarms)


class Ranking:
    """Rows from the likeliest to the least. The arrays have a value for each distinct score, after one for none."""

    def __init__(self, is_positive: np.ndarray, scores: np.ndarray) -> None:
        distinct, step_of_row = np.unique(-scores, return_inverse=True)
        self.step_of_row = step_of_row + 1
        self.thresholds = np.append(np.inf, -distinct)
        self.flagged = np.cumsum(np.bincount(self.step_of_row))
        self.found = np.cumsum(np.bincount(self.step_of_row, is_positive)).round().astype(int)
        self._is_positive = is_positive
        self.rows, self.positives = len(scores), int(self.found[-1])

    @cached_property
    def recall(self) -> np.ndarray:
        return self.found / max(self.positives, 1)

    @cached_property
    def false_alarm_rate(self) -> np.ndarray:
        return (self.flagged - self.found) / max(self.rows - self.positives, 1)

    @cached_property
    def precision(self) -> np.ndarray:
        return np.append(self.found[1] / self.flagged[1], self.found[1:] / self.flagged[1:])

    def found_in_top(self, rows: np.ndarray | int) -> np.ndarray:
        """Rows that tie at the cut count in proportion."""
        return np.asarray(np.interp(rows, self.flagged, self.found))

    def lift(self, rows: np.ndarray | int) -> np.ndarray:
        return self.found_in_top(rows) / rows / (max(self.positives, 1) / self.rows)

    def at(self, threshold: float) -> Flagging:
        step = int(np.searchsorted(-self.thresholds, -threshold, side="right")) - 1
        found, false_alarms = int(self.found[step]), int(self.flagged[step] - self.found[step])
        cleared = self.rows - self.positives - false_alarms
        return Flagging(threshold, found, false_alarms, missed=self.positives - found, cleared=cleared)

    def cheapest(self, miss: np.ndarray | float, false_alarm: np.ndarray | float) -> Flagging:
        """Of the thresholds that cost least, the one that flags fewest rows. A cost may differ from row to row."""
        if_flagged = np.where(self._is_positive, -miss, false_alarm)
        totals = np.cumsum(np.bincount(self.step_of_row, if_flagged))
        return self._at_step(int(np.argmax(totals <= totals.min() + 1e-12 * np.abs(if_flagged).sum())))

    def at_most(self, rows: int) -> Flagging:
        """The lowest threshold that flags no more than this many rows."""
        return self._at_step(int(np.searchsorted(self.flagged, rows, side="right")) - 1)

    def _at_step(self, step: int) -> Flagging:
        """With the roundest threshold that flags just these rows."""
        below = self.thresholds[step + 1] if step + 1 < len(self.thresholds) else -1.0
        top = self.thresholds[step] if step else 1.01
        rounded = (np.floor(top * 10**digits) / 10**digits for digits in range(2, 16))
        return self.at(float(next((value for value in rounded if below < value <= top), top)))
