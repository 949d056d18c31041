"""The sums of products that least squares needs, worked out once for each fold and not once for each split.

They are what grows with the square of the columns. A split adds up those of its own training folds, and never takes a
held-out fold from a total, so not even their rounding depends on the rows that it tests.
"""

import threading
from collections.abc import Sequence

import numpy as np

from engine.fitting.preparation import Preparation
from engine.methods.inputs.plain import FittedInput, Input, OneHot, Unchanged
from engine.planning.dataset import Dataset

FEWEST_LINES = 50
_MOST_CELLS = 40_000_000

_Block = tuple[np.ndarray, np.ndarray]  # A fold's means, and its products about them.


class FoldProducts:
    def __init__(self, dataset: Dataset, folds: Sequence[np.ndarray]) -> None:
        """`folds` has the rows of each."""
        self._dataset, self._folds, self._lock = dataset, folds, threading.Lock()
        self._blocks: dict[tuple[Input, ...], dict[int, _Block]] = {}

    def without(self, tested: int, preparation: Preparation, matrix: np.ndarray) -> np.ndarray:
        """`matrix.T @ matrix`, for the prepared and standardised rows of all the other folds."""
        forms = preparation.dense
        fixed = {input: form for input, form in forms.items() if _is_the_same_in_every_split(form)}
        is_shared = np.repeat([input in fixed for input in forms], [form.width for form in forms.values()])
        lines = np.flatnonzero(is_shared)
        if len(lines) < FEWEST_LINES or len(self._folds) * len(lines) ** 2 > _MOST_CELLS:
            return matrix.T @ matrix
        others = [fold for fold in range(len(self._folds)) if fold != tested]
        means, within = zip(*self._blocks_of(fixed, others))
        sizes, weights = np.array([len(self._folds[fold]) for fold in others]), preparation.weights[lines]
        between = (means - np.average(means, 0, sizes)) * np.sqrt(sizes)[:, None]
        products = np.empty((len(is_shared), len(is_shared)))
        products[np.ix_(lines, lines)] = sum(within, between.T @ between) * weights * weights.T
        is_shared[lines[np.isnan(between).any(axis=0)]] = False  # Each split fills a gap with a mean of its own.
        own = np.flatnonzero(~is_shared)
        products[own] = matrix.T[own] @ matrix
        products[:, own] = products[own].T
        return products

    def _blocks_of(self, fixed: dict[Input, FittedInput], folds: list[int]) -> list[_Block]:
        with self._lock:
            blocks = self._blocks.get(tuple(fixed), {})
            if not self._blocks:  # Memory is spent on one set of inputs.
                self._blocks[tuple(fixed)] = blocks
            for fold in set(folds) - set(blocks):
                rows, values = self._folds[fold], self._dataset.values
                lines = np.vstack([form.lines(values[input].take(rows)) for input, form in fixed.items()], dtype=float)
                lines -= (means := lines.mean(axis=1))[:, None]
                blocks[fold] = means, lines @ lines.T
            return [blocks[fold] for fold in folds]


def _is_the_same_in_every_split(form: FittedInput) -> bool:
    is_unmerged = isinstance(form, OneHot) and np.array_equal(form.line_of_level, np.arange(form.width + 1))
    return isinstance(form, Unchanged) or is_unmerged
