"""The three things that move a series most, each in a sentence."""

from collections.abc import Iterator

import numpy as np

from engine.base.wording import percent
from engine.pages.blocks import Block, Text
from engine.pages.summary.main_drivers import DRIVERS
from engine.questions.forecast.components import Effects, components
from engine.questions.forecast.pages.charts import shown_series, subject
from engine.questions.forecast.pages.components import season_names
from engine.questions.forecast.result import ForecastFocus


def forecast_drivers(focus: ForecastFocus) -> list[Block]:
    ranked = sorted(_parts_of_a_series(focus), key=lambda pair: -pair[0])[:3]
    which = "the total" if len(focus.run.panel.totals) else f"the largest series, {subject(focus)}"
    whose = [Text(f"These are for {which}.", "quiet")] * (len(focus.run.panel) > 1)
    return [Text(DRIVERS, "heading"), *(text for _, text in ranked), *whose]


def _parts_of_a_series(focus: ForecastFocus) -> Iterator[tuple[float, Text]]:
    """Each with how far it moves the series, in its units."""

    panel, series = focus.run.panel, shown_series(focus)
    found, end = components(panel, series), int(panel.starts[series] + panel.lengths[series])
    level = abs(float(found.trend[-1]))

    def change(effects: Effects, place: int) -> str:
        value = float(effects.values[place])
        return (
            f"{percent(abs(value)) if effects.is_ratio else focus.unit.gap(abs(value))} "
            f"{'above' if value > 0 else 'below'}"
        )

    def size(effects: Effects, value: float) -> float:
        return abs(value) * (level if effects.is_ratio else 1)

    for season, effects in found.seasons.items():
        _, names = season_names(panel, season, np.arange(end - season.length, end))
        high, low = int(effects.values.argmax()), int(effects.values.argmin())
        words = (
            f"It peaks {change(effects, high)} the trend ({names[high]}), "
            f"and dips {change(effects, low)} it ({names[low]})."
        )
        yield size(effects, float(np.ptp(effects.values))), Text(words, "item", f"The pattern of the {season.name}")
    if found.holidays.values.any():
        largest = int(np.abs(found.holidays.values).argmax())
        words = (
            f"{panel.holidays.names[largest]} has the largest effect, at {change(found.holidays, largest)} the usual."
        )
        yield size(found.holidays, found.holidays.values[largest]), Text(words, "item", "The calendar")
    for place in np.flatnonzero(found.inputs.values).tolist():
        name, label = panel.input_names[place]
        spread = 1.0 if label else 4 * float(np.nanstd(focus.run.table.column(name).values))
        cause = f'With "{label}"' if label else "With 1 more"
        words = f"{cause}, {focus.target} is {change(found.inputs, place)} what it would be otherwise."
        yield size(found.inputs, found.inputs.values[place] * spread), Text(words, "item", focus.called(name))
    start, now = (focus.unit.value(float(found.trend[at])) for at in (0, -1))
    words = f"Over the whole history, the underlying level went from {start} to {now}."
    yield abs(float(found.trend[-1] - found.trend[0])), Text(words, "item", "The trend")
