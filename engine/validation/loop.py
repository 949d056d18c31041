"""The split loop. It runs alike in this process, in a pool and on a cluster."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from engine.base.errors import UserError
from engine.fitting.fit import Fitter
from engine.fitting.fold_products import FEWEST_LINES, FoldProducts
from engine.fitting.predictor import Predictor
from engine.fitting.tuning import fit_tuned
from engine.methods.splits.splitters import GivenFolds, KFold, Split, Splits
from engine.planning.dataset import Dataset
from engine.planning.recipes import Recipe
from engine.system.log import record_fault
from engine.validation.known import packed
from engine.validation.stacked import can_stack, predict_stacked

_MOST_LEAK_CHECKS = 50
_MOST_SHARING = 20  # Folds.


@dataclass(frozen=True)
class Workload:
    """All that is sent to another process, once."""

    dataset: Dataset
    splits: Splits
    recipes: tuple[Recipe, ...]
    cores: int = 1  # For each fit, when they are made one at a time.
    kept_splits: int = 0  # The fits of so many are handed back, if they were slow to make.

    @cached_property
    def _fold_products(self) -> FoldProducts | None:
        is_wide = any(recipe.penalty is not None and recipe.width >= FEWEST_LINES for recipe in self.recipes)
        if not (is_wide and isinstance(self.splits, KFold | GivenFolds) and 2 < len(self.splits) <= _MOST_SHARING):
            return None
        folds = [split.test for split in self.splits]
        is_one_pass = sum(map(len, folds)) == len(self.dataset) and all(map(len, folds))
        return FoldProducts(self.dataset, folds) if is_one_pass else None

    def fitter(self, index: int, split: Split) -> Fitter:
        shared = self._fold_products
        return Fitter(self.dataset, split, self.cores, partial(shared.without, index) if shared else None)


@dataclass
class Attempt:
    """One candidate on some splits."""

    predictions: list[np.ndarray] = field(default_factory=list)
    error: str | None = None
    leak_ratio: float = 0.0
    chosen: list[str] = field(default_factory=list)
    converged: bool = True
    fits: dict[int, bytes] = field(default_factory=dict)  # By split.


@dataclass(frozen=True)
class Batch:
    indices: Sequence[int]
    tested: list[np.ndarray]
    attempts: list[Attempt]


def run_batch(work: Workload, indices: Sequence[int]) -> Batch:
    dataset, splits = work.dataset, [work.splits[index] for index in indices]
    attempts = [Attempt() for _ in work.recipes]
    stacked = [
        predict_stacked(dataset, recipe, splits) if can_stack(dataset, recipe) else {} for recipe in work.recipes
    ]
    stride = (len(work.splits) - 1) // _MOST_LEAK_CHECKS + 1
    for position, (index, split) in enumerate(zip(indices, splits)):
        fitter = None
        for recipe, attempt, ready in zip(work.recipes, attempts, stacked):
            if position in ready:
                attempt.predictions.append(ready[position])
            elif not attempt.error:
                fitter = fitter or work.fitter(index, split)
                predictor = _attempt_split(fitter, recipe, attempt, check_leak=index % stride == 0)
                if predictor and index < work.kept_splits and recipe.is_slow and (fit := packed(predictor)):
                    attempt.fits[index] = fit
    return Batch(indices, [split.test for split in splits], attempts)


def _attempt_split(fitter: Fitter, recipe: Recipe, attempt: Attempt, check_leak: bool) -> Predictor | None:
    """A failure becomes a value, so that the other candidates survive it."""
    if recipe.given:
        attempt.predictions.append(fitter.dataset.given[recipe.given].predictions[fitter.split.test])
        return None
    try:
        predictor, followed = fit_tuned(fitter, recipe)
        predicted = fitter.predict(predictor, fitter.split.test)
        if not np.isfinite(predicted).all():
            raise UserError("Its predictions are not finite numbers.", "Check the inputs for extreme values.")
        attempt.predictions.append(predicted)
        attempt.converged &= predictor.converged
        if recipe.tune_for:
            attempt.chosen.append(predictor.tuned)
        if check_leak and recipe.encoded_by("loo"):
            attempt.leak_ratio = max(attempt.leak_ratio, fitter.leak_ratio(predictor, followed))
        return predictor
    except UserError as error:
        attempt.error = str(error)
    except MemoryError:
        attempt.error = "It needs more memory than this computer has. Use fewer inputs or another encoder."
    except Exception as error:
        attempt.error = record_fault(error)
    return None


def run_alone(work: Workload, split: Split) -> list[Attempt]:
    """Every candidate on one split that is not among the workload's own."""
    fitter, attempts = Fitter(work.dataset, split, work.cores), [Attempt() for _ in work.recipes]
    for recipe, attempt in zip(work.recipes, attempts):
        _attempt_split(fitter, recipe, attempt, check_leak=True)
    return attempts
