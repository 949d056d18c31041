"""Whether a table is a ledger, and what each of its columns is to its history."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.errors import UserError
from engine.base.wording import name_words
from engine.study.history import MOST_AHEAD, History
from engine.tables.groups import group_numbers
from engine.tables.roles import (
    SUBJECT_WORDS,
    dates_an_event,
    is_label,
    is_row_id,
    is_whole,
    looks_like_codes,
    names_a_time,
    reason_to_leave_out,
)
from engine.tables.steps.history.dates import PERIODS_NEEDED
from engine.tables.steps.history.ledger import dates_in, has_copies
from engine.tables.table import SECONDS_PER_DAY, Column, Table

_MONEY = {
    "amount",
    "sales",
    "spend",
    "spent",
    "revenue",
    "total",
    "value",
    "dollar",
    "dollars",
    "paid",
    "gift",
    "price",
}
_QUANTITIES = {"quantity", "qty", "units"}
_BUYERS = (SUBJECT_WORDS - {"id"}) | {"cust", "buyer", "shopper", "donor", "guest", "subscriber", "customerid"}
_NUMBERINGS = {"id", "invoice", "order", "basket", "receipt", "transaction", "ticket"}
_MOST_CATEGORIES, _MOST_LEVELS = 6, 5_000
_SAMPLED_ROWS = 100_000
_USUAL_AHEAD = (90, 30, 7)
_FEWEST_CUSTOMERS = 30


def history_of(table: Table, customer: str, date: str, ahead: int) -> History:
    if table.as_of_column:
        raise UserError("This table is a ledger's history already.", "Edit that step instead.", "steps")
    history = History(table.column(customer, "steps").name, dates_in(table, date).name, ahead)
    if history.customer == history.date:
        raise UserError("The customer and the date must be different columns.", setting="steps")
    if not 1 <= ahead <= MOST_AHEAD:
        raise UserError(f"The days to look ahead must be from 1 to {MOST_AHEAD:,}, not {ahead:,}.", setting="steps")
    sample = _some_customers(table, table.column(customer))
    customers, first_rows = group_numbers([sample.column(customer).values], len(sample))
    if len(first_rows) == len(sample):
        message = f'No "{history.customer}" has more than one row, so nobody is seen to come back.'
        raise UserError(message, "Choose the column that names the customer.", "steps")
    later = np.flatnonzero(first_rows[customers] != np.arange(len(sample)))
    amounts, categories, facts = list[Column](), list[str](), list[str]()
    for column in sample.columns:
        if column.name in history.columns or column.kind in ("date", "text") or names_a_time(column):
            continue
        own, first = np.nan_to_num(column.values[[later, first_rows[customers[later]]]], nan=np.inf)
        is_amount = column.kind == "number" and not _numbers_things(column)
        is_fact = np.mean(own == first) >= 0.99 and not (is_amount and (_MONEY | _QUANTITIES) & _words(column))
        if is_fact:  # One that differs for most customers is a second name, or a total that takes in later rows.
            facts += [column.name] * (1 < column.distinct <= len(first_rows) / 2)
        elif is_amount and column.missing < len(sample):
            amounts.append(column)
        elif not reason_to_leave_out(column) and column.distinct <= min(_MOST_LEVELS, len(sample) / 5):
            categories.append(column.name)
    amounts.sort(
        key=lambda one: (not _words(one) & (_MONEY - {"price"}), not _words(one) & _MONEY, is_whole(one.values))
    )
    signed = [one for one in amounts if one is amounts[0] or _QUANTITIES & _words(one)]
    history = replace(
        history,
        amounts=tuple(one.name for one in amounts),
        categories=tuple(categories[:_MOST_CATEGORIES]),
        facts=tuple(facts),
        refunds=tuple(one.name for one in signed if np.mean(one.values < 0) < 0.3),
    )
    return replace(history, drops_copies=has_copies(table, history))


def _words(column: Column) -> set[str]:
    return set(name_words(column.name))


def _numbers_things(column: Column) -> bool:
    words = name_words(column.name)
    is_numbering = bool(words) and words[-1] in _NUMBERINGS | {"no", "nr", "number"} and is_whole(column.values)
    return is_numbering or looks_like_codes(column) or is_row_id(column)


def _some_customers(table: Table, key: Column) -> Table:
    """With all their rows."""
    if len(table) <= _SAMPLED_ROWS:
        return table
    some = key.values[:: len(table) // 2_000]
    rows = np.flatnonzero(pc.is_in(pa.array(key.values), pa.array(some)).to_numpy(zero_copy_only=False))
    return table.take(rows[:_SAMPLED_ROWS])


def offered_history(table: Table) -> History | None:
    named = [one for one in table.columns if is_label(one) and _BUYERS & _words(one)]
    named = named or [
        one for one in table.columns if is_label(one) and "id" in _words(one) and one.distinct < len(table) / 5
    ]
    dates = next(filter(dates_an_event, table.columns), None) or _coded_dates(table)
    if table.as_of_column or not dates or not dates.present.any():
        return None
    days = np.ptp(dates.span) / SECONDS_PER_DAY + 1
    ahead = next((one for one in _USUAL_AHEAD if days >= (PERIODS_NEEDED + 1) * one), None)
    keys = (one for one in sorted(named, key=lambda one: -one.distinct) if _come_when_they_like(one, dates))
    return History(key.name, dates.name, ahead) if ahead and (key := next(keys, None)) else None


def _come_when_they_like(key: Column, dates: Column) -> bool:
    """A panel's subjects have a row in every period, and the lines of one order share their date."""
    rows = len(key.values)
    if not _FEWEST_CUSTOMERS <= key.distinct <= rows / 1.2 or rows > 0.8 * key.distinct * dates.distinct:
        return False
    customers, days = key.values[:_SAMPLED_ROWS], dates.values[:_SAMPLED_ROWS]
    return len(group_numbers([customers, days], len(days))[1]) > 1.05 * len(np.unique(customers))


def _coded_dates(table: Table) -> Column | None:
    for column in (one for one in table.columns if one.kind == "number" and names_a_time(one) and one.present.any()):
        with suppress(UserError):
            return dates_in(table, column.name)
    return None
