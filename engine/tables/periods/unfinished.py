"""The ends of a table: periods that its rows cover only in part, and rows that lie far beyond the others."""

import numpy as np

from engine.tables.periods.calendars import Calendar, days_of

_FEWEST_OTHERS = 3
_FULL = 0.9
_FEWEST_TOTALS = 9
_STRAY_GAPS, _STRAY_SECONDS = 10, 60 * 86_400  # A stray lies this many of the widest other gaps away, and this long.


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


def shortfall_of_last(totals: np.ndarray, season: int, is_present: bool) -> float:
    """By what share the last total is too low, if it is as far too low as an unfinished one would be; else 0.

    One that is dated in the present needs less proof.
    """
    if len(totals) < _FEWEST_TOTALS or totals.min() < 0 or not np.median(totals[-_FEWEST_TOTALS:]):
        return 0.0
    totals = totals[-max(5 * season, 36) :]
    line = np.log(totals + 0.02 * totals.mean())
    moves = line[3:] - np.median(np.lib.stride_tricks.sliding_window_view(line[:-1], 3), axis=1)
    surprises, slack = moves.copy(), int(season > 50)
    for at in range(max(season, len(moves) - 3 * season), len(moves)) if season > 1 else ():
        earlier = [moves[max(then - slack, 0) : then + slack + 1] for then in range(at % season, at, season)]
        surprises[at] -= np.median([one[np.abs(one - moves[at]).argmin()] for one in earlier])
    others = surprises[season if len(moves) > season + 6 and season > 1 else 0 : -1]
    spread, (most, errors) = np.quantile(np.abs(others), 0.8) / 1.28, (0.95, 2) if is_present else (0.75, 4)
    is_new = surprises[-2] > min(surprises[-1] / 3, -2 * spread) and totals[-2] > 0
    return float(-np.expm1(surprises[-1])) if is_new and surprises[-1] < min(np.log(most), -errors * spread) else 0.0


def are_strays(times: np.ndarray, are_dates: bool) -> np.ndarray:
    """Which of a few rows lie far before or after all the others, as with a mistyped year."""
    ordered, few = np.sort(times), max(min(len(times) // 30, 3), len(times) // 500, 1)
    gaps = np.diff(ordered)
    if len(gaps) < 2 * few + 6 or not (widest := gaps[few:-few].max()):
        return np.zeros(len(times), bool)
    is_wide = gaps > max(_STRAY_GAPS * widest, _STRAY_SECONDS * are_dates)
    first = ordered[1 : few + 1][is_wide[:few]].max(initial=ordered[0])
    return (times < first) | (times > ordered[-few - 1 : -1][is_wide[-few:]].min(initial=ordered[-1]))
