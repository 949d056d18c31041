"""The models whose score is a sum of curves and trees, in one plain form that can be stored and explained exactly."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.fitting.predictor import Estimator, Predictor, Slopes
from engine.fitting.trees import Tree, add_trees, trees_of
from engine.methods.inputs.kinds import STORABLE_INPUTS
from engine.methods.models.blend.curves import Curves
from engine.methods.models.blend.links import Link, Logarithmic, Odds, Plain, Shares
from engine.methods.models.blend.mixes import Mixes
from engine.methods.models.catalogue import Model
from engine.methods.models.hazards.link import Hazards

_AS_IT_IS = Plain(0.0, 1.0, None)
_BY_FACTORS = Logarithmic(1.0, 300.0)


@dataclass(frozen=True, eq=False)
class Summed:
    """It answers as an estimator in scikit-learn's style does."""

    link: Link
    curves: Curves
    trees: tuple[Tree, ...]
    classes_: np.ndarray
    mixes: Mixes | None = None

    def lines_to_cut(self, matrix: Any) -> Any:
        return self.mixes.beside(matrix) if self.mixes else matrix

    def scores(self, matrix: Any) -> np.ndarray:
        return add_trees(self.trees, self.lines_to_cut(matrix), self.curves.scores(matrix))

    def predict(self, matrix: Any) -> np.ndarray:
        return self.link.predictions(self.scores(matrix))

    predict_proba = predict


def in_plain_form(predictor: Predictor, model: Model) -> Predictor:
    """The same predictor with a `Summed` inside, if its model and its inputs have that form."""
    learnt = predictor.learnt
    if not STORABLE_INPUTS.issuperset(map(type, predictor.preparation.inputs)):
        return predictor
    if isinstance(learnt, Slopes):
        line = Summed(_AS_IT_IS, Curves(np.array([learnt.intercept]), learnt.slopes[:, None], {}), (), np.empty(0, int))
        return replace(predictor, learnt=Estimator(model.name, line, 0.0, 1.0, np.zeros(())))
    if isinstance(learnt, Estimator) and model.adds_up:
        summed = _of_line(learnt.fitted, model) if model.is_linear else _of_blend(learnt.fitted)
        return replace(predictor, learnt=replace(learnt, fitted=summed))
    return predictor


def summed_of(predictor: Predictor) -> Summed | None:
    fitted = getattr(predictor.learnt, "fitted", None)
    return fitted if isinstance(fitted, Summed) else None


def hazards_of(predictor: Predictor) -> Hazards:
    """Of a model of durations."""
    fitted, summed = getattr(predictor.learnt, "fitted", predictor.learnt), summed_of(predictor)
    link = summed.link if summed else getattr(fitted, "link_", None)
    assert isinstance(link, Hazards)
    return link


def _classes_of(estimator: Any) -> np.ndarray:
    return getattr(estimator, "classes_", np.empty(0, int))


def _of_line(estimator: Any, model: Model) -> Summed:
    slopes, seen = np.atleast_2d(estimator.coef_).T, _classes_of(estimator)
    odds = (Odds if len(seen) == 2 else Shares)((0.0,) * slopes.shape[1], 1.0)
    numbers = getattr(estimator, "link_", _BY_FACTORS if model.has_log_link else _AS_IT_IS)
    return Summed(odds if len(seen) else numbers, Curves(np.atleast_1d(estimator.intercept_), slopes, {}), (), seen)


def _of_blend(estimator: Any) -> Summed:
    blend = estimator.blend
    own, share, start = blend.curves, blend.curves_weight, np.array(blend.link.start)
    bends = {column: (knots, share * heights) for column, (knots, heights) in own.bends.items()}
    curves = Curves(start + share * (own.intercept - start), share * own.slopes, bends)
    trees = tuple(tree for weight, booster in blend.trees for tree in trees_of(booster, weight))
    return Summed(blend.link, curves, trees, _classes_of(estimator), blend.mixes)
