"""Spikes, dips and lasting shifts: where a series breaks with its own level and season."""

from statistics import fmean, median

import numpy as np
from scipy.ndimage import median_filter

from engine.methods.models.series.adjustment import Scale
from engine.methods.models.series.panel import Past, Shock, ShockKind
from engine.methods.models.series.shocks.estimates import NEAR_SEASONS, likeliest_shift, medians_by_place
from engine.methods.models.series.shocks.recurrence import comes_round, is_seen_once
from engine.methods.models.series.shocks.zeros import closed_in_season, runs_of

_SPIKE_SIZE = 4.5  # In usual changes from one period to the next.
_SHIFT_EVIDENCE = 16.0  # Twice the log of the ratio of the likelihoods.
_LEAST_SPIKE, _LEAST_SHIFT = 0.25, 0.15  # As logs of ratios. Less than that is nobody's shock.
_CLOSED = 0.3  # Of the usual.
_ALIKE = 0.4  # The share of a break that another season must show.
_MANY_SPIKES = 0.04
_LONE_LUMP = 5  # Times the third largest.
_MOST_SHIFTS = 4


def without_breaks(past: Past) -> tuple[np.ndarray, np.ndarray, list[Shock]]:
    """The values, which of them stand in for a one-off, and what was found."""
    values = past.values
    if not np.ptp(values):
        return values, np.zeros(len(values), bool), []
    is_zero = values == 0
    if values.min() == 0 and (is_zero.mean() > 0.35 or np.mean(is_zero & ~closed_in_season(past)[: len(values)]) > 0.1):
        return _without_a_lump(past)
    search = _Search(past)
    search.take_out_one_offs()
    if search.take_out_shifts():
        search.take_out_one_offs()
    return search.values, search.is_one_off, search.found


def _without_a_lump(past: Past) -> tuple[np.ndarray, np.ndarray, list[Shock]]:
    """Sales that come in lumps have no level to break with, so only an order far beyond the others is a shock."""
    values, sales = past.values, np.sort(past.values[past.values > 0])
    is_lump, found = np.zeros(len(values), bool), []
    for at in np.flatnonzero(values > _LONE_LUMP * sales[-3]).tolist() if len(sales) >= 8 else ():

        def is_there(other: int, least: float = _ALIKE * values[at]) -> bool | None:
            return bool(values[other] > least) if 0 <= other < len(values) else None

        if not past.is_real[at] and not comes_round(past, at, is_there):
            is_lump[at] = True
            found.append(Shock("spike", at, at + 1, float(np.median(sales))))
    return np.where(is_lump, np.median(sales), values), is_lump, found


class _Search:
    """It works on the log of an amount, so that a break is a ratio."""

    def __init__(self, past: Past) -> None:
        self._past, self.values, self._count = past, past.values.copy(), len(past.values)
        self.is_one_off, self.found = np.zeros(self._count, bool), list[Shock]()
        self._year = max(round(365 / past.period_days), 3)
        self._lasting = max(round(14 / past.period_days), 2 if past.period_days >= 28 else 3)
        self._narrow = 5 if past.period_days >= 7 else 7
        self._decompose()

    def _decompose(self) -> None:
        self._scale = Scale.of(self.values)
        self._line = line = self._scale.to(self.values)
        lengths = [length for length in self._past.seasons if 1 < length <= self._count / 1.5]
        self._pattern, patterns = np.zeros(self._count), dict.fromkeys(lengths, np.zeros(self._count))
        for length in lengths * 3:
            rest = line - self._pattern + patterns[length]
            patterns[length] = medians_by_place(rest - self._level(line - self._pattern, length + 1), length)
            if length > 200:  # Each day of the year has been seen too seldom.
                patterns[length] = median_filter(patterns[length], length // 52 | 1, mode="nearest")
            self._pattern = sum(patterns.values(), np.zeros(self._count))
        self._plain = line - self._pattern
        changes = np.diff(self._plain)[self._past.is_known[1:] & ~self.is_one_off[1:]]
        noise = np.quantile(np.abs(changes - np.median(changes)), 0.8) / 1.28 if len(changes) else np.inf
        turns = min((min(self._count / one, NEAR_SEASONS) for one in lengths if one <= 200), default=np.inf)
        self._noise = noise * (1 + 0.7 / turns) + 1e-9 * np.abs(line).max()  # A pattern takes up some of it.

    def _level(self, line: np.ndarray, window: int) -> np.ndarray:
        """A running median, which keeps a step sharp."""
        lag = min(window, self._count // 2)
        trend = np.median(line[lag:] - line[:-lag]) / lag * np.arange(self._count)
        return median_filter(line - trend, min(window, self._count - 1) | 1, mode="mirror") + trend

    def _amounts(self, line: np.ndarray) -> np.ndarray:
        return line if self._scale.shift is None else np.exp(line) - self._scale.shift

    def _is_large(self, size: float, least: float) -> bool:
        return abs(size) > (least if self._scale.shift is not None else 0.5 * self._plain.std())

    def _stands_out(self, start: int, stop: int, level: float, size: float) -> bool:
        """In plain amounts too. Near zero, an ordinary step is a large ratio."""
        near = self._amounts(self._plain[max(start - 6, 0) : stop + 6])
        return bool(np.ptp(self._amounts(np.array([level, level + size]))) > 1.5 * np.median(np.abs(np.diff(near))))

    def _has_a_jump(self, at: int) -> bool:
        """Beyond its slope, and in plain amounts for the same reason."""
        changes = np.diff(self._amounts(self._plain[max(at - 8, 0) : at + 6]))
        own = changes[max(min(at, 8) - 2, 0) : min(at, 8) + 1]
        return bool(np.abs(own - np.median(changes)).max() > np.median(np.abs(changes)))

    def _contrast(self, start: int, length: int, is_step: bool) -> float | None:
        """How far a stretch lies from what came before it and, unless it is a step, after it."""
        if start < 1 or start + length > self._count:
            return None
        reach = max(min(length, self._year // 4), 2) if self._past.period_days >= 7 else max(length, self._past.season)
        first, size = max(start - reach, 0), min(start, reach)
        near = self._line[first : start + length + reach * (not is_step)].tolist()  # For so few, NumPy is the slower.
        return fmean(near[size : size + length]) - median(near[:size] + near[size + length :])

    def _is_no_shock(self, start: int, stop: int, size: float, is_step: bool = False) -> bool:
        past, own = self._past, self._contrast(start, stop - start, is_step)
        if past.is_real[start:stop].any() or not past.is_known[start:stop].any():
            return True
        usual = 0 if own is None else own - size

        def is_there(at: int) -> bool | None:
            contrast = self._contrast(at, stop - start, is_step) if abs(at - start) >= stop - start else None
            return None if contrast is None else (contrast - usual) / size > _ALIKE

        is_huge = self._scale.shift is not None and abs(size) > np.log(5)
        return comes_round(past, start, is_there) or (is_seen_once(past, start) and not is_huge and not is_step)

    def _set_aside(self, start: int, stop: int, level: np.ndarray) -> None:
        span = slice(start, stop)
        usual = self._amounts(level + self._pattern[span])
        usual = usual.clip(0) if self.values.min() >= 0 else usual
        actual, is_amount = self.values[span].mean(), self._scale.shift is not None
        kind: ShockKind = "spike" if actual > usual.mean() else "dip"
        kind = "closure" if is_amount and np.sum(self.values[span] < _CLOSED * usual) > 1 else kind
        self.found = [one for one in self.found if one.kind == "shift" or not start <= one.start < stop]
        self.found.append(Shock(kind, start, stop, float(usual.mean())))
        self.values[span], self.is_one_off[span] = usual, True

    def _bridge(self, start: int, stop: int) -> np.ndarray:
        """The level across a stretch, from its two sides."""
        sides = [self._plain[max(start - 3, 0) : start], self._plain[stop : stop + 3]]
        levels = [np.median(side) for side in sides if len(side)]
        return np.linspace(levels[0], levels[-1], stop - start + 4)[2:-2]

    def take_out_one_offs(self) -> None:
        before = len(self.found)
        self._take_out_closures()
        rest = self._plain - (level := self._level(self._plain, self._narrow))
        sizes = np.abs(rest if self._scale.shift is None else np.where(rest > 0, np.expm1(rest), rest))
        is_out = (sizes > _SPIKE_SIZE * self._noise) & self._past.is_known & ~self.is_one_off
        is_out &= ~self._past.holidays.shares[: self._count, self._past.holidays.is_usual].any(axis=1)
        if is_out.sum() > max(_MANY_SPIKES * self._count, 3):  # Then they are its nature.
            is_out &= sizes > 3 * np.median(sizes[is_out])
        for start, stop in runs_of(is_out):
            size = float(rest[start:stop].mean())
            least = np.log(2) if stop == self._count and self._keeps_its_jumps() else _LEAST_SPIKE
            is_large = self._is_large(size, least) and self._stands_out(start, stop, level[start], size)
            if is_large and not self._is_no_shock(start, stop, size):
                self._set_aside(start, stop, level[start:stop])
        if len(self.found) > before:
            self._decompose()

    def _keeps_its_jumps(self) -> bool:
        """As a price does. Its latest jump is then likelier to last than to be a one-off."""
        changes = np.diff(self._plain[:-1])
        changes = np.clip(changes - np.median(changes), -3 * self._noise, 3 * self._noise)
        return bool(changes[1:] @ changes[:-1] > -0.15 * changes @ changes)

    def _take_out_closures(self) -> None:
        """Runs far below the level of the years around them, with the slow days at either end."""
        if self._scale.shift is None or self._plain.min() > self._plain.max() + np.log(_CLOSED):
            return
        rest = self._plain - self._level(self._plain, 2 * self._year + 1)
        is_shut = (rest < min(np.log(_CLOSED), -3 * self._noise)) & ~self.is_one_off
        for start, stop in runs_of(rest < min(np.log(0.8), -1.5 * self._noise)):
            if start and stop < self._count and is_shut[start:stop].sum() > 1:
                size = float(rest[start:stop].mean())
                if not self._is_no_shock(start, stop, size):
                    self._set_aside(start, stop, self._bridge(start, stop))
                    self._decompose()

    def _with_the_old_season(self, at: int) -> np.ndarray:
        """The series without its season, if that kept its size when the level moved."""
        level = np.exp(np.median(self._plain[max(at - self._narrow, 0) : at]))
        later = np.exp(self._line[at:]) - level * np.expm1(self._pattern[at:])
        return np.append(self._plain[:at], np.log(np.maximum(later, level / 50)))

    def _way_back(self, at: int, size: float) -> tuple[int, int] | None:
        """The stretch that a step opens or closes, if the level is soon what it was."""
        reach, width = 3 * self._year // 2, max(self._lasting, 3)
        for side in (1, -1):
            inside, outside = (self._plain[at:], self._plain[:at][::-1])[::side]
            away = (inside[: reach + 2 * width] - np.median(outside[: 2 * width])) / (side * size)
            for length in np.flatnonzero(away[:reach] < 0.35).tolist():
                later = away[length : length + 2 * width]
                if length and len(later) >= self._lasting and max(np.median(later), later.mean()) < 0.3:
                    return (at, at + length) if side == 1 else (at - length, at)
        return None

    def take_out_shifts(self) -> bool:
        """Whether there were any."""
        before, explained = list(self.found), np.zeros(self._count)
        for _ in range(_MOST_SHIFTS):
            at, size, evidence = likeliest_shift(self._plain - explained, self._lasting, self._noise)
            if evidence > _SHIFT_EVIDENCE / 4 and self._scale.shift is not None and self._pattern.any():
                other = likeliest_shift(self._with_the_old_season(at) - explained, self._lasting, self._noise)
                at, size, evidence = other if other[2] > evidence else (at, size, evidence)
            if evidence < _SHIFT_EVIDENCE or not self._is_large(size, _LEAST_SHIFT):
                break
            start, stop = (stretch := self._way_back(at, size)) or (at, min(at + max(self._year // 6, 2), self._count))
            height = float((self._plain[start:stop] - self._bridge(start, stop)).mean()) if stretch else size
            is_large = self._is_large(height, _LEAST_SHIFT) and self._has_a_jump(at)
            if not is_large or self._is_no_shock(start, stop, height, is_step=not stretch):
                explained[at:] += size
                continue
            if stretch:
                self._set_aside(start, stop, self._bridge(start, stop))
            else:
                self._shift(at, size)
            self._decompose()
        return self.found != before

    def _shift(self, at: int, size: float) -> None:
        """The earlier values move by a ratio or by an amount, whichever leaves their swings like the later ones."""
        level = self._level(self._plain - size * (np.arange(self._count) >= at), self._narrow)[at - 1]
        old, new = self._amounts(np.array([level, level + size]))
        if not any(one.kind == "shift" and abs(one.start - at) <= self._lasting for one in self.found):
            self.found.append(Shock("shift", at, at + 1, float(old)))
        if self._scale.shift is None or min(old, new) <= 0:
            moved = self.values[:at] + new - old
        else:
            ways = self.values[:at] * new / old, self.values[:at] + new - old
            moved = min(ways, key=lambda earlier: self._misfit(earlier, at) if earlier.min() >= 0 else np.inf)
        self.values[:at] = moved.clip(0) if self.values.min() >= 0 else moved

    def _misfit(self, earlier: np.ndarray, at: int) -> float:
        """Of the later changes, if the earlier ones give their pattern and their spread."""
        season = self._past.seasons[0] if at > 2 * self._past.seasons[0] else 1
        earlier, later = earlier[-max(4 * season, 36) - 1 :], self.values[at:][: max(4 * season, 36)]
        changes, at = np.diff(np.log(np.append(earlier, later) + 0.05 * later.mean() + 1e-300)), len(earlier)
        places = np.arange(len(changes)) % season
        rest = changes - (np.bincount(places[: at - 1], changes[: at - 1]) / np.bincount(places[: at - 1]))[places]
        spread = np.sum(rest[: at - 1] ** 2) / max(at - 1 - season, 1) + 1e-12
        return float(np.sum(np.log(spread) / 2 + 3 * np.log1p(rest[at:] ** 2 / spread / 5)))
