"""Timing one small fit. A table's shape tells neither this computer's speed nor how many trees its target needs."""

from contextlib import suppress
from dataclasses import replace
from time import perf_counter

from engine.base.errors import UserError
from engine.fitting.fit import Fitter
from engine.fitting.threads import limited_threads
from engine.methods.measures import spread_sample
from engine.planning.plan import Plan
from engine.planning.recipes import Recipe
from engine.validation.cost import seconds_on_all_splits, seconds_to_fit

_WORTH_TIMING = 1.5  # Seconds of work.
_TRIAL_ROWS = (1_000, 500, 250)  # The first that is quick enough.
_LONGEST_TRIAL = 0.5  # Seconds. Run may have to wait for it.
_ALLOWANCE = 1.15  # In a run, the cores slow each other and the checks take time too.

_paces: dict[object, float] = {}  # Kept, so that editing a study does not time it again.


def is_worth_timing(plan: Plan, recipe: Recipe) -> bool:
    can_fit = plan.dataset.task.predicts in recipe.model.estimators
    return can_fit and not recipe.is_arithmetic and seconds_on_all_splits(plan, recipe) > _WORTH_TIMING


def measured_pace(plan: Plan, recipe: Recipe) -> float:
    """The time that a fit takes here, over its rough time."""
    if not is_worth_timing(plan, recipe):
        return 1.0
    key = plan.original.source.checksum, len(plan.dataset), plan.study.target, plan.dataset.task, recipe.choice
    if key not in _paces:
        with suppress(UserError):  # The run itself says why a candidate fails.
            _paces[key] = _time_a_trial(plan, recipe)
    return _paces.get(key, 1.0)


def _time_a_trial(plan: Plan, recipe: Recipe) -> float:
    dataset, split = plan.dataset, plan.splits[len(plan.splits) - 1]
    rows = next((rows for rows in _TRIAL_ROWS if seconds_to_fit(dataset, recipe, rows) < _LONGEST_TRIAL), None)
    if rows is None:
        return 1.0
    train = split.train[sorted(spread_sample(len(split.train), rows))]
    fitter = Fitter(dataset, replace(split, train=train))
    recipe.model.build(recipe.choice, dataset.task.predicts, split.seed)  # Its import is not to be timed.
    with limited_threads([recipe]):
        start = perf_counter()
        fitter.predict(fitter.fit(recipe), split.test[: len(train) // 5 + 1])
        return _ALLOWANCE * (perf_counter() - start) / seconds_to_fit(dataset, recipe, len(train))
