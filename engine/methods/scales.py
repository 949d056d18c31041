"""Taking the units out of numbers, so that no model's result depends on them."""

import numpy as np

GRID = 2.0**20  # Steps in one spread.


def robust_scale(lines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each line's origin, and the weight that makes its middle half span 1, which one outlier cannot squeeze."""
    places = (np.array([0, 0.25, 0.75, 1]) * (lines.shape[-1] - 1)).astype(int)
    # Line by line, since a matrix may be large; and sorting is quicker than partitioning where most values tie.
    ends = np.array([np.sort(line)[places] for line in np.atleast_2d(lines)])
    lowest, low, high, highest = ends.T.reshape(4, *lines.shape[:-1], 1)
    return low, inverse(np.where(high - low > 1e-14 * np.abs(low), high - low, highest - lowest), low)


def snapped(values: np.ndarray) -> np.ndarray:
    """Scaled values on a fine grid. Trees and neighbours meet many ties, which rounding would break by the units."""
    steps = np.asarray(values * GRID)
    return np.divide(np.rint(steps, out=steps), GRID, out=steps)  # In place, since a matrix may be large.


def inverse(spread: np.ndarray, origin: np.ndarray | float = 0.0) -> np.ndarray:
    """The weight that makes a spread 1; zero where it is only rounding, so that a constant stays zero in new rows."""
    return np.divide(1.0, spread, out=np.zeros_like(spread), where=spread > 1e-14 * np.abs(origin))
