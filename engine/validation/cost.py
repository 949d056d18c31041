"""A rough time for a piece of work, which decides where it runs and what the user is told to expect."""

from engine.fitting.inner_splits import INNER_FOLDS
from engine.fitting.preparation import WIDEST_DENSE
from engine.fitting.tuning import variants
from engine.methods.splits import LeaveOneOut
from engine.planning.dataset import Dataset
from engine.planning.plan import Plan
from engine.planning.recipes import Recipe
from engine.validation.exact_loo import obstacle
from engine.validation.stacked import can_stack


def seconds_per_split(dataset: Dataset, recipe: Recipe) -> float:
    model, rows, width = recipe.model, len(dataset), recipe.width
    if can_stack(dataset, recipe):
        return 2e-5 + 2e-8 * rows * width
    if width > WIDEST_DENSE and not model.needs_dense:
        width = min(50 * len(recipe.inputs), WIDEST_DENSE)  # Sparse: the work follows the filled cells.
    encoding = 1e-5 * len(recipe.inputs) + rows * (5e-9 * (width + 1) + 1.5e-7 * len(recipe.encoded_by("target")))
    fits = len(dataset.encoder_lines) if model.fits_each_class else 1
    seconds = encoding + fits * model.seconds(rows, width, model.settings(recipe.choice))
    options = len(variants(recipe)) if recipe.tune_for else 1
    return seconds * (1 + 0.7 * INNER_FOLDS * options) if options > 1 else seconds


def seconds_on_all_splits(plan: Plan, recipe: Recipe) -> float:
    if isinstance(plan.splits, LeaveOneOut) and obstacle(plan.dataset, recipe) is None:
        return len(plan.dataset) * (4e-8 * recipe.width**2 + 3e-11 * recipe.width**3)
    return len(plan.splits) * seconds_per_split(plan.dataset, recipe)


def total_seconds(plan: Plan, cores: int) -> float:
    seconds = sum(seconds_on_all_splits(plan, plan.recipe(candidate)) for candidate in plan.candidates)
    return seconds / min(cores, len(plan.splits))
