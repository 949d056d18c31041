"""The column to predict, as a task and its classes."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from engine.errors import UserError
from engine.study import Task
from engine.tables.categories import match_levels
from engine.tables.table import Column
from engine.wording import name_key, quoted

MOST_CLASSES = 100
_YES = ("yes", "true", "1", "y", "t", "ja", "wahr", "oui", "vrai", "si", "sí")


@dataclass(frozen=True)
class Target:
    values: np.ndarray  # Numbers, or class numbers.
    classes: tuple[str, ...] = ()
    positive: int = 0


def default_task(column: Column) -> Task:
    head = column.values[:50]
    is_varied = column.levels is None and len(set(head[~np.isnan(head)].tolist())) > 2
    return "regression" if column.levels is None and (is_varied or column.distinct != 2) else "classification"


def read_target(column: Column, rows: np.ndarray, task: Task | None, positive: str | None) -> Target:
    values, name = column.values[rows], column.name
    if column.kind == "date":
        raise UserError(
            f'"{name}" holds dates, which cannot be predicted.', "Predict a number of days instead.", "target"
        )
    if not len(values):
        remedy = " ".join(column.notes) or "Choose another column."
        raise UserError(f'"{name}" is empty, so there is nothing to predict.', remedy, "target")
    if values.min() == values.max():
        message = f'"{name}" is constant: it has the same value in every row, so there is nothing to predict.'
        raise UserError(message, "Choose another column.", "target")
    if task == "regression":
        if column.levels is not None:
            raise UserError(f'Regression needs numbers, but "{name}" holds categories.', "Use classification.", "task")
        return Target(values)
    distinct, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(distinct) > MOST_CLASSES or len(distinct) == len(values) > 2:
        message = f'"{name}" has {len(distinct):,} different values in {len(values):,} rows, too many to be classes.'
        raise UserError(message, f"Choose a column of numbers, or one with up to {MOST_CLASSES} classes.", "target")
    classes = [f"{value:.15g}" if column.levels is None else column.labels[value] for value in distinct]
    if positive is None:
        yes = [code for code, label in enumerate(classes) if name_key(label) in _YES]
        return Target(codes, tuple(classes), yes[0] if yes else int(counts.argmin()))
    code = int(match_levels(pa.array([positive]), pa.array(classes))[0])
    if code < 0:
        raise UserError(f'"{name}" has no class "{positive}".', f"Its classes are {quoted(classes)}.", "positive")
    return Target(codes, tuple(classes), code)
