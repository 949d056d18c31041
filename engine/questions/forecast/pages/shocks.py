"""The page of the shocks."""

import numpy as np

from engine.pages.blocks import Block, Cell, Listing, Number, Text
from engine.questions.forecast.notes import when
from engine.questions.forecast.outlooks import largest_first
from engine.questions.forecast.pages.charts import MOST_POINTS, forecast_chart
from engine.questions.forecast.result import ForecastFocus

_MOST_LISTED = 2_000
_KINDS = {
    "spike": ("One-off spike", "Not learnt from"),
    "dip": ("One-off dip", "Not learnt from"),
    "closure": ("Closure", "Not learnt from"),
    "shift": ("Lasting shift", "Earlier values moved to the new level"),
    "launch": ("Launch", "The zeros before it left out"),
    "end": ("Discontinued", "Forecast at zero"),
}


def value_cell(focus: ForecastFocus, value: float) -> Number:
    return Number(value, focus.unit.value(value, 4), focus.unit.is_fraction)


def shocks_listing(focus: ForecastFocus) -> Listing:
    """Those of the largest series first."""
    run, panel, rows = focus.run, focus.run.panel, list[list[Cell]]()
    ranks = np.argsort(largest_first(run))
    shocks = sorted(run.result.shocks, key=lambda one: ranks[one.series])[:_MOST_LISTED]
    for one in shocks:
        shock, history = one.shock, panel.history(one.series)
        values = history[shock.start :][~np.isnan(history[shock.start :])][: shock.stop - shock.start]
        was, usual = (shock.usual, 0.0) if shock.kind == "launch" else (float(values.mean()), shock.usual)
        figures = [value_cell(focus, was), value_cell(focus, usual)] * focus.presentation.row_level
        kind, done = _KINDS[shock.kind]
        rows.append([*[run.names[one.series]] * (panel.own > 1), when(panel, one), kind, *figures, done])
    header = [
        *["Series"] * (panel.own > 1),
        "When",
        "What",
        *["It was", "Usual until then"] * focus.presentation.row_level,
    ]
    title = f"The first {len(rows):,} of {len(run.result.shocks):,}" * (len(rows) < len(run.result.shocks))
    return Listing(title, [*header, "What was done"], rows, keys=[one.series for one in shocks] * (panel.own > 1))


def shocks_page(focus: ForecastFocus) -> list[Block]:
    words = "Click a mark to say that it was real, or drag across any stretch to have it ignored."
    if not focus.run.result.shocks:
        words = "No spike, closure, shift, launch or end was found. Drag across a stretch to have it ignored."
    elif focus.run.panel.own > 1:
        words += " Double-click a row to see its series."
    blocks: list[Block] = [Text(words, "quiet"), forecast_chart(focus, MOST_POINTS)]
    return [*blocks, shocks_listing(focus)] if focus.run.result.shocks else blocks
