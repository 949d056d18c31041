"""What drives a candidate's predictions, by the user's own columns."""

from collections import Counter
from dataclasses import replace

import numpy as np

from engine.findings.views import plan_few_splits
from engine.methods.models import MODELS
from engine.methods.tallies import ClassScorer
from engine.progress import Progress, Watcher, unwatched
from engine.tables.table import Table
from engine.validation.cost import seconds_per_split
from engine.validation.dataset import Dataset
from engine.validation.design import Encoding
from engine.validation.evaluation import make_job
from engine.validation.fitting import Fit
from engine.validation.inputs import BLANK, Raw
from engine.validation.loop import Job, fit_candidate
from engine.validation.planning import Plan, Recipe
from engine.validation.result import Dependence, Explanation, LevelMeans, Outcome, Result, Spread
from engine.validation.runners import Machines, limited_threads, run_tasks

_STAGE = "Finding what drives it"
_MOST_SHUFFLED_ROWS = 2_000
_SHUFFLED_AT_ONCE = 20
_MOST_AVERAGED_ROWS = 400
_MOST_CHARTS = 4
_ENDS = 5  # Categories listed from each end.
_FEWEST_ROWS = 5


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
    importance = sorted(_spreads([rises for rises, _ in measured]), key=lambda spread: -spread.mean)
    order = [spread.column for spread in importance]
    effects = sorted(_spreads([slopes for _, slopes in measured]), key=lambda spread: order.index(spread.column))
    charted = [
        name for name in order if plan.table.column(name).levels is None and name not in {one.column for one in effects}
    ]
    explanation = Explanation(
        outcome.name,
        _loss(plan.dataset),
        count,
        tuple(importance),
        tuple(effects),
        _dependence(plan, replace(job, cores=machines.cores if seconds > 2 * count else 1), charted[:_MOST_CHARTS]),
        tuple(_level_means(plan, name) for name in order if plan.table.column(name).levels is not None),
    )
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


def _explain_split(job: Job, index: int) -> tuple[dict[str, float], dict[str, float]]:
    """How much the held-out loss rises when each column is shuffled, and a linear model's effect of each."""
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
    return rises, _effects(fit, recipe)


def _effects(fit: Fit, recipe: Recipe) -> dict[str, float]:
    """Only for a number that enters once: in an interaction it has no one effect."""
    if fit.coefficients is None or fit.design is None or not MODELS[recipe.model.name].is_linear:
        return {}
    uses = Counter(name for one, _ in recipe.inputs for name in one.columns)
    plain = [
        one.name for one, encoder in recipe.inputs if not encoder and one.columns == (one.name,) and uses[one.name] == 1
    ]
    lines = {name: fit.design.lines[name].start for name in plain}
    weights = fit.design.weights[:, 0]
    return {name: float(fit.coefficients[line] * weights[line]) for name, line in lines.items() if weights[line]}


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


def _level_means(plan: Plan, name: str) -> LevelMeans:
    dataset, labels = plan.dataset, [BLANK, *plan.table.column(name).labels]
    levels = dataset.raw[name] + 1
    counts = np.bincount(levels)
    means = np.bincount(levels, dataset.actual == dataset.positive if dataset.classes else dataset.actual) / np.maximum(
        counts, 1
    )
    # The extremes of tiny categories are mostly luck.
    listed = np.flatnonzero(counts >= (_FEWEST_ROWS if np.count_nonzero(counts >= _FEWEST_ROWS) > 1 else 1))
    listed = listed[np.argsort(-means[listed], kind="stable")]
    ends = listed if len(listed) <= 2 * _ENDS else np.concatenate([listed[:_ENDS], listed[-_ENDS:]])
    return LevelMeans(name, tuple((labels[level], float(means[level]), int(counts[level])) for level in ends))
