"""What a ledger's history looks back on, and what it looks ahead to."""

import numpy as np

from engine.pages.blocks import Axis, Chart, Series
from engine.study.history import History
from engine.tables.table import SECONDS_PER_DAY, Table

_MOST_DRAWN = 6


def windows_chart(table: Table, history: History) -> Chart:
    """Of the latest dates, and of the ledger's end, where the model will stand."""
    as_of = table.column(history.as_of)
    known = np.unique(as_of.values)
    days = np.append(known[-_MOST_DRAWN:], known[-1] + history.ahead * SECONDS_PER_DAY) / SECONDS_PER_DAY
    starts = np.maximum(days - history.look_back, known[0] / SECONDS_PER_DAY - history.ahead).tolist()
    names = [*map(as_of.spelt, known[-_MOST_DRAWN:]), "To predict"]
    places, ends, now = list(range(len(days))), (days + history.ahead).tolist(), days.tolist()
    series = [
        Series("spans", now, places, "Inputs: looking back", starts),
        Series("spans", ends[:-1], places[:-1], f"Outcomes: the next {history.period}", now[:-1], colour=1),
        Series("spans", ends[-1:], places[-1:], "Still to come", now[-1:], colour=-1),
    ]
    title = (
        "What each date sees" if len(known) <= _MOST_DRAWN else f"What the last {_MOST_DRAWN} of {len(known)} dates see"
    )
    caption = "Days since the last transaction, averages and the customer's own pace draw on the whole past."
    return Chart(title, Axis(style="date"), Axis(names=names), series, caption, is_wide=True)
