"""Free text as an input: its main themes, and what its terms say of the target. All is learnt from training rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.methods.inputs.codes import Training
from engine.methods.inputs.encoders import CROSS_FITTING_FOLDS
from engine.methods.inputs.plain import Columns, FittedInput, Input
from engine.methods.inputs.text_terms import TERM_NUMBERS, distinct_documents, document_of, term_matrix
from engine.methods.measures import spread_sample
from engine.study.choices import Choice

_THEMES = 30
_ROWS_FOR_A_THEME = 15
_MOST_ANSWERS = 60
_MOST_TERMS = 20_000
_MOST_ROWS = 30_000  # That it learns from.
_MOST_SCORES = 8
_PENALTY = 1.0
_ROUNDS = 20
_BLOCK = 20_000


@dataclass(frozen=True, eq=False)
class Projection:
    """Each line is a weighted sum of a text's terms."""

    terms: np.ndarray
    rarities: np.ndarray  # Empty for answers, which count as they are.
    loadings: np.ndarray  # By term and line.

    @property
    def width(self) -> int:
        return self.loadings.shape[1]

    def weighted(self, documents: list) -> Any:
        """By TF-IDF, with each row of length 1."""
        matrix = term_matrix(documents, self.terms)
        if len(self.rarities):
            matrix.data *= self.rarities[matrix.indices]
            rows = np.repeat(np.arange(len(documents)), np.diff(matrix.indptr))
            matrix.data /= np.sqrt(np.bincount(rows, matrix.data**2))[rows]
        return matrix

    def lines(self, values: np.ndarray) -> np.ndarray:
        documents, places = distinct_documents(values)
        starts = range(0, len(documents), _BLOCK)
        return np.vstack([self.weighted(documents[at : at + _BLOCK]) @ self.loadings for at in starts])[places].T


@dataclass(frozen=True, eq=False)
class TextInput(Input):
    separator: str  # Between the answers, if its cells list some.

    def values(self, columns: Columns) -> np.ndarray:
        column = columns[self.sources[0]]
        assert column.levels is not None
        used, places = np.unique(column.values, return_inverse=True)
        texts = [""] * int(used[0] < 0) + column.levels.take(used[used >= 0]).to_pylist()
        return np.array([document_of(text, self.separator) for text in texts], object)[places]

    def width(self, encoder: Choice | None, target_lines: int) -> int:
        return _MOST_ANSWERS if self.separator else _THEMES + min(target_lines, _MOST_SCORES)

    def seconds(self, values: np.ndarray, rows: int) -> float:
        terms = np.mean([len(document.terms) for document in values[spread_sample(len(values), 50)]])
        return 0.02 + float(terms) * (2e-8 * rows + (0 if self.separator else 1.2e-6 * min(rows, _MOST_ROWS)))

    def fit(
        self, values: np.ndarray, encoder: Choice | None, training: Training
    ) -> tuple[FittedInput, np.ndarray | None]:
        rows = np.sort(spread_sample(len(values), _MOST_ROWS))
        documents, places = distinct_documents(values[rows])
        terms = np.concatenate([document.terms for document in documents])
        sizes = np.repeat(np.bincount(places), [len(document.terms) for document in documents])
        counts = np.bincount(terms, sizes, TERM_NUMBERS)
        known = np.flatnonzero(counts > 1)
        known = np.sort(
            known[np.argsort(-counts[known], kind="stable")[: _MOST_ANSWERS if self.separator else _MOST_TERMS]]
        )
        if self.separator or not len(known):
            return Projection(known, np.empty(0), np.eye(len(known), max(len(known), 1))), None
        fitted = Projection(
            known, _stored(1 + np.log((1 + len(rows)) / (1 + counts[known]))), np.empty((len(known), 0))
        )
        matrix = fitted.weighted(documents)
        themes = _themes(matrix, np.bincount(places), min(_THEMES, max(len(rows) // _ROWS_FOR_A_THEME, 1)))
        slopes, offsets, folds = _slopes(matrix, places, rows, training)
        fitted = replace(fitted, loadings=_stored(np.hstack([themes, slopes[:, -1]])))
        # As with target codes, a training row's score comes from the folds that it is not in.
        lines, scores = fitted.lines(values), (matrix @ slopes.reshape(len(known), -1)).reshape(-1, *slopes.shape[1:])
        lines[themes.shape[1] :, rows] = (scores[places, folds] + offsets[folds] - offsets[-1]).T
        return fitted, lines


def _stored(values: np.ndarray) -> np.ndarray:
    """To digits that keep a saved model small."""
    return values.round(6)


def _themes(matrix: Any, counts: np.ndarray, most: int) -> np.ndarray:
    """The leading singular vectors, as in latent semantic analysis."""
    from sklearn.utils.extmath import randomized_svd  # Deferred: it is slow to load.

    scaled = matrix.multiply(np.sqrt(counts)[:, None]).tocsr()
    _, strengths, directions = randomized_svd(scaled, min(most, *matrix.shape), n_iter=2, random_state=0)
    return directions[strengths > 1e-6 * strengths[0]].T


def _slopes(
    matrix: Any, places: np.ndarray, rows: np.ndarray, training: Training
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Ridge on the terms, without each fold and last on all the rows, solved together by conjugate gradients.

    Returns the slopes by term, fit and target line; the intercepts by fit and line; and each row's fold.
    """
    targets = training.centred[:, rows]
    targets = targets[np.argsort(-targets.var(axis=1), kind="stable")[:_MOST_SCORES]]
    targets = targets / np.maximum(targets.std(axis=1, keepdims=True), 1e-300)
    folds = training.folds(CROSS_FITTING_FOLDS)[rows]
    weights = (folds != np.arange(CROSS_FITTING_FOLDS + 1)[:, None]) * (
        1.0 if training.weights is None else training.weights[rows]
    )
    sizes = np.repeat(np.array([np.bincount(places, fit) for fit in weights]).T, len(targets), axis=1)
    sums = np.array([np.bincount(places, fit * line) for fit in weights for line in targets]).T
    totals, across = np.maximum(sizes.sum(axis=0), 1e-300), matrix.T.tocsr()

    def centred(weighted: np.ndarray) -> np.ndarray:
        return across @ (weighted - sizes * weighted.sum(axis=0) / totals)

    slopes, left = np.zeros((matrix.shape[1], sizes.shape[1])), centred(sums)
    direction, size = left.copy(), (left**2).sum(axis=0)
    for _ in range(_ROUNDS):
        pull = centred(sizes * (matrix @ direction)) + _PENALTY * direction
        step = size / np.maximum((direction * pull).sum(axis=0), 1e-300)
        slopes, left, before = slopes + step * direction, left - step * pull, size
        size = (left**2).sum(axis=0)
        direction = left + size / np.maximum(before, 1e-300) * direction
    offsets = (sums - sizes * (matrix @ slopes)).sum(axis=0) / totals
    return slopes.reshape(len(slopes), len(weights), -1), offsets.reshape(len(weights), -1), folds
