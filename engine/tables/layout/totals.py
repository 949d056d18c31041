"""Finding rows that sum up other rows."""

import re

import numpy as np
import pyarrow.compute as pc

from engine.tables.table import Column

_TOTALS = (
    r"(grand |sub-? ?)?totals?|sum|overall|gesamt(summe|ergebnis)?|(zwischen)?summe|insgesamt|ergebnis|totaal|totale"
    r"|total général|total general|somme|suma|soma|razem|итого|всего|合计|总计|合計|総計|합계"
)
_TOTAL = re.compile(rf"({_TOTALS})\W*", re.IGNORECASE)
_SUMMARY = re.compile(rf"({_TOTALS}|average|avg|mean|median|mittelwert|moyenne|min|max|count)\b", re.IGNORECASE)
_MENTIONS_TOTAL = rf"(?i)^({_TOTALS})($|[ :(])| ({_TOTALS}):?$"
_LAST_ROWS = 4


def find_totals(columns: list[Column]) -> list[int]:
    """The positions of total and subtotal rows."""
    size = len(columns[0].values)
    numbers = [column.values for column in columns if column.kind == "number"]
    if size < 3 or not numbers:
        return []
    totals = _labelled_sums(columns, numbers)
    last_rows = range(max(size - _LAST_ROWS, 2), size)
    # The summaries end the table. Each is judged against the rows above the first of them.
    for first in last_rows:
        rows = range(first, size)
        if all(row in totals or _closes_the_table(columns, numbers, row, {*totals, *rows}) for row in reversed(rows)):
            return sorted({*totals, *rows})
    return sorted(totals)


def _labelled_sums(columns: list[Column], numbers: list[np.ndarray]) -> set[int]:
    """Rows anywhere that call themselves a total and add up. "Total" alone may be a customer's name."""
    labelled: set[int] = set()
    for column in columns:
        if column.levels is not None:
            levels = np.flatnonzero(np.asarray(pc.match_substring_regex(column.levels, _MENTIONS_TOTAL)))
            if len(levels):
                labelled.update(np.flatnonzero(np.isin(column.values, levels)).tolist())
    if not labelled or len(labelled) * 2 > len(numbers[0]):
        return set()
    rows = np.array(sorted(labelled))
    matches = np.zeros(len(rows), int)
    for values in numbers:
        data = np.nan_to_num(values)
        counted_twice = np.cumsum(data)[rows] - data[rows]  # A careless total takes in the subtotals above it.
        data[rows] = 0
        running = np.cumsum(data)
        block = np.diff(running[rows], prepend=0)
        matches += np.any([_adds_up(values[rows], total) for total in (block, running[-1], counted_twice)], axis=0)
    # A few chance matches among many such rows prove nothing.
    return set(rows[matches > 0].tolist()) if np.mean(matches > 0) > 0.5 else set()


def _closes_the_table(columns: list[Column], numbers: list[np.ndarray], row: int, totals: set[int]) -> bool:
    cells = [(column, column.cells[row].as_py().strip()) for column in columns]
    words = [(column, cell) for column, cell in cells if cell and not (column.levels is None and column.present[row])]
    named = [(column, word) for column, word in words if _SUMMARY.match(word)]
    alone = [
        word for column, word in named if column.levels is None or np.sum(column.values == column.values[row]) == 1
    ]
    if any(_TOTAL.fullmatch(word) for word in alone):
        return True  # Even if it does not add up: it may be stale, or cover only the rows that a filter showed.
    filled = [(values[row], values) for values in numbers if not np.isnan(values[row])]
    if row < 3 or not filled:
        return False
    aside = [*totals, *range(row, len(numbers[0]))]
    if alone:  # "Max" may be somebody's name.
        return sum(_summarises(stated, np.delete(values, aside)) for stated, values in filled) * 2 > len(filled)
    sums = [(stated, values) for stated, values in filled if _is_sum(stated, values, set(aside))]
    # A count that is mostly zero often equals the sum above it by chance. A sum of many values does not.
    is_telling = any(_is_of_many(stated, values[:row]) for stated, values in sums)
    if not (is_telling or len(sums) == len(filled)):
        return False
    has_gap = any(not cell and column.missing <= 1 for column, cell in cells)
    return (len(sums) > 1 and len(sums) * 2 >= len(filled)) or (not words and (has_gap or (row > 10 and is_telling)))


def _is_of_many(stated: float, above: np.ndarray) -> bool:
    parts = np.abs(above[np.nan_to_num(above) != 0])
    return len(np.unique(parts)) >= 3 or (len(parts) >= 6 and abs(stated) > 4 * parts.max())


def _is_sum(stated: float, values: np.ndarray, aside: set[int]) -> bool:
    first = values[: min(*aside, 100)]
    if len(first) == 100 and np.nanmin(first, initial=0) >= 0 and np.nansum(first) > 10 * abs(stated):
        return False  # Spares an ordinary last row a pass over the whole column.
    return bool(_adds_up(stated, np.nansum(values) - np.nansum(values[list(aside)])))


def _summarises(stated: float, above: np.ndarray) -> bool:
    above = above[~np.isnan(above)]
    summaries = [summary(above) for summary in (np.sum, np.mean, np.median, np.min, np.max) if len(above)]
    return bool(np.isclose(stated, [len(above), *summaries], rtol=5e-3).any())


def _adds_up(stated: np.ndarray | float, total: np.ndarray | float) -> np.ndarray:
    # Totals are often rounded for show. A sum of 0 or 1 matches by chance too easily.
    return (np.abs(stated - total) <= 1e-4 * np.abs(total)) & (np.abs(total) > 1)
