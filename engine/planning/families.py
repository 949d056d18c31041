"""Whether a target looks like counts or costs, and which model then suits it."""

from dataclasses import dataclass

import numpy as np

from engine.base.wording import percent
from engine.methods.measures import spread_sample
from engine.methods.models.catalogue import GAMMA, MODELS, POISSON, TWEEDIE
from engine.methods.tasks import Target
from engine.study.choices import Choice, Study
from engine.tables.roles import is_whole

_FEWEST_ROWS = 30
_LEANING, _LONG_TAIL = 1.0, 2.5  # Skew.
_MANY_ZEROS = 0.05


@dataclass(frozen=True)
class Family:
    model: Choice
    reason: str


def advise_family(target: Target, study: Study) -> Family | None:
    if study.history and target.exposure is None:  # Factors of past amounts run away for the largest customers.
        return None
    if not target.task.has_units or target.task.is_log or target.values.min() < 0:
        return None
    values, is_total = target.values[spread_sample(len(target.values), 50_000)], target.exposure is not None
    if not is_total and (len(values) < _FEWEST_ROWS or not values.std()):
        return None
    skew = np.inf if is_total else float(np.mean((values - values.mean()) ** 3) / values.std() ** 3)
    zeros, positive = float(np.mean(values == 0)), values[values > 0]
    # Costs may be whole too, but a count is often just 1 or 2.
    if skew >= _LEANING and is_whole(values) and values.min() <= 1 and np.mean(positive <= 10) >= 0.1:
        return _family(POISSON, f'"{study.target}" looks like counts')
    if skew >= _LEANING and zeros >= _MANY_ZEROS:
        return _family(TWEEDIE, f'"{study.target}" is zero in {percent(zeros)} of the rows and an amount in the others')
    if is_total:
        return _family(POISSON if is_whole(values) else TWEEDIE, f'"{study.target}" is a total over "{study.exposure}"')
    if skew >= _LONG_TAIL and target.values.min() > 0:
        return _family(GAMMA, f'"{study.target}" is above zero with a long tail, as costs are')
    return None


def _family(model: Choice, cause: str) -> Family:
    label = MODELS[model.name].label
    return Family(model, f"{label} is recommended: {cause}. Its effects are factors, and it never predicts below zero.")
