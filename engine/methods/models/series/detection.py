"""Finding whose holidays a series keeps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import median_filter

from engine.methods.models.series.adjustment import adjust, swings
from engine.methods.models.series.days_off import (
    NO_COUNTRY,
    SECOND_TRIES,
    USUAL_COUNTRIES,
    countries_of_their_own,
    days_by_name,
    years_of,
)
from engine.methods.models.series.panel import Panel
from engine.tables.formulas.date_functions import weekdays_of
from engine.tables.periods.calendars import days_of

_MOST_SERIES = 20
_CLEARLY_BETTER, _MOST_OF_THEM = 1.05, 0.6
_CLEAR, _MOST_COUNTED = 6.0, 40.0  # Squared standard errors.
_FEWEST_CLEAR, _LEAST_SHARE = 3, 0.25  # Of a country's holidays, which must have a clear effect.


def largest_series(panel: Panel, offset: int) -> Sequence[int]:
    sizes = np.array([np.nansum(np.abs(panel.history(series, offset))) for series in range(panel.own)])
    return [series for series in np.argsort(-sizes, kind="stable")[:_MOST_SERIES] if sizes[series]]


def likeliest_country(panel: Panel, offset: int) -> str:
    """From each series up to this many periods before its end, so that no backtest has a say."""
    if not 0 < panel.calendar.days < 7:
        return NO_COUNTRY
    first, last = int(panel.first_ticks.min()), panel.next_tick - offset
    sums, counts = np.zeros((2, max(last - first, 1)))
    for series in largest_series(panel, offset):
        past = panel.past(series, offset)
        plain = adjust(replace(past, cycles={}))  # Or a month's first day would pass for New Year and May Day.
        moves = swings(plain.scale.to(np.maximum(plain.values, past.values.min())), past)
        places = np.flatnonzero(past.is_known) + panel.first_ticks[series] - first
        sums[places] += moves / (np.abs(moves).mean() or 1)
        counts[places] += 1
    if not sums.any():
        return NO_COUNTRY
    # The hours of one day move together, so each day counts once.
    days = np.unique(days_of(panel.calendar.times(first + np.arange(len(sums)))), return_index=True)[1]
    is_known = np.add.reduceat(counts, days) > 0
    moves = np.add.reduceat(sums / np.maximum(counts, 1), days)[is_known]
    moves -= median_filter(moves, 15)  # A busy December is no run of holidays.
    moves /= 1.25 * np.abs(moves).mean() or 1
    days = days_of(panel.calendar.times(first + days[is_known]))
    if np.count_nonzero(moves**2 > _CLEAR / 2) < _FEWEST_CLEAR:
        return NO_COUNTRY
    fits = [_fit(country, days, moves) for country in USUAL_COUNTRIES]
    if not (best := max(fits, key=lambda fit: fit.evidence)).evidence:
        best = replace(best, missed=int(np.count_nonzero(moves**2 > _MOST_COUNTED / 3)))
    if best.missed:
        best = _unless_beaten(best, SECOND_TRIES, days, moves)
    if best.missed > _FEWEST_CLEAR:
        best = _unless_beaten(best, countries_of_their_own(), days, moves)
    return best.country if best.evidence else NO_COUNTRY


@dataclass(frozen=True)
class _Fit:
    country: str
    evidence: float = 0.0
    share: float = 0.0  # Of its holidays, which had a clear effect.
    missed: int = 0  # Its holidays that were ordinary days, and other days that were like its holidays.


def _unless_beaten(best: _Fit, others: Sequence[str], days: np.ndarray, moves: np.ndarray) -> _Fit:
    """The best of many is partly lucky, so it must be clearly better, and most of its holidays must show."""
    fits = (_fit(country, days, moves) for country in others)
    rival = max((fit for fit in fits if fit.share >= _MOST_OF_THEM), key=lambda fit: fit.evidence, default=best)
    return rival if rival.evidence > _CLEARLY_BETTER * best.evidence + _CLEAR else best


def _fit(country: str, days: np.ndarray, moves: np.ndarray) -> _Fit:
    """A neighbour shares the great holidays, so each day that the series ignores counts heavily against a country."""
    by_name, weekend = days_by_name(country, *years_of(days))
    is_weekday = ~np.isin(weekdays_of(days), weekend)
    own = [moves[is_in] for dates in by_name.values() if (is_in := np.isin(days, dates) & is_weekday).any()]
    if len(own) < _FEWEST_CLEAR:
        return _Fit(country)
    means, counts = np.array([one.mean() for one in own]), np.array(list(map(len, own)))
    usual = np.mean(means[np.argsort(-np.abs(means))[: max(len(means) // 2, _FEWEST_CLEAR)]])
    squares = np.minimum(means**2 * counts, _MOST_COUNTED) * np.where(means * usual > 0, 1, 0.5)
    is_idle = np.abs(means) < abs(usual) / 4
    is_clear = (squares > _CLEAR) & (means * usual > 0) & ~is_idle
    if is_clear.sum() < max(_FEWEST_CLEAR, _LEAST_SHARE * len(own)):
        return _Fit(country)
    doubts = np.where(is_idle, np.minimum(usual**2 * counts, _MOST_COUNTED) / 3, 0)
    is_holiday = np.isin(days, np.concatenate(list(by_name.values())))
    unexplained = np.count_nonzero(~is_holiday & (moves / usual > 0.7) & (moves**2 > _CLEAR))
    evidence = float(np.sum(squares - _CLEAR / 2 - doubts))
    return _Fit(country, max(evidence, 0), float(is_clear.mean()), int(is_idle.sum() + unexplained // 2))
