"""A rough time for a piece of work, which decides where it runs and what the user is told to expect."""

import heapq
import math
from collections.abc import Callable, Sequence
from itertools import accumulate

from engine.fitting.inner_splits import INNER_FOLDS
from engine.fitting.preparation import WIDEST_DENSE, widest_dense
from engine.fitting.tuning import variants
from engine.methods.splits.splitters import LeaveOneOut
from engine.planning.dataset import Dataset
from engine.planning.plan import Plan
from engine.planning.recipes import Recipe
from engine.validation.exact_loo import obstacle
from engine.validation.stacked import can_stack


def working_width(recipe: Recipe) -> int:
    """With a sparse matrix, the work follows the filled cells."""
    is_sparse = recipe.width > widest_dense(recipe) and not recipe.model.needs_dense and recipe.encoded_by("onehot")
    return min(50 * len(recipe.inputs), WIDEST_DENSE) if is_sparse else recipe.width


def seconds_for_inputs(dataset: Dataset, recipe: Recipe, rows: int) -> float:
    """For those that are slow to learn, which candidates share when they are fitted together."""
    return sum(input.seconds(dataset.values[input], rows) for input, _ in recipe.inputs)


def seconds_to_fit(dataset: Dataset, recipe: Recipe, rows: int) -> float:
    model, width = recipe.model, working_width(recipe)
    if can_stack(dataset, recipe):
        return 2e-5 + 2e-8 * rows * width
    encoding = 1e-5 * len(recipe.inputs) + rows * (5e-9 * (width + 1) + 1.5e-7 * len(recipe.encoded_by("target")))
    encoding += seconds_for_inputs(dataset, recipe, rows)
    fits = len(dataset.encoder_lines) if model.fits_each_class else 1
    if recipe.is_arithmetic:  # It is solved along the shorter side.
        rows, width = max(rows, width), min(rows, width)
    return encoding + fits * model.seconds(rows, width, model.settings(recipe.choice))


def seconds_per_split(dataset: Dataset, recipe: Recipe, rows: int | None = None) -> float:
    seconds = seconds_to_fit(dataset, recipe, rows or len(dataset))
    options = len(variants(recipe)) if recipe.tune_for else 1
    return seconds * (1 + 0.7 * INNER_FOLDS * options) if options > 1 else seconds


def seconds_on_all_splits(plan: Plan, recipe: Recipe) -> float:
    dataset, splits = plan.dataset, plan.splits
    if recipe.given:
        return 0.0
    if isinstance(splits, LeaveOneOut) and obstacle(dataset, recipe) is None:
        return len(dataset) * (4e-8 * recipe.width**2 + 3e-11 * recipe.width**3)
    return len(splits) * seconds_per_split(dataset, recipe, len(splits[len(splits) // 2].train))


def shares_done(sizes: Sequence[float], lanes: int) -> list[float]:
    """The share of the time that has passed as each piece of work is handed back, in order, from so many lanes."""
    free, ends = [0.0] * lanes, []
    for size in sizes:
        ends.append(free[0] + size)
        heapq.heapreplace(free, ends[-1])
    last = max(free)
    return [end / last for end in accumulate(ends, max)]


def total_seconds(plan: Plan, cores: int, pace: Callable[[Plan, Recipe], float] = lambda *_: 1.0) -> float:
    """`pace` corrects a candidate's rough time."""
    recipes, splits = map(plan.recipe, plan.candidates), len(plan.splits)
    seconds = sum(seconds_on_all_splits(plan, recipe) * pace(plan, recipe) for recipe in recipes)
    return seconds * math.ceil(splits / cores) / splits
