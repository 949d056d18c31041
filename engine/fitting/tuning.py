"""Fitting a candidate with its main settings chosen, if the study asks, from the training rows alone."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import spelt
from engine.fitting.fit import Fitter
from engine.fitting.inner_splits import inner_splits
from engine.fitting.predictor import Predictor
from engine.fitting.threads import limited_threads
from engine.methods.declarations import Method
from engine.methods.inputs.encoders import ENCODERS
from engine.methods.scoring.metrics import METRICS
from engine.methods.scoring.sums import Sums, added, totals
from engine.planning.plan import Plan
from engine.planning.recipes import Recipe
from engine.study.choices import Choice, Setting


def fit_tuned(fitter: Fitter, recipe: Recipe) -> tuple[Predictor, Recipe]:
    """Tuned first, if the recipe asks for it. Also returns the recipe that was followed."""
    words, recipe = _tune(fitter, recipe) if recipe.tune_for else ("", recipe)
    return replace(fitter.fit(recipe), tuned=words), recipe


@contextmanager
def fitted_on_all_rows(plan: Plan, recipe: Recipe, cores: int) -> Iterator[Predictor]:
    """Within this, it also predicts with the threads that keep its rounding the same."""
    with limited_threads([recipe], cores):
        yield fit_tuned(Fitter(plan.dataset, plan.dataset.whole(plan.study.seed), cores), recipe)[0]


def _grid(method: Method, choice: Choice) -> list[dict[str, Setting]]:
    """Every combination of the tunable settings that the user left alone."""
    given = dict(choice.parameters)
    free = [parameter for parameter in method.parameters if parameter.grid and parameter.name not in given]
    grids = {parameter.name: parameter.grid for parameter in free if not given.get(parameter.overruled_by)}
    return [dict(zip(grids, values)) for values in itertools.product(*grids.values())]


def variants(recipe: Recipe) -> dict[str, Recipe]:
    """By their settings in words."""
    # Where columns have leave-one-out codes with different settings, all that left a setting alone move together.
    loos = {encoder for _, encoder in recipe.inputs if encoder and encoder.name == "loo"}
    found = {}
    for for_encoder in max((_grid(ENCODERS["loo"], loo) for loo in loos), key=len, default=[{}]):
        tried: dict[Choice | None, Choice] = {
            loo: loo.with_parameters(**(for_encoder | dict(loo.parameters))) for loo in loos
        }
        inputs = tuple((input, tried.get(encoder, encoder)) for input, encoder in recipe.inputs)
        for for_model in _grid(recipe.model, recipe.choice):
            words = ", ".join(f"{name}={spelt(value)}" for name, value in (for_model | for_encoder).items())
            found[words] = replace(recipe, choice=recipe.choice.with_parameters(**for_model), inputs=inputs)
    return found


def _tune(fitter: Fitter, recipe: Recipe) -> tuple[str, Recipe]:
    dataset, options, splits = fitter.dataset, variants(recipe), inner_splits(fitter.dataset, fitter.split)
    if len(options) == 1 or not splits:
        return "", recipe
    # The dataset's own target is centred on every row, held-out ones included.
    target, place = dataset.target.take(fitter.split.train), np.zeros(len(dataset), np.intp)
    place[fitter.split.train] = np.arange(len(fitter.split.train))
    sums: dict[str, Sums] = {words: {} for words in options}
    for split in splits:
        inner = Fitter(dataset, split)
        for words in list(sums):
            try:
                predicted = inner.predict(inner.fit(options[words]), split.test)
                sums[words] = added(sums[words], totals(target.terms(place[split.test], predicted)))
            except UserError:  # Such as more neighbours than rows.
                del sums[words]
    for metric in (METRICS[recipe.tune_for], METRICS[dataset.task.loss]):  # An undefined metric ranks nothing.
        merits = [metric.direction * metric.score(total, dataset.task.positive) for total in sums.values()]
        if not np.isnan(merits).all():
            best = list(sums)[np.nanargmax(merits)]
            return best, options[best]
    return "", recipe
