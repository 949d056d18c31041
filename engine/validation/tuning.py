"""Choosing a candidate's main settings from a split's training rows alone."""

import itertools
from dataclasses import replace
from typing import Any

import numpy as np

from engine.errors import UserError
from engine.methods.declarations import Method
from engine.methods.encoders import ENCODERS
from engine.methods.metrics import METRICS, USUAL_METRIC
from engine.methods.models import MODELS
from engine.methods.splits import Forward, Split
from engine.study import Choice
from engine.validation.dataset import make_scorer
from engine.validation.design import Encoding
from engine.validation.fitting import Fit
from engine.validation.planning import Recipe

INNER_FOLDS = 3


def _grid(method: Method, choice: Choice) -> list[dict[str, float]]:
    """Every combination of the tunable settings that the user left alone."""
    given = dict(choice.parameters)
    free = [one for one in method.parameters if one.grid and one.name not in given and not given.get(one.overruled_by)]
    return [dict(zip((one.name for one in free), values)) for values in itertools.product(*(one.grid for one in free))]


def variants(recipe: Recipe) -> list[tuple[str, Recipe]]:
    loo = next((encoder for _, encoder in recipe.inputs if encoder and encoder.name == "loo"), None)
    found = []
    for for_encoder in _grid(ENCODERS["loo"], loo) if loo else [{}]:
        inputs = tuple(
            (one, loo.with_parameters(**for_encoder) if loo and encoder == loo else encoder)
            for one, encoder in recipe.inputs
        )
        for for_model in _grid(MODELS[recipe.model.name], recipe.model):
            description = ", ".join(f"{name}={value:g}" for name, value in (for_model | for_encoder).items())
            found.append((description, Recipe(recipe.model.with_parameters(**for_model), inputs)))
    return found


def inner_splits(encoding: Encoding) -> list[Split]:
    outer, ranks = encoding.split, encoding.dataset.time_rank
    if ranks is not None:
        inner_ranks = np.unique(ranks[outer.train], return_inverse=True)[1]
        sides = [(split.train, split.test) for split in Forward(len(outer.train), 0, inner_ranks, INNER_FOLDS)]
    else:
        folds = encoding.training.folds(INNER_FOLDS)
        sides = [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(INNER_FOLDS)]
    return [
        replace(outer, train=outer.train[train], test=outer.train[test])
        for train, test in sides
        if len(train) and len(test)
    ]


def tune(encoding: Encoding, recipe: Recipe, metric: str) -> tuple[str, Recipe]:
    """The best variant, and its settings in words."""
    dataset, options, splits = encoding.dataset, variants(recipe), inner_splits(encoding)
    if len(options) == 1 or not splits:
        return "", recipe
    # The dataset's own scorer is centred on every row's target, held-out ones included.
    scorer = make_scorer(dataset.actual[encoding.split.train], dataset.classes, dataset.positive)
    sums: list[Any] = [0.0] * len(options)
    for split in splits:
        inner = Encoding(dataset, split)
        for position, (_, option) in enumerate(options):
            try:
                predicted = Fit(inner, option).predict_rows(split.test)
            except UserError:  # Such as more neighbours than rows.
                sums[position] = np.nan
                continue
            sums[position] += scorer.terms(dataset.actual[split.test], predicted, np.zeros(len(split.test), int)).sum(
                axis=1
            )
    for name in (metric, USUAL_METRIC[dataset.task]):  # An undefined metric ranks nothing.
        scores = [float(scorer.scores(total)[name]) if np.ndim(total) else np.nan for total in sums]
        if not np.isnan(scores).all():
            return options[int(np.nanargmax(np.multiply(scores, METRICS[name].direction)))]
    return "", recipe
