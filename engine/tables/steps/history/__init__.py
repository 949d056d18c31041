"""From a ledger to a row for each customer and past date. No input reads a row that is later than its date."""

from dataclasses import replace

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import counted
from engine.study.history import History
from engine.tables.limits import require_within_limits
from engine.tables.steps.history.dates import dates_to_learn_at, dates_to_predict_at, day_words
from engine.tables.steps.history.figures import Figures
from engine.tables.steps.history.ledger import read_ledger
from engine.tables.table import Table


def with_history(table: Table, history: History) -> Table:
    ledger = read_ledger(table, history)
    dates = (dates_to_predict_at if history.learnt else dates_to_learn_at)(ledger, history)
    figures = Figures(table, ledger, history, dates)
    require_within_limits(f"The history of {table.source.name}", figures.rows, len(history.figures) + 1)
    if not figures.rows:
        raise UserError(f'No "{history.customer}" has a transaction by {day_words(dates[-1])}.', setting="steps")
    made = table.summed_up_as(figures.columns())
    if history.learnt:
        note = f'There is a row for each "{history.customer}", as of the end of {day_words(dates[-1])}.'
    else:
        note = f'{counted(len(table), "row")} became {len(made):,}: one for each "{history.customer}" known by each of '
        note += f"{len(dates)} dates, from {day_words(dates[0])} to {day_words(dates[-1])}. Inputs come from up to "
        note += f"that day, and outcomes from the {history.period} after it."
    return made.noting(" ".join([note, *ledger.notes]))


def as_learnt(table: Table, history: History) -> History:
    ledger = read_ledger(table, history)
    return replace(history, learnt=(ledger.first, ledger.last_whole_day))


def today_and_past(table: Table, history: History) -> Table:
    """Of a model's history: the rows of its last date, with those that can check the model as their companion."""
    dates = table.column(history.as_of).values
    is_today = dates == dates.max()
    today, past = (table.take(np.flatnonzero(rows)) for rows in (is_today, ~is_today))
    today, past = (replace(one, sheet_rows=np.arange(len(one)) + 1, places=None) for one in (today, past))
    columns = tuple(column for column in today.columns if column.name not in history.outcomes)
    return replace(today, columns=columns, companion=past if len(past) else None)
