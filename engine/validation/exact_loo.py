"""Leave-one-out validation of least squares and ridge without refitting, encoders and imputation included.

Holding out row i changes the other rows' values in a column in just two ways:

    value = base + shift(i) * mark + [same category as i] * (offset(i) + slope(i) * target)

`shift` is the mean that fills gaps, or the prior that codes are pulled towards, and `mark` is how much of it each
cell holds. So each split's sums of products follow from sums over the whole table, over i's category, and over the
rows that share two of i's categories. docs/methods.md has the derivation.
"""

import itertools
from dataclasses import dataclass

import numpy as np

from engine.fitting.preparation import LARGEST_DENSE, WIDEST_DENSE
from engine.methods.inputs.encoders import ENCODERS
from engine.methods.lifetimes import Lifetable
from engine.methods.models.least_squares import predict_many
from engine.methods.scoring.sums import sum_by
from engine.methods.tasks import Classes, Durations
from engine.planning.dataset import Dataset
from engine.planning.recipes import PLAIN_NEEDS, Recipe

_ACCEPTED = PLAIN_NEEDS | {"loo", "loo:smoothing"}
_ACCEPTED_OF_THE_BASELINE = PLAIN_NEEDS | {Classes, Durations, "weight", "exposure"}
_NOT_LEAST_SQUARES = "only least squares and ridge have a shortcut"
_REASONS: dict[object, str] = {
    Classes: _NOT_LEAST_SQUARES,
    "tune": "its settings are tuned in each split",
    **dict.fromkeys(set(ENCODERS.names) - _ACCEPTED, "only one-hot and leave-one-out codes have a shortcut"),
    "loo:sigma": "its codes have noise",
    **dict.fromkeys(("weight", "exposure"), "its rows have weights"),
    **dict.fromkeys(("min_level", "pooling"), "rare categories are merged in each split"),
}


def obstacle(dataset: Dataset, recipe: Recipe) -> str | None:
    """Why this candidate has no closed form, if it has none."""
    if not recipe.is_arithmetic:
        return _NOT_LEAST_SQUARES
    if refused := recipe.needs - (_ACCEPTED_OF_THE_BASELINE if recipe.model.is_constant else _ACCEPTED):
        return next((reason for need, reason in _REASONS.items() if need in refused), "this study has no shortcut")
    is_wide = recipe.width > WIDEST_DENSE or recipe.width * len(dataset) > LARGEST_DENSE / 4
    return "it has too many columns" if is_wide else None


def baseline_predictions(dataset: Dataset) -> np.ndarray:
    target = dataset.target
    sizes = target.sizes_or_ones
    if lasting := dataset.task.lasting:  # Without each row in turn, the curve would rank the rows backwards.
        return np.full(len(dataset), Lifetable.of(target.values, target.weights).ended_by(lasting.within))
    weighted = dataset.task.perfect(target.rates).T * sizes
    return target.totals(((weighted.sum(axis=-1, keepdims=True) - weighted) / (sizes.sum() - sizes)).T, slice(None))


def spans_of_others(line: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the least and the greatest value without it."""
    if len(known := np.sort(line[~np.isnan(line)])) < 2:
        return line, line
    return np.where(line == known[0], known[1], known[0]), np.where(line == known[-1], known[-2], known[-1])


@dataclass
class _Coded:
    """A leave-one-out encoded column; the arrays have a value for each held-out row."""

    line: int
    levels: np.ndarray
    offset: np.ndarray
    slope: np.ndarray
    new_code: np.ndarray


class ExactLeaveOneOut:
    """The lines of `base` are a constant, the inputs and the target, each centred and scaled for conditioning."""

    def __init__(self, dataset: Dataset, recipe: Recipe) -> None:
        self._rows = rows = len(dataset)
        self._penalty, self._task = recipe.penalty or 0.0, dataset.task
        self._mean, self._scale = dataset.modelled.mean(), dataset.modelled.std()
        self._target = target = (dataset.modelled - self._mean) / self._scale
        self._prior = (target.sum() - target) / (rows - 1)
        self._lines: list[np.ndarray] = [np.ones(rows)]
        self._marks: dict[int, tuple[np.ndarray, np.ndarray]] = {}  # By line: each cell's mark, and each split's shift.
        self._coded: list[_Coded] = []
        for input, encoder in recipe.inputs:
            if encoder and encoder.name == "loo":
                self._add_codes(dataset.values[input], ENCODERS.settings(encoder)["smoothing"])
            else:
                for line in dataset.plain_lines(input, encoder):
                    self._add_number(line.astype(float, copy=False))
        self._width = len(self._lines) + 1
        self._marked = np.array(list(self._marks), int)
        self._shifts = np.array([shift for _, shift in self._marks.values()]).reshape(-1, rows)
        everything = np.array([*self._lines, target, *(mark for mark, _ in self._marks.values())])
        del self._lines, self._marks
        self._cells = np.ascontiguousarray(everything.T)
        self._products = everything @ everything.T
        weighted = everything, everything * target
        self._by_level = [
            np.stack([sum_by(coded.levels, lines, coded.levels.max() + 1).T for lines in weighted], axis=1)
            for coded in self._coded
        ]
        pairs = itertools.combinations_with_replacement(self._coded, 2)
        self._pairs = {(first.line, other.line): self._shared(first, other) for first, other in pairs}

    @property
    def block_rows(self) -> int:
        """As many systems as stay in a processor's cache."""
        return max(200_000 // self._width**2, 8)

    def _add_number(self, values: np.ndarray) -> None:
        gaps = np.isnan(values)
        known = values[~gaps]
        if not len(known) or known.std() <= 1e-14 * abs(known.mean()):
            return
        line = np.where(gaps, 0.0, (values - known.mean()) / known.std())
        if gaps.any():
            self._marks[len(self._lines)] = gaps.astype(float), (line.sum() - line) / (len(known) - ~gaps)
        self._lines.append(line)

    def _add_codes(self, levels: np.ndarray, smoothing: float) -> None:
        target, prior = self._target, self._prior
        count, total = np.bincount(levels)[levels], np.bincount(levels, target)[levels]
        if count.max() == 1:
            return  # Every code is the prior, in every split.

        def weights(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            """What a code takes of the sum of this many rows, and of the prior."""
            of_sum = np.divide(1.0, rows + smoothing, out=np.zeros(len(rows)), where=rows > 0)
            return of_sum, np.where(rows > 0, smoothing * of_sum, 1.0)

        (sum_before, prior_before), (sum_after, prior_after) = weights(count - 1), weights(count - 2)
        line = (total - target) * sum_before
        has_others = count > 1
        offset = ((total - target) * sum_after - total * sum_before + prior * (prior_after - prior_before)) * has_others
        slope = (sum_before - sum_after) * has_others
        new_code = np.where((count > 2) | (smoothing > 0), line + prior * prior_before, prior)
        scale = line.std() or 1.0
        if prior_before.any():
            self._marks[len(self._lines)] = prior_before, prior / scale
        self._coded.append(_Coded(len(self._lines), levels, offset / scale, slope / scale, new_code / scale))
        self._lines.append(line / scale)

    def _shared(self, first: _Coded, other: _Coded) -> np.ndarray:
        """For each held-out row, the sum of the two columns' changes multiplied, over the rows that both reach."""
        cells = first.levels
        if first is not other:
            cells = np.unique(cells * (other.levels.max() + 1) + other.levels, return_inverse=True)[1]
        count, total, squares = (np.bincount(cells, values)[cells] for values in (None, self._target, self._target**2))
        crossed = first.offset * other.slope + first.slope * other.offset
        return first.offset * other.offset * count + crossed * total + first.slope * other.slope * squares

    def predict(self, rows: slice) -> np.ndarray:
        """These rows' held-out predictions, with NaN where rounding could matter and the row must be refitted."""
        width, marked, shifts = self._width, self._marked, self._shifts[:, rows].T

        def shifted(sums: np.ndarray) -> np.ndarray:
            """From sums of base values and of marks, along the last axis, to sums of each split's values."""
            sums[..., marked] += sums[..., width:] * shifts.reshape(len(shifts), *[1] * (sums.ndim - 2), -1)
            return sums[..., :width]

        own = shifted(self._cells[rows].copy())
        new_row = own.copy()
        products = np.tile(self._products[:width, :width], (len(own), 1, 1))
        if len(marked):
            with_marks = shifted(np.tile(self._products[width:], (len(own), 1, 1))) * shifts[:, :, None]
            products[:, :, marked] += self._products[:width, width:] * shifts[:, None, :]
            products[:, marked, :] += with_marks
        for coded, by_level in zip(self._coded, self._by_level):
            offset, slope = coded.offset[rows], coded.slope[rows]
            sums = shifted(by_level[coded.levels[rows]])
            change = offset[:, None] * sums[:, 0] + slope[:, None] * sums[:, 1]
            products[:, coded.line, :] += change
            products[:, :, coded.line] += change
            own[:, coded.line] += offset + slope * self._target[rows]
            new_row[:, coded.line] = coded.new_code[rows]
        for (first, other), shared in self._pairs.items():
            products[:, first, other] += shared[rows]
            if first != other:
                products[:, other, first] += shared[rows]
        before = np.einsum("sii->si", products)[:, 1:].copy()

        # Take the row itself out, and centre and scale on the rest.
        others = self._rows - 1
        means = (products[:, 0, 1:] - own[:, 1:]) / others
        removed = np.stack([own[:, 1:], means * np.sqrt(others)], axis=2)
        centred = products[:, 1:, 1:] - removed @ removed.transpose(0, 2, 1).copy()
        squares = np.einsum("sii->si", centred)
        # A row that holds nearly all of a column's variation leaves only rounding behind.
        is_sound = (squares > 1e-5 * np.maximum(before, np.diag(self._products)[1:width])).all(axis=1)
        lengths = np.sqrt(np.where(is_sound[:, None], squares, 1.0))
        centred /= lengths[:, :, None]
        centred /= lengths[:, None, :]
        centred[~is_sound] = np.eye(width - 1)
        standardised = (new_row[:, 1:-1] - means[:, :-1]) * np.sqrt(others) / lengths[:, :-1]
        predicted, trusted = predict_many(
            centred[:, :-1, :-1], centred[:, :-1, -1], self._penalty / others, standardised[:, :, None]
        )
        fitted = self._mean + self._scale * (means[:, -1] + predicted[:, 0] * lengths[:, -1] / np.sqrt(others))
        return np.where(is_sound & trusted[:, 0], self._task.from_model(fitted), np.nan)
