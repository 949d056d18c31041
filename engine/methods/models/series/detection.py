"""Finding whose holidays a series keeps."""

from collections.abc import Sequence

import numpy as np

from engine.methods.models.series.adjustment import Scale, swings
from engine.methods.models.series.days_off import NO_COUNTRY, USUAL_COUNTRIES, holidays_by_period
from engine.methods.models.series.panel import Panel
from engine.tables.periods.calendars import days_of

_MOST_SERIES = 20
_CLEAR, _MOST_COUNTED = 6.0, 40.0  # Squared standard errors.
_FEWEST_CLEAR = 3


def largest_series(panel: Panel, offset: int) -> Sequence[int]:
    sizes = np.array([np.nansum(np.abs(panel.history(series, offset))) for series in range(len(panel))])
    return [series for series in np.argsort(-sizes, kind="stable")[:_MOST_SERIES] if sizes[series]]


def likeliest_country(panel: Panel, offset: int) -> str:
    """From each series up to this many periods before its end, so that no backtest has a say."""
    if not 0 < panel.calendar.days < 7:
        return NO_COUNTRY
    first, last = int(panel.first_ticks.min()), int((panel.first_ticks + panel.lengths).max()) - offset
    sums, counts = np.zeros((2, max(last - first, 1)))
    for series in largest_series(panel, offset):
        past = panel.past(series, offset)
        moves = swings(Scale.of(past.values).to(past.values), past)
        places = np.flatnonzero(past.is_known) + panel.first_ticks[series] - first
        sums[places] += moves / (np.abs(moves).mean() or 1)
        counts[places] += 1
    if not sums.any():
        return NO_COUNTRY
    # The hours of one day move together, so each day counts once.
    days = np.unique(days_of(panel.calendar.times(first + np.arange(len(sums)))), return_index=True)[1]
    is_known = np.add.reduceat(counts, days) > 0
    moves = np.add.reduceat(sums / np.maximum(counts, 1), days)[is_known]
    moves /= 1.25 * np.abs(moves).mean() or 1
    best, most = NO_COUNTRY, 0.0
    for country in USUAL_COUNTRIES:
        holidays = holidays_by_period(country, panel.calendar, first, first + len(sums) - 1)
        shares = holidays.shares[days[is_known]][:, holidays.is_usual]
        squares = (moves @ shares) ** 2 / np.maximum(shares.sum(axis=0), 1)
        evidence = float(np.sum(np.minimum(squares, _MOST_COUNTED) - _CLEAR / 2))
        if np.count_nonzero(squares > _CLEAR) >= _FEWEST_CLEAR and evidence > most:
            best, most = country, evidence
    return best
