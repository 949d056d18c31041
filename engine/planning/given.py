"""Reading a column of predictions that were made elsewhere."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa

from engine.base.errors import UserError
from engine.base.wording import quoted
from engine.methods.measures import ranks_of
from engine.methods.scoring.metrics import Metric
from engine.methods.tasks import Task
from engine.tables.table import Column
from engine.tables.values.label_matching import match_levels

GivenKind = Literal["number", "class", "probability", "score"]
_RANKING = {"class": "accuracy", "score": "auc"}


@dataclass(frozen=True, eq=False)
class Given:
    kind: GivenKind
    predictions: np.ndarray  # As a model's are. A score becomes its percentile.


def class_positions(column: Column, classes: tuple[str, ...]) -> np.ndarray:
    """Which of the classes each row names, or -1."""
    labels, codes = column.levels, column.values
    if labels is None:
        distinct, codes = np.unique(column.values, return_inverse=True)
        labels = pa.array([f"{value:.15g}" for value in distinct], pa.string())
    return np.append(match_levels(labels, pa.array(classes, pa.string())), -1)[codes]


def read_given(column: Column, rows: np.ndarray, task: Task, weights: np.ndarray | None = None) -> Given:
    """These rows all have a value."""
    name, column = column.name, column.holding(column.values[rows])
    if task.has_units:
        if column.kind != "number":
            raise UserError(f'"{name}" holds no numbers, so it cannot be predictions of one.', setting="features")
        return Given("number", column.values)
    if (positions := class_positions(column, task.classes)).min() >= 0:
        return Given("class", task.perfect(positions))
    if column.kind != "number":
        strange = column.value_at(int(positions.argmin()))
        raise UserError(
            f'"{name}" has "{strange}", which is no class.', f"They are {quoted(task.classes)}.", "features"
        )
    if len(task.classes) > 2:
        message = f'"{name}" holds numbers, and one number cannot tell {len(task.classes)} classes apart.'
        raise UserError(message, "Give the predicted classes, or a target with two.", "features")
    if column.values.min() >= 0 and column.values.max() <= 1:
        return Given("probability", _both_chances(column.values, task))
    return Given("score", _both_chances(ranks_of(column.values, weights), task))


def _both_chances(chances: np.ndarray, task: Task) -> np.ndarray:
    return np.where(np.arange(2) == task.positive, chances[:, None], 1 - chances[:, None])


def fair_metric(given: list[Given]) -> str | None:
    """The one to rank by, if the usual one has no meaning for some of these."""
    return next((_RANKING[kind] for kind in ("score", "class") if any(one.kind == kind for one in given)), None)


def can_be_measured(kind: str, metric: Metric) -> bool:
    """A score only ranks rows, and a class comes with no chance."""
    return metric.name == "auc" or {"score": False, "class": metric.rests_on_guesses}.get(kind, True)
