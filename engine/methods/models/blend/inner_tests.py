"""The tests inside the training rows, by which the automatic model makes every choice."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

Sides = list[tuple[np.ndarray, np.ndarray]]  # The rising positions of the rows that train, and of those that test.


@dataclass(frozen=True)
class InnerTests:
    """Each part is fitted once for each split and last on all the rows. Scores are indexed by row, then by fit."""

    rows: int
    sides: Sides
    weights: np.ndarray | None = None

    @cached_property
    def trains(self) -> np.ndarray:
        """How much each row counts in each fit."""
        trains = np.zeros((self.rows, len(self.sides) + 1))
        trains[:, -1] = 1
        for fit, (train, _) in enumerate(self.sides):
            trains[train, fit] = 1
        return trains if self.weights is None else trains * self.weights[:, None]

    @cached_property
    def tested(self) -> np.ndarray:
        return np.concatenate([test for _, test in self.sides])

    def weighted(self, losses: np.ndarray) -> np.ndarray:
        """Of the tested rows, which are the first axis."""
        return losses if self.weights is None else (losses.T * self.weights[self.tested]).T

    def held_out(self, scores: np.ndarray) -> np.ndarray:
        """Each tested row's score from the fit that did not see it."""
        return np.concatenate([scores[test, fit] for fit, (_, test) in enumerate(self.sides)])

    def enough(self, fewest_tested: int) -> "InnerTests":
        """The last splits that test so many rows between them. Further ones would change no choice."""
        tested = np.cumsum([len(test) for _, test in reversed(self.sides)])
        return InnerTests(self.rows, self.sides[-1 - np.count_nonzero(tested[:-1] < fewest_tested) :], self.weights)

    def capped(self, most_trained: int, most_tested: int) -> "InnerTests":
        sides = [(_sample(train, most_trained), _sample(test, most_tested)) for train, test in self.sides]
        return InnerTests(self.rows, sides, self.weights)

    def thinned(self, most_rows: int) -> tuple[np.ndarray, "InnerTests"]:
        """A sample of the rows, and the same tests within it."""
        kept = _sample(np.arange(self.rows), most_rows)
        sides = [(np.isin(kept, train).nonzero()[0], np.isin(kept, test).nonzero()[0]) for train, test in self.sides]
        return kept, InnerTests(len(kept), sides, None if self.weights is None else self.weights[kept])


def _sample(rows: np.ndarray, most: int) -> np.ndarray:
    return rows if len(rows) <= most else np.sort(np.random.default_rng(0).permutation(rows)[:most])


def trust(before: np.ndarray, after: np.ndarray) -> float:
    """From 0 to 1, how far the fall in the tested rows' losses is more than luck: 0 up to one standard error."""
    gains = before - after
    return max(1 - float(gains.var() / len(gains) / gains.mean() ** 2) ** 2, 0.0) if gains.mean() > 1e-30 else 0.0
