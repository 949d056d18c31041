"""Periods at the ends of a table that its rows cover only in part."""

import numpy as np

from engine.tables.periods.calendars import Calendar, days_of

_FEWEST_OTHERS = 3
_FULL = 0.9


def cut_short_totals(calendar: Calendar, own: Calendar | None, times: np.ndarray) -> tuple[bool, bool]:
    """Whether the first and the last period are, when rows that are spaced as `own` are combined into them."""
    times = np.unique(times)
    ticks = calendar.ticks(times)
    if own and len(np.unique(own_ticks := own.ticks(times))) >= _FULL * (np.ptp(own_ticks) + 1):
        before, after = calendar.ticks(own.times(own_ticks[[0, -1]] + [-1, 1]))
        if own.days < calendar.days:
            return bool(before == ticks[0]), bool(after == ticks[-1])
    # Scattered rows never reach a period's ends, so each end is set against the other periods'.
    distinct, first = np.unique(ticks, return_index=True)
    if len(distinct) < _FEWEST_OTHERS + 2:
        return False, False
    last, starts = np.append(first[1:], len(times)) - 1, calendar.times(distinct)
    ends = starts if calendar.days < 2 else calendar.times(distinct + 1)  # The next day may be after a weekend.
    heads, tails = times[first] - starts, ends - times[last]
    late, early = (np.quantile(gaps[1:-1], 0.95, method="higher") for gaps in (heads, tails))
    return bool(heads[0] > late), bool(tails[-1] > early)


def is_last_date_odd(calendar: Calendar, times: np.ndarray) -> bool:
    """As when every month is dated by its end, and the last by the day of the export."""
    if calendar.days < 7:
        return False
    distinct = np.unique(times)
    off = np.abs(days_of(distinct) - days_of(calendar.times(calendar.ticks(distinct))))
    return bool(off[-1] >= 2 and np.mean(off[:-1] == 0) >= _FULL)
