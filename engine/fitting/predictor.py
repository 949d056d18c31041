"""A fitted candidate that stands alone: it holds no closure and no training table."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from engine.base.errors import UserError
from engine.fitting.bounds import Bounds, Values
from engine.fitting.preparation import LARGEST_DENSE, Preparation
from engine.methods.inputs.plain import Columns
from engine.methods.models.catalogue import MODELS, Model
from engine.methods.models.hazards.link import Hazards
from engine.methods.scales import snapped
from engine.methods.tasks import Task


@dataclass(frozen=True, eq=False)
class Constant:
    value: np.ndarray
    link_: Hazards | None = None  # The whole curve, for a duration.

    def predict(self, matrix: Any, _: Task) -> np.ndarray:
        return np.full((matrix.shape[0], *np.shape(self.value)), self.value)


@dataclass(frozen=True, eq=False)
class Slopes:
    slopes: np.ndarray
    intercept: float

    def predict(self, matrix: Any, _: Task) -> np.ndarray:
        return matrix @ self.slopes + self.intercept


@dataclass(frozen=True, eq=False)
class Estimator:
    model: str
    fitted: Any
    origin: float  # With `unit`, it brings predictions back to the target's own scale.
    unit: float
    baseline: np.ndarray

    def predict(self, matrix: Any, task: Task) -> np.ndarray:
        return self.origin + self.unit * task.ask(self.fitted, suited(matrix, MODELS[self.model]), self.baseline)


@dataclass(frozen=True, eq=False)
class Predictor:
    task: Task
    preparation: Preparation
    learnt: Constant | Slopes | Estimator
    bounds: Bounds = field(default_factory=Bounds)
    converged: bool = True
    tuned: str = ""  # What tuning chose.

    def predict_columns(self, columns: Columns, rows: int) -> np.ndarray:
        """Numbers in the target's own units, for each unit of any exposure; or a probability for each class."""
        return self.predict_values(lambda input: input.values(columns), rows)

    def predict_values(self, values: Values, rows: int) -> np.ndarray:
        return self.bounds.held(self._freely(values, rows), values)

    def predict_and_mark(self, columns: Columns, rows: int) -> tuple[np.ndarray, np.ndarray]:
        """Also says which predictions were held back for straying from the training targets."""
        free = self._freely(values := lambda input: input.values(columns), rows)
        held = self.bounds.held(free, values)
        has_strayed = replace(self.bounds, floor=None).held(free, values) != free
        return held, has_strayed if self.task.has_units else np.zeros(rows, bool)

    def _freely(self, values: Values, rows: int) -> np.ndarray:
        return self.task.from_model(self.learnt.predict(self.matrix(values, rows), self.task))

    def matrix(self, values: Values, rows: int) -> Any:
        return self.preparation.matrix(self.bounds.fenced(values), rows)


def suited(matrix: Any, model: Model) -> Any:
    """The matrix in the form that the model needs."""
    if not isinstance(matrix, np.ndarray) and model.needs_dense:
        if matrix.shape[0] * matrix.shape[1] > LARGEST_DENSE:
            message = f"{model.label} cannot take {matrix.shape[1]:,} one-hot columns on this many rows."
            raise UserError(message, "Use the automatic encoder, or merge rare categories.", "encoder")
        matrix = matrix.toarray()
    if not model.meets_ties:
        return matrix
    if isinstance(matrix, np.ndarray):
        return snapped(matrix)
    matrix = matrix.copy()
    matrix.data = snapped(matrix.data)
    return matrix
