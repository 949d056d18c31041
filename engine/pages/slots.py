"""Sorting rows into the categories of a column, or into stretches of its values."""

import itertools

import numpy as np

from engine.methods.inputs import BLANK
from engine.tables.roles import is_whole
from engine.tables.table import Column, iso_date


def slots_of(column: Column, values: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Each value's place among the labels, and those labels."""
    if column.levels is not None:
        slots, labels = values + 1, [BLANK, *column.labels]
    else:
        known = values[~np.isnan(values)]
        some = known[:: len(known) // 50_000 + 1]
        edges = np.unique(np.quantile(some, np.linspace(0, 1, 7)[1:-1], method="lower")) if len(known) else known
        slots = np.where(np.isnan(values), 0, np.searchsorted(edges, values) + 1)
        labels = [BLANK, *_range_names(edges, column.kind == "date", is_whole(known))]
    return slots, labels


def _range_names(edges: np.ndarray, are_dates: bool, are_whole: bool) -> list[str]:
    def word(edge: float) -> str:
        if are_dates:
            return iso_date(edge)[:10]
        return f"{edge:,.6g}" if abs(edge) < 1e5 else f"{edge:,.0f}"

    def between(low: float, high: float) -> str:
        if are_dates or not are_whole:
            return f"{word(low)} to {word(high)}"
        return word(high) if high == low + 1 else f"{word(low + 1)} to {word(high)}"

    if not len(edges):
        return []
    middle = itertools.starmap(between, itertools.pairwise(edges))
    return [f"up to {word(edges[0])}", *middle, f"over {word(edges[-1])}"]
