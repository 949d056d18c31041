"""Cox's model: every row has the same hazard over time, multiplied by its own risk. Ties are as Efron has them."""

from collections.abc import Mapping
from typing import Self

import numpy as np

from engine.methods.lifetimes import Lifetable
from engine.methods.models.hazards.link import Hazards

_MOST_STEPS, _SETTLED = 50, 1e-9


class RiskSets:
    """Who was still there whenever a row ended."""

    def __init__(self, lives: np.ndarray, weights: np.ndarray | None) -> None:
        self.table, self.weights = Lifetable.of(lives, weights), np.ones(len(lives)) if weights is None else weights
        self._has_ended, places = lives >= 0, self.table.places
        self._order = np.argsort(places, kind="stable")
        self._starts = places[self._order].searchsorted(np.arange(len(self.table.times)))
        self._when = np.sort(places[self._has_ended])
        ties = np.bincount(self._when, minlength=len(self.table.times))[self._when]
        # Of the rows that end together, each in turn finds a further share of them gone.
        self._gone = (np.arange(len(self._when)) - self._when.searchsorted(self._when)) / ties
        self._counts = np.bincount(places, self.weights * self._has_ended)[self._when] / ties

    def _sums(self, lines: np.ndarray) -> np.ndarray:
        """For each ending, over the rows that were still there."""
        ordered = lines[..., self._order]
        there = np.cumsum(np.add.reduceat(ordered, self._starts, axis=-1)[..., ::-1], axis=-1)[..., ::-1]
        ending = np.add.reduceat(ordered * self._has_ended[self._order], self._starts, axis=-1)
        return there[..., self._when] - self._gone * ending[..., self._when]

    def _steps(self, totals: np.ndarray, shares: np.ndarray | float = 1.0) -> np.ndarray:
        return np.bincount(self._when, shares * self._counts / totals, len(self.table.times))

    def exposures(self, scores: np.ndarray) -> np.ndarray:
        """How much of the shared hazard each row lived through."""
        totals, places = self._sums(self.weights * np.exp(scores)), self.table.places
        return np.cumsum(self._steps(totals))[places] - self._has_ended * self._steps(totals, self._gone)[places]

    def likelihood(self, scores: np.ndarray) -> float:
        totals = self._sums(self.weights * np.exp(scores - scores.max()))
        return float(
            (self.weights * self._has_ended) @ (scores - scores.max()) - self._counts @ np.log(totals + 1e-300)
        )

    def slope_and_curvature(self, matrix: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        risks = self.weights * np.exp(scores)
        expected, means = risks * self.exposures(scores), self._sums(matrix.T * risks) / self._sums(risks)
        curvature = (matrix.T * expected) @ matrix - (means * self._counts) @ means.T
        return matrix.T @ (self.weights * self._has_ended - expected), curvature

    def link(self, scores: np.ndarray, horizon: float, fading: Mapping[float, float] = {}) -> Hazards:
        """`fading` has the power of the risks after each of some rising times."""
        steps, times = np.zeros(len(self.table.times)), self.table.times
        for after, power in {-1.0: 1.0, **fading}.items():
            steps = np.where(times > after, self._steps(self._sums(self.weights * np.exp(power * scores))), steps)
        return Hazards.of(times[steps > 0], np.cumsum(steps[steps > 0]), horizon, self.table.reach, fading)


def cox_slopes(matrix: np.ndarray, sets: RiskSets, penalty: float) -> tuple[np.ndarray, int]:
    """By Newton's method, with the steps that it took."""
    slopes, best = np.zeros(matrix.shape[1]), sets.likelihood(np.zeros(len(matrix)))
    for steps in range(1, _MOST_STEPS + 1):
        slope, curvature = sets.slope_and_curvature(matrix, matrix @ slopes)
        curvature += penalty * np.eye(len(slopes))
        move, found = np.linalg.solve(curvature, slope - penalty * slopes), best
        for _ in range(30):
            tried = slopes + move
            if np.ptp(scores := matrix @ tried) < 200:
                found = sets.likelihood(scores) - penalty * float(tried @ tried) / 2
                if found >= best:
                    slopes = tried
                    break
            move /= 2
        if found - best <= _SETTLED * abs(best):
            return slopes, steps
        best = found
    return slopes, _MOST_STEPS


class Cox:
    """In scikit-learn's style. It predicts the chance of ending by the horizon."""

    max_iter, intercept_ = _MOST_STEPS, 0.0

    def __init__(self, alpha: float) -> None:
        self.alpha = alpha

    def fit(
        self, matrix: np.ndarray, lives: np.ndarray, horizon: float, sample_weight: np.ndarray | None = None
    ) -> Self:
        sets = RiskSets(lives, sample_weight)
        self.coef_, self.n_iter_ = cox_slopes(matrix, sets, self.alpha)
        self.link_ = sets.link(matrix @ self.coef_, horizon)
        return self

    def predict(self, matrix: np.ndarray) -> np.ndarray:
        return self.link_.predictions((matrix @ self.coef_)[:, None])
