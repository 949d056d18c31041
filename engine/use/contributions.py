"""What each input adds to a row's prediction, or to its chance of the class of interest."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.fitting.predictor import Estimator, Predictor, suited
from engine.fitting.summed import Summed, summed_of
from engine.methods.inputs.plain import Columns
from engine.methods.models.blend.curves import Curves
from engine.methods.models.blend.mixes import Mixes
from engine.methods.models.catalogue import MODELS
from engine.study.choices import Sources
from engine.tables.stacking import stack_column
from engine.tables.table import rows_of
from engine.use.tree_shares import TreeShares, quadrature

BACKGROUND_ROWS = 24
_CELLS_AT_ONCE = 2_000_000
_CANCELLING = 0.1


@dataclass(frozen=True, eq=False)
class Contributions:
    base: float  # The prediction that knows no input.
    inputs: list[Sources]
    amounts: np.ndarray  # A line for each input. With `base`, they add up to each row's prediction.


def model_matrix(predictor: Predictor, columns: Columns, rows: int) -> np.ndarray:
    """Dense, and as the fitted model sees it."""
    assert isinstance(predictor.learnt, Estimator)
    matrix = predictor.matrix(lambda input: input.values(columns), rows)
    return suited(matrix if isinstance(matrix, np.ndarray) else matrix.toarray(), MODELS[predictor.learnt.model])


def block_rows(predictor: Predictor, copies: int = 1) -> int:
    return max(_CELLS_AT_ONCE // max(predictor.preparation.width * copies, 1), 1)


def curve_means(predictor: Predictor, columns: Columns, rows: int) -> np.ndarray | None:
    """What each line's curve adds on average over these rows, if the model has curves."""
    if not (summed := summed_of(predictor)):
        return None
    blocks = rows_of(columns, rows, block_rows(predictor, len(summed.link.start)))
    return np.sum([summed.curves.parts(model_matrix(predictor, *block)).sum(axis=2) for block in blocks], axis=0) / rows


@dataclass(frozen=True, eq=False)
class Exact:
    """Shapley values on the scale on which the model adds up, rescaled to the prediction's own."""

    predictor: Predictor
    summed: Summed
    means: np.ndarray  # Of each line's curve over the training rows, by score and line.

    @cached_property
    def _trees(self) -> list[TreeShares]:
        return [TreeShares(tree) for tree in self.summed.trees]

    @cached_property
    def start(self) -> np.ndarray:
        start = self.summed.curves.intercept + self.means.sum(axis=1)
        for shares in self._trees:
            start[shares.tree.score] += shares.mean
        return start

    def on_scores(self, matrix: np.ndarray) -> np.ndarray:
        """By score, line and row."""
        lines, width = np.ascontiguousarray(self.summed.lines_to_cut(matrix).T), matrix.shape[1]
        shares = np.zeros((len(self.start), *lines.shape))
        shares[:, :width] = self.summed.curves.parts(matrix) - self.means[..., None]
        for tree in self._trees:
            tree.add_to(shares[tree.tree.score], lines)
        if mixes := self.summed.mixes:
            shares[:, mixes.columns] += _passed_on(mixes, matrix, shares[:, width:])
        return shares[:, :width]

    def explain(self, columns: Columns, rows: int) -> Contributions:
        forms = self.predictor.preparation.inputs
        inputs = list(dict.fromkeys(input.sources for input in forms))
        owners = np.repeat([inputs.index(input.sources) for input in forms], [form.width for form in forms.values()])
        blocks = []
        for block in rows_of(columns, rows, block_rows(self.predictor, len(self.start))):
            shares = self.on_scores(model_matrix(self.predictor, *block))
            blocks.append(np.zeros((len(inputs), block[1])))
            np.add.at(blocks[-1], owners, np.einsum("slr,rs->lr", shares, self._rates(shares.sum(axis=1).T)))
        base, amounts = float(self._predicted(self.start[None])[0]), np.hstack(blocks)
        # Where the prediction is held back, every contribution gives way in proportion.
        moves = amounts.sum(axis=0)
        held = self.predictor.bounds.held(base + moves, lambda input: input.values(columns))
        return Contributions(
            base, inputs, amounts * np.divide(held - base, moves, np.ones(rows), where=held != base + moves)
        )

    def _predicted(self, scores: np.ndarray) -> np.ndarray:
        learnt, task, size = self.predictor.learnt, self.predictor.task, len(self.start)
        assert isinstance(learnt, Estimator)
        link_alone = replace(self.summed, curves=Curves(np.zeros(size), np.eye(size), {}), trees=(), mixes=None)
        asked = task.ask(link_alone, scores, learnt.baseline)
        return task.of_interest(task.from_model(learnt.origin + learnt.unit * asked))

    def _rates(self, moves: np.ndarray) -> np.ndarray:
        """How the prediction moves with each score, on average along the way from the start to each row."""
        rates = np.zeros(moves.shape)
        for point, weight in zip(*quadrature(4)):
            place = self.start + point * moves
            for score, step in enumerate(np.diag(1e-5 * np.maximum(np.abs(self.start), 1))):
                rise = self._predicted(place + step) - self._predicted(place - step)
                rates[:, score] += weight * rise / (2 * step[score])
        missing = self._predicted(self.start + moves) - self._predicted(self.start[None]) - (rates * moves).sum(axis=1)
        squares = (moves**2).sum(axis=1)
        return rates + moves * np.divide(missing, squares, np.zeros(len(moves)), where=squares > 1e-18)[:, None]


def _passed_on(mixes: Mixes, matrix: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The mixes' shares go to their columns, by what each adds to the mix or, where they cancel, by its size."""
    ingredients, weights = mixes.ingredients(matrix).T, mixes.weights
    squares = ingredients**2 + 1e-12
    values, sizes = weights @ ingredients, weights**2 @ squares
    slopes = shares * values / (values**2 + _CANCELLING * sizes)
    return ingredients * (weights.T @ slopes) + squares * (weights.T**2 @ ((shares - slopes * values) / sizes))


@dataclass(frozen=True, eq=False)
class Sampled:
    """Estimates for any model: some training rows are each turned into the row, one column at a time."""

    predictor: Predictor
    background: Columns

    def explain(self, columns: Columns, rows: int) -> Contributions:
        names, random = list(self.background), np.random.default_rng(0)
        if not names:
            return Contributions(float(self._predicted({}, 1)[0]), [], np.empty((0, rows)))
        starts, amounts = len(self.background[names[0]].values), []
        forwards = [random.permutation(len(names)) for _ in range(0, starts, 2)]
        turns = np.array([turn for one in forwards for turn in (one, len(names) - 1 - one)])[:starts]
        is_turned = turns[:, None, :] < np.arange(len(names) + 1)[:, None]  # By start, step and column.
        both = {name: stack_column(self.background[name], columns[name]) for name in names}
        for first in range(0, rows, size := block_rows(self.predictor, starts * (len(names) + 1))):
            own, mixed = starts + np.arange(first, min(first + size, rows)), {}
            for position, name in enumerate(names):
                taken = np.where(is_turned[:, :, position, None], own, np.arange(starts)[:, None, None])
                mixed[name] = both[name].holding(both[name].values[taken.ravel()])
            rises = np.diff(self._predicted(mixed, taken.size).reshape(taken.shape), axis=1)
            amounts.append(np.take_along_axis(rises, turns[..., None], axis=1).mean(axis=0))
        base = float(self._predicted(self.background, starts).mean())
        return Contributions(base, [(name,) for name in names], np.hstack(amounts))

    def _predicted(self, columns: Columns, rows: int) -> np.ndarray:
        return self.predictor.task.of_interest(self.predictor.predict_columns(columns, rows))
