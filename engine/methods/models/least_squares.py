"""Least squares and ridge on standardised inputs, from their sums of products."""

from collections.abc import Callable

import numpy as np

SMALLEST_SINGULAR_VALUE = 1e-6  # Relative to the largest, as in scikit-learn.
_NUDGE = 1e-13


def solve(inputs: np.ndarray, products: Callable[[], np.ndarray], target: np.ndarray, penalty: float) -> np.ndarray:
    """The coefficients for centred `inputs` (a row for each row). `products` gives inputs' x inputs.

    Collinear inputs get the solution of least norm.
    """
    is_steady = penalty > 1e-7 * len(target)
    if inputs.shape[1] > len(inputs):  # The same answer comes from the rows' products, which are fewer.
        if is_steady:
            return np.linalg.solve(inputs @ inputs.T + penalty * np.eye(len(inputs)), target) @ inputs
        return _from_rows(inputs, target, penalty)
    moments = target @ inputs
    if is_steady:
        return np.linalg.solve(products() + penalty * np.eye(len(moments)), moments)
    values, vectors = np.linalg.eigh(products())
    real = values > 1e-6 * values[-1]
    if (np.abs(values[~real]) > 1e-14 * values[-1]).any() or penalty:
        return _from_rows(inputs, target, penalty)  # Products square the condition number.
    return vectors[:, real] @ (moments @ vectors[:, real] / values[real])


def _from_rows(inputs: np.ndarray, target: np.ndarray, penalty: float) -> np.ndarray:
    left, singular, right = np.linalg.svd(inputs, full_matrices=False)
    real = singular > (1e-14 if penalty else SMALLEST_SINGULAR_VALUE) * singular[0]
    return (target @ left[:, real] * singular[real] / (singular[real] ** 2 + penalty)) @ right[real]


def predict_many(
    correlations: np.ndarray, moments: np.ndarray, penalties: np.ndarray | float, new_rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Solve a stack of small standardised systems, and predict each one's `new_rows` (system, input, row).

    Also says which predictions can be trusted; the others need `solve`. `correlations` is overwritten.
    """
    diagonal = np.einsum("sii->si", correlations)
    # The nudge lets an exactly collinear system be solved. Its effect is known to first order, and is taken off again.
    diagonal += np.reshape(penalties, (-1, 1)) + _NUDGE
    try:
        solved = np.linalg.solve(correlations, np.concatenate([moments[:, :, None], new_rows], axis=2))
    except np.linalg.LinAlgError:
        return np.zeros(new_rows.shape[::2]), np.zeros(new_rows.shape[::2], bool)
    coefficients, leverage = solved[:, :, 0], solved[:, :, 1:]
    bias = np.einsum("si,sir->sr", coefficients, leverage)
    # Rounding in the sums reaches a prediction multiplied by both of these lengths.
    sensitivity = (np.linalg.norm(coefficients, axis=1, keepdims=True) + 1) * np.linalg.norm(leverage, axis=1)
    predictions = np.einsum("si,sir->sr", coefficients, new_rows) + _NUDGE * bias
    return predictions, (sensitivity < 1e5) & (np.abs(bias) < 1e4)
