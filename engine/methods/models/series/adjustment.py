"""Taking holidays, known inputs and long seasons out of a series before a model sees it, and putting them back after.

Every model then heeds them, so that their mean does not water down what only one of them knows.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from engine.methods.models.series.panel import Past
from engine.methods.models.series.seasons import trend_of
from engine.tables.periods.calendars import Season

_HOLIDAY_NOISE, _MONTH_NOISE, _INPUT_NOISE = 1.5, 3.0, 1.0  # An effect within this many standard errors is none.
_BLURS = (0.0, 0.005, 0.015, 0.04)  # Shares of a long season that its pattern may be smoothed over.
_FEWEST_CYCLES = 1.5


@dataclass(frozen=True)
class Scale:
    """That on which effects add up: the log, so that they are percentages, unless many values are zero or below."""

    shift: float | None

    @classmethod
    def of(cls, values: np.ndarray) -> "Scale":
        is_amount = values.min() >= 0 and np.median(values) > 0
        return cls(max(0.05 * float(values.mean()) - float(values.min()), 0.0) if is_amount else None)

    def to(self, values: np.ndarray) -> np.ndarray:
        return values if self.shift is None else np.log(values + self.shift)

    def adding(self, effects: np.ndarray, values: np.ndarray) -> np.ndarray:
        return values + effects if self.shift is None else (values + self.shift) * np.exp(effects) - self.shift


@dataclass(frozen=True, eq=False)
class Adjusted:
    """The effects are on `scale`, for the periods that are known and those to come."""

    past: Past
    scale: Scale
    values: np.ndarray  # Without the effects.
    holiday_sizes: np.ndarray
    input_slopes: np.ndarray
    of_holidays: np.ndarray
    of_inputs: np.ndarray
    of_cycles: dict[Season, np.ndarray]

    def restored(self, forecast: np.ndarray) -> np.ndarray:
        effects = self.of_holidays + self.of_inputs + sum(self.of_cycles.values())
        return self.scale.adding(effects[len(self.values) :], forecast)


def adjust(past: Past) -> Adjusted:
    count, scale, holidays = len(past.values), Scale.of(past.values), past.holidays
    line, inputs = scale.to(past.values), centred_inputs(past)
    lines = np.hstack([holidays.shares, inputs])
    hours = max(1 / past.period_days, 1)  # Those of one day move together.
    counts = holidays.public, len(holidays.names) - holidays.public, inputs.shape[1]
    noise = np.repeat([_HOLIDAY_NOISE, _MONTH_NOISE * np.sqrt(hours), _INPUT_NOISE], counts)
    sizes, slopes = np.split(_slopes(lines[:count], line, past, noise), [len(holidays.names)])
    is_met = holidays.shares[:count][past.is_known].any(axis=0)
    if (holidays.is_usual & is_met).any():  # One that has yet to fall on a weekday is taken to be like the others.
        sizes[holidays.is_usual & ~is_met] = np.median(sizes[holidays.is_usual & is_met])
    of_holidays = holidays.shares @ sizes
    of_inputs = np.clip(inputs @ slopes, -2 * np.ptp(line), 2 * np.ptp(line))  # A wild input must not overflow.
    effects, of_cycles = of_holidays + of_inputs, {}
    for cycle, places in past.cycles.items():
        of_cycles[cycle] = _cycle_effects(line - effects[:count], past.season, cycle.length, places)
        effects = effects + of_cycles[cycle]
    values = scale.adding(-effects[:count], past.values) if effects.any() else past.values
    return Adjusted(past, scale, values, sizes, slopes, of_holidays, of_inputs, of_cycles)


def centred_inputs(past: Past) -> np.ndarray:
    """About their means up to the origin, which a blank is taken to be."""
    known = past.inputs[: len(past.values)]
    means = np.nansum(known, axis=0) / np.maximum(np.sum(~np.isnan(known), axis=0), 1)
    return np.nan_to_num(past.inputs - means)


def _without_season(lines: np.ndarray, season: int) -> np.ndarray:
    if season == 1 or len(lines) < 2 * season:
        return lines - lines.mean(axis=0)
    means = np.array([lines[place::season].mean(axis=0) for place in range(season)])
    return lines - means[np.arange(len(lines)) % season]


def swings(lines: np.ndarray, past: Past) -> np.ndarray:
    """Each column about its own level and season. Two things that only drift together have no swings in common."""
    is_daily = past.season in range(5, 8) or past.week
    window = max(4 * past.season, 2 * past.week) + 1 if is_daily else max(past.season + 1, 7)
    plain = _without_season(lines, past.season)
    moves = plain - uniform_filter1d(plain, window, axis=0, mode="mirror")
    return _without_season(moves, past.week or past.season)[past.is_known]


def _slopes(lines: np.ndarray, line: np.ndarray, past: Past, noise: np.ndarray) -> np.ndarray:
    """By least squares on the swings, each pulled towards zero by how unsure it is."""
    slopes = np.zeros(lines.shape[1])
    if not len(slopes) or not (is_used := np.ptp(lines[past.is_known], axis=0) > 0).any():
        return slopes
    moves, target = swings(lines[:, is_used], past), swings(line, past)
    if (freedom := len(target) - is_used.sum() - past.season) < 3:
        return slopes
    products = moves.T @ moves
    # The second term holds back an input that hardly moves but with the level or the season.
    inverse = np.linalg.inv(products + np.diag(0.002 * products.diagonal() + 0.02 * lines[:, is_used].var(axis=0)))
    found = inverse @ (moves.T @ target)
    variances = np.sum((target - moves @ found) ** 2) / freedom * inverse.diagonal()
    slopes[is_used] = found * np.maximum(1 - noise[is_used] ** 2 * variances / (found**2 + 1e-300), 0)
    return slopes


def _cycle_effects(line: np.ndarray, season: int, length: int, places: np.ndarray) -> np.ndarray:
    """The mean at each place, smoothed and weakened as far as helps the other cycles to predict each one."""
    if len(line) < _FEWEST_CYCLES * length:
        return np.zeros(len(places))
    rest = _without_season(line - trend_of(line, length), season)
    size, own = max(int(places.max()) + 1, min(length, 365)), places[: len(line)]
    cycles = (len(line) - 1 - np.arange(len(line))) // length
    cells, shape = cycles * size + own, (int(cycles[0]) + 1, size)
    weights = 0.85**cycles  # A pattern changes over the years.
    tallies = [np.bincount(cells, terms, shape[0] * size).reshape(shape) for terms in (weights * rest, weights)]
    best_gain, effects = 0.0, np.zeros(size)
    for blur in _BLURS:
        sums, counts = (gaussian_filter1d(one, blur * size + 1e-9, axis=1, mode="wrap") for one in tallies)
        others = ((sums.sum(axis=0) - sums) / np.maximum(counts.sum(axis=0) - counts, 1e-3))[cycles, own]
        fit, spread = (weights * rest) @ others, (weights * others) @ others
        strength = min(max(fit / spread, 0), 1) if spread else 0.0
        if (gain := 2 * strength * fit - strength**2 * spread) > best_gain:
            best_gain, effects = gain, strength * sums.sum(axis=0) / np.maximum(counts.sum(axis=0), 1e-3)
    return effects[places]
