"""The rows that one split held out, with what a candidate predicted for them there."""

from dataclasses import replace

import numpy as np

from engine.base.errors import UserError
from engine.findings.result import Result
from engine.planning.plan import Plan
from engine.validation.loop import Workload, run_alone
from engine.validation.runners import call_limited
from engine.validation.scores import Outcome


def held_out_in(index: int, plan: Plan, result: Result, outcome: Outcome) -> tuple[np.ndarray, Outcome]:
    """A run keeps each row's prediction from its first test alone, so a later split is fitted again."""
    split = plan.splits[index]
    if (result.first_split[split.test] == index).all():
        return split.test, outcome
    recipe = plan.recipe(outcome.candidate)
    work = Workload(plan.dataset, plan.splits, (recipe.as_earlier() if result.is_earlier else recipe,))
    (attempt,) = call_limited(run_alone, work, split)
    if attempt.error:
        raise UserError(f"{outcome.name} failed: {attempt.error}")
    predictions = outcome.predictions.copy()
    predictions[split.test] = attempt.predictions[0]
    return split.test, replace(outcome, predictions=predictions)
