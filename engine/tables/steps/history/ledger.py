"""The rows of a ledger that count, as plain arrays."""

from dataclasses import dataclass

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import counted, listed, quoted
from engine.study.history import History
from engine.study.steps import Copies
from engine.tables.groups import value_numbers
from engine.tables.keys import as_key
from engine.tables.periods.spellings import spelling_of
from engine.tables.periods.unfinished import are_strays
from engine.tables.steps.copies import is_copy
from engine.tables.table import SECONDS_PER_DAY, Column, Table

_SAMPLED_ROWS = 200_000
_FEWEST_COPIES, _BEYOND_CHANCE = 0.02, 5  # Of the rows, and times as many as chance gives.
_FEWEST_IN_A_DOUBLED_DAY = 10
_WEEKS_COMPARED, _SHORT, _FEWEST_IN_A_DAY = 8, 0.6, 5


@dataclass(frozen=True, eq=False)
class Ledger:
    rows: np.ndarray | slice  # Of the table.
    names: Column  # Of each customer.
    customers: np.ndarray  # For each row, a position among those.
    days: np.ndarray  # Since 1970.
    is_visit: np.ndarray  # As a refund is not.
    first: int
    last: int
    is_last_day_short: bool
    notes: list[str]

    @property
    def last_whole_day(self) -> int:
        return self.last - self.is_last_day_short


def dates_in(table: Table, name: str) -> Column:
    column = spelling_of(table, table.column(name, "steps").name).read(table)
    if column.kind != "date":
        remedy = " ".join(["Choose a column of dates, or make it one (--dates).", *table.column(name).notes[-1:]])
        raise UserError(f'"{name}" holds no dates, so it cannot date the transactions.', remedy, "steps")
    return column


def read_ledger(table: Table, history: History) -> Ledger:
    key, dates = as_key(table, table.column(history.customer, "steps")), dates_in(table, history.date)
    is_kept, notes = key.present & dates.present, []
    if blank := len(table) - int(np.count_nonzero(is_kept)):
        notes.append(f'Left out for having no "{key.name}" or no "{dates.name}": {counted(blank, "row")}.')
    if not is_kept.any():
        raise UserError(f'No row has both a "{key.name}" and a "{history.date}".', setting="steps")
    days = np.floor(np.where(is_kept, dates.values, dates.values[is_kept.argmax()]) / SECONDS_PER_DAY).astype(np.int32)
    if len(strays := _strays(days, is_kept)):
        is_kept[strays] = False
        notes.append(
            f"Left out for a date far from all others: {listed(map(table.row_name, strays[:4]), 4, len(strays))}."
        )
    if history.drops_copies or (history.learnt and has_copies(table, history)):
        are_copies = is_copy(table, Copies()) & is_kept
        is_kept &= ~are_copies
        notes += [f"Left out as copies of other rows: {counted(int(are_copies.sum()), 'row')}."] * bool(
            are_copies.any()
        )
    rows: np.ndarray | slice = slice(None) if is_kept.all() else np.flatnonzero(is_kept)
    days, is_visit = days[rows], np.ones(np.count_nonzero(is_kept), bool)
    for name in history.refunds:
        is_visit &= ~(table.column(name).values[rows] < 0)
    if refunds := len(days) - int(np.count_nonzero(is_visit)):
        what = f"{counted(refunds, 'row')} below zero in {quoted(history.refunds)}"
        notes.append(f"Taken for refunds, which lower the sums and are no transactions: {what}.")
    customers, count = value_numbers(key.values[rows])
    examples = np.empty(count, np.intp)
    examples[customers] = np.arange(len(table))[rows]
    is_short = _is_last_day_short(days, dates.values[rows])
    notes += ["The last day looks unfinished, so no outcome takes it in."] * (is_short and not history.learnt)
    return Ledger(
        rows, key.take(examples), customers, days, is_visit, int(days.min()), int(days.max()), is_short, notes
    )


def _strays(days: np.ndarray, is_kept: np.ndarray) -> np.ndarray:
    """Judged by days, so that the sort is short; but a day with many rows is no slip of the hand."""
    counts = np.bincount((days - (start := days.min()))[is_kept])
    found = np.flatnonzero(counts)
    repeated = np.repeat(found, np.ceil(counts[found] * min(_SAMPLED_ROWS / len(days), 1)).astype(int))
    far = repeated[are_strays(repeated * float(SECONDS_PER_DAY), are_dates=True)] + start
    return np.flatnonzero(np.isin(days, far) & is_kept) if len(far) else far


def _is_last_day_short(days: np.ndarray, moments: np.ndarray) -> bool:
    """Beside the same weekday before it: far fewer rows, or none as late in the day."""
    back = days.max() - days
    recent = np.flatnonzero(back <= 7 * _WEEKS_COMPARED)
    recent = recent[back[recent] % 7 == 0]
    weeks, ends = back[recent] // 7, np.zeros(_WEEKS_COMPARED + 1)
    counts = np.bincount(weeks, minlength=_WEEKS_COMPARED + 1)
    np.maximum.at(ends, weeks, moments[recent] % SECONDS_PER_DAY)
    if (usual := np.median(counts[1:])) < _FEWEST_IN_A_DAY:
        return False
    return bool(counts[0] < _SHORT * usual or ends[0] < ends[1:][counts[1:] > 0].min() - 3_600)


def has_copies(table: Table, history: History) -> bool:
    """Whether a customer's row repeats within a day far more often than it does from one of their days to the next."""
    key, moments = table.column(history.customer).values, dates_in(table, history.date).values
    rows = np.flatnonzero(np.nan_to_num(key) % (len(table) // _SAMPLED_ROWS + 1) < 1)
    others = [one for one in table.columns if one.name != history.date and not one.habits.names_the_file]
    lines = [np.nan_to_num(one.values[rows], nan=np.inf) for one in others]
    mixed = np.random.default_rng(0).permutation(len(rows))
    order = mixed[np.lexsort([moments[rows][mixed], key[rows][mixed]])]
    is_own, is_at_once = np.diff(key[rows][order]) == 0, np.diff(moments[rows][order]) == 0
    is_alike = np.all([line[order][1:] == line[order][:-1] for line in lines], axis=0)
    if not (is_alike & is_at_once).any():
        return False
    are_copies, days = is_copy(table.take(rows), Copies()), value_numbers(moments[rows] // SECONDS_PER_DAY)[0]
    by_chance = is_alike[is_own & ~is_at_once].sum() / max(np.count_nonzero(is_own & ~is_at_once), 1)
    sizes, copies = np.bincount(days), np.bincount(days, are_copies)
    is_doubled = (sizes >= _FEWEST_IN_A_DOUBLED_DAY) & (2 * copies >= sizes)  # As where two exports overlap.
    are_many = is_doubled.any() or copies.sum() > _FEWEST_COPIES * len(rows)
    return bool(are_many and copies.sum() > _BEYOND_CHANCE * by_chance * np.count_nonzero(is_own & is_at_once))
