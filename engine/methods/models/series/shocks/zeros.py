"""What zeros mean in a series that is seldom zero: not yet launched, closed for a while, always closed, or ended."""

import numpy as np

from engine.methods.models.series.panel import Past, Shock, ShockKind, day_of_year
from engine.methods.models.series.shocks.recurrence import comes_round, is_seen_once

_CHANCE_AT_AN_END, _CHANCE_ANYWHERE = 0.002, 0.05  # A run of zeros that luck gives less often is a shock.
_MOST_STRETCHES = 12
_CLOSED_SEASONS, _CLOSED_YEARS = 6, 3
_SELDOM = 0.2


def runs_of(is_in: np.ndarray) -> list[tuple[int, int]]:
    """The start and the stop of each."""
    edges = np.flatnonzero(np.diff(is_in, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2]))


def closed_in_season(past: Past) -> np.ndarray:
    """For each period, known or to come, whether its place in the season is always zero, as a shop's Sunday is."""
    season, size = past.season, len(past.values) + past.horizon
    turns = min(len(past.values) // season, _CLOSED_SEASONS)
    if season == 1 or turns < (_CLOSED_YEARS if past.period_days >= 28 else _CLOSED_SEASONS):
        return np.zeros(size, bool)
    is_zero = (past.values[-turns * season :] == 0).reshape(turns, season)
    is_closed = is_zero.all(axis=0)
    if is_closed.all() or is_zero[:, ~is_closed].mean() >= _SELDOM:
        return np.zeros(size, bool)
    return is_closed[(np.arange(size) - len(past.values)) % season]


def closed_on_dates(past: Past) -> np.ndarray:
    """The same of each date and holiday that was zero the last three times, or both times."""
    count = len(past.values)
    is_closed, is_zero = np.zeros(count + past.horizon, bool), (past.values == 0) & past.is_known
    if past.days is None or past.period_days >= 7 or not is_zero.any():
        return is_closed
    is_telling = past.is_known & ~closed_in_season(past)[:count]
    if not is_telling.any() or (chance := is_zero[is_telling].mean()) >= _SELDOM / 2:
        return is_closed
    dates, holidays = day_of_year(past.days), past.holidays
    groups = [dates == date for date in np.unique(dates[:count][is_zero & is_telling])]
    for is_in in (*groups, *(holidays.shares[:, holidays.is_usual].T > 0)):
        days = np.unique(past.days[:count][is_in[:count] & is_telling])[-_CLOSED_YEARS:]
        is_all_zero = is_zero[np.isin(past.days[:count], days) & is_telling].all()
        if len(days) >= 2 and chance ** len(days) < 0.001 and is_all_zero:
            is_closed |= is_in
    return is_closed


def _is_regular(is_zero: np.ndarray, season: int) -> np.ndarray:
    """Whether each period's place in the season is mostly zero, between the first and the last that is not."""
    if season == 1:
        return np.zeros(len(is_zero), bool)
    places, (first, last) = np.arange(len(is_zero)) % season, np.flatnonzero(~is_zero)[[0, -1]]
    zeros, counts = (np.bincount(places[first:last], one, season) for one in (is_zero[first:last], None))
    return ((zeros >= 2) & (zeros >= 0.7 * counts))[places]


def idle_stretches(past: Past, is_always_closed: np.ndarray) -> tuple[Shock, ...]:
    """The runs of zeros that are too long to be luck, in order."""
    values, count = past.values, len(past.values)
    is_zero = (values == 0) & past.is_known
    if not is_zero.any() or not values.any() or values.min() < 0:
        return ()
    is_telling = past.is_known & ~_is_regular(values == 0, past.season) & ~is_always_closed
    runs = [(start, stop) for start, stop in runs_of(values == 0) if is_telling[start:stop].any()]
    # Small counts are zero by luck, however seldom they have been so far.
    by_luck = 0.0 if (values % 1).any() else np.exp(-np.median(values[values > 0]))
    found = []
    for start, stop in sorted(runs, key=lambda run: -is_telling[slice(*run)].sum())[:_MOST_STRETCHES]:
        others, length = is_telling.copy(), int(is_telling[start:stop].sum())
        others[start:stop] = False
        chance = max((is_zero[others].sum() + 0.5) / (others.sum() + 1), by_luck) ** length
        is_at_an_end = start == 0 or stop == count
        if chance >= (_CHANCE_AT_AN_END if is_at_an_end else _CHANCE_ANYWHERE / count):
            continue
        is_telling = others
        if not past.is_real[start:stop].any() and not _is_seasonal(past, start, stop):
            before = values[:start][past.is_known[:start]] if start else values[stop:][:1]
            usual = float(before[-max(past.season, 12) :].mean())
            found.append(Shock(_kind_of(past, start, stop), start, stop, usual))
    return tuple(sorted(found, key=lambda shock: shock.start))


def _is_seasonal(past: Past, start: int, stop: int) -> bool:
    def is_there(at: int) -> bool | None:
        others = past.values[max(at, 0) : max(at + stop - start, 0)]
        is_apart = at >= stop or at + stop - start <= start
        return bool(np.mean(others == 0) >= 0.6) if is_apart and 2 * len(others) >= stop - start else None

    is_short = start > 0 and stop < len(past.values) and 2 * (stop - start) <= past.seasons[0]
    return comes_round(past, start, is_there) or (
        is_short and is_seen_once(past, start) and is_seen_once(past, stop - 1)
    )


def _kind_of(past: Past, start: int, stop: int) -> ShockKind:
    is_lasting = (stop - start) * past.period_days >= (80 if past.period_days >= 28 else 42)
    return "launch" if start == 0 else "end" if stop == len(past.values) and is_lasting else "closure"
