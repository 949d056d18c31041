"""Telling a shock from what comes round every week or year."""

from collections.abc import Callable

from engine.methods.models.series.panel import Past

_NEAREST = 4  # Other seasons that are looked at.
_LONGEST_COARSE = 53


def comes_round(past: Past, start: int, is_there: Callable[[int], bool | None]) -> bool:
    """`is_there` says whether the like began at another period, or None if that cannot be seen.

    It comes round if half of the nearest seasons have it, or if it has come twice running and not failed since.
    """
    for length in past.seasons if past.seasons[0] > 1 else ():
        # A date falls in another week from year to year, and a weekday on another date.
        slack = 1 if 50 <= length <= _LONGEST_COARSE else length // 120 if length > 200 else 0
        seen: dict[int, bool] = {}
        for turn in (turn for far in range(1, _NEAREST + 1) for turn in (-far, far)):
            near = [is_there(start + turn * length + slip) for slip in range(-slack, slack + 1)]
            if set(near) != {None}:
                seen[turn] = any(near)
            if len(seen) == _NEAREST:
                break
        is_new_habit = (seen.get(-1) or seen.get(1)) and all(was for turn, was in seen.items() if turn > 0)
        if is_new_habit or 0 < len(seen) <= 2 * sum(seen.values()):
            return True
    return False


def is_seen_once(past: Past, start: int) -> bool:
    """Whether no other year could show that this month or week is always so."""
    length = past.seasons[0]
    return past.period_days >= 7 and length > 1 and start < length and start + length >= len(past.values)
