"""The mean of several models' forecasts."""

from collections.abc import Sequence

import numpy as np


def weighted_mean(forecasts: Sequence[np.ndarray], weights: Sequence[int]) -> np.ndarray:
    """Of those that could be made; NaN where none could."""
    total = sum(weight * np.nan_to_num(one) for one, weight in zip(forecasts, weights))
    shares = sum(weight * ~np.isnan(one) for one, weight in zip(forecasts, weights))
    return total / np.where(shares, shares, np.nan)
