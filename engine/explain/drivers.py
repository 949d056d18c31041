"""What drives a candidate's predictions, by the user's own columns."""

import pickle
from dataclasses import replace
from functools import partial

import numpy as np

from engine.base.progress import Progress, Watcher
from engine.explain.effects import with_effects
from engine.explain.run import Dependence, Explanation, Spread
from engine.explain.telling_words import telling_words
from engine.fitting.fit import Fitter
from engine.fitting.predictor import Predictor
from engine.fitting.tuning import fit_tuned, fitted_on_all_rows
from engine.methods.inputs.plain import Columns, Input
from engine.methods.inputs.text import TextInput
from engine.methods.measures import spread_sample
from engine.methods.splits.splitters import FEW_SPLITS, Split
from engine.planning.dataset import Dataset
from engine.planning.plan import Plan
from engine.study.choices import Candidate
from engine.validation.cost import seconds_per_split, shares_done
from engine.validation.known import kept_fits
from engine.validation.loop import Workload
from engine.validation.runners import Machines, lanes_for, run_batches

_FEWEST_SHUFFLED_ROWS, _MOST_SHUFFLED_ROWS = 100, 2_000
_MOST_SHUFFLED_CELLS = 160_000  # Each column's shuffle predicts every cell again, so a wide table gets fewer rows.
_SHUFFLED_AT_ONCE = 20
_MOST_AVERAGED_ROWS = 400
_MOST_CHARTS = 4
_FEWER_SPLITS, _ROWS_FOR_FEWER_SPLITS = 5, 1_000
_STAGE = "Finding what drives it"


def explain(plan: Plan, candidate: Candidate, subjects: str | None, machines: Machines, watch: Watcher) -> Explanation:
    """The run's own fits serve where they were kept, and where they can they also give the curves."""
    is_few_enough = len(plan.dataset) < _ROWS_FOR_FEWER_SPLITS or plan.study.scheme.time
    count = min(len(plan.splits), FEW_SPLITS if is_few_enough else _FEWER_SPLITS)
    recipe, found = plan.recipe(candidate), []
    work, seconds = Workload(plan.dataset, plan.splits, (recipe,)), seconds_per_split(plan.dataset, recipe)
    texts = [input for input, _ in recipe.inputs if isinstance(input, TextInput)]
    # In time order, the first splits' models know little of the later rows.
    has_own_curves, fits = not (texts or plan.study.scheme.time), kept_fits(plan, candidate)
    jobs, in_all = [(index, fits.get(index)) for index in range(count)], count * seconds * (1 if fits else 2)
    shares = shares_done([1] * count, lanes_for(work, count, in_all, machines))
    watch(Progress(_STAGE, 0, 1))
    for in_split in run_batches(partial(_in_split, count * has_own_curves), work, jobs, in_all, machines):
        found.append(in_split)
        watch(Progress(_STAGE, shares[len(found) - 1], 1 + (not has_own_curves) / 2))
    importance = tuple(sorted(_spreads([rises for rises, _ in found]), key=lambda spread: -spread.mean))
    explanation = Explanation(candidate.id, plan.dataset.task.loss, count, importance)
    explanation = with_effects(explanation, plan, recipe, subjects)
    told = {told.column for told in explanation.effects} | {told.column for told in explanation.categories}
    numbers = [spread.column for spread in importance if plan.table.column(spread.column).levels is None]
    charted = [name for name in numbers if name not in told][:_MOST_CHARTS]
    if has_own_curves or not (charted or texts):
        return replace(explanation, dependence=_averaged([one for _, curves in found for one in curves], charted))
    with fitted_on_all_rows(plan, recipe, machines.cores if seconds > 1 else 1) as predictor:
        words = tuple(telling_words(plan.dataset, input, partial(_predict, predictor)) for input in texts)
        rows = spread_sample(plan.dataset.own, _MOST_AVERAGED_ROWS)
        return replace(explanation, dependence=_dependence(plan.dataset, charted, predictor, rows), words=words)


def _predict(predictor: Predictor, columns: Columns, rows: int) -> np.ndarray:
    return predictor.task.of_interest(predictor.predict_columns(columns, rows))


def _averaged(curves: list[Dependence], names: list[str]) -> tuple[Dependence, ...]:
    by_name = filter(None, ([curve for curve in curves if curve.column == name] for name in names))
    return tuple(
        replace(own[0], predictions=tuple(np.mean([one.predictions for one in own], 0).tolist())) for own in by_name
    )


def _spreads(per_split: list[dict[str, float]]) -> list[Spread]:
    lists = {name: [values[name] for values in per_split if np.isfinite(values[name])] for name in per_split[0]}
    return [Spread(name, float(np.mean(values)), min(values), max(values)) for name, values in lists.items() if values]


def _in_split(
    curve_splits: int, work: Workload, job: tuple[int, bytes | None]
) -> tuple[dict[str, float], tuple[Dependence, ...]]:
    """Each split averages its curves over its own share of the rows, and for a few more columns than are charted."""
    dataset, (index, fit), (recipe,) = work.dataset, job, work.recipes
    split = work.splits[index]
    predictor = pickle.loads(fit) if fit else fit_tuned(Fitter(dataset, split, work.cores), recipe)[0]
    rises = _rises_in_loss(work, split, predictor)
    if not curve_splits:
        return rises, ()
    numbers = sorted((name for name in rises if dataset.columns[name].levels is None), key=lambda name: -rises[name])
    rows = spread_sample(dataset.own, _MOST_AVERAGED_ROWS)
    return rises, _dependence(dataset, numbers[: _MOST_CHARTS + 2], predictor, rows[index % len(rows) :: curve_splits])


def _rises_in_loss(work: Workload, split: Split, predictor: Predictor) -> dict[str, float]:
    """How much the held-out loss rises when each column is shuffled."""
    dataset, (recipe,) = work.dataset, work.recipes
    names = list(dict.fromkeys(name for input, _ in recipe.inputs for name in input.sources))
    most = max(min(_MOST_SHUFFLED_ROWS, _MOST_SHUFFLED_CELLS // len(names)), _FEWEST_SHUFFLED_ROWS)
    rows = split.test[spread_sample(len(split.test), most)]
    repeats = max(1, min(10, most // 4 // len(rows)))
    random, copies = np.random.default_rng(split.seed), np.tile(rows, (repeats, 1))
    tested, target = copies.ravel(), dataset.target
    own = {input.name: input for input in dataset.values}  # A kept fit has copies of the inputs.

    def predict(orders: dict[str, np.ndarray]) -> np.ndarray:
        return predictor.predict_values(
            lambda input: _shuffled_values(dataset, tested, orders, own[input.name]), len(orders) * len(tested)
        )

    plain, rises = target.score(dataset.task.loss, tested, target.totals(predict({"": tested}), tested)), {}
    # Many shuffles go through the model in one call: with a forest or boosting, the calls cost more than the rows.
    for start in range(0, len(names), _SHUFFLED_AT_ONCE):
        shuffled = names[start : start + _SHUFFLED_AT_ONCE]
        orders = {name: random.permuted(copies, axis=1).ravel() for name in shuffled}
        for name, part in zip(shuffled, np.split(predict(orders), len(shuffled))):
            rises[name] = target.score(dataset.task.loss, tested, target.totals(part, tested)) - plain
    return rises


def _shuffled_values(dataset: Dataset, rows: np.ndarray, orders: dict[str, np.ndarray], input: Input) -> np.ndarray:
    """One copy of the rows for each of these columns, in which that column alone has another order."""
    if orders.keys().isdisjoint(input.sources):
        return np.tile(dataset.values[input][rows], len(orders))
    columns = {}
    for source in input.sources:
        taken = np.concatenate([order if name == source else rows for name, order in orders.items()])
        columns[source] = dataset.columns[source].holding(dataset.columns[source].values[taken])
    return input.values(columns)


def _dependence(dataset: Dataset, names: list[str], predictor: Predictor, rows: np.ndarray) -> tuple[Dependence, ...]:
    """The mean prediction when every row is given the same value of one column."""
    columns, found = dataset.columns, []
    for name in names:
        known = columns[name].values[columns[name].present]
        grid = np.unique(np.quantile(known, np.linspace(0.02, 0.98, 20), method="nearest")) if len(known) else known
        if len(grid) > 1:
            tiled = {key: column.holding(np.tile(column.values[rows], len(grid))) for key, column in columns.items()}
            tiled[name] = columns[name].holding(np.repeat(grid, len(rows)))
            predicted = _predict(predictor, tiled, len(grid) * len(rows)).reshape(len(grid), -1)
            means = np.average(predicted, 1, dataset.target.sizes_of(rows))
            found.append(Dependence(name, tuple(grid.tolist()), tuple(means.tolist())))
    return tuple(found)
