"""Ranges that fit the row: held-out errors are divided by a small model of their size, and calibrated as conformal
prediction does, separately for low and high predictions (Lei and others, 2018).
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.fitting.trees import Tree, add_trees, trees_of
from engine.methods.inputs.plain import Columns
from engine.methods.measures import effective_rows, weighted_quantile
from engine.methods.tasks import Target
from engine.use.references import Reference
from engine.validation.scores import HeldOutRows

LEVEL = 0.95
MOST_ROWS = 30_000
_NORMAL_REACH = 1.96
_FEWEST_FOR_SIZES = 200
_ROWS_IN_A_BAND, _MOST_BANDS = 350, 5
_ROWS_TO_COUNT_ZEROS = 100
_GROWTH_POWER = 0.75  # Between that of more transactions, and that of larger ones.
_FOLDS = 4
_MOST_COLUMNS = 30
_SIZE_MODEL = {"objective": "gamma", "num_leaves": 8, "learning_rate": 0.12, "min_data_in_leaf": 25, "max_bin": 63}
_SIZE_MODEL |= {"lambda_l2": 5, "max_delta_step": 1, "feature_fraction_bynode": 0.6}
_SIZE_MODEL |= {"deterministic": True, "force_col_wise": True, "num_threads": 1, "verbosity": -1}


@dataclass(frozen=True)
class Growth:
    """How a total's error grows: by chance with the root of its exposure, and by the fit's own error in full."""

    most: float  # The largest exposure that was tested.
    power: float  # The variance of one unit is `dispersion` times its rate to this power.
    dispersion: float
    of_the_fit: float  # The variance of a fitted rate, as a share of one unit's.

    def reach(self, predicted: np.ndarray, exposure: np.ndarray) -> np.ndarray:
        """Of a total of more units than any tested row had, which errs as a sum does; 0 for any other."""
        rates = np.abs(predicted) / np.maximum(exposure, self.most)
        variance = self.dispersion * rates**self.power * exposure * (1 + self.of_the_fit * exposure)
        return _NORMAL_REACH * np.sqrt(variance) * (exposure > self.most)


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
    growth: Growth | None = None  # With it, the size is also in proportion to the root of the exposure.
    offset: float | None = None  # With it, the size also grows with the prediction plus this much.
    often_zero_below: float | None = None  # Up to this prediction, so many outcomes are zero that a range takes it in.

    def limits(
        self, columns: Columns, predicted: np.ndarray, exposure: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        logs = add_trees(self.trees, _size_inputs(self.columns, columns, predicted), np.zeros((len(predicted), 1)))
        sizes = np.exp(logs[:, 0]) * _known_sizes(predicted, exposure if self.growth else None, self.is_relative)
        sizes *= _grown_sizes(predicted, self.offset)
        low, high = (predicted + sizes * np.interp(predicted, self.centres, side) for side in (self.below, self.above))
        if self.often_zero_below is not None:
            low = np.where(predicted <= self.often_zero_below, np.minimum(low, 0), low)
        if self.growth and exposure is not None:
            is_larger, reach = exposure > self.growth.most, self.growth.reach(predicted, exposure)
            low = np.where(is_larger, np.minimum(low, predicted - reach), low)
            high = np.where(is_larger, np.maximum(high, predicted + reach), high)
        if self.least is None:
            return low, high
        floor, ceiling = np.clip(predicted / 2, 0, self.least), 1 if self.is_share and exposure is None else None
        return np.clip(low, floor, ceiling), np.clip(high, floor, ceiling)


def _known_sizes(predicted: np.ndarray, exposure: np.ndarray | None, is_relative: bool) -> np.ndarray | float:
    return predicted if is_relative else 1.0 if exposure is None else np.sqrt(exposure)


def _grown_sizes(predicted: np.ndarray, offset: float | None) -> np.ndarray | float:
    return 1.0 if offset is None else (np.maximum(predicted, 0) / offset + 1) ** _GROWTH_POWER


def _often_zero_below(rows: HeldOutRows) -> float | None:
    """A size is only roughly known, so a limit that should be zero would fall just above it for many rows."""
    order = np.argsort(rows.predicted, kind="stable")
    bands = np.array_split(order, max(len(order) // _ROWS_TO_COUNT_ZEROS, 1))
    often = [band for band in bands if np.mean(rows.actual[band] == 0) > 1 - LEVEL]
    return float(rows.predicted[often[-1][-1]]) if often and np.mean(rows.actual < 0) < 1 - LEVEL else None


def fit_ranges(
    references: Sequence[Reference], columns: Columns, rows: HeldOutRows, target: Target, width: int, is_sum: bool
) -> Ranges:
    """From held-out predictions. Rows of one part stay together when the sizes are cross-fitted.

    `is_sum` says that the target adds transactions up, so that the few largest rows err most, as trees cannot learn.
    """
    predicted, count, is_log = rows.predicted, len(rows.actual), target.task.is_log
    errors, used = (rows.actual - predicted) / _known_sizes(predicted, target.exposure, is_log), tuple[Reference, ...]()
    offset = (rows.mean(np.abs(predicted)) or None) if is_sum and not is_log and target.exposure is None else None
    errors, trees, sizes = errors / _grown_sizes(predicted, offset), tuple[Tree, ...](), np.ones(count)
    if count >= _FEWEST_FOR_SIZES and errors.any() and len(np.unique(rows.parts)) >= _FOLDS:
        used = tuple(sorted(references, key=lambda reference: -reference.weight)[:_MOST_COLUMNS])
        trees, sizes = _cross_fitted_sizes(_size_inputs(used, columns, predicted), np.abs(errors), rows)
    worth, order = round(effective_rows(rows.weights)), np.argsort(predicted, kind="stable")
    shares = (np.cumsum(rows.weights[order]) - rows.weights[order] / 2) / rows.weights.sum()
    places = (shares * min(max(worth // _ROWS_IN_A_BAND, 1), _MOST_BANDS)).astype(int)
    bands = np.split(order, np.flatnonzero(np.diff(places)) + 1)
    below, above = np.transpose([_extremes((errors / sizes)[band], rows.weights[band]) for band in bands])
    centres = np.array([weighted_quantile(predicted[band], 0.5, rows.weights[band]) for band in bands])
    level, growth = min(LEVEL, (worth - 1) / (worth + 1)), _growth(rows, target, width)
    return Ranges(
        level, used, trees, is_log, centres, below, above, None, False, growth, offset, _often_zero_below(rows)
    )


def _growth(rows: HeldOutRows, target: Target, width: int) -> Growth | None:
    if (exposure := target.exposure) is None:
        return None
    power = target.power or float(rows.actual.min() >= 0)
    expected = rows.mean(exposure * np.abs(rows.predicted / exposure) ** power)
    dispersion = rows.mean((rows.actual - rows.predicted) ** 2) / expected if expected else 0.0
    return Growth(float(exposure.max()), power, dispersion, (width + 1) / float(exposure.sum()))


def within_what_is_possible(ranges: Ranges, target: Target) -> Ranges:
    least, most = float(target.values.min()), float(target.values.max())
    return replace(ranges, least=least, is_share=0.9 < most <= 1) if least >= 0 else ranges


def _extremes(errors: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """As far in from each end as conformal prediction allows for so many rows."""
    worth = round(effective_rows(weights))
    share = (max(math.floor((worth + 1) * (1 - LEVEL) / 2), 1) - 0.5) / worth
    return float(weighted_quantile(errors, share, weights)), -float(weighted_quantile(-errors, share, weights))


def _size_inputs(references: Sequence[Reference], columns: Columns, predicted: np.ndarray) -> np.ndarray:
    """No target code is among them: a rare level's would give its own row's error away."""
    return np.array([predicted, *(reference.as_numbers(columns[reference.name]) for reference in references)]).T


def _cross_fitted_sizes(
    inputs: np.ndarray, misses: np.ndarray, rows: HeldOutRows
) -> tuple[tuple[Tree, ...], np.ndarray]:
    """The folds' trees, which average to one model; and each row's size from the fold that did not see it."""
    import lightgbm  # Deferred: it is slow to load, and a stored model does not need it.

    folds = np.unique(rows.parts, return_inverse=True)[1] % _FOLDS
    sides = [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(_FOLDS)]
    labels, weights = misses / rows.mean(misses) + 0.01, rows.weights / rows.weights.mean()
    labelled = lightgbm.Dataset(np.ascontiguousarray(inputs), labels, weight=weights)
    stopping: list[Callable] = [lightgbm.early_stopping(10, verbose=False)]
    fitted = lightgbm.cv(_SIZE_MODEL, labelled, 120, sides, callbacks=stopping, return_cvbooster=True)["cvbooster"]
    assert isinstance(fitted, lightgbm.CVBooster)
    sizes, trees = np.empty(len(misses)), list[Tree]()
    for booster, (_, test) in zip(fitted.boosters, sides):
        sizes[test] = booster.predict(inputs[test], num_iteration=fitted.best_iteration, num_threads=1)
        trees += trees_of(booster, 1 / _FOLDS, fitted.best_iteration)
    return tuple(trees), sizes
