"""A quick model on a sample, which can be fitted again and again with some of its inputs left out.

It adds up a curve for each input. For a candidate that can do more than that, a few trees learn what is left.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.fitting.quick_sample import Side

_PENALTIES = (1.0, 10.0, 100.0)
_MOST_LINES = 8  # Of the target, that trees are grown for.
_TREES = {"objective": "l2", "num_leaves": 10, "learning_rate": 0.3, "min_data_in_leaf": 10, "max_bin": 31}
_TREES |= {"lambda_l2": 5, "deterministic": True, "force_col_wise": True, "num_threads": 1, "verbosity": -1}
_ROUNDS = 15


@dataclass(frozen=True, eq=False)
class QuickFit:
    """Predictions are centred, by line of the target and tested row. Inputs are known by their numbers."""

    predicted: np.ndarray
    loss: float
    curves: dict[int, np.ndarray]  # What each input's curve adds.
    tree_gains: np.ndarray  # How much of the loss the cuts of each input take away.


@dataclass(frozen=True, eq=False)
class QuickModel:
    sides: list[Side]
    has_trees: bool

    @cached_property
    def actual(self) -> np.ndarray:
        return np.hstack([side.target[:, side.trained :] for side in self.sides])

    @cached_property
    def _shares(self) -> np.ndarray:
        weights = np.concatenate([side.weights[side.trained :] for side in self.sides])
        return weights / weights.sum()

    @cached_property
    def _penalty(self) -> float:
        everything = range(len(self.sides[0].curve_lines))
        return min(_PENALTIES, key=lambda penalty: self.loss(self.curves_of(everything, penalty)))

    def product(self, one: np.ndarray, other: np.ndarray) -> float:
        """Its mean over the tested rows."""
        return float(np.sum((one * other) @ self._shares))

    def loss(self, predicted: np.ndarray | float) -> float:
        errors = self.actual - predicted
        return self.product(errors, errors)

    def curves_of(self, inputs: Sequence[int], penalty: float = _PENALTIES[0]) -> np.ndarray:
        """What these inputs predict, with no trees."""
        solved = ((side, *side.slopes(inputs, penalty)) for side in self.sides)
        return np.hstack([slopes[lines].T @ side.curves[lines, side.trained :] for side, slopes, lines in solved])

    def fit(self, inputs: Sequence[int]) -> QuickFit:
        solved = [(side, side.slopes(inputs, self._penalty)[0]) for side in self.sides]
        curves = {input: np.hstack([side.curve(slopes, input) for side, slopes in solved]) for input in inputs}
        predicted, gains = sum(curves.values(), np.zeros(self.actual.shape)), np.zeros(len(self.sides[0].plain_lines))
        if self.has_trees and inputs:
            grown = [_trees(side, inputs, side.target - slopes.T @ side.curves) for side, slopes in solved]
            added, gains = np.hstack([added for added, _ in grown]), np.sum([gains for _, gains in grown], axis=0)
            # The trees count only as far as they help on the tested rows.
            added *= np.clip(self.product(added, self.actual - predicted) / (self.product(added, added) or 1), 0, 1)
            gains *= (self.loss(predicted) - self.loss(predicted + added)) / (gains.sum() or 1)
            predicted = predicted + added
        return QuickFit(predicted, self.loss(predicted), curves, gains)


def _trees(side: Side, inputs: Sequence[int], left: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What they add to each tested row, and each input's gain."""
    import lightgbm  # Deferred: it is slow to load, and a study of linear models does not need it.

    lines, trained = np.concatenate([side.plain_lines[input] for input in inputs]), side.trained
    matrix, left = np.ascontiguousarray(side.plain[lines].T), left[:, :trained]
    added, gains = np.zeros((len(left), len(side.tested))), np.zeros(len(side.plain))
    rows = lightgbm.Dataset(matrix[:trained], left[0], weight=side.weights[:trained], params=_TREES).construct()
    if any(map(rows.feature_num_bin, range(len(lines)))):  # LightGBM refuses a table in which nothing can be cut.
        for line in np.argsort(-left.var(axis=1), kind="stable")[:_MOST_LINES]:
            booster = lightgbm.Booster(_TREES, rows.set_label(left[line]))
            for _ in range(_ROUNDS):
                booster.update()
            added[line] = booster.predict(matrix[trained:], num_threads=1)
            gains[lines] += booster.feature_importance("gain")
    return added, np.array([gains[own].sum() for own in side.plain_lines])
