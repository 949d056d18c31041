"""Inputs to a model's matrix. It is learnt from training rows, and held-out and new rows all pass through it."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

from engine.fitting.bounds import Span, Values
from engine.methods.inputs.encoders import MOST_ONEHOT_LEVELS
from engine.methods.inputs.plain import FittedInput, Input, OneHot, Unchanged
from engine.methods.models.catalogue import Scale
from engine.methods.scales import inverse, robust_scale
from engine.planning.recipes import Recipe

WIDEST_DENSE = 600
LARGEST_DENSE = 250_000_000


@dataclass(frozen=True, eq=False)
class Preparation:
    dense: dict[Input, FittedInput]
    sparse: dict[Input, tuple[OneHot, np.ndarray]]  # Each with the weights of its lines.
    means: np.ndarray  # Of the dense lines. They fill the gaps.
    origins: np.ndarray
    weights: np.ndarray

    @property
    def inputs(self) -> dict[Input, FittedInput]:
        """In the order of the matrix, where each has `width` columns."""
        return self.dense | {input: form for input, (form, _) in self.sparse.items()}

    @property
    def width(self) -> int:
        return _width(self.inputs)

    def matrix(self, values: Values, rows: int) -> Any:
        lines = _lines(self.dense, values, rows, {})
        np.copyto(lines, self.means, where=np.isnan(lines))
        lines -= self.origins
        return self.finish(lines, values)

    def finish(self, centred: np.ndarray, values: Values) -> Any:
        centred *= self.weights
        if not self.sparse:
            return centred.T
        from scipy import sparse  # Deferred: most studies never need it.

        # Every row has one cell for each dense line and each one-hot input, so the matrix is written in place.
        start, rows = centred.shape
        cells = np.empty((rows, start + len(self.sparse)))
        columns = np.empty(cells.shape, np.int32)
        cells[:, :start], columns[:, :start] = centred.T, np.arange(start)
        for place, (input, (fitted, weights)) in enumerate(self.sparse.items(), start):
            lines = fitted.line_of_level[values(input)]
            cells[:, place], columns[:, place] = weights[lines], start + np.minimum(lines, fitted.width - 1)
            start += fitted.width
        matrix = sparse.csr_matrix(
            (cells.ravel(), columns.ravel(), np.arange(rows + 1) * cells.shape[1]), (rows, start)
        )
        matrix.eliminate_zeros()
        return matrix


def widest_dense(recipe: Recipe) -> int:
    """The most one-hot lines that are held densely.

    Many small categories gain little from being sparse. Only some models may take them densely: for the rest it would
    change the solver or the order of ties, and so the figures.
    """
    if recipe.penalty is None and not recipe.model.tests_inside:
        return WIDEST_DENSE
    return min(max(WIDEST_DENSE, (MOST_ONEHOT_LEVELS + 1) * len(recipe.encoded_by("onehot"))), 3 * WIDEST_DENSE)


def prepare(
    fitted: dict[Input, FittedInput],
    own_lines: Mapping[Input, np.ndarray],
    values: Values,
    rows: int,
    scale: Scale,
    widest: int,
    sizes: np.ndarray | None,
) -> tuple[Preparation, Any, dict[Input, Span]]:
    """Learn from the training rows, and return their matrix and each number's span too.

    Some inputs have `own_lines` for those rows. `sizes` are the rows' weights, with a mean of 1.
    """
    onehot = {input: form for input, form in fitted.items() if isinstance(form, OneHot)}
    is_large = _width(onehot) > widest or rows * _width(fitted) > LARGEST_DENSE / 4
    sparse = {
        input: (form, _sparse_weights(form, values(input), scale, sizes)) for input, form in onehot.items() if is_large
    }
    dense = {input: form for input, form in fitted.items() if input not in sparse}

    lines = _lines(dense, values, rows, own_lines)
    means = lines.mean(axis=1, keepdims=True) if sizes is None else (lines @ sizes)[:, None] / rows
    for position in np.flatnonzero(np.isnan(means)):
        line, gaps = lines[position], np.isnan(lines[position])
        line[gaps] = 0.0 if gaps.all() else np.average(line[~gaps], weights=None if sizes is None else sizes[~gaps])
        means[position] = np.average(line, weights=sizes)
    starts = accumulate((form.width for form in dense.values()), initial=0)
    numbers = {input: lines[at] for (input, form), at in zip(dense.items(), starts) if isinstance(form, Unchanged)}
    spans = {input: (float(line.min()), float(line.max())) for input, line in numbers.items()}
    if scale == "quartiles":
        origins, weights = robust_scale(lines)
        lines -= origins
    else:
        lines -= means
        squares = np.einsum("ij,ij->i", lines, lines if sizes is None else lines * sizes)
        origins, weights = means, inverse(np.sqrt(squares[:, None] / rows), means)
    preparation = Preparation(dense, sparse, means, origins, weights)
    return preparation, preparation.finish(lines, values), spans


def _width(fitted: Mapping[Input, FittedInput]) -> int:
    return sum(form.width for form in fitted.values())


def _lines(
    fitted: dict[Input, FittedInput], values: Values, rows: int, own_lines: Mapping[Input, np.ndarray]
) -> np.ndarray:
    """Lines and not columns, so that every step runs along contiguous memory."""
    lines, start = np.empty((_width(fitted), rows)), 0
    for input, form in fitted.items():
        lines[start : start + form.width] = own_lines[input] if input in own_lines else form.lines(values(input))
        start += form.width
    return lines


def _sparse_weights(fitted: OneHot, values: np.ndarray, scale: Scale, sizes: np.ndarray | None) -> np.ndarray:
    """Scaled but not centred, which would fill in the zeros and changes no model's predictions."""
    shares = np.bincount(fitted.line_of_level[values], sizes, fitted.width) / len(values)
    weights = inverse(np.sqrt(np.maximum(shares * (1 - shares), 0))) if scale == "spread" else np.ones(fitted.width)
    return np.append(weights, 0.0)  # For a level that has no line.
