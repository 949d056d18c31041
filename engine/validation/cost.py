"""A rough time for a piece of work, which decides where it runs and what the user is told to expect."""

from engine.methods.models import MODELS
from engine.methods.splits import LeaveOneOut, Splits
from engine.validation.dataset import Dataset
from engine.validation.design import WIDEST_DENSE
from engine.validation.exact_loo import obstacle
from engine.validation.planning import Recipe
from engine.validation.stacked import can_stack
from engine.validation.tuning import INNER_FOLDS, variants


def seconds_per_split(dataset: Dataset, recipe: Recipe, tune: bool) -> float:
    if can_stack(dataset, recipe) and not tune:
        return 2e-5 + 2e-8 * len(dataset) * recipe.width(dataset)
    model, rows, width = MODELS[recipe.model.name], len(dataset), recipe.width(dataset)
    if width > WIDEST_DENSE and not model.needs_dense:
        width = min(50 * len(recipe.inputs), WIDEST_DENSE)  # Sparse: the work follows the filled cells.
    encoding = 1e-5 * len(recipe.inputs) + rows * (5e-9 * (width + 1) + 1.5e-7 * len(recipe.encoded_by("target")))
    fits = max(len(dataset.classes), 1) if model.name == "boosting" and len(dataset.classes) > 2 else 1
    seconds = encoding + fits * model.seconds(rows, width, model.settings(recipe.model))
    options = len(variants(recipe)) if tune else 1
    return seconds * (1 + 0.7 * INNER_FOLDS * options) if options > 1 else seconds


def total_seconds(dataset: Dataset, splits: Splits, recipes: list[Recipe], tune: bool, cores: int) -> float:
    seconds = 0.0
    for recipe in recipes:
        if isinstance(splits, LeaveOneOut) and obstacle(dataset, recipe, tune) is None:
            width = recipe.width(dataset)
            seconds += len(dataset) * (4e-8 * width**2 + 3e-11 * width**3)
        else:
            seconds += len(splits) * seconds_per_split(dataset, recipe, tune)
    return seconds / min(cores, len(splits))
