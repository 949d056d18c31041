"""Many splits of a small table at once, for the models that sums of products can fit.

On a few dozen rows a split's arithmetic costs less than the calls that start it, so the calls are shared.
"""

from functools import partial

import numpy as np

from engine.fitting.bounds import needs_bounds
from engine.methods.models.least_squares import predict_many
from engine.methods.scales import inverse
from engine.methods.splits.splitters import Split
from engine.planning.dataset import Dataset
from engine.planning.recipes import PLAIN_NEEDS, Recipe

LARGEST_TABLE = 10_000  # Cells.


def can_stack(dataset: Dataset, recipe: Recipe) -> bool:
    is_small = recipe.width <= 40 and len(dataset) * max(recipe.width, 10) <= LARGEST_TABLE
    return is_small and recipe.is_arithmetic and recipe.needs <= PLAIN_NEEDS


def predict_stacked(dataset: Dataset, recipe: Recipe, splits: list[Split]) -> dict[int, np.ndarray]:
    """The held-out predictions of each split, by its position, unless it must be fitted the plain way."""
    counts = np.array([np.bincount(split.train, minlength=len(dataset)) for split in splits])
    shares = counts / counts.sum(axis=1, keepdims=True)
    if recipe.model.is_constant:
        return dict(enumerate(np.full(len(split.test), mean) for split, mean in zip(splits, shares @ dataset.actual)))
    table = np.vstack([*(dataset.plain_lines(input, encoder) for input, encoder in recipe.inputs), dataset.modelled])
    known = ~np.isnan(table)
    table = np.where(known, table, 0.0)
    means = shares @ table.T / np.maximum(shares @ known.T, 1e-300)
    centred = (table - means[:, :, None]) * known
    products = (centred * shares[:, None, :]) @ centred.transpose(0, 2, 1)
    spread = np.sqrt(np.einsum("sii->si", products))
    weights = inverse(spread, means)
    products *= weights[:, :, None] * weights[:, None, :]

    longest = max(len(split.test) for split in splits)
    tested = np.array([np.resize(split.test, longest) if len(split.test) < longest else split.test for split in splits])
    new_rows = np.take_along_axis(centred[:, :-1], tested[:, None, :], axis=2) * weights[:, :-1, None]
    penalties = (recipe.penalty or 0.0) / counts.sum(axis=1)
    predicted, trusted = predict_many(products[:, :-1, :-1], products[:, :-1, -1], penalties, new_rows)
    predicted = dataset.task.from_model(means[:, -1:] + spread[:, -1:] * predicted)
    trusted &= ~needs_bounds(dataset, recipe, tested, predicted, partial(_training_spans, counts > 0))
    solved = np.flatnonzero(trusted.all(axis=1)).tolist()
    return {index: predicted[index, : len(splits[index].test)] for index in solved}


def _training_spans(is_trained: np.ndarray, line: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """By split."""
    own = np.where(is_trained, line, np.nan)
    return np.fmin.reduce(own, axis=1, keepdims=True), np.fmax.reduce(own, axis=1, keepdims=True)
