"""The difference between treated and untreated rows, with its 95% interval."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

Line = np.ndarray | float


@dataclass(frozen=True)
class Gap:
    estimate: float
    low: float
    high: float

    @classmethod
    def around(cls, estimate: float, error: float, freedom: float) -> "Gap":
        reach = float(reach_of(freedom) * error)
        return cls(float(estimate), float(estimate) - reach, float(estimate) + reach)

    @property
    def is_clear(self) -> bool:
        """Whether the interval leaves out zero."""
        return self.low > 0 or self.high < 0

    @property
    def clearance(self) -> float:
        """How far the interval is from zero."""
        return max(self.low, -self.high, 0.0)

    def holds(self, value: float) -> bool:
        return self.low <= value <= self.high

    def scaled(self, factor: float, added: float = 0.0) -> "Gap":
        low, high = sorted(factor * limit + added for limit in (self.low, self.high))
        return Gap(factor * self.estimate + added, low, high)


def reach_of(freedom: float) -> float:
    """In standard errors, by Student's t."""
    return float(stdtrit(max(freedom, 1), 0.975))


@dataclass(frozen=True, eq=False)
class Arms:
    """Rows of which some were treated."""

    outcomes: np.ndarray  # For classes, 1 in the class of interest.
    is_treated: np.ndarray
    weights: np.ndarray
    units: np.ndarray  # Rows that are not independent share a number.
    is_share: bool

    def mean(self, values: np.ndarray, rows: np.ndarray) -> float:
        return float(np.average(values[rows], weights=self.weights[rows]))

    @property
    def treated_share(self) -> float:
        return float(np.average(self.is_treated, weights=self.weights))

    def unit_counts(self, rows: np.ndarray | bool = True) -> tuple[int, int]:
        """Of the untreated, and of the treated."""
        untreated, treated = (len(np.unique(self.units[rows & arm])) for arm in (~self.is_treated, self.is_treated))
        return untreated, treated

    def gap(self, balancing: Line = 1.0, untreated: Line = 0.0, treated: Line = 0.0, among: Line = 1.0) -> Gap:
        """As it comes, the plain difference. With its arguments, the doubly robust one.

        `balancing` weights each arm to be like the rows that are meant, which are weighted by `among`. `untreated` and
        `treated` are each row's predictions.
        """
        count = int(self.units.max()) + 1
        meant = self.weights * among / np.sum(self.weights * among)
        estimate = float(np.sum(meant * (treated - untreated)))
        pulls = np.bincount(self.units, meant * (treated - untreated - estimate), count)
        spreads, freedoms, unseen = [], [], 0.0
        for side, arm, predicted in ((1, self.is_treated, treated), (-1, ~self.is_treated, untreated)):
            shares, misses = self.weights * balancing * arm, self.outcomes - predicted
            shares /= shares.sum()
            estimate += side * (lean := float(shares @ misses))
            sizes = np.bincount(self.units, shares, count)
            # A unit that carries much of its arm draws the mean to itself, and so hides its own error.
            pulls += side * np.bincount(self.units, shares * (misses - lean), count) / np.sqrt(1 - sizes.clip(0, 0.99))
            spreads.append(sizes @ sizes)
            freedoms.append(max(spreads[-1] ** 2 / np.sum(sizes**4) - 1, 1))
            unseen += self.is_share * (shares @ shares) ** 2  # One more row of a rare class.
        freedom = sum(spreads) ** 2 / sum(spread**2 / own for spread, own in zip(spreads, freedoms))
        units = len(np.unique(self.units[np.broadcast_to(np.greater(balancing, 0), self.units.shape)]))
        return Gap.around(estimate, float(np.sqrt(pulls @ pulls + unseen)), min(float(freedom), units - 1))
