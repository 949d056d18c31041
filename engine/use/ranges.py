"""Ranges that fit the row: held-out errors are divided by a small model of their size, and calibrated as conformal
prediction does, separately for low and high predictions (Lei and others, 2018).
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.fitting.trees import Tree, add_trees, trees_of
from engine.methods.inputs import Columns
from engine.use.references import Reference

LEVEL = 0.95
MOST_ROWS = 30_000
_FEWEST_FOR_SIZES = 200
_ROWS_IN_A_BAND, _MOST_BANDS = 350, 5
_FOLDS = 4
_MOST_COLUMNS = 30
_SIZE_MODEL = {"objective": "gamma", "num_leaves": 8, "learning_rate": 0.12, "min_data_in_leaf": 25, "max_bin": 63}
_SIZE_MODEL |= {"lambda_l2": 5, "max_delta_step": 1, "feature_fraction_bynode": 0.6}
_SIZE_MODEL |= {"deterministic": True, "force_col_wise": True, "num_threads": 1, "verbosity": -1}


@dataclass(frozen=True, eq=False)
class Ranges:
    level: float  # The share of rows that they should hold.
    columns: tuple[Reference, ...]  # With the prediction before them, the lines of `trees`.
    trees: tuple[Tree, ...]  # They add up to the log of the error's size.
    is_relative: bool  # The size is also in proportion to the prediction.
    centres: np.ndarray  # The middle prediction of each band.
    below: np.ndarray  # Each band's limits, in sizes.
    above: np.ndarray
    least: float | None  # The smallest training value, if none is negative.
    is_share: bool  # All of them are from 0 to 1.

    def limits(self, columns: Columns, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        logs = add_trees(self.trees, _size_inputs(self.columns, columns, predicted), np.zeros((len(predicted), 1)))
        sizes = np.exp(logs[:, 0]) * (predicted if self.is_relative else 1)
        low, high = (predicted + sizes * np.interp(predicted, self.centres, side) for side in (self.below, self.above))
        if self.least is None:
            return low, high
        floor, ceiling = np.clip(predicted / 2, 0, self.least), 1 if self.is_share else None
        return np.clip(low, floor, ceiling), np.clip(high, floor, ceiling)


def fit_ranges(
    references: Sequence[Reference],
    columns: Columns,
    actual: np.ndarray,
    predicted: np.ndarray,
    parts: np.ndarray,
    is_log: bool,
) -> Ranges:
    """From held-out predictions. Rows of one part stay together when the sizes are cross-fitted."""
    errors, used = (actual - predicted) / (predicted if is_log else 1), tuple[Reference, ...]()
    trees, sizes = tuple[Tree, ...](), np.ones(len(actual))
    if len(actual) >= _FEWEST_FOR_SIZES and errors.any() and len(np.unique(parts)) >= _FOLDS:
        used = tuple(sorted(references, key=lambda reference: -reference.weight)[:_MOST_COLUMNS])
        trees, sizes = _cross_fitted_sizes(_size_inputs(used, columns, predicted), np.abs(errors), parts)
    count = min(max(len(actual) // _ROWS_IN_A_BAND, 1), _MOST_BANDS)
    bands = np.array_split(np.argsort(predicted, kind="stable"), count)
    below, above = np.transpose([_extremes((errors / sizes)[band]) for band in bands])
    centres, level = np.array([np.median(predicted[band]) for band in bands]), (len(actual) - 1) / (len(actual) + 1)
    return Ranges(min(LEVEL, level), used, trees, is_log, centres, below, above, None, False)


def within_what_is_possible(ranges: Ranges, target: np.ndarray) -> Ranges:
    least, most = float(target.min()), float(target.max())
    return replace(ranges, least=least, is_share=0.9 < most <= 1) if least >= 0 else ranges


def _extremes(errors: np.ndarray) -> tuple[float, float]:
    ordered, beyond = np.sort(errors), max(math.floor((len(errors) + 1) * (1 - LEVEL) / 2) - 1, 0)
    return ordered[beyond], ordered[-1 - beyond]


def _size_inputs(references: Sequence[Reference], columns: Columns, predicted: np.ndarray) -> np.ndarray:
    """No target code is among them: a rare level's would give its own row's error away."""
    return np.array([predicted, *(reference.as_numbers(columns[reference.name]) for reference in references)]).T


def _cross_fitted_sizes(
    inputs: np.ndarray, misses: np.ndarray, parts: np.ndarray
) -> tuple[tuple[Tree, ...], np.ndarray]:
    """The folds' trees, which average to one model; and each row's size from the fold that did not see it."""
    import lightgbm  # Deferred: it is slow to load, and a stored model does not need it.

    folds = np.unique(parts, return_inverse=True)[1] % _FOLDS
    sides = [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(_FOLDS)]
    labelled = lightgbm.Dataset(np.ascontiguousarray(inputs), misses / misses.mean() + 0.01)
    stopping: list[Callable] = [lightgbm.early_stopping(10, verbose=False)]
    fitted = lightgbm.cv(_SIZE_MODEL, labelled, 120, sides, callbacks=stopping, return_cvbooster=True)["cvbooster"]
    assert isinstance(fitted, lightgbm.CVBooster)
    sizes, trees = np.empty(len(misses)), list[Tree]()
    for booster, (_, test) in zip(fitted.boosters, sides):
        sizes[test] = booster.predict(inputs[test], num_iteration=fitted.best_iteration, num_threads=1)
        trees += trees_of(booster, 1 / _FOLDS, fitted.best_iteration)
    return tuple(trees), sizes
