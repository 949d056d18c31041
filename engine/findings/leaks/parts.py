"""Inputs that may be parts of the target, as the deaths at night are of all deaths."""

import numpy as np

from engine.base.wording import name_key
from engine.methods.measures import ranks_of, spread_sample
from engine.tables.roles import is_whole, names_a_time
from engine.tables.table import Column

_FEWEST_ROWS = 30
_BY_CHANCE = 0.05  # The share of rows that would exceed the target, had they been paired with it at random.
_RISES_WITH = 0.3  # The correlation of their ranks.


def find_parts(columns: list[Column], target: Column, rows: np.ndarray) -> list[str]:
    """The closest to the target first."""
    rows = rows[spread_sample(len(rows))]
    totals = target.values[rows]
    if target.kind != "number" or totals.min() < 0 or len(np.unique(totals)) < 10 or target.is_year:
        return []
    found = {}
    for column in (one for one in columns if one.kind == "number" and not names_a_time(one)):
        known = ~np.isnan(values := column.values[rows])
        part, whole = values[known], totals[known]
        if len(part) < _FEWEST_ROWS or part.min() < 0 or (part > whole).any() or not np.ptp(part) * np.ptp(whole):
            continue
        is_named = len(key := name_key(target.name)) > 2 and key in name_key(column.name)
        would_exceed = np.searchsorted(np.sort(whole), part).mean() / len(part)
        is_alike = is_whole(part) == is_whole(whole) and would_exceed >= max(_BY_CHANCE, 10 / len(part))
        closeness = float(np.corrcoef(ranks_of(part), ranks_of(whole))[0, 1])
        if (is_named or is_alike) and closeness >= _RISES_WITH:
            found[column.name] = closeness
    return sorted(found, key=found.__getitem__, reverse=True)
