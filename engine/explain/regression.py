"""An unpenalised regression, with 95% intervals that allow for unequal spread and for rows that come in clusters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.methods.tasks import Link

_MOST_STEPS = 40
_WIDEST_LOG_REACH = 10.0  # Beyond it the coefficient has run off to infinity, as when a level never has the outcome.


@dataclass(frozen=True)
class Coefficients:
    """NaN where the data cannot tell."""

    values: np.ndarray
    reaches: np.ndarray  # Half the width of each interval.

    def limits(self, index: int) -> tuple[float, float, float] | None:
        value, reach = float(self.values[index]), float(self.reaches[index])
        return (value, value - reach, value + reach) if np.isfinite(value + reach) else None


def regress(
    lines: np.ndarray,
    target: np.ndarray,
    link: Link = "identity",
    sizes: np.ndarray | None = None,
    clusterings: Sequence[np.ndarray] = (),
    counts: np.ndarray | None = None,
) -> Coefficients:
    """`lines` has one input in each row. Under the log link, the target is in proportion to `sizes`.

    `counts` are the rows' own weights, with a mean of 1.
    """
    from scipy.special import stdtrit

    spreads = np.where(np.ptp(lines, axis=1) > 0, lines.std(axis=1), np.inf)
    scaled = np.vstack([np.ones(len(target)), (lines - lines.mean(axis=1, keepdims=True)) / spreads[:, None]])
    strengths, directions = np.linalg.eigh(scaled @ scaled.T)
    directions = directions[:, strengths > 1e-10 * strengths[-1]]
    # A coefficient that lies partly outside these directions can be traded against others at no cost.
    is_known = (directions**2).sum(axis=1) > 1 - 1e-7
    design = directions.T @ scaled
    freedom = len(target) - len(design)
    sizes, counts = (np.ones(len(target)) if line is None else line for line in (sizes, counts))
    fitted = _fit(design, target, link, sizes, counts) if freedom > 0 else None
    if fitted is None:
        return Coefficients(np.full(len(lines), np.nan), np.full(len(lines), np.nan))
    coefficients, residuals, weights = fitted
    solved = np.linalg.pinv((design * weights) @ design.T, hermitian=True) @ design
    leverage = np.minimum((solved * design).sum(axis=0) * weights, 1 - 1e-6)
    pulls = directions @ solved  # How far each coefficient moves with each row's target.
    dispersion = 1.0 if link == "logit" else np.sum(residuals**2 / weights) / freedom
    # HC3 alone is too sure of a small level whose rows happen to agree, so the classical error is a floor.
    variances = np.maximum(pulls**2 @ (residuals / (1 - leverage)) ** 2, dispersion * pulls**2 @ weights)
    reaches = stdtrit(freedom, 0.975) * np.sqrt(variances)
    for clusters in clusterings:
        if (count := len(np.unique(clusters))) > 1:
            sums = np.array([_cluster_sums(clusters, pull, residuals, weights) for pull in pulls])
            errors = np.sqrt((sums**2).sum(axis=1) * count / (count - 1))
            reaches = np.maximum(reaches, stdtrit(count - 1, 0.975) * errors)
    if link != "identity":
        is_known &= reaches * np.quantile(np.abs(scaled), 0.999, axis=1) < _WIDEST_LOG_REACH
    values = np.where(is_known, directions @ coefficients, np.nan)
    return Coefficients(values[1:] / spreads, reaches[1:] / spreads)


def _cluster_sums(clusters: np.ndarray, pull: np.ndarray, residuals: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """How far each cluster moves a coefficient, allowing for the fit having bent towards those with the most say."""
    say = np.bincount(clusters, pull**2 * weights)
    return np.bincount(clusters, pull * residuals) / (1 - np.minimum(say / (say.sum() or 1), 0.5))


def _fit(
    design: np.ndarray, target: np.ndarray, link: Link, sizes: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """Newton's method. Returns the coefficients, residuals and weights, or None if it does not settle."""
    if link == "identity":
        coefficients = np.linalg.solve((design * counts) @ design.T, design @ (counts * target))
        return coefficients, counts * (target - coefficients @ design), counts
    if link == "log":  # Starting at the overall rate, the units of the target and the sizes do not matter.
        sizes = sizes * (counts @ target) / (counts @ sizes)
    coefficients = np.zeros(len(design))
    for _ in range(_MOST_STEPS):
        odds = np.exp(np.clip(coefficients @ design, -25, 25))
        expected = sizes * odds if link == "log" else odds / (1 + odds)
        weights = counts * (expected if link == "log" else expected / (1 + odds))
        slope = design @ (residuals := counts * (target - expected))
        step = np.linalg.pinv((design * weights) @ design.T, hermitian=True) @ slope
        if slope @ step < 1e-10 * target.sum():
            return coefficients, residuals, weights
        coefficients += step / max(np.abs(step @ design).max() / 5, 1)
    return None
