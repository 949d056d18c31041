"""Columns that were filled in, or went on changing, after a row began."""

import numpy as np

from engine.findings.leaks.accomplices import behind_numbers
from engine.findings.leaks.giveaways import find_giveaways
from engine.methods.measures import ranks_of, spread_sample
from engine.methods.tasks import Classes, Numbers, Target
from engine.study.lasting import Lasting
from engine.tables.table import Column, Table

_FEWEST_ROWS, _FORMULA_ROWS = 10, 400
_BEYOND_LUCK = 7  # Unfinished rows that would have been marked too, had it been chance.
_GROWS, _GROWS_SURELY = 0.75, 0.95  # Correlations of ranks.


def find_hindsight(
    table: Table, names: list[str], lasting: Lasting, rows: np.ndarray, lives: np.ndarray
) -> dict[str, str]:
    """Each with a clause that says how it shows."""
    sample = spread_sample(len(rows), 5_000)
    rows, lengths, has_ended = rows[sample], np.abs(lives[sample]), lives[sample] >= 0
    columns, found = [table.column(name) for name in names], dict[str, str]()
    if min(has_ended.sum(), (~has_ended).sum()) >= _FEWEST_ROWS:
        told = find_giveaways(columns, rows, Target(has_ended.astype(int), Classes(("open", "ended"))))
        told += [column.name for column in columns if _is_filled_by_ending(column.present[rows], has_ended)]
        found |= dict.fromkeys(told, "all but says which rows have ended")
    found |= dict.fromkeys(find_giveaways(columns, rows, Target(lengths, Numbers())), "all but gives the time so far")
    for column in columns:
        if _is_blank_for_the_shortest(column.present[rows], lengths, has_ended):
            found[column.name] = "is blank just for the rows that lasted least"
        elif _grows(_amounts(column, table, lasting)[rows], lengths, has_ended):
            found[column.name] = "grows with the time so far"
    others = [column for column in columns if column.name not in found]
    if late := _later_of_a_formula(others, rows[:_FORMULA_ROWS], lengths[:_FORMULA_ROWS]):
        found[late] = "gives the time so far, together with other inputs"
    return {name: found[name] for name in names if name in found}


def _later_of_a_formula(columns: list[Column], rows: np.ndarray, lengths: np.ndarray) -> str | None:
    """As the age now is, beside the age at the start. It is the one that the time rises with most."""
    numbers = {
        one.name: one.values[rows] for one in columns if one.levels is None and one.missing < len(one.values) / 5
    }
    if not (names := behind_numbers(numbers, None, lengths) if len(rows) >= 3 * _FEWEST_ROWS else []):
        return None
    lines = np.array(
        [np.nan_to_num((numbers[name] - np.nanmean(numbers[name])) / np.nanstd(numbers[name])) for name in names]
    )
    return names[int(np.linalg.lstsq(lines.T, lengths - lengths.mean())[0].argmax())]


def _is_filled_by_ending(is_filled: np.ndarray, has_ended: np.ndarray) -> bool:
    """As a cause of death or a reason for leaving is; or wiped by it."""
    return any(
        marks[has_ended].mean() >= 0.3
        and marks[~has_ended].mean() <= 0.01
        and marks.sum() * (~has_ended).mean() >= _BEYOND_LUCK
        for marks in (is_filled, ~is_filled)
    )


def _is_blank_for_the_shortest(is_filled: np.ndarray, lengths: np.ndarray, has_ended: np.ndarray) -> bool:
    """As what is noted in a row's tenth week is."""
    is_telling = (~is_filled & has_ended).sum() >= 2 and is_filled.sum() >= 2
    return bool(is_telling and lengths[~is_filled].max() < lengths[is_filled].min())


def _amounts(column: Column, table: Table, lasting: Lasting) -> np.ndarray:
    if column.levels is not None:
        return np.full(len(table), np.nan)
    return column.values - (table.column(lasting.start).values if column.kind == "date" and lasting.start else 0)


def _grows(amounts: np.ndarray, lengths: np.ndarray, has_ended: np.ndarray) -> bool:
    """What only foretells the end says little of how far an unfinished row has got."""

    def closeness(rows: np.ndarray) -> float | None:
        rows = rows & ~np.isnan(amounts)
        if rows.sum() < _FEWEST_ROWS or not np.ptp(amounts[rows]) * np.ptp(lengths[rows]):
            return None
        return float(np.corrcoef(ranks_of(amounts[rows]), ranks_of(lengths[rows]))[0, 1])

    ended, unfinished = closeness(has_ended) or 0.0, closeness(~has_ended)
    return ended >= _GROWS_SURELY if unfinished is None else min(ended, unfinished) >= _GROWS
