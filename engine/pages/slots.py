"""Sorting rows into the categories of a column, or into stretches of its values."""

import itertools

import numpy as np

from engine.methods.inputs.plain import BLANK
from engine.methods.measures import weighted_quantile
from engine.tables.roles import is_whole
from engine.tables.table import Column


def slots_of(column: Column, values: np.ndarray, weights: np.ndarray | None = None) -> tuple[np.ndarray, list[str]]:
    """Each value's place among the labels, and those labels."""
    if column.levels is not None:
        slots, labels = values + 1, [BLANK, *column.labels]
    else:
        rows = np.flatnonzero(~np.isnan(values))
        known, some = values[rows], rows[:: len(rows) // 50_000 + 1]
        shares, weights = np.linspace(0, 1, 7)[1:-1], None if weights is None else weights[some]
        edges = np.unique(weighted_quantile(values[some], shares, weights)) if len(known) else known
        slots = np.where(np.isnan(values), 0, np.searchsorted(edges, values) + 1)
        labels = [BLANK, *_range_names(edges, column, known)]
    return slots, labels


def in_listed_order(column: Column, slots: list[int]) -> list[int]:
    """Bands and months in their own order, other labels by the alphabet, and the blanks last."""
    return sorted(
        slots, key=lambda slot: np.inf if not slot else slot if column.levels is None else column.label_ranks[slot - 1]
    )


def _range_names(edges: np.ndarray, column: Column, known: np.ndarray) -> list[str]:
    """No value is in two of the names."""
    are_dates, are_whole = column.kind == "date", is_whole(known)

    def word(edge: float) -> str:
        if are_dates or column.is_year:
            return column.spelt(edge)
        return f"{edge:,.6g}" if abs(edge) < 1e5 else f"{edge:,.0f}"

    def between(low: float, high: float) -> str:
        first = low + 1 if are_whole and not are_dates else known.min(where=known > low, initial=high)
        if word(first) == word(low):
            return f"over {word(low)}, up to {word(high)}"
        return word(high) if word(first) == word(high) else f"{word(first)} to {word(high)}"

    if not len(edges):
        return []
    first = word(edges[0]) if edges[0] == column.span[0] else f"up to {word(edges[0])}"
    last = word(edges[-1] + 1) if are_whole and edges[-1] + 1 == column.span[1] else f"over {word(edges[-1])}"
    middle = itertools.starmap(between, itertools.pairwise(edges))
    return [first, *middle, last]
