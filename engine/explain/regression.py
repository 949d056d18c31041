"""An unpenalised regression, with 95% intervals that allow for unequal spread and for rows that come in clusters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.methods.scoring.sums import ratio, sum_by
from engine.methods.tasks import Link
from engine.tables.roles import is_whole

_MOST_STEPS = 100
_CELLS_AT_ONCE = 4_000_000
WIDEST_LOG_REACH = 10.0  # Beyond it a coefficient has run off to infinity, as when a level never has the outcome.


@dataclass(frozen=True)
class Coefficients:
    """NaN where the data cannot tell."""

    values: np.ndarray
    reaches: np.ndarray  # Half the width of each interval.
    is_robust: bool = True  # Otherwise the intervals are Poisson's own, since the rows scatter no more than that.

    def limits(self, index: int) -> tuple[float, float, float] | None:
        value, reach = float(self.values[index]), float(self.reaches[index])
        return (value, value - reach, value + reach) if np.isfinite(value + reach) else None


def regress(
    design: Any,
    target: np.ndarray,
    link: Link = "identity",
    sizes: np.ndarray | None = None,
    clusterings: Sequence[np.ndarray] = (),
    counts: np.ndarray | None = None,
    power: float = 1.0,
) -> Coefficients:
    """`design` starts with a column of ones, and may be a sparse array. `counts` are weights with a mean of 1.

    Under the log link the target is in proportion to `sizes`, and its variance to this `power` of its mean.
    """
    from scipy.special import ndtri, stdtrit  # Deferred: it is slow to load.

    ones, width = np.ones(len(target)), design.shape[1]
    products = _products(design, ones)
    spreads = np.where(products.diagonal() > 0, np.sqrt(products.diagonal()), np.inf)
    strengths, directions = np.linalg.eigh(products / np.outer(spreads, spreads))
    directions = directions[:, strengths > 1e-10 * strengths[-1]]
    freedom, basis = len(target) - directions.shape[1], directions / spreads[:, None]
    counted = (ones if line is None else line for line in (sizes, counts))
    if freedom <= 0 or not (fitted := _fit(design, basis, target, link, power, *counted)):
        return Coefficients(np.full(width, np.nan), np.full(width, np.nan))
    coefficients, residuals, weights, inverse = fitted
    # A coefficient that lies partly outside these directions can be traded against others at no cost.
    values = np.where((directions**2).sum(axis=1) > 1 - 1e-7, coefficients, np.nan)
    dispersion = 1.0 if link == "logit" else np.sum(residuals**2 / weights) / freedom
    is_count, classical = link == "log" and power == 1 and is_whole(target), np.maximum(inverse.diagonal(), 0)
    if is_count and dispersion <= 1 and counts is None and not clusterings:
        return Coefficients(values, ndtri(0.975) * np.sqrt(classical), is_robust=False)
    variances, *clustered = _robust_variances(design, inverse, residuals, weights, clusterings)
    # HC3 alone is too sure of a small level whose rows happen to agree. Counts vary at least as chance makes them.
    reaches = stdtrit(freedom, 0.975) * np.sqrt(np.maximum(variances, max(dispersion, is_count) * classical))
    for clusters, variances in zip(clusterings, clustered):
        if (count := len(np.unique(clusters))) > 1:
            reaches = np.maximum(reaches, stdtrit(count - 1, 0.975) * np.sqrt(variances * count / (count - 1)))
    return Coefficients(values, reaches)


def _products(design: Any, weights: np.ndarray) -> np.ndarray:
    products = design.T @ (design * weights[:, None])
    return products if isinstance(products, np.ndarray) else products.toarray()


def _fit(
    design: Any, basis: np.ndarray, target: np.ndarray, link: Link, power: float, sizes: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, ...] | None:
    """Newton's method: the coefficients, residuals, weights and inverse curvature, or None if it does not settle."""
    # Starting at the overall rate, the units of the target and the sizes do not matter.
    level = (counts @ target) / (counts @ sizes) if link == "log" else 1.0
    coefficients = np.zeros(design.shape[1])
    for _ in range(_MOST_STEPS):
        odds = np.exp(np.clip(design @ coefficients, -35, 35))
        if link == "log":
            expected, pull = level * sizes * odds, counts * odds ** (1 - power)
            weights = pull * expected
        else:
            expected, pull = (odds / (1 + odds) if link == "logit" else 0.0), counts
            weights = counts * expected / (1 + odds) if link == "logit" else counts
        inverse = basis @ np.linalg.pinv(basis.T @ _products(design, weights) @ basis, hermitian=True) @ basis.T
        step = inverse @ (slope := design.T @ (residuals := pull * (target - expected)))
        if link == "identity":
            return step, counts * (target - design @ step), weights, inverse
        coefficients += step / max(np.abs(design @ step).max() / 3, 1)
        if slope @ step < 1e-12 * target.sum():
            return coefficients + np.log(level) * (np.arange(len(step)) == 0), residuals, weights, inverse
    return None


def _robust_variances(
    design: Any, inverse: np.ndarray, residuals: np.ndarray, weights: np.ndarray, clusterings: Sequence[np.ndarray]
) -> list[np.ndarray]:
    """HC3's, and then each clustering's, which allows for the fit having bent towards the clusters with most say."""
    width = len(inverse)
    variances, sums = np.zeros(width), [np.zeros((2, clusters.max() + 1, width)) for clusters in clusterings]
    for start in range(0, len(weights), size := _CELLS_AT_ONCE // width):
        rows = slice(start, start + size)
        pulls = design[rows] @ inverse  # How far each coefficient moves with each row's target.
        leverage = np.minimum((design[rows] * pulls).sum(axis=1) * weights[rows], 1 - 1e-6)
        variances += (residuals[rows] / (1 - leverage)) ** 2 @ pulls**2
        for clusters, (moves, say) in zip(clusterings, sums):
            moves += sum_by(clusters[rows], pulls.T * residuals[rows], len(moves)).T
            say += sum_by(clusters[rows], pulls.T**2 * weights[rows], len(say)).T
    shares = [np.minimum(ratio(say, say.sum(axis=0)), 0.5) for _, say in sums]
    return [variances, *(((moves / (1 - share)) ** 2).sum(axis=0) for (moves, _), share in zip(sums, shares))]
