"""One candidate fitted on one split."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from engine.errors import UserError
from engine.methods import least_squares
from engine.methods.models import MODELS
from engine.methods.scales import robust_scale, snapped
from engine.validation.design import LARGEST_DENSE, Design, Encoding, Values
from engine.validation.planning import Recipe

_LEAK_SAMPLE = 1_000
_LEAK_FLOOR = 0.05  # Of the baseline's loss, added to both sides because a grown tree's training loss is zero.

# Its warnings cannot be tied to a candidate across threads, so `Fit.converged` reads the fit itself.
warnings.filterwarnings("ignore", module=r"sklearn\..*")


class Fit:
    def __init__(self, encoding: Encoding, recipe: Recipe, cores: int = 1) -> None:
        self._encoding, self._dataset = encoding, encoding.dataset
        self._model = MODELS[recipe.model.name]
        self.design: Design | None = None
        self.converged = True
        dataset, train = self._dataset, encoding.split.train
        if dataset.task not in self._model.estimators:
            kind = "classes" if dataset.classes else "numbers"
            raise UserError(f"{self._model.label} cannot predict {kind}.", "Choose another model.", "model")
        self._predict: Callable[[Any], np.ndarray]
        if dataset.classes:
            self._constant = np.bincount(dataset.actual[train], minlength=len(dataset.classes)) / len(train)
        elif recipe.model.name == "baseline":
            self._constant = dataset.actual[train].mean() if dataset.log_target else encoding.training.prior[0, 0]
        if recipe.model.name == "baseline" or (dataset.classes and self._constant.max() == 1):
            return
        self.design = encoding.design(recipe)
        if recipe.penalty is not None and not self.design.is_sparse:
            training = encoding.training
            slopes = least_squares.solve(self.design.matrix, self.design.products, training.centred[0], recipe.penalty)
            self._predict = lambda matrix: matrix @ slopes + training.prior[0, 0]
        else:
            self._fit_estimator(self.design, recipe, cores)

    def _fit_estimator(self, design: Design, recipe: Recipe, cores: int) -> None:
        dataset, split = self._dataset, self._encoding.split
        estimator = self._model.build(recipe.model, dataset.task, split.seed)
        if getattr(estimator, "n_neighbors", 0) > len(split.train):
            message = f"{estimator.n_neighbors} neighbours are more than the {len(split.train)} training rows."
            raise UserError(message, "Use fewer neighbours.", "model")
        if recipe.penalty is not None:
            estimator.set_params(tol=1e-13)
        if recipe.model.name == "forest":
            estimator.n_jobs = cores  # Threads, which a frozen build can use.
        target, origin, unit = self._unitless(dataset.fitted[split.train], recipe)
        estimator.fit(self._suited(design.matrix), target)
        if recipe.model.name == "forest":
            estimator.n_jobs = 1  # Threads would add the trees up in a varying order.
        if self._model.is_linear:
            rounds, most_rounds = getattr(estimator, "n_iter_", None), getattr(estimator, "max_iter", None)
            self.converged = rounds is None or most_rounds is None or bool(np.max(rounds) < most_rounds)

        def predict(matrix: Any) -> np.ndarray:
            if not dataset.classes:
                return origin + unit * estimator.predict(self._suited(matrix))
            probabilities = np.zeros((matrix.shape[0], len(dataset.classes)))
            probabilities[:, estimator.classes_] = estimator.predict_proba(self._suited(matrix))
            # Naive Bayes divides by zero when every input is constant.
            return np.where(np.isnan(probabilities).any(axis=1, keepdims=True), self._constant, probabilities)

        self._predict = predict

    def _unitless(self, target: np.ndarray, recipe: Recipe) -> tuple[np.ndarray, float, float]:
        """The target as the estimator gets it, with the origin and the unit that bring predictions back."""
        if self._model.is_trees and not self._dataset.classes:
            (origin,), (weight,) = robust_scale(target)
            return snapped((target - origin) * weight), origin, 1 / weight if weight else 0.0
        if self._model.standardises_target(recipe.model):
            origin, unit = target.mean(), target.std() or 1.0
            return (target - origin) / unit, origin, unit
        return target, 0.0, 1.0

    def _suited(self, matrix: Any) -> Any:
        if not isinstance(matrix, np.ndarray) and self._model.needs_dense:
            if matrix.shape[0] * matrix.shape[1] > LARGEST_DENSE:
                message = f"{self._model.label} cannot take {matrix.shape[1]:,} one-hot columns on this many rows."
                raise UserError(message, "Use the automatic encoder, or merge rare categories.", "encoder")
            matrix = matrix.toarray()
        if not self._model.meets_ties:
            return matrix
        if isinstance(matrix, np.ndarray):
            return snapped(matrix)
        matrix = matrix.copy()
        matrix.data = snapped(matrix.data)
        return matrix

    def predict(self, values: Values, rows: int) -> np.ndarray:
        """Numbers in the target's own units, or a probability for each class."""
        if self.design is None:
            return np.full((rows, *np.shape(self._constant)), self._constant)
        predicted = self._predict(self.design.encode(values, rows))
        return unlogged(predicted) if self._dataset.log_target else predicted

    def predict_rows(self, rows: np.ndarray) -> np.ndarray:
        return self.predict(lambda one: self._dataset.values[one.name].take(rows), len(rows))

    def leak_ratio(self) -> float:
        """The loss on training rows with new-row codes, over their loss with the codes that they were trained on."""
        if self.design is None:
            return 0.0
        dataset, train = self._dataset, self._encoding.split.train
        sample = np.arange(0, len(train), len(train) // _LEAK_SAMPLE + 1)
        rows = train[sample]
        truth = np.eye(len(dataset.classes))[dataset.actual[rows]] if dataset.classes else dataset.fitted[rows]
        floor = _LEAK_FLOOR * np.mean((truth - truth.mean(axis=0)) ** 2)
        as_new = self.design.encode(lambda one: dataset.values[one.name].take(rows), len(rows))
        fresh, trained = (
            np.mean((self._predict(matrix) - truth) ** 2) for matrix in (as_new, self.design.matrix[sample])
        )
        return float(np.nan_to_num((fresh + floor) / (trained + floor))) if floor else 0.0


def unlogged(values: np.ndarray) -> np.ndarray:
    return np.exp(np.minimum(values, 300))  # Still finite when squared.
