"""Folding each batch of predictions into sums as it arrives, so that memory does not grow with the repeats."""

import numpy as np

from engine.methods.splits import LeaveOneOut, Splits
from engine.methods.tallies import bootstrap_estimates, mean_of_defined, sum_by
from engine.study import Candidate
from engine.validation.dataset import Dataset
from engine.validation.loop import Attempt
from engine.validation.planning import Recipe
from engine.validation.result import Figure, Outcome

_MOST_PARTS = 499  # Prime, so that a cycle in the order of the rows does not line up with the parts.


def independent_parts(dataset: Dataset) -> np.ndarray:
    """Which part of the table each row is in, for the jackknife: whole groups, blocks of time, or else rows."""
    if dataset.time_rank is not None:
        times = int(dataset.time_rank.max()) + 1
        return dataset.time_rank * min(times, int(3 * np.sqrt(times)), _MOST_PARTS) // times
    return (np.arange(len(dataset)) if dataset.groups is None else dataset.groups) % _MOST_PARTS


class Reduction:
    """One candidate's running totals."""

    def __init__(self, dataset: Dataset, splits: Splits, parts: np.ndarray) -> None:
        self._dataset, self._splits, self._parts = dataset, splits, parts
        self._is_loo = isinstance(splits, LeaveOneOut)
        self.predictions = np.full((len(dataset), len(dataset.classes)) if dataset.classes else len(dataset), np.nan)
        self._split_sums: list[np.ndarray] = []
        self._part_sums: np.ndarray | float = 0.0
        self.error: str | None = None
        self.leak_ratio = 0.0
        self._chosen: list[str] = []
        self._converged = True

    def add(self, attempt: Attempt, rows: np.ndarray, split_of_row: np.ndarray, is_first: np.ndarray) -> None:
        """`split_of_row` counts from 0 within the batch."""
        self.error = self.error or attempt.error
        if self.error:
            return
        predicted = np.concatenate(attempt.predictions)
        self.predictions[rows[is_first]] = predicted[is_first]
        self.leak_ratio = max(self.leak_ratio, attempt.leak_ratio)
        self._chosen += attempt.chosen
        self._converged &= attempt.converged
        if not self._is_loo:
            self._tally(rows, predicted, split_of_row)

    def _tally(self, rows: np.ndarray, predicted: np.ndarray, split_of_row: np.ndarray) -> None:
        terms = self._dataset.scorer.terms(self._dataset.actual[rows], predicted, split_of_row)
        starts = np.flatnonzero(np.diff(split_of_row, prepend=-1))
        self._split_sums.append(np.add.reduceat(terms, starts, axis=1))
        self._part_sums = self._part_sums + sum_by(self._parts[rows], terms, _MOST_PARTS)

    def scores_so_far(self, metric: str) -> np.ndarray:
        return self._dataset.scorer.scores(np.hstack(self._split_sums))[metric] if self._split_sums else np.empty(0)

    def finish(
        self, candidate: Candidate, recipe: Recipe, apparent: Attempt | None, computation: str, refitted: int | None
    ) -> Outcome:
        """`apparent` is the fit on all rows that the bootstrap needs."""
        if error := self.error or (apparent and apparent.error):
            return Outcome(candidate, error)
        scorer, rows = self._dataset.scorer, np.arange(len(self._dataset))
        if self._is_loo:
            self._tally(rows, self.predictions, np.zeros(len(rows), int))
        sums = np.hstack(self._split_sums)
        per_pass = 1 if self._is_loo else self._splits.per_pass
        folds, passes = scorer.scores(sums), scorer.scores(sums.reshape(len(sums), -1, per_pass).sum(axis=2))
        if "auc" in folds:  # Pooling scores from different fits biases it downwards.
            passes["auc"] = mean_of_defined(folds["auc"].reshape(-1, per_pass).T)
        figures = {}
        for metric, values in passes.items():
            estimate = float(mean_of_defined(values))
            figures[metric] = Figure(
                estimate if np.isfinite(estimate) else None, None if self._is_loo else folds[metric], values
            )
        if apparent:
            figures |= self._bootstrap_figures(figures, apparent.predictions[0])
        part_sums = np.asarray(self._part_sums)
        return Outcome(
            candidate,
            figures=figures,
            predictions=self.predictions,
            part_sums=part_sums[:, part_sums[0] > 0],
            encoders={one.name: encoder.name for one, encoder in recipe.inputs if encoder},
            computation=computation,
            refitted=refitted,
            leak_ratio=self.leak_ratio,
            chosen=tuple(self._chosen) if any(self._chosen) else (),
            converged=self._converged,
            width=recipe.width(self._dataset),
        )

    def _bootstrap_figures(self, figures: dict[str, Figure], predicted: np.ndarray) -> dict[str, Figure]:
        scorer, actual = self._dataset.scorer, self._dataset.actual
        apparent = scorer.scores(scorer.terms(actual, predicted, np.zeros(len(actual), int)).sum(axis=1))
        corrected = {}
        for metric, unrelated in scorer.unrelated_losses(actual, predicted).items():
            figure = figures[metric]
            if figure.estimate is not None:
                plain, plus = bootstrap_estimates(metric, figure.estimate, float(apparent[metric]), unrelated)
                sides = {"out_of_bag": figure.estimate, "632": plain, "632_plus": plus}
                corrected[metric] = Figure(plus, figure.folds, figure.passes, sides)
        return corrected
