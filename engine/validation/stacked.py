"""Many splits of a small table at once, for the models that sums of products can fit.

On a few dozen rows a split's arithmetic costs less than the calls that start it, so the calls are shared.
"""

import numpy as np

from engine.methods.least_squares import predict_many
from engine.methods.splits import Split
from engine.validation.dataset import Dataset
from engine.validation.fitting import unlogged
from engine.validation.planning import Recipe

LARGEST_TABLE = 10_000  # Cells.


def can_stack(dataset: Dataset, recipe: Recipe) -> bool:
    if dataset.classes or dataset.min_level or len(dataset) * max(recipe.width(dataset), 10) > LARGEST_TABLE:
        return False
    is_fixed = all(encoder is None or encoder.name == "onehot" for _, encoder in recipe.inputs)
    return recipe.model.name == "baseline" or (recipe.penalty is not None and is_fixed and recipe.width(dataset) <= 40)


def predict_stacked(dataset: Dataset, recipe: Recipe, splits: list[Split]) -> list[np.ndarray | None]:
    """Each split's held-out predictions, or None where it must be fitted the plain way."""
    counts = np.array([np.bincount(split.train, minlength=len(dataset)) for split in splits])
    shares = counts / counts.sum(axis=1, keepdims=True)
    if recipe.model.name == "baseline":
        return [np.full(len(split.test), mean) for split, mean in zip(splits, shares @ dataset.actual)]
    lines = [
        dataset.values[one.name] == np.arange(one.size)[:, None] if encoder else dataset.values[one.name]
        for one, encoder in recipe.inputs
    ]
    table = np.vstack([*lines, dataset.fitted])
    known = ~np.isnan(table)
    table = np.where(known, table, 0.0)
    means = shares @ table.T / np.maximum(shares @ known.T, 1e-300)
    centred = (table - means[:, :, None]) * known
    products = (centred * shares[:, None, :]) @ centred.transpose(0, 2, 1)
    spread = np.sqrt(np.einsum("sii->si", products))
    weights = np.divide(1.0, spread, out=np.zeros_like(spread), where=spread > 1e-14 * np.abs(means))
    products *= weights[:, :, None] * weights[:, None, :]

    longest = max(len(split.test) for split in splits)
    tested = np.array(
        [split.test if len(split.test) == longest else np.resize(split.test, longest) for split in splits]
    )
    new_rows = np.take_along_axis(centred[:, :-1], tested[:, None, :], axis=2) * weights[:, :-1, None]
    penalties = (recipe.penalty or 0.0) / counts.sum(axis=1)
    predicted, trusted = predict_many(products[:, :-1, :-1], products[:, :-1, -1], penalties, new_rows)
    predicted = means[:, -1:] + spread[:, -1:] * predicted
    if dataset.log_target:
        predicted = unlogged(predicted)
    return [
        line[: len(split.test)] if sound else None
        for split, line, sound in zip(splits, predicted, np.ravel(trusted.all(axis=1)))
    ]
