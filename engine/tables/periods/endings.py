"""Series that stop before the table does."""

import numpy as np

from engine.tables.periods.calendars import Calendar

_DAYS_OF_GRACE = 14
_FEWEST_APART = 4


def have_ended(calendar: Calendar, series: np.ndarray, ticks: np.ndarray) -> np.ndarray | None:
    """For each series, whether it has been silent for longer than it ever was before, and is not merely late.

    None if the table has no common end, so that each series must be carried on from its own.
    """
    order = np.lexsort([ticks, series])
    series, ticks = series[order], ticks[order]
    starts = np.flatnonzero(np.diff(series, prepend=-1))
    steps = np.append(np.diff(ticks), 0)
    steps[starts[1:] - 1] = 0
    first, last = ticks[starts], ticks[np.append(starts[1:], len(ticks)) - 1]
    grace = max(_DAYS_OF_GRACE / calendar.days, 1) if calendar.days else 1
    has_ended = ticks.max() - last > np.maximum(np.maximum.reduceat(steps, starts), grace)
    if has_ended.mean() <= 0.5:
        return has_ended
    is_numbered = not calendar.days and calendar.unit != "year"
    end_together = np.unique(last[has_ended], return_counts=True)[1].max() > len(last) / 2
    is_by_design = has_ended.sum() >= _FEWEST_APART and (end_together or not np.ptp(first))
    return None if is_numbered or is_by_design else has_ended
