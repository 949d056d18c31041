"""A series' repeating pattern, by the classical decomposition."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from engine.tables.periods.calendars import USUAL_SEASONS, Calendar, Season

_CHANCE_RATIO = 1.5  # A pattern is kept where it varies this many times as much as noise alone would make it.
_CLEARLY_BETTER = 0.9  # A pattern of amounts must leave no more than this share of what one of ratios does.
_EARLY_SEASONS, _RECENT_SEASONS = 4, 6


@dataclass(frozen=True)
class Pattern:
    indices: np.ndarray  # One for each place in the season, counted from the first value.
    is_ratio: bool

    def at(self, start: int, count: int) -> np.ndarray:
        return self.indices[np.arange(start, start + count) % len(self.indices)]

    def removed_from(self, values: np.ndarray) -> np.ndarray:
        indices = self.at(0, len(values))
        return values / indices if self.is_ratio else values - indices

    def put_back(self, values: np.ndarray, start: int) -> np.ndarray:
        indices = self.at(start, len(values))
        return values * indices if self.is_ratio else values + indices


NO_PATTERN = Pattern(np.zeros(1), is_ratio=False)


def centred_means(values: np.ndarray, length: int) -> np.ndarray:
    """Over one whole season. There are `length // 2` fewer at each end."""
    sums = np.cumsum(np.append(0, values))
    means = (sums[length:] - sums[:-length]) / length
    return means if length % 2 else (means[1:] + means[:-1]) / 2


def trend_of(values: np.ndarray, length: int) -> np.ndarray:
    """The centred means, carried to both ends along their slope over the nearest season."""
    means, half = centred_means(values, length), length // 2
    reach = min(length, len(means) - 1)
    first, last = ((means[end] - means[end + side * reach]) / max(reach, 1) for end, side in ((0, 1), (-1, -1)))
    steps = np.arange(1, half + 1)
    return np.concatenate([means[0] + first * steps[::-1], means, means[-1] + last * steps])


def _by_place(rest: np.ndarray, season: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each place's count and mean, and what the means leave."""
    places = np.arange(len(rest)) % season
    counts = np.bincount(places)
    means = np.bincount(places, rest) / counts
    return counts, means, rest - means[places]


def find_pattern(values: np.ndarray, season: int, may_be_ratio: bool = True) -> Pattern:
    """It takes two whole seasons. The indices are pulled towards none by as much as noise explains."""
    if season < 2 or len(values) < 2 * season:
        return NO_PATTERN
    trend, is_positive = trend_of(values, season), values.min() > 0
    spared = season // 2 * (len(values) >= 3 * season)  # The ends of the trend are a guess.
    values, trend = (line[spared : len(line) - spared] for line in (values, trend))
    counts, means, left = _by_place(values - trend, season)
    is_ratio = bool(may_be_ratio and is_positive and trend.min() > 0)
    if is_ratio:
        as_ratios = _by_place(values / trend - 1, season)
        if is_ratio := bool(np.sum((left / trend) ** 2) >= _CLEARLY_BETTER * np.sum(as_ratios[2] ** 2)):
            counts, means, left = as_ratios
    noise, means = left @ left / (len(left) - season), means - means.mean()
    signal = counts @ means**2 / (season - 1)
    if signal <= _CHANCE_RATIO * noise or not signal:
        return NO_PATTERN
    return Pattern(is_ratio + np.roll(means, spared) * (1 - noise / signal), is_ratio)


def recent_pattern(values: np.ndarray, season: int) -> Pattern:
    """Of the last few seasons, since a pattern changes."""
    return find_pattern(values[max(len(values) // season - _RECENT_SEASONS, 0) * season :], season)


def early_pattern(values: np.ndarray, season: int) -> Pattern:
    """For a model that follows the changes itself. With the later seasons in it, it would see no need to."""
    whole = find_pattern(values, season)
    if whole is NO_PATTERN or len(values) <= (_EARLY_SEASONS + 1) * season:
        return whole
    early = find_pattern(values[: _EARLY_SEASONS * season], season, whole.is_ratio)
    return whole if early is NO_PATTERN else early


def find_season(calendar: Calendar, histories: Iterable[np.ndarray]) -> Season | None:
    """The calendar's own or, for numbered periods, the usual length that best explains the changes, by Schwarz."""
    if calendar.seasons or calendar.unit != "period":
        return next(iter(calendar.seasons), None)
    costs = dict.fromkeys((1, *USUAL_SEASONS), 0.0)
    for values in (history for history in histories if len(history) > 8):
        for season in costs:
            pattern = find_pattern(values, season, may_be_ratio=False)
            noise = np.diff(pattern.removed_from(values)).var() + 1e-12 * values.var() + 1e-300
            costs[season] += len(values) * np.log(noise) + len(pattern.indices) * np.log(len(values))
    length = min(costs, key=costs.__getitem__)
    return Season(f"{length} periods", length) if length > 1 else None
