"""One series taken apart: its trend, its seasons, and what holidays and inputs do to it."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from engine.methods.models.series.adjustment import adjust
from engine.methods.models.series.panel import Panel, filled
from engine.methods.models.series.seasons import NO_PATTERN, recent_pattern
from engine.methods.models.series.shocks import repaired
from engine.tables.periods.calendars import Season


@dataclass(frozen=True, eq=False)
class Effects:
    values: np.ndarray
    is_ratio: bool  # Whether each is a relative change, and not a difference.


@dataclass(frozen=True, eq=False)
class Components:
    trend: np.ndarray
    seasons: dict[Season, Effects]  # Over the history's last whole season. One with no pattern is left out.
    holidays: Effects  # In the order of the panel's names.
    inputs: Effects  # Of one more unit of each line.


def components(panel: Panel, series: int) -> Components:
    whole = panel.past(series)
    adjusted = adjust(repaired(whole))
    count, season, is_ratio = len(adjusted.values), adjusted.past.season, adjusted.scale.shift is not None

    def effects(values: np.ndarray) -> Effects:
        if not is_ratio:
            return Effects(values, is_ratio)
        usual = np.median(adjusted.values)
        return Effects(np.maximum(adjusted.scale.adding(np.minimum(values, 30), usual) / usual - 1, -1), is_ratio)

    pattern, seasons = recent_pattern(adjusted.values, season), {}
    if pattern is not NO_PATTERN:
        seasons[panel.calendar.seasons[0]] = Effects(
            pattern.at(count - season, season) - pattern.is_ratio, pattern.is_ratio
        )
    for cycle, line in adjusted.of_cycles.items():
        if line.any():
            seasons[cycle] = effects(line[count - cycle.length : count])
    window = max(count // 12 // season, 1) * season if season > 1 else max(count // 12, 3)
    trend = uniform_filter1d(pattern.removed_from(adjusted.values), window, mode="reflect")
    # The models see earlier values at the level of a later shift, and none from before a launch.
    moved = np.where(adjusted.past.is_known, whole.values[-count:] - adjusted.past.values, np.nan)
    trend = trend + uniform_filter1d(filled(moved, 1), max(season, 3), mode="nearest")
    trend = np.append(np.zeros(len(whole.values) - count), trend.clip(panel.floors[series]))
    return Components(trend, seasons, effects(adjusted.holiday_sizes), effects(adjusted.input_slopes))
