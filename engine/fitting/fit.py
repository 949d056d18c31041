"""Fitting candidates on the training rows of one split."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import counted
from engine.fitting.bounds import Bounds, Span, Values, rise_along, target_slack, widened
from engine.fitting.inner_splits import sides_to_choose_by
from engine.fitting.predictor import Constant, Estimator, Predictor, Slopes, suited
from engine.fitting.preparation import Preparation, prepare, widest_dense
from engine.methods.inputs.plain import FittedInput, Input, Unchanged
from engine.methods.lifetimes import Lifetable
from engine.methods.models import least_squares
from engine.methods.models.hazards.link import Hazards
from engine.methods.scales import robust_scale, snapped
from engine.methods.splits.splitters import Split
from engine.planning.dataset import Dataset
from engine.planning.recipes import Recipe
from engine.study.choices import Choice

_LEAK_SAMPLE = 1_000
_LEAK_FLOOR = 0.05  # Of the baseline's loss, added to both sides because a grown tree's training loss is zero.
_NO_INPUTS = Preparation({}, {}, *np.empty((3, 0, 1)))
SharedProducts = Callable[[Preparation, np.ndarray], np.ndarray]  # See `fold_products.py`.

# Its warnings cannot be tied to a candidate across threads, so convergence is read from the fit itself.
warnings.filterwarnings("ignore", module=r"sklearn\..*")


@dataclass(frozen=True, eq=False)
class _Prepared:
    preparation: Preparation
    matrix: Any  # Of the training rows.
    spans: dict[Input, Span]
    roots: np.ndarray | None  # Of their weights.
    shared_products: SharedProducts | None

    @cached_property
    def _weighted(self) -> np.ndarray:
        return self.matrix if self.roots is None else self.matrix * self.roots[:, None]

    @cached_property
    def _products(self) -> np.ndarray:
        if self.shared_products and self.roots is None:
            return self.shared_products(self.preparation, self.matrix)
        return self._weighted.T @ self._weighted

    def slopes(self, centred: np.ndarray, penalty: float) -> np.ndarray:
        target = centred if self.roots is None else centred * self.roots
        return least_squares.solve(self._weighted, lambda: self._products, target, penalty)


class Fitter:
    """Its candidates share the fitted inputs and the matrices."""

    def __init__(self, dataset: Dataset, split: Split, cores: int = 1, products: SharedProducts | None = None) -> None:
        self.dataset, self.split, self.training = dataset, split, dataset.training(split)
        self._cores, self._products = cores, products
        self._inputs: dict[tuple[Input, Choice | None, bool], tuple[FittedInput, np.ndarray | None]] = {}
        self._prepared: dict[object, _Prepared] = {}

    def fit(self, recipe: Recipe) -> Predictor:
        task, model = self.dataset.task, recipe.model
        if task.predicts not in model.estimators:
            raise UserError(f"{model.label} cannot predict {task.predicts}.", "Choose another model.", "model")
        self._require_suited(recipe)
        is_all_zero = model.power(recipe.choice) and not self._actual.any()
        if model.is_constant or task.is_settled(self._actual) or is_all_zero:
            return Predictor(replace(task, is_log=False), _NO_INPUTS, self._blind())
        prepared = self._prepare(recipe)
        bounds = Bounds() if recipe.is_earlier else self._bounds(prepared.spans, recipe)
        if recipe.penalty is not None and not prepared.preparation.sparse:
            slopes = prepared.slopes(self.training.centred[0], recipe.penalty)
            return Predictor(task, prepared.preparation, Slopes(slopes, self.training.prior[0, 0]), bounds)
        learnt = self._fit_estimator(prepared.matrix, recipe)
        rounds, most_rounds = getattr(learnt.fitted, "n_iter_", None), getattr(learnt.fitted, "max_iter", None)
        is_stuck = model.is_linear and rounds is not None and most_rounds is not None and np.max(rounds) >= most_rounds
        return Predictor(task, prepared.preparation, learnt, bounds, converged=not is_stuck)

    def _blind(self) -> Constant:
        if not (lasting := self.dataset.task.lasting):
            return Constant(self._baseline)
        hazards = Hazards.of_all(Lifetable.of(self._actual, self.training.weights), lasting.within)
        return Constant(hazards.predictions(np.zeros(1)), hazards)

    def _bounds(self, spans: dict[Input, Span], recipe: Recipe) -> Bounds:
        task, values, actual = self.dataset.task, self._values(self.split.train), self._actual
        trends = [input for input in spans if input in self.dataset.trends]
        if not task.has_units:
            return Bounds(spans, dict.fromkeys(trends, 0.0))
        rises = {input: rise_along(values(input), actual, self.training.weights) for input in trends}
        low, high = widened((actual.min(), actual.max()), target_slack(recipe, task.is_log))
        return Bounds(spans, rises, (float(low), float(high)))

    def _require_suited(self, recipe: Recipe) -> None:
        model, target = recipe.model, self.dataset.target
        if self.training.weights is not None and not model.takes_weights:
            what = "weights" if target.weights is not None else "an exposure, which acts as a weight"
            raise UserError(f"{model.label} cannot take {what}.", "Choose another model.", "model")
        if not (power := model.power(recipe.choice)):
            return
        name = model.describe(recipe.choice)
        if not target.task.has_units or target.task.is_log:
            raise UserError(f"{name} needs a number as it is, and not its log or a class.", setting="model")
        if unfit := int(np.count_nonzero(target.values <= 0 if power == 2 else target.values < 0)):
            need = "above zero" if power == 2 else "of zero or more"
            remedy = "Use Tweedie, which allows zeros." if target.values.min() == 0 else "Choose another model."
            raise UserError(
                f"{name} needs a target {need}, which {counted(unfit, 'row lacks', 'rows lack')}.", remedy, "model"
            )

    def fit_input(
        self, input: Input, encoder: Choice | None, recipe: Recipe | None = None
    ) -> tuple[FittedInput, np.ndarray | None]:
        """With no recipe, the encoder works as the textbook has it."""
        if type(input).fit is Input.fit:  # It learns nothing, so its training rows need not be gathered.
            return Unchanged(), None
        is_pooled = bool(recipe and input in recipe.pooled)
        if (key := (input, encoder, is_pooled)) not in self._inputs:
            training = replace(self.training, is_earlier=True) if recipe and recipe.is_earlier else self.training
            if is_pooled:
                training = replace(training, lone=self.dataset.level_sizes(input) == 1)
            self._inputs[key] = input.fit(self._values(self.split.train)(input), encoder, training)
        return self._inputs[key]

    def predict(self, predictor: Predictor, rows: np.ndarray) -> np.ndarray:
        return self.dataset.target.totals(predictor.predict_values(self._values(rows), len(rows)), rows)

    def leak_ratio(self, predictor: Predictor, recipe: Recipe) -> float:
        """The loss on training rows with new-row codes, over their loss with the codes that they were trained on."""
        if isinstance(predictor.learnt, Constant):
            return 0.0
        sample = np.arange(0, len(self.split.train), len(self.split.train) // _LEAK_SAMPLE + 1)
        rows, task = self.split.train[sample], predictor.task
        truth = task.perfect(self.dataset.modelled[rows])
        floor = _LEAK_FLOOR * np.mean((truth - truth.mean(axis=0)) ** 2)
        matrices = predictor.preparation.matrix(self._values(rows), len(rows)), self._prepare(recipe).matrix[sample]
        fresh, trained = (np.mean((predictor.learnt.predict(matrix, task) - truth) ** 2) for matrix in matrices)
        return float(np.nan_to_num((fresh + floor) / (trained + floor))) if floor else 0.0

    def _values(self, rows: np.ndarray) -> Values:
        return lambda input: self.dataset.values[input].take(rows)

    @cached_property
    def _actual(self) -> np.ndarray:
        return self.dataset.target.rates.take(self.split.train)

    @cached_property
    def _baseline(self) -> np.ndarray:
        return np.average(self.dataset.task.perfect(self._actual), 0, self.training.weights)

    def _prepare(self, recipe: Recipe) -> _Prepared:
        train, scale, weights = self.split.train, recipe.model.input_scale, self.training.weights
        widest = min(widest_dense(recipe), recipe.width)
        key = recipe.inputs, recipe.pooled, scale, widest
        if key not in self._prepared:
            if len(train) > 100_000:  # Large matrices are kept one at a time; the codes that they are built from stay.
                self._prepared.clear()
            fits = {input: self.fit_input(input, encoder, recipe) for input, encoder in recipe.inputs}
            fitted = {input: fitted for input, (fitted, _) in fits.items()}
            own_lines = {input: lines for input, (_, lines) in fits.items() if lines is not None}
            prepared = prepare(fitted, own_lines, self._values(train), len(train), scale, widest, weights)
            self._prepared[key] = _Prepared(*prepared, None if weights is None else np.sqrt(weights), self._products)
        return self._prepared[key]

    def _fit_estimator(self, matrix: Any, recipe: Recipe) -> Estimator:
        model, task, train = recipe.model, self.dataset.task, self.split.train
        if (needed := model.rows_needed(recipe.choice)) > len(train):
            things = model.parameter(model.fewest_rows).label.lower()
            message = f"{needed} {things} are more than the {len(train)} training rows."
            raise UserError(message, f"Use fewer {things}.", "model")
        estimator = model.build(recipe.choice, task.predicts, self.split.seed)
        if recipe.penalty is not None:
            estimator.set_params(tol=1e-13)
        if model.when_sparse and not isinstance(matrix, np.ndarray):
            estimator.set_params(**model.when_sparse)
        if model.threads == "n_jobs":
            estimator.set_params(n_jobs=self._cores)  # Threads, which a frozen build can use.
        target, origin, unit = self._unitless(self.dataset.modelled[train], recipe)
        inner: dict[str, Any] = {"sides": sides_to_choose_by(self.dataset, self.split)} if model.tests_inside else {}
        if self.training.weights is not None:
            inner["sample_weight"] = self.training.weights
        if task.lasting:
            inner["horizon"] = task.lasting.within
        estimator.fit(suited(matrix, model), target, **inner)
        if model.threads == "n_jobs":
            estimator.set_params(n_jobs=1)  # Threads would add the trees up in a varying order.
        return Estimator(model.name, estimator, origin, unit, self._baseline)

    def _unitless(self, target: np.ndarray, recipe: Recipe) -> tuple[np.ndarray, float, float]:
        """The target as the estimator gets it, with the origin and the unit that bring predictions back."""
        match self.dataset.task.has_units and recipe.model.target_scale(recipe.choice, self.dataset.task.is_log):
            case "quartiles":
                (origin,), (weight,) = robust_scale(target)
                return snapped((target - origin) * weight), origin, 1 / weight if weight else 0.0
            case "spread":
                origin = np.average(target, weights=self.training.weights)
                unit = np.sqrt(np.average((target - origin) ** 2, weights=self.training.weights)) or 1.0
                return (target - origin) / unit, origin, unit
            case "mean":
                return target / float(self._baseline), 0.0, float(self._baseline)
        return target, 0.0, 1.0
