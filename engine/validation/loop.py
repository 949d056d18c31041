"""The split loop. It runs alike in this process, in a pool and on a cluster."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from engine.errors import UserError
from engine.log import record_fault
from engine.methods.splits import Split, Splits
from engine.validation.dataset import Dataset
from engine.validation.design import Encoding
from engine.validation.fitting import Fit
from engine.validation.planning import Recipe
from engine.validation.stacked import can_stack, predict_stacked
from engine.validation.tuning import tune

_MOST_LEAK_CHECKS = 50


@dataclass(frozen=True)
class Job:
    """All that is sent to another process, once."""

    dataset: Dataset
    splits: Splits
    recipes: tuple[Recipe, ...]
    tune_for: str | None = None  # The metric.
    cores: int = 1  # For each fit, when there are fewer splits than cores.


@dataclass
class Attempt:
    """One candidate on some splits."""

    predictions: list[np.ndarray] = field(default_factory=list)
    error: str | None = None
    leak_ratio: float = 0.0
    chosen: list[str] = field(default_factory=list)
    converged: bool = True


@dataclass(frozen=True)
class Batch:
    indices: Sequence[int]
    tested: list[np.ndarray]
    attempts: list[Attempt]


def run_batch(job: Job, indices: Sequence[int]) -> Batch:
    splits = [job.splits[index] for index in indices]
    attempts = [Attempt() for _ in job.recipes]
    stacked = [
        predict_stacked(job.dataset, recipe, splits) if not job.tune_for and can_stack(job.dataset, recipe) else None
        for recipe in job.recipes
    ]
    stride = (len(job.splits) - 1) // _MOST_LEAK_CHECKS + 1
    for position, (index, split) in enumerate(zip(indices, splits)):
        encoding = None
        for recipe, attempt, ready in zip(job.recipes, attempts, stacked):
            if ready and (predicted := ready[position]) is not None:
                attempt.predictions.append(predicted)
            elif not attempt.error:
                encoding = encoding or Encoding(job.dataset, split)
                attempt_split(job, encoding, recipe, attempt, check_leak=index % stride == 0)
    return Batch(indices, [split.test for split in splits], attempts)


def fit_candidate(job: Job, encoding: Encoding, recipe: Recipe) -> tuple[str, Fit]:
    """The fit, after tuning if the study asks for it, and what tuning chose."""
    chosen, recipe = tune(encoding, recipe, job.tune_for) if job.tune_for else ("", recipe)
    return chosen, Fit(encoding, recipe, job.cores)


def attempt_split(job: Job, encoding: Encoding, recipe: Recipe, attempt: Attempt, check_leak: bool) -> None:
    """A failure becomes a value, so that the other candidates survive it."""
    try:
        chosen, fit = fit_candidate(job, encoding, recipe)
        predicted = fit.predict_rows(encoding.split.test)
        if not np.isfinite(predicted).all():
            raise UserError("Its predictions are not finite numbers.", "Check the inputs for extreme values.")
        attempt.predictions.append(predicted)
        attempt.converged &= fit.converged
        attempt.chosen += [chosen] * bool(job.tune_for)
        if check_leak and recipe.encoded_by("loo"):
            attempt.leak_ratio = max(attempt.leak_ratio, fit.leak_ratio())
    except UserError as error:
        attempt.error = str(error)
    except MemoryError:
        attempt.error = "It needs more memory than this computer has. Use fewer inputs or another encoder."
    except Exception as error:
        attempt.error = record_fault(error)


def run_alone(job: Job, split: Split) -> list[Attempt]:
    """Every candidate on one split that is not among the job's own."""
    encoding, attempts = Encoding(job.dataset, split), [Attempt() for _ in job.recipes]
    for recipe, attempt in zip(job.recipes, attempts):
        attempt_split(job, encoding, recipe, attempt, check_leak=True)
    return attempts
