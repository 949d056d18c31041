"""What both kinds of effect find. Such a result's candidate is the model of the target behind the effect."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.findings.judgement import verdicts_on
from engine.findings.result import Result
from engine.findings.uncertainty.comparison import compare
from engine.findings.uncertainty.gaps import Gap
from engine.methods.models.catalogue import BASELINE
from engine.planning.plan import Plan
from engine.planning.recipes import Recipe
from engine.validation.reduction import Reduction, independent_parts
from engine.validation.scores import Scores


@dataclass(frozen=True, eq=False, kw_only=True)
class EffectResult(Result):
    effect: Gap | None  # None where the table cannot tell.
    on: Literal["all", "treated"]
    raw: float  # The plain difference.
    without: float  # The mean that the rows or the periods which it is about would have had.


def tested(plan: Plan, predictions: np.ndarray, blind: np.ndarray, split_of_row: np.ndarray) -> dict:
    """The fields of a Result, from the held-out predictions of the plan's one candidate and of a baseline."""
    dataset, parts, outcomes = plan.dataset, independent_parts(plan.dataset), []
    for candidate, predicted in ((plan.candidates[0], predictions), (BASELINE, blind)):
        reduction = Reduction(plan, candidate, Recipe(candidate.model), parts)
        reduction.replay(predicted, split_of_row)
        outcomes.append(reduction.finish())
    scores = Scores(
        study=plan.study,
        rows=dataset.rows,
        actual=dataset.actual,
        classes=dataset.task.classes,
        positive=dataset.task.positive,
        parts=parts.astype(np.int16),
        splits=len(plan.splits),
        first_split=split_of_row.astype(np.int32),
        training_share=len(plan.splits[0].train) / len(dataset),
        outcomes=(outcomes[0],),
        baseline=outcomes[1],
        weights=dataset.target.weights,
    )
    return verdicts_on(scores) | {"comparison": compare(scores)}
