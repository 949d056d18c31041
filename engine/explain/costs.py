"""What a cut-off costs and saves, with a cost that is fixed or comes from a column."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.base.errors import UserError
from engine.explain.decisions import Flagging, Ranking
from engine.explain.run import Run
from engine.findings.uncertainty.intervals import error_of_mean
from engine.methods.scoring.sums import guesses
from engine.study.presentation import Decision
from engine.validation.scores import Outcome

_FOLDS = 5


@dataclass(frozen=True)
class Saving:
    """Against the cheaper of acting on every row and on none."""

    cost: float
    of_none: float
    of_all: float
    reach: float  # Half the width of the saving's 95% interval.

    @property
    def amount(self) -> float:
        return min(self.of_none, self.of_all) - self.cost


class Costs:
    """Over the tested rows of one candidate."""

    def __init__(self, run: Run, outcome: Outcome, decision: Decision) -> None:
        result = run.result
        self.rows = rows = result.held_out(outcome)
        self.ranking = Ranking(rows)
        self._chances, self._positive = outcome.predictions[result.tested], result.positive
        self._if_missed = rows.weights * rows.actual * _amounts(run, decision.miss_column, decision.miss_cost)
        false_alarm = _amounts(run, decision.false_alarm_column, decision.false_alarm_cost)
        self._if_flagged = rows.weights * (1 - rows.actual) * false_alarm

    def flagged(self, threshold: float | None) -> np.ndarray:
        """The rows that are predicted to be in the class of interest."""
        if threshold is None:
            return guesses(self._chances, self._positive, None) == self._positive
        return self.rows.predicted >= threshold

    def flagging(self, threshold: float | None) -> Flagging:
        return Flagging.of(self.rows, self.flagged(threshold))

    def at(self, threshold: float | None) -> float:
        return float(self._of_rows(self.flagged(threshold)).sum())

    @cached_property
    def cheapest(self) -> float:
        return self.ranking.cheapest(self._if_flagged - self._if_missed)

    def cut_off(self, most_rows: int | None) -> float:
        """The one that flags no more than so many rows, or else the cheapest."""
        return self.ranking.at_most(most_rows) if most_rows else self.cheapest

    def saving(self, threshold: float | None) -> Saving:
        """For a cut-off that these rows did not choose."""
        return self._saving(self.flagged(threshold))

    def saving_of_choosing(self) -> Saving | None:
        """Each fifth of the rows gets the cut-off that was cheapest on the others."""
        folds = np.unique(self.rows.parts, return_inverse=True)[1] % _FOLDS
        if not folds.any():
            return None
        is_flagged, extra = np.zeros(len(folds), bool), self._if_flagged - self._if_missed
        for fold in np.unique(folds):
            others = folds != fold
            is_flagged[~others] = self.flagged(Ranking(self.rows.take(others)).cheapest(extra[others]))[~others]
        return self._saving(is_flagged)

    def _of_rows(self, is_flagged: np.ndarray) -> np.ndarray:
        return np.where(is_flagged, self._if_flagged, self._if_missed)

    def _saving(self, is_flagged: np.ndarray) -> Saving:
        own, blind = self._of_rows(is_flagged), min(self._if_missed, self._if_flagged, key=np.sum)
        error = len(own) * error_of_mean(blind - own, self.rows.parts)
        return Saving(float(own.sum()), float(self._if_missed.sum()), float(self._if_flagged.sum()), 2.15 * error)


def _amounts(run: Run, name: str | None, fixed: float) -> np.ndarray | float:
    """With a column, `fixed` multiplies it. A blank counts as the column's mean."""
    if name is None:
        return fixed
    column = run.table.column(name)
    values = column.values[run.result.rows[run.result.tested]]
    if column.kind != "number" or np.isnan(values).all() or np.nanmin(values) < 0:
        raise UserError(f'"{column.name}" cannot be a cost.', "Choose a column of numbers, none of them negative.")
    known = ~np.isnan(values)
    return fixed * np.nan_to_num(values, nan=np.average(values[known], weights=run.result.tested_weights[known]))
