"""What drives a candidate's predictions, by the user's own columns."""

from dataclasses import replace

import numpy as np

from engine.findings.effects import with_effects
from engine.findings.views import plan_few_splits
from engine.methods.tallies import ClassScorer
from engine.progress import Progress, Watcher, unwatched
from engine.tables.table import Table
from engine.validation.cost import seconds_per_split
from engine.validation.dataset import Dataset
from engine.validation.design import Encoding
from engine.validation.evaluation import make_job
from engine.validation.fitting import Fit
from engine.validation.inputs import Raw
from engine.validation.loop import Job, fit_candidate
from engine.validation.planning import Plan
from engine.validation.result import Dependence, Explanation, Outcome, Result, Spread
from engine.validation.runners import Machines, limited_threads, run_tasks

_STAGE = "Finding what drives it"
_MOST_SHUFFLED_ROWS = 2_000
_SHUFFLED_AT_ONCE = 20
_MOST_AVERAGED_ROWS = 400
_MOST_CHARTS = 4


def with_explanation(
    table: Table, result: Result, outcome: Outcome, machines: Machines | None = None, watch: Watcher = unwatched
) -> Result:
    """The result with this candidate's explanation among its explanations."""
    if outcome.candidate.model.name == "baseline" or any(one.candidate == outcome.name for one in result.explanations):
        return result
    plan = plan_few_splits(table, result.study)
    job = make_job(plan, [outcome.candidate])
    (recipe,), count = job.recipes, len(plan.splits)
    seconds = 2 * count * seconds_per_split(plan.dataset, recipe, plan.study.tune)
    machines, measured = machines or Machines(), []
    for one in run_tasks(_explain_split, job, range(count), seconds, machines):
        measured.append(one)
        watch(Progress(_STAGE, len(measured), count + 1))
    importance = tuple(sorted(_spreads(measured), key=lambda spread: -spread.mean))
    explanation = with_effects(
        Explanation(outcome.name, _loss(plan.dataset), count, importance, (), (), ()), plan, recipe, result
    )
    told = {one.column for one in explanation.effects} | {one.column for one in explanation.categories}
    charted = [
        one.column for one in importance if plan.table.column(one.column).levels is None and one.column not in told
    ]
    job = replace(job, cores=machines.cores if seconds > 2 * count else 1)
    explanation = replace(explanation, dependence=_dependence(plan, job, charted[:_MOST_CHARTS]))
    return replace(result, explanations=(*result.explanations, explanation))


def _loss(dataset: Dataset) -> str:
    return "brier" if dataset.classes else "rmse"


def _spreads(per_split: list[dict[str, float]]) -> list[Spread]:
    names = dict.fromkeys(name for values in per_split for name in values)
    lists = {name: [values[name] for values in per_split if np.isfinite(values.get(name, np.nan))] for name in names}
    return [Spread(name, float(np.mean(values)), min(values), max(values)) for name, values in lists.items() if values]


def _predict_raw(fit: Fit, raw: Raw, rows: int) -> np.ndarray:
    return fit.predict(lambda one: one.values(raw), rows)


def _some(rows: np.ndarray, most: int) -> np.ndarray:
    return rows if len(rows) <= most else np.random.default_rng(0).choice(rows, most, replace=False)


def _explain_split(job: Job, index: int) -> dict[str, float]:
    """How much the held-out loss rises when each column is shuffled."""
    dataset, split, (recipe,) = job.dataset, job.splits[index], job.recipes
    _, fit = fit_candidate(job, Encoding(dataset, split), recipe)
    names = list(dict.fromkeys(name for one, _ in recipe.inputs for name in one.columns))
    rows = _some(split.test, _MOST_SHUFFLED_ROWS)
    repeats = max(1, min(10, _MOST_SHUFFLED_ROWS // 4 // len(rows)))
    random, actual = np.random.default_rng(split.seed), np.tile(dataset.actual[rows], repeats)

    def loss(predicted: np.ndarray) -> float:
        if isinstance(dataset.scorer, ClassScorer):
            return float(dataset.scorer.brier(actual, predicted).mean())
        return float(np.sqrt(np.mean((predicted - actual) ** 2)))

    # Many shuffles go through the model in one call: with a forest or boosting, the calls cost more than the rows.
    plain = loss(fit.predict_rows(np.tile(rows, repeats)))
    rises: dict[str, float] = {}
    for start in range(0, len(names), _SHUFFLED_AT_ONCE):
        shuffled = names[start : start + _SHUFFLED_AT_ONCE]
        raw = {name: np.tile(dataset.raw[name][rows], (len(shuffled), repeats, 1)) for name in names}
        for position, name in enumerate(shuffled):
            raw[name][position] = random.permuted(raw[name][position], axis=1)
        predicted = _predict_raw(
            fit, {name: values.ravel() for name, values in raw.items()}, len(shuffled) * len(actual)
        )
        rises |= {name: loss(part) - plain for name, part in zip(shuffled, np.split(predicted, len(shuffled)))}
    return rises


def _dependence(plan: Plan, job: Job, names: list[str]) -> tuple[Dependence, ...]:
    """The mean prediction when every row is given the same value of one column."""
    if not names:
        return ()
    dataset = plan.dataset
    rows = _some(np.arange(dataset.own), _MOST_AVERAGED_ROWS)
    found = []
    with limited_threads(job):
        _, fit = fit_candidate(job, Encoding(dataset, dataset.whole(plan.study.seed)), job.recipes[0])
        for name in names:
            known = dataset.raw[name][~np.isnan(dataset.raw[name])]
            grid = np.unique(np.quantile(known, np.linspace(0.02, 0.98, 20), method="nearest")) if len(known) else known
            if len(grid) > 1:
                raw = {column: np.tile(values[rows], len(grid)) for column, values in dataset.raw.items()}
                predicted = _predict_raw(fit, raw | {name: np.repeat(grid, len(rows))}, len(grid) * len(rows))
                means = (
                    (predicted[:, dataset.positive] if dataset.classes else predicted)
                    .reshape(len(grid), -1)
                    .mean(axis=1)
                )
                found.append(Dependence(name, tuple(grid.tolist()), tuple(means.tolist())))
    return tuple(found)
