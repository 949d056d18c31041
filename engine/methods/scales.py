"""Taking the units out of numbers, so that no model's result depends on them."""

import numpy as np

GRID = 2.0**20  # Steps in one spread.


def robust_scale(lines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each line's origin, and the weight that makes its middle half span 1, which one outlier cannot squeeze."""
    lowest, low, high, highest = np.quantile(lines, [0, 0.25, 0.75, 1], axis=-1, method="lower", keepdims=True)
    rounding = 1e-14 * np.abs(low)
    spread = np.where(high - low > rounding, high - low, highest - lowest)
    return low, np.divide(1.0, spread, out=np.zeros_like(spread), where=spread > rounding)


def snapped(values: np.ndarray) -> np.ndarray:
    """Scaled values on a fine grid. Trees and neighbours meet many ties, which rounding would break by the units."""
    return np.round(values * GRID) / GRID
