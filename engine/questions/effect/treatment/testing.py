"""The effect of a treatment, and all that is found on the way to it."""

import numpy as np

from engine.questions.effect import RANDOMISED
from engine.questions.effect.result import tested
from engine.questions.effect.treatment.crossfit import Fits
from engine.questions.effect.treatment.estimating import Design, by_chance, by_choice
from engine.questions.effect.treatment.gains import Gains, gains_of
from engine.questions.effect.treatment.likeness import beyond_chance, leanings, likeness_of
from engine.questions.effect.treatment.lines import Lines
from engine.questions.effect.treatment.planning import TreatmentPlan
from engine.questions.effect.treatment.result import TreatmentResult
from engine.questions.effect.treatment.sensitivity import sensitivity_of


def treatment_result(plan: TreatmentPlan, fits: Fits, predictions: np.ndarray) -> TreatmentResult:
    """`fits` are of the whole table."""
    arms, rows, own = plan.arms, plan.dataset.rows, fits.take(plan.dataset.rows)
    lines = Lines.of(plan.table, plan.study.input_columns, rows)
    each = leanings(arms, lines.scores[rows])
    is_by_chance = bool(RANDOMISED.of(plan.study)) and _looks_like_chance(plan, each, own)
    design = _design(plan, own, is_by_chance)
    effect, plain = design.effect() if design.can_tell else None, arms.gap()
    likeness = likeness_of(plan.table, rows, arms, lines, each, design.balancing if effect else None, own.untreated)
    names = list(dict.fromkeys(one.column for one in likeness))
    perfect = plan.dataset.task.perfect(plan.dataset.actual)
    blind = np.broadcast_to(np.average(perfect, 0, arms.weights), perfect.shape).copy()
    return TreatmentResult(
        **tested(plan, predictions, blind, plan.splits.fold_of_row),
        effect=effect,
        on=design.on,
        raw=plain.estimate,
        without=design.mean_without() if effect else arms.mean(arms.outcomes, ~arms.is_treated),
        is_treated=arms.is_treated,
        fits=design.fits,
        is_covered=design.is_covered & bool(effect),
        plain=plain,
        is_by_chance=is_by_chance,
        likeness=likeness,
        sensitivity=sensitivity_of(design, effect, lines, rows, names) if effect and not is_by_chance else None,
        gains=gains_of(plan, design, effect, fits, lines) if effect else Gains(np.full(len(plan.table), np.nan)),
    )


def _looks_like_chance(plan: TreatmentPlan, each: np.ndarray, fits: Fits) -> bool:
    """No input tells who was treated, and neither do they all together. `each` has their leanings."""
    together = leanings(plan.arms, fits.chance[:, None]).clip(0) / np.sqrt(2)  # The folds share their rows.
    return not (beyond_chance(each, len(each)).any() or beyond_chance(together, 1).any())


def _design(plan: TreatmentPlan, fits: Fits, is_by_chance: bool) -> Design:
    if not plan.study.input_columns:
        return by_chance(plan.arms, Fits(*np.zeros((3, len(plan.dataset)))))
    return (by_chance if is_by_chance else by_choice)(plan.arms, fits)
