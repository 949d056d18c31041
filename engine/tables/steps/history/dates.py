"""The days at which a ledger's history stands. They are a look-ahead apart, so no two outcomes overlap."""

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import counted
from engine.study.history import History
from engine.tables.steps.history.ledger import Ledger
from engine.tables.table import SECONDS_PER_DAY, iso_date

PERIODS_NEEDED = 3  # One to look back on, one to learn from and one to test on.
_FEWEST_DATES, _MOST_DATES, _ENOUGH_ROWS = 4, 12, 500_000
_OF_ITS_PAST = 0.75  # Of the days that a model learnt from, a later ledger must have at least this share.


def day_words(day: int) -> str:
    return iso_date(day * SECONDS_PER_DAY)


def dates_to_learn_at(ledger: Ledger, history: History) -> np.ndarray:
    span, ahead = ledger.last_whole_day - ledger.first + 1, history.ahead
    if span < PERIODS_NEEDED * ahead:
        message = f"The ledger covers {counted(span, 'day')}, from {day_words(ledger.first)} to "
        message += (
            f"{day_words(ledger.last_whole_day)}. Looking {history.period} ahead takes {PERIODS_NEEDED * ahead:,}: "
        )
        message += f"{ahead:,} to look back on, {ahead:,} to learn from and {ahead:,} to test on."
        shorter = f", or look at most {counted(span // PERIODS_NEEDED, 'day')} ahead" * (span >= PERIODS_NEEDED)
        raise UserError(message, f"Add {counted(PERIODS_NEEDED * ahead - span, 'day')} of history{shorter}.", "steps")
    wanted = int(np.clip(_ENOUGH_ROWS // len(ledger.names.values), _FEWEST_DATES, _MOST_DATES))
    return ledger.last_whole_day - ahead * np.arange(min(span // ahead - 1, wanted), 0, -1)


def dates_to_predict_at(ledger: Ledger, history: History) -> np.ndarray:
    """Its last day; and before that the latest whose outcomes are finished, if the model learnt none of them."""
    assert history.learnt
    first, last = history.learnt
    # Every customer of a ledger that starts late would look new.
    if ledger.first > first + history.ahead and ledger.last - ledger.first < _OF_ITS_PAST * (last - first):
        message = f"This ledger starts on {day_words(ledger.first)}, so it lacks the customers' past. The model "
        message += f"learnt from {counted(last - first + 1, 'day')}, starting on {day_words(first)}."
        raise UserError(message, "Give the whole ledger, or stack the earlier one with it (--stack).")
    checked = max(ledger.last_whole_day - history.ahead, last)
    return np.array([*[checked] * (checked + history.ahead <= ledger.last), ledger.last])
