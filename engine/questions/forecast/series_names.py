"""What the series and their totals are called, and which totals a table has."""

from collections.abc import Sequence

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import name_key
from engine.methods.models.series.panel import Panel
from engine.methods.models.series.totals import Totals, no_totals, totals_of
from engine.questions.forecast.choices import Asked
from engine.tables.periods.amounts import adds_up_over_series
from engine.tables.periods.gridding import Gridded
from engine.tables.table import Column, Table

TOTAL = "Total"
_WORDS_OF_A_TOTAL = {"total", "totals", "grand total", "all", "overall", "subtotal"}
_LATEST = 6  # Periods in which a series must equal the sum of the others, to be taken for it.


def _labels(keys: Sequence[Column], rows: np.ndarray) -> list[list[str]]:
    return [[text.strip() for text in key.take(rows).cells.to_pylist()] for key in keys]


def labels_of(table: Table, panel: Panel, names: Sequence[str]) -> list[tuple[str, ...]]:
    """For each series and total, its label in each of these columns of the series table."""
    own = list(zip(*_labels(list(map(table.column, names)), panel.starts[: panel.own]))) or [()]
    totals = (zip(own[panel.totals.members(at)[0]], kept) for at, kept in enumerate(panel.totals.kept))
    return [*own, *(tuple(label if is_kept else TOTAL for label, is_kept in pairs) for pairs in totals)]


def are_totals_already(prepared: Table, grid: Gridded, own: Asked) -> np.ndarray:
    """For each series, whether it is called a total, or is the sum of all the others."""
    labels = _labels(list(map(prepared.column, own.series)), grid.key_rows)
    is_named = np.array([not _WORDS_OF_A_TOTAL.isdisjoint(map(name_key, own)) for own in zip(*labels)])
    if is_named.any() or len(grid.lengths) < 3 or grid.lengths.min() < _LATEST:
        return is_named
    latest = np.nan_to_num(grid.values[np.cumsum(grid.lengths)[:, None] - np.arange(1, _LATEST + 1)])
    is_half = np.isclose(2 * latest, latest.sum(axis=0), rtol=1e-3, atol=0).all(axis=1) & latest.any(axis=1)
    return is_half & (is_half.sum() == 1)


def totals_for(prepared: Table, grid: Gridded, own: Asked, target: Column) -> Totals:
    none = no_totals(len(grid.lengths))
    adds_up = own.totals or (adds_up_over_series(target) and own.combine != "mean")
    if own.is_earlier or len(grid.lengths) < 2 or not adds_up:
        return none
    if np.ptp(grid.last_ticks):
        if own.totals:
            message = "The series end at different times, so their forecasts cannot be added up."
            raise UserError(message, "Drop the rows after the end that they share, or do without the totals.", "time")
        return none
    keys, is_summed = list(map(prepared.column, own.series)), ~are_totals_already(prepared, grid, own)
    for key, labels in zip(keys, _labels(keys, grid.key_rows)):
        if name_key(TOTAL) in map(name_key, labels):
            if own.totals:
                message = f'"{key.name}" has a series called {TOTAL} already, which the totals would be taken for.'
                raise UserError(message, f'Drop its rows first (--where "{key.name}!={TOTAL}").', "time")
            return none
    return totals_of([key.values[grid.key_rows] for key in keys], is_summed) if is_summed.sum() > 1 else none
