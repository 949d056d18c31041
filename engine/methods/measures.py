"""Quick, sturdy measures of how a target goes with a column, shared by the advice and the warnings."""

import numpy as np

SAMPLE = 2_000


def ranks_of(values: np.ndarray) -> np.ndarray:
    """Ranks from 0 to 1, shared by ties."""
    _, tie, counts = np.unique(values, return_inverse=True, return_counts=True)
    return ((np.cumsum(counts) - counts / 2) / len(values))[tie]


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
