"""Whether a table has several rows about each of its subjects, such as patients or products, that are alike."""

from functools import cached_property

import numpy as np

from engine.base.wording import name_words
from engine.methods.measures import SAMPLE, explained, spread_sample
from engine.methods.tasks import Target
from engine.planning.series import level_numbers
from engine.tables.roles import SUBJECT_WORDS, is_label, names_a_time
from engine.tables.table import Column, Table

_FEWEST_SUBJECTS = 10
_SAMPLED_SUBJECTS = 50
_MOST_OTHER_COLUMNS = 30
# The share of the target that a subject's other rows must explain. The less else speaks for it, the more it takes.
_IF_NAMED, _IF_FOLLOWED, _BEYOND_THE_NUMBERS, _OUTRIGHT = 0.05, 0.15, 0.5, 0.7


def find_subjects(table: Table, rows: np.ndarray, target: Target, target_name: str) -> str | None:
    """The column that names them. Names help, but the rows decide."""
    others = [column for column in table.columns if column.name != target_name]
    search = _Search(others[:_MOST_OTHER_COLUMNS], rows, target)
    labels = [column for column in others if is_label(column) and column.missing <= len(table) / 20]
    labels.sort(key=lambda column: (not _is_named(column), column.levels is None))
    return next((column.name for column in labels if search.holds_subjects(column)), None)


def _is_named(column: Column) -> bool:
    words = name_words(column.name) or [""]
    return words[-1] in SUBJECT_WORDS or (words[0] in SUBJECT_WORDS and words[-1] in ("name", "no", "number", "code"))


class _Search:
    def __init__(self, others: list[Column], rows: np.ndarray, target: Target) -> None:
        self._others, self._rows, self._target = others, rows, target

    def holds_subjects(self, column: Column) -> bool:
        count = column.distinct if column.levels is None else len(column.levels)
        if count < _FEWEST_SUBJECTS or names_a_time(column):
            return False
        levels = level_numbers(column, self._rows)
        present = np.flatnonzero(np.bincount(levels))
        subjects = len(present)
        rows_each = len(levels) / subjects
        if subjects < _FEWEST_SUBJECTS or not 1.5 <= rows_each <= 1_000:
            return False
        are_large = rows_each > max(25, 2 * subjects)
        if are_large and not _is_named(column) and not self._times:
            return False
        if len(levels) <= 4 * SAMPLE:
            return self._are_alike(column, levels, are_large)
        is_kept = np.zeros(present[-1] + 1, bool)  # Of a large table, some whole subjects are enough.
        is_kept[present[:: max(min(len(levels) // SAMPLE, subjects // _SAMPLED_SUBJECTS), 1)]] = True
        kept = np.flatnonzero(is_kept[levels])
        search = _Search(self._others, self._rows[kept], self._target.take(kept))
        return search._are_alike(column, levels[kept], are_large)

    def _are_alike(self, column: Column, levels: np.ndarray, are_large: bool) -> bool:
        share = explained(levels, self._lines)
        if _is_named(column) and share >= _IF_NAMED:
            return True
        if share >= _IF_FOLLOWED and self._is_followed(column, levels, self._times):
            return True
        if are_large:  # A few large categories are kinds, not subjects.
            return False
        if share >= _OUTRIGHT:
            return column.levels is not None or not _runs_smoothly(levels, self._lines)
        further = explained(levels, self._unexplained)
        if further < _IF_FOLLOWED or (column.levels is None and _runs_smoothly(levels, self._unexplained)):
            return False
        return further >= _BEYOND_THE_NUMBERS or self._is_followed(column, levels, self._others)

    @cached_property
    def _times(self) -> list[Column]:
        return [column for column in self._others if names_a_time(column) or name_words(column.name) == ["time"]]

    @cached_property
    def _lines(self) -> np.ndarray:
        return self._target.lines(np.arange(len(self._rows)))

    @cached_property
    def _unexplained(self) -> np.ndarray:
        """What straight lines in the numbers leave: growth hides that a chick's rows are alike."""
        numbers = [column.values[self._rows] for column in self._others if column.levels is None][
            : len(self._rows) // 10
        ]
        if not numbers:
            return self._lines
        sample, inputs = spread_sample(len(self._rows)), np.array(numbers)
        ordered = np.sort(inputs[:, sample], axis=1)
        last = np.maximum(np.count_nonzero(ordered == ordered, axis=1, keepdims=True) - 1, 0)
        low, middle, high = (np.take_along_axis(ordered, last * part // 100, axis=1) for part in (1, 50, 99))
        inputs = np.nan_to_num((np.clip(inputs, low, high) - middle) / np.where(high > low, high - low, 1), copy=False)
        inputs -= inputs.mean(axis=1, keepdims=True)
        some = inputs[:, sample]
        slopes = np.linalg.solve(some @ some.T + 1e-6 * np.eye(len(some)), some @ self._lines[:, sample].T)
        left = self._lines - slopes.T @ inputs
        return left if np.sum(left**2) > 0.02 * np.sum(self._lines**2) else np.zeros_like(left)

    def _is_followed(self, column: Column, levels: np.ndarray, occasions: list[Column]) -> bool:
        """Whether each subject is met once on each of the same few occasions."""
        rows, levels = self._rows, levels.astype(np.int64)
        most_rows = np.bincount(levels).max()
        for other in occasions:
            if other is not column and other.distinct <= 2 * most_rows:
                when = level_numbers(other, rows)
                if len(np.unique(levels * (int(when.max()) + 1) + when)) >= 0.98 * len(rows):
                    return True
        return False


def _runs_smoothly(levels: np.ndarray, lines: np.ndarray) -> bool:
    """Whether neighbouring numbers have like targets, as amounts do and the numbers of subjects do not."""
    counts = np.bincount(levels)
    counts, sums = counts[counts > 0], np.array([np.bincount(levels, line)[counts > 0] for line in lines])
    means, weights = sums / counts, 1 / (1 / counts[1:] + 1 / counts[:-1])
    return bool(np.sum(weights * np.diff(means) ** 2) < 0.35 * np.sum(counts * means**2))
