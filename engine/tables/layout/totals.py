"""Finding rows that sum up other rows. A label alone proves nothing: Total is a brand, and Max a name."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow.compute as pc

from engine.tables.table import Column

_TOTALS = (
    r"(grand |sub-? ?)?totals?|sum|overall|gesamt(summe|ergebnis)?|(zwischen)?summe|insgesamt|ergebnis|totaal|totale"
    r"|total général|total general|somme|suma|soma|razem|итого|всего|合计|总计|合計|総計|합계"
)
_TOTAL = re.compile(rf"({_TOTALS})\W*", re.IGNORECASE)
_NEVER_A_NAME = re.compile(r"(grand|sub)\W*totals?|total g[eé]n[eé]ral|gesamt\w+|zwischensumme|\w+ ?:", re.IGNORECASE)
_STATISTICS: dict[str, tuple[Callable[[np.ndarray], float], ...]] = {
    _TOTALS: (np.sum, np.mean),  # A pivot table of averages calls their mean its total.
    "average|avg|mean|mittelwert|moyenne": (np.mean,),
    "median": (np.median,),
    "min": (np.min,),
    "max": (np.max,),
    "count": (len,),
}
_SUMMARY = re.compile(rf"({'|'.join(_STATISTICS)})\b", re.IGNORECASE)
_MENTIONS_TOTAL = rf"(?i)^({_TOTALS})($|:| ?\(| (of|for|des|de|für) | \S+( \S+)?$)| ({_TOTALS}):?$"
_LAST_ROWS = 4
_MOST_CHANCE = 0.05  # That a row of data would agree so well with the statistic that its label names.
_FEW_VALUES = 6


def find_totals(columns: list[Column], sheet_rows: np.ndarray) -> list[int]:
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
        aside, is_set_apart = {*totals, *rows}, sheet_rows[first] > sheet_rows[first - 1] + 1
        if all(
            row in totals or _closes_the_table(columns, row, aside, is_set_apart or row > first)
            for row in reversed(rows)
        ):
            return sorted(aside)
    return sorted(totals)


def kept_total(columns: list[Column]) -> str | None:
    """The label of a last row that is called a total, though nothing proves it one."""
    labels = (column for column in columns if column.levels is not None and len(column.values) > 2)
    return next(
        (word for one in labels if _TOTAL.fullmatch(word := one.cells[-1].as_py().strip()) and _is_alone(one, -1)), None
    )


def _is_alone(column: Column, row: int) -> bool:
    return column.levels is None or np.count_nonzero(column.values == column.values[row]) == 1


def _labelled_sums(columns: list[Column], numbers: list[np.ndarray]) -> set[int]:
    """Rows anywhere that call themselves a total and add up."""
    labelled: set[int] = set()
    for column in columns:
        if column.levels is not None:
            levels = np.flatnonzero(np.asarray(pc.match_substring_regex(column.levels, _MENTIONS_TOTAL)))
            if len(levels):
                labelled.update(np.flatnonzero(np.isin(column.values, levels)).tolist())
    if not labelled or len(labelled) * 2 > len(numbers[0]):
        return set()
    rows = np.array(sorted(labelled))
    matches, filled, is_telling = np.zeros(len(rows), int), np.zeros(len(rows), int), np.zeros(len(rows), bool)
    for values in (values for values in numbers if np.fmin.reduce(values) < np.fmax.reduce(values)):
        data = np.nan_to_num(values)
        counted_twice = np.cumsum(data)[rows] - data[rows]  # A careless total takes in the subtotals above it.
        data[rows] = 0
        running, parts = np.cumsum(data), np.diff(np.cumsum(data != 0)[rows], prepend=0)
        in_block = _adds_up(values[rows], np.diff(running[rows], prepend=0))
        in_all = _adds_up(values[rows], running[-1]) | (_adds_up(values[rows], counted_twice) & (rows > 1))
        is_rare = np.abs(values[rows]) > np.abs(data).max() if len(np.unique(data)) <= _FEW_VALUES else True
        is_telling |= ((in_block & (parts > 1)) | in_all) & is_rare
        matches, filled = matches + (in_block | in_all), filled + ~np.isnan(values[rows])
    adds_up = is_telling | ((matches > 0) & (2 * matches >= filled))
    # A few chance matches among many such rows prove nothing.
    return set(rows[adds_up].tolist()) if is_telling.any() and adds_up.mean() > 0.5 else set()


def _closes_the_table(columns: list[Column], row: int, aside: set[int], is_set_apart: bool) -> bool:
    """A row is set apart by an empty one above it, or by another summary."""
    cells = [(column, column.cells[row].as_py().strip()) for column in columns]
    words = [(one, cell) for one, cell in cells if cell and (one.levels is not None or np.isnan(one.values[row]))]
    filled = [column for column in columns if column.kind == "number" and not np.isnan(column.values[row])]
    has_gap = any(not cell and column.missing <= len(aside) for column, cell in cells)
    for column, word in words:
        if (found := _SUMMARY.match(word)) and _is_alone(column, row):
            is_set_apart = is_set_apart or column.levels is None or bool(_NEVER_A_NAME.fullmatch(word))
            others = {one: above for one in filled if len(above := _others(one, aside))}
            if _TOTAL.fullmatch(word) and (is_set_apart or _is_a_stale_sum(others, row, has_gap)):
                return True
            leeway = np.inf if is_set_apart else 3 if has_gap or row + 1 in aside else 1
            return _chance_of_agreeing(found[1], others, row) < leeway * _MOST_CHANCE
    if row < 3 or not filled:
        return False
    sums = [column.values for column in filled if _is_sum(column.values[row], column.values, aside)]
    # A count that is mostly zero often equals the sum above it by chance. A sum of many values does not.
    is_telling = any(_is_of_many(values[row], values[:row]) for values in sums)
    if not (is_telling or len(sums) == len(filled)):
        return False
    has_gap = any(not cell and column.missing <= 1 for column, cell in cells)
    return (len(sums) > 1 and len(sums) * 2 >= len(filled)) or (not words and (has_gap or (row > 10 and is_telling)))


def _others(column: Column, aside: set[int]) -> np.ndarray:
    values = np.delete(column.values, list(aside))
    return values[~np.isnan(values)]


def _is_a_stale_sum(others: dict[Column, np.ndarray], row: int, has_gap: bool) -> bool:
    """It may be rounded, out of date, or of just the rows that a filter showed, and still be like no row of data."""
    for column, above in others.items():
        size, largest, total = abs(column.values[row]), np.abs(above).max(), abs(above.sum())
        is_near = len(above) > 2 and abs(size - total) <= 0.05 * total and size > 1.5 * largest
        if is_near or (size > largest and has_gap and size > total / 2) or (size > 3 * largest and len(above) >= 10):
            return True
    return False


def _chance_of_agreeing(word: str, others: dict[Column, np.ndarray], row: int) -> float:
    """Infinite if most of its numbers are not the statistic that it names."""
    statistics = next(own for words, own in _STATISTICS.items() if re.fullmatch(words, word, re.IGNORECASE))
    chances, varying = [], {column: above for column, above in others.items() if np.ptp(above)}
    for column, above in varying.items():
        stated, step = column.values[row], _last_digit(column, row)
        if any(abs(stated - statistic(above)) <= max(step / 2, 1e-9 * abs(stated)) for statistic in statistics):
            as_common = (np.count_nonzero(np.abs(above - stated) <= step / 2) + 1) / (len(above) + 1)
            is_a_value = statistics[0] in (np.min, np.max) or as_common > 1 / (len(above) + 1)
            chances.append(as_common if is_a_value else step / (np.ptp(above) + step))
    return float(np.prod(chances)) if 2 * len(chances) > len(varying) else np.inf


def _last_digit(column: Column, row: int) -> float:
    """The size of a step in the last digit that its number shows."""
    value = column.values[row]
    return next(
        (10.0**-digits for digits in range(10) if abs(round(value, digits) - value) < 1e-12 * abs(value) or not value),
        1e-10,
    )


def _is_of_many(stated: float, above: np.ndarray) -> bool:
    parts = np.abs(above[np.nan_to_num(above) != 0])
    return len(np.unique(parts)) >= 3 or (len(parts) >= 6 and abs(stated) > 4 * parts.max())


def _is_sum(stated: float, values: np.ndarray, aside: set[int]) -> bool:
    first = values[: min(*aside, 100)]
    if len(first) == 100 and np.nanmin(first, initial=0) >= 0 and np.nansum(first) > 10 * abs(stated):
        return False  # Spares an ordinary last row a pass over the whole column.
    return bool(_adds_up(stated, np.nansum(values) - np.nansum(values[list(aside)])))


def _adds_up(stated: np.ndarray | float, total: np.ndarray | float) -> np.ndarray:
    # Totals are often rounded for show. A sum of 0 or 1 matches by chance too easily.
    return (np.abs(stated - total) <= 1e-4 * np.abs(total)) & (np.abs(total) > 1)
