"""Where an axis has its ticks and what they say, so that no two labels touch."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from matplotlib import dates, ticker

from engine.base.wording import clock, figure
from engine.pages.blocks import Axis

Room = Callable[[str], float]  # The share of the axis that a label needs, with its gap.
_CLOCK_STEPS = (1, 5, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)
_DATE_FORMS = ((360, "%Y"), (27, "%b %Y"), (1, "%d %b"), (1 / 1440, "%d %b %H:%M"), (0, "%H:%M:%S"))  # By step in days.


def ticks_of(axis: Axis, low: float, high: float, room: Room) -> dict[float, str]:
    """Between these limits."""
    for places in _log_places(axis, low, high) if axis.log_from else _even_places(axis, low, high):
        inside = [float(at) for at in places if low <= at <= high]
        labels = _labels(axis, inside)
        if len(inside) < 2 or _have_room(axis, inside, labels, low, high, room):
            return dict(zip(inside, labels))
    return {inside[0]: labels[0], inside[-1]: labels[-1]}


def stretched(values: Sequence[float] | np.ndarray, log_from: float) -> np.ndarray:
    """Values as a log axis spaces them."""
    return np.arcsinh(np.divide(values, log_from))


def _have_room(axis: Axis, places: list[float], labels: list[str], low: float, high: float, room: Room) -> bool:
    *spaced, start, end = stretched([*places, low, high], axis.log_from) if axis.log_from else [*places, low, high]
    needs = np.array(list(map(room, labels)))
    return bool((np.diff(spaced) / (end - start) >= (needs[1:] + needs[:-1]) / 2).all())


def _even_places(axis: Axis, low: float, high: float) -> list[Sequence[float]]:
    """From the closest together."""
    places: Sequence[float]
    if axis.style == "duration":
        step = next((step for step in _CLOCK_STEPS if high - low <= 6 * step), 3600 * round((high - low) / 5 / 3600))
        places = ticker.MultipleLocator(step).tick_values(low, high)
    elif axis.style == "date":
        places = dates.AutoDateLocator(minticks=3, maxticks=9).tick_values(dates.num2date(low), dates.num2date(high))
    else:
        is_whole = axis.style in ("count", "year")
        counts = (12, 6, 4) if is_whole and axis.limits else (6, 4)
        locators = (ticker.MaxNLocator(most, integer=is_whole, steps=[1, 2, 5, 10]) for most in counts)
        *finer, places = (locator.tick_values(low, high) for locator in locators)
        return [*finer, places, places[round(places[0] / (places[1] - places[0])) % 2 :: 2]]
    return [places[::every] for every in (1, 2, 3, 4)]


def _log_places(axis: Axis, low: float, high: float) -> list[Sequence[float]]:
    assert axis.log_from
    powers = range(math.floor(math.log10(axis.log_from)), math.ceil(math.log10(max(-low, high))) + 1)
    found: list[Sequence[float]] = []
    for steps, every in (((1, 2, 5), 1), ((1, 3), 1), ((1,), 1), ((1,), 2), ((1,), 4)):
        sizes = [size for power in powers[::every] for step in steps if (size := step * 10.0**power) >= axis.log_from]
        found.append([*(-size for size in reversed(sizes)), 0.0, *sizes])
    return found


def _labels(axis: Axis, places: list[float]) -> list[str]:
    if axis.style == "date":
        step = min(np.diff(places), default=1)
        form = next(form for least, form in _DATE_FORMS if step >= least * 0.999)
        labels = [dates.num2date(at).strftime(form).removeprefix("0" * form.startswith("%d")) for at in places]
        return [f"{labels[0]} {dates.num2date(places[0]).year}", *labels[1:]] if places and form == "%d %b" else labels
    if axis.style == "duration":
        return list(map(clock, places))
    (scale, unit), commas = (100, "%") if axis.style == "share" else (1, ""), "" if axis.style == "year" else ","
    return [f"{round(at * scale, 12) + 0.0:{commas}.12g}{unit}" for at in places]


def value_on(axis: Axis, value: float) -> str:
    """One point's value, for a reader who asks."""
    if axis.names:
        return axis.names[round(value)]
    match axis.style:
        case "date":
            return dates.num2date(value).strftime("%Y-%m-%d %H:%M").removesuffix(" 00:00")
        case "duration":
            return clock(value)
        case "share":
            return f"{value:z.1%}"
        case "count":
            return f"{value:,.0f}"
        case "year":
            return f"{value:.0f}"
    return f"{value:,.0f}" if 1_000 <= abs(value) < 1e15 or (value % 1 == 0 and abs(value) < 1e15) else figure(value, 4)
