"""For each row, from models that never saw it: its chance of being treated, and its target with and without that."""

from dataclasses import dataclass, replace

import numpy as np

from engine.base.progress import Progress, Watcher
from engine.fitting.fit import Fitter
from engine.methods.inputs.plain import Columns
from engine.planning.dataset import Dataset
from engine.questions.effect.treatment.planning import TreatmentPlan
from engine.validation.cost import seconds_to_fit
from engine.validation.loop import Workload
from engine.validation.runners import Machines, run_batches

_FEWEST_TO_LEARN_FROM = 30  # A smaller arm borrows the other's model.


@dataclass(frozen=True, eq=False)
class Fits:
    chance: np.ndarray
    untreated: np.ndarray
    treated: np.ndarray

    def take(self, rows: np.ndarray) -> "Fits":
        return Fits(self.chance[rows], self.untreated[rows], self.treated[rows])


@dataclass(frozen=True, kw_only=True)
class _Work(Workload):
    of_treatment: Dataset
    columns: Columns  # Of the whole table.
    folds: np.ndarray


def folds_of(plan: TreatmentPlan) -> np.ndarray:
    """For each row of the table. Those that lack an outcome or a treatment are predicted too."""
    folds = np.arange(len(plan.table)) % len(plan.splits)
    folds[plan.dataset.rows] = plan.splits.fold_of_row
    return folds


def _fit(work: _Work, job: tuple[int, bool | None]) -> np.ndarray:
    """Of one arm's target, or with None of who was treated."""
    (fold, arm), (of_target, of_treatment) = job, work.recipes
    split = work.splits[fold]
    if arm is None:
        predictor = Fitter(work.of_treatment, split, work.cores).fit(of_treatment)
    else:
        own = replace(split, train=split.train[work.of_treatment.actual[split.train] == arm])
        predictor = Fitter(work.dataset, own, work.cores).fit(of_target)
    rows = np.flatnonzero(work.folds == fold)
    return predictor.predict_columns(
        {name: one.holding(one.values[rows]) for name, one in work.columns.items()}, len(rows)
    )


def _arms_to_fit(plan: TreatmentPlan) -> dict[bool | None, int]:
    """With how many rows each has."""
    is_treated = plan.arms.is_treated
    sizes = {arm: int(np.count_nonzero(is_treated == arm)) for arm in (False, True)}
    larger = max(sizes, key=sizes.__getitem__)
    return {
        None: len(is_treated),
        **{arm: size for arm, size in sizes.items() if size >= _FEWEST_TO_LEARN_FROM or arm == larger},
    }


def seconds_to_cross_fit(plan: TreatmentPlan) -> float:
    folds, recipe = len(plan.splits), plan.recipes[0]
    return folds * sum(
        seconds_to_fit(plan.dataset, recipe, rows - rows // folds) for rows in _arms_to_fit(plan).values()
    )


def cross_fit(plan: TreatmentPlan, machines: Machines, watch: Watcher) -> tuple[Fits, np.ndarray]:
    """For every row of the table; and the task's own predictions for those that are used, in their own arm."""
    dataset, arms, folds = plan.dataset, plan.arms, folds_of(plan)
    columns = {name: plan.table.column(name).holding(plan.table.column(name).values) for name in dataset.columns}
    work = _Work(dataset, plan.splits, plan.recipes, of_treatment=plan.of_treatment, columns=columns, folds=folds)
    jobs = [(fold, arm) for fold in range(len(plan.splits)) for arm in _arms_to_fit(plan)]
    made: dict[bool | None, np.ndarray] = {}
    watch(Progress("Cross-fitting", 0, len(jobs)))
    found = run_batches(_fit, work, jobs, seconds_to_cross_fit(plan), machines)  # type: ignore[arg-type]
    for done, ((fold, arm), predicted) in enumerate(zip(jobs, found, strict=True), 1):
        made.setdefault(arm, np.empty((len(folds), *predicted.shape[1:])))[folds == fold] = predicted
        watch(Progress("Cross-fitting", done, len(jobs)))

    whole, lines = {arm: made[arm if arm in made else not arm] for arm in (False, True)}, {}
    for arm, predicted in whole.items():
        lines[arm] = dataset.task.of_interest(predicted).copy()
        misses = arms.outcomes - lines[arm][dataset.rows]
        for fold in range(len(plan.splits)) if arm not in made else ():
            lines[arm][folds == fold] += arms.mean(misses, (arms.is_treated == arm) & (plan.splits.fold_of_row != fold))
    own = np.where(arms.is_treated, whole[True][dataset.rows].T, whole[False][dataset.rows].T).T
    return Fits(made[None][:, 1], lines[False], lines[True]), own
