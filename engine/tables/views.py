"""A table's rows as the grid shows them: sorted, filtered and searched, with the table itself unchanged."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from engine.study.steps import Filter
from engine.tables.steps.filters import rows_kept
from engine.tables.table import Table


@dataclass(frozen=True)
class View:
    filters: tuple[Filter, ...] = ()
    sought: str = ""
    sorted_by: str | None = None
    is_falling: bool = False


def rows_in_view(table: Table, view: View) -> np.ndarray:
    is_shown = np.ones(len(table), bool)
    for condition in view.filters:
        is_shown &= rows_kept(table, condition, is_replay=True)
    if view.sought:
        has_it = np.zeros(len(table), bool)
        for column in table.columns:
            has_it |= np.asarray(pc.match_substring(column.cells, view.sought, ignore_case=True))
        is_shown &= has_it
    order = table.column(view.sorted_by).order(view.is_falling) if view.sorted_by else np.arange(len(table))
    return order[is_shown[order]]
