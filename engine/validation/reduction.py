"""Folding each batch of predictions into sums as it arrives, so that memory does not grow with the repeats."""

from dataclasses import replace

import numpy as np

from engine.methods.scoring.metrics import METRICS, Metric
from engine.methods.scoring.sums import Sums, added, each, mean_of_defined, sum_by
from engine.methods.splits.splitters import LeaveOneOut
from engine.planning.dataset import Dataset
from engine.planning.given import can_be_measured
from engine.planning.plan import Plan
from engine.planning.recipes import Recipe
from engine.study.choices import Candidate
from engine.validation.loop import Attempt
from engine.validation.scores import Outcome, Score

_MOST_PARTS = 499  # Prime, so that a cycle in the order of the rows does not line up with the parts.


def independent_parts(dataset: Dataset) -> np.ndarray:
    return parts_of(len(dataset), dataset.groups, dataset.time_rank)


def parts_of(rows: int, groups: np.ndarray | None, time_rank: np.ndarray | None) -> np.ndarray:
    """Which part of the table each row is in, for the jackknife: whole groups, blocks of time, or else rows."""
    if time_rank is not None and groups is None:
        times = int(time_rank.max()) + 1
        return time_rank * min(times, int(3 * np.sqrt(times)), _MOST_PARTS) // times
    return (np.arange(rows) if groups is None else groups) % _MOST_PARTS


class Reduction:
    """One candidate's running totals."""

    def __init__(self, plan: Plan, candidate: Candidate, recipe: Recipe, parts: np.ndarray) -> None:
        self.candidate, self.recipe, self._target, self._parts = candidate, recipe, plan.dataset.target, parts
        self._given = plan.dataset.given[recipe.given].kind if recipe.given else ""
        self._is_loo = isinstance(plan.splits, LeaveOneOut)
        self._per_pass = 1 if self._is_loo else plan.splits.per_pass
        self.predictions = np.full(self._target.task.perfect(self._target.values).shape, np.nan)
        self._split_sums: list[Sums] = []
        self._part_sums: Sums = {}
        self._chosen: list[str] = []
        self.fits: dict[int, bytes] = {}
        self.error: str | None = None
        self.apparent: Attempt | None = None  # The fit on all rows that the bootstrap needs.
        self.refitted: int | None = None
        self.computation, self.leak_ratio, self._converged = "", 0.0, True

    def add(self, attempt: Attempt, rows: np.ndarray, split_of_row: np.ndarray, is_first: np.ndarray) -> None:
        """`split_of_row` counts from 0 within the batch."""
        self.error = self.error or attempt.error
        if self.error:
            return
        predicted = np.concatenate(attempt.predictions)
        self.predictions[rows[is_first]] = predicted[is_first]
        self.leak_ratio = max(self.leak_ratio, attempt.leak_ratio)
        self._chosen += attempt.chosen
        self.fits |= attempt.fits
        self._converged &= attempt.converged
        if not self._is_loo:
            self._tally(rows, predicted, split_of_row)

    def replay(self, predictions: np.ndarray, first_split: np.ndarray) -> None:
        """In place of fits, for a scheme that tests no row twice."""
        self.predictions, order = predictions, np.argsort(first_split, kind="stable")
        if not self._is_loo:
            rows = order[first_split[order] >= 0]
            self._tally(rows, predictions[rows], first_split[rows])

    def _tally(self, rows: np.ndarray, predicted: np.ndarray, split_of_row: np.ndarray) -> None:
        terms = self._target.terms(rows, predicted, split_of_row)
        starts, parts = np.flatnonzero(np.diff(split_of_row, prepend=-1)), self._parts[rows]
        self._split_sums.append(each(terms, lambda values: np.add.reduceat(values, starts, axis=-1, dtype=float)))
        self._part_sums = added(self._part_sums, each(terms, lambda values: sum_by(parts, values, _MOST_PARTS)))

    def _by_split(self) -> Sums:
        return {name: np.hstack([batch[name] for batch in self._split_sums]) for name in self._part_sums}

    def scores_so_far(self, metric: str) -> list[float]:
        return METRICS[metric].score(self._by_split(), self._target.task.positive).tolist() if self._split_sums else []

    def finish(self) -> Outcome:
        """Before its last split, those so far count as one pass."""
        if error := self.error or (self.apparent and self.apparent.error):
            return Outcome(self.candidate, error)
        if self._is_loo:
            self._tally(np.arange(len(self._parts)), self.predictions, np.zeros(len(self._parts), int))
        by_split = self._by_split()
        per_pass = count if (count := len(by_split["rows"])) % self._per_pass else self._per_pass
        by_pass = each(by_split, lambda values: values.reshape(*values.shape[:-1], -1, per_pass).sum(axis=-1))
        scores = {metric.name: self._score(metric, by_split, by_pass) for metric in self._target.metrics}
        if self.apparent:
            scores |= self._bootstrap_scores(scores, self.apparent.predictions[0])
        return Outcome(
            self.candidate,
            scores=scores,
            predictions=self.predictions,
            sums=each(self._part_sums, lambda values: values[..., self._part_sums["rows"] > 0]),
            encoders={input.name: encoder.name for input, encoder in self.recipe.inputs if encoder},
            computation=self.computation,
            refitted=self.refitted,
            leak_ratio=self.leak_ratio,
            chosen=tuple(self._chosen) if any(self._chosen) else (),
            converged=self._converged,
            width=self.recipe.width,
            given=self._given,
        )

    def _score(self, metric: Metric, by_split: Sums, by_pass: Sums) -> Score:
        folds, passes = (metric.score(sums, self._target.task.positive) for sums in (by_split, by_pass))
        # A metric that one row has no value for must not be averaged over the passes that spared that row.
        if not can_be_measured(self._given, metric) or np.isnan(by_pass.get(metric.name, 0)).any():
            folds, passes = folds * np.nan, passes * np.nan
        if metric.is_of_order:  # Pooling scores from different fits biases it downwards.
            passes = mean_of_defined(folds.reshape(len(passes), -1).T)
        estimate = float(mean_of_defined(passes))
        return Score(estimate if np.isfinite(estimate) else None, None if self._is_loo else folds, passes)

    def _bootstrap_scores(self, scores: dict[str, Score], predicted: np.ndarray) -> dict[str, Score]:
        target, corrected = self._target, {}
        for name, unrelated in target.task.unrelated_scores(target.held_out(slice(None), predicted)).items():
            if (out_of_bag := scores[name].estimate) is not None:
                apparent = target.score(name, slice(None), predicted)
                plain, plus = METRICS[name].bootstrap_estimates(out_of_bag, apparent, unrelated)
                sides = {"out_of_bag": out_of_bag, "632": plain, "632_plus": plus}
                corrected[name] = replace(scores[name], estimate=plus, bootstrap=sides)
        return corrected
