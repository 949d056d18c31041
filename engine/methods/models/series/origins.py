"""Where the backtests start from."""

import math

import numpy as np

_FEWEST_BACKTESTS = 3
_MOST_BACKTESTS = 24
_USUAL_BACKTESTS = 8
_FITS = 600  # For each model. Many series make up for fewer backtests.


def fewest_to_learn_from(horizon: int) -> int:
    return max(6, math.ceil(2 * horizon / 3))


def history_needed(horizon: int) -> int:
    return fewest_to_learn_from(horizon) + horizon + _FEWEST_BACKTESTS - 1


def longest_horizon(periods: int) -> int:
    return max((horizon for horizon in range(min(periods, 10_001)) if history_needed(horizon) <= periods), default=0)


def backtest_offsets(lengths: np.ndarray, horizon: int, seasons: list[int], count: int | None) -> list[int]:
    """How many periods before its end each series is cut, the earliest cut first.

    They are spread over the longest season where there is room, and leave two seasons and half the history to learn
    from. Where there is no room they overlap.
    """
    enough = lengths[lengths >= history_needed(horizon)]
    length, season = int(np.median(enough)), seasons[0] if seasons else 1
    most_room = length - horizon - fewest_to_learn_from(horizon)
    room = min(length - horizon - max(length // 2, 2 * season * (length - horizon - 2 >= 2 * season)), most_room)
    if count is None:
        usual = max(_USUAL_BACKTESTS, _MOST_BACKTESTS // horizon)
        count = max(min(usual, _FITS // len(lengths), room // math.ceil(horizon / 3) + 1), _FEWEST_BACKTESTS)
    count = min(count, most_room + 1)
    widest = max(room // max(count - 1, 1), 1)
    spacing = min(max(horizon, min(max(seasons, default=1), length // 3) // count), widest)
    if season > 1 and spacing % season == 0:  # Else a distance ahead would always be the same weekday or month.
        spacing += 1 if spacing < widest else -1
    return [horizon + spacing * number for number in reversed(range(count))]
