"""Quick, sturdy measures of how a target goes with a column, shared by the advice and the warnings."""

import numpy as np

SAMPLE = 2_000


def ranks_of(values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Ranks from 0 to 1, shared by ties."""
    tie = np.unique(values, return_inverse=True)[1]
    counts = np.bincount(tie, weights)
    return ((np.cumsum(counts) - counts / 2) / counts.sum())[tie]


def weighted_quantile(values: np.ndarray, shares: float | np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """Always one of the values, so that a weight of two and a copied row give the same."""
    is_even = weights is None or not np.ptp(weights)
    return np.quantile(values, shares, method="inverted_cdf", weights=None if is_even else weights)


def effective_rows(weights: np.ndarray) -> float:
    """Kish's: what rows with unequal weights are worth as evidence."""
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0


def spread_sample(size: int, most: int = SAMPLE) -> np.ndarray:
    return np.arange(size) if size <= most else np.random.default_rng(0).choice(size, most, replace=False)


def within(levels: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """Each line less its mean in each row's level."""
    counts = np.maximum(np.bincount(levels), 1)
    return np.array([line - (np.bincount(levels, line) / counts)[levels] for line in lines])


def explained(levels: np.ndarray, lines: np.ndarray) -> float:
    """The share of the target's variation that the other rows of each level explain."""
    others = np.bincount(levels)[levels] - 1
    residual = sum(
        np.sum((line - (np.bincount(levels, line)[levels] - line) / np.maximum(others, 1)) ** 2) for line in lines
    )
    total = float(np.sum(lines**2))
    return 1 - residual / total if total else 0.0
