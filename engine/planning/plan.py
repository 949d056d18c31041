"""Everything that a study asks for, settled before any of it is done."""

from dataclasses import dataclass

from engine.methods.splits.splitters import Splits
from engine.planning.dataset import Dataset
from engine.planning.recipes import Recipe, make_recipe
from engine.planning.series import series_columns
from engine.study.choices import Candidate, Study
from engine.tables.table import Column, Table


@dataclass(frozen=True)
class Plan:
    original: Table
    prepared: Table  # After the steps.
    table: Table  # The same, with a test file's rows below.
    study: Study
    dataset: Dataset
    splits: Splits
    candidates: list[Candidate]

    def recipe(self, candidate: Candidate) -> Recipe:
        return make_recipe(self.dataset, self.study, candidate)

    def subject_columns(self, subjects: str | None = None) -> list[Column]:
        """Those that say whom each row is about: under time order each series' own, or else `subjects`."""
        if self.study.history:
            return [self.table.column(self.study.history.customer)]
        if self.dataset.time_rank is not None:
            return series_columns(self.table, self.dataset.rows, self.dataset.time_rank, self.study.target)
        return [self.table.column(subjects)] if subjects else []
