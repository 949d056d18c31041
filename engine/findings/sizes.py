"""Whether a target is mostly a matter of size, as a count of claims is of the number of holders."""

from dataclasses import dataclass

import numpy as np

from engine.methods.measures import spread_sample
from engine.methods.tasks import Target
from engine.tables.table import Table

_FLAT_RATE_EXPLAINS = 0.8
_SPREAD_OF_SIZES = 0.8  # Their standard deviation over their mean.


@dataclass(frozen=True)
class Size:
    column: str
    rate: float  # The target for each unit of it.


def find_size(table: Table, rows: np.ndarray, target: Target, inputs: list[str]) -> Size | None:
    actual = target.values
    if not target.task.has_units or actual.min() < 0 or target.exposure is not None:
        return None
    sample = spread_sample(len(rows))
    some, found = actual[sample], {}
    for column in map(table.column, inputs):
        sizes = column.values[rows[sample]]
        if column.kind == "number" and sizes.min() > 0 and sizes.std() >= _SPREAD_OF_SIZES * sizes.mean():
            left = float(np.mean((some - sizes * some.sum() / sizes.sum()) ** 2))
            if left <= (1 - _FLAT_RATE_EXPLAINS) * some.var() and column.values[rows].min() > 0:
                found[column.name] = left
    if not found:
        return None
    name = min(found, key=found.__getitem__)
    weights = target.weights_of(slice(None))
    return Size(name, float(actual @ weights / (table.column(name).values[rows] @ weights)))
