"""One split's inputs as a matrix. Everything here is learnt from its training rows alone."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from engine.methods.codes import Codes, fit_codes, merge_rare
from engine.methods.scales import robust_scale
from engine.methods.splits import Split
from engine.study import Choice
from engine.validation.dataset import Dataset
from engine.validation.inputs import Input
from engine.validation.planning import Recipe

WIDEST_DENSE = 600
LARGEST_DENSE = 250_000_000

Values = Callable[[Input], np.ndarray]  # An input's values on some rows.


@dataclass(frozen=True)
class _Category:
    levels: np.ndarray  # Of the training rows.
    size: int
    merged: np.ndarray | None
    codes: Codes | None  # None for one-hot.

    @property
    def width(self) -> int:
        return self.size if self.codes is None else len(self.codes.of_levels)


class Encoding:
    """A split's encoded columns and matrices, made once and shared by its candidates."""

    def __init__(self, dataset: Dataset, split: Split) -> None:
        self.dataset, self.split = dataset, split
        self.training = dataset.training(split)
        self._categories: dict[tuple[str, Choice], _Category] = {}
        self._designs: dict[object, Design] = {}

    def design(self, recipe: Recipe) -> "Design":
        key = (recipe.inputs, recipe.is_standardised)
        if key not in self._designs:
            # Large matrices are kept one at a time; the codes that they are built from stay.
            if len(self.split.train) > 100_000:
                self._designs.clear()
            self._designs[key] = Design(self, recipe)
        return self._designs[key]

    def category(self, one: Input, encoder: Choice) -> _Category:
        if (one.name, encoder) not in self._categories:
            levels, size, merged = self.dataset.values[one.name].take(self.split.train), one.size, None
            if self.dataset.min_level:
                merged = merge_rare(levels, size, self.dataset.min_level)
                levels, size = merged[levels], int(merged.max()) + 1
            codes = None if encoder.name == "onehot" else fit_codes(encoder, one.name, levels, size, self.training)
            self._categories[one.name, encoder] = _Category(levels, size, merged, codes)
        return self._categories[one.name, encoder]


class Design:
    def __init__(self, encoding: Encoding, recipe: Recipe) -> None:
        dataset, train = encoding.dataset, encoding.split.train
        self._inputs = [(one, encoding.category(one, encoder) if encoder else None) for one, encoder in recipe.inputs]
        onehot = [category.width for _, category in self._inputs if category and category.codes is None]
        width = sum(category.width if category else 1 for _, category in self._inputs)
        self.is_sparse = sum(onehot) > WIDEST_DENSE or (bool(onehot) and width * len(train) > LARGEST_DENSE / 4)
        self.lines: dict[str, slice] = {}  # Where each input is among the dense columns.
        self._dense_width = 0
        for one, category in self._inputs:
            if not (self.is_sparse and category and category.codes is None):
                start = self._dense_width
                self._dense_width += category.width if category else 1
                self.lines[one.name] = slice(start, self._dense_width)

        # A line for each input, so that every step runs along contiguous memory.
        block = np.empty((self._dense_width, len(train)))
        self._incomplete = dataset.incomplete
        for one, category in self._inputs:
            if category is None:
                line = dataset.values[one.name].take(train, out=block[self.lines[one.name].start], mode="clip")
                if one.name in self._incomplete:
                    gaps = np.isnan(line)
                    line[gaps] = 0.0 if gaps.all() else line[~gaps].mean()
            elif category.codes:
                block[self.lines[one.name]] = category.codes.of_training_rows
            elif one.name in self.lines:
                _write_onehot(block[self.lines[one.name]], category.levels)
        self.means = block.mean(axis=1, keepdims=True)
        self._is_standardised = recipe.is_standardised
        if self._is_standardised:
            self._origins = self.means
            block -= self.means
            spread = np.sqrt(np.einsum("ij,ij->i", block, block)[:, None] / len(train))
            # A column that is constant in training becomes zero, in new rows too.
            self.weights = np.divide(1.0, spread, out=np.zeros_like(spread), where=spread > 1e-14 * np.abs(self.means))
        else:
            self._origins, self.weights = robust_scale(block)
            block -= self._origins
        block *= self.weights
        self.matrix = self._with_sparse(block, lambda _, category: category.levels)

    @cached_property
    def products(self) -> np.ndarray:
        return self.matrix.T @ self.matrix

    def encode(self, values: Values, rows: int) -> Any:
        """New rows, with the codes and scales of the training rows."""

        def levels_of(one: Input, category: _Category) -> np.ndarray:
            return values(one) if category.merged is None else category.merged[values(one)]

        block = np.empty((self._dense_width, rows))
        for one, category in self._inputs:
            if category is None:
                line = self.lines[one.name].start
                block[line] = values(one)
                if one.name in self._incomplete:
                    block[line, np.isnan(block[line])] = self.means[line]
            elif category.codes:
                block[self.lines[one.name]] = category.codes.of_levels.take(levels_of(one, category), axis=1)
            elif one.name in self.lines:
                _write_onehot(block[self.lines[one.name]], levels_of(one, category))
        block -= self._origins
        block *= self.weights
        return self._with_sparse(block, levels_of)

    def _with_sparse(self, block: np.ndarray, levels_of: Callable[[Input, _Category], np.ndarray]) -> Any:
        if not self.is_sparse:
            return block.T
        from scipy import sparse  # Deferred: most studies never need it.

        parts, rows = [sparse.csr_matrix(block.T)], block.shape[1]
        for one, category in self._inputs:
            if category and category.codes is None:
                # Scaled but not centred, which would fill in the zeros and changes no model's predictions.
                shares = np.bincount(category.levels, minlength=category.size) / len(category.levels)
                spread = np.sqrt(shares * (1 - shares))
                weights = np.divide(1.0, spread, out=np.zeros_like(spread), where=spread > 0)
                weights = weights if self._is_standardised else np.ones(category.size)
                levels = levels_of(one, category)
                parts.append(sparse.csr_matrix((weights[levels], levels, np.arange(rows + 1)), (rows, category.size)))
        return sparse.hstack(parts, format="csr")


def _write_onehot(lines: np.ndarray, levels: np.ndarray) -> None:
    np.equal(np.arange(len(lines))[:, None], levels, out=lines, casting="unsafe")
