"""What lies ahead of rows whose durations have not ended: one row's curve, and a file's endings period by period."""

import numpy as np

from engine.base.wording import percent, tally
from engine.pages.blocks import Axis, Block, Cell, Chart, Listing, Number, Series, Text
from engine.pages.focus import count_cell
from engine.study.lasting import Lasting
from engine.use.outlook import Outlook

_POINTS = 80


def time_axis(lasting: Lasting) -> Axis:
    return Axis("Time since the start", style="duration") if lasting.unit == "second" else Axis(lasting.heading)


def row_words(outlook: Outlook) -> str:
    lasting, reach = outlook.lasting, outlook.lasting.span(outlook.hazards.reach)
    chance, median, elapsed = (float(line[0]) for line in (outlook.chances, outlook.medians, outlook.elapsed))
    if np.isnan(elapsed):
        return "The time already lasted cannot be below zero."
    opening = f"Having lasted {lasting.span(elapsed)}, its" if elapsed else "Its"
    words = f"{opening} chance of {lasting.ending}{' from now' * bool(elapsed)} "
    words += f"is not known: the table reached only {reach}." if np.isnan(chance) else f"is {percent(chance, 1)}."
    if not np.isnan(median):
        return f"{words} It reaches a half {lasting.span(median)} from {'now' if elapsed else 'the start'}."
    return words + f" It is likelier than not to outlast {reach}, which is as far as the table reached." * (
        not np.isnan(chance)
    )


def row_curve(outlook: Outlook) -> list[Chart]:
    hazards, elapsed = outlook.hazards, outlook.elapsed[:1]
    if not elapsed[0] < hazards.reach:
        return []
    further = np.linspace(0, hazards.reach - elapsed[0], _POINTS) * (1 - 1e-12)
    remaining = 1 - hazards.chances(outlook.risks[:1], elapsed, further)
    series = Series("curve", (elapsed + further).tolist(), remaining.tolist())
    y = Axis("Chance that it has not yet ended", style="share", limits=(0, 1.02))
    return [
        Chart(
            "Its own curve",
            time_axis(outlook.lasting),
            y,
            [series],
            "It stops where the table's rows do.",
            is_wide=True,
        )
    ]


def coming_endings(outlook: Outlook) -> list[Block]:
    if not (periods := outlook.periods()):
        return [Text("No row is still going within the time that the table reached.")]
    lasting, rows = outlook.lasting, list[list[Cell]]()
    for period in periods:
        low, high = max(period.expected - 1.96 * period.spread, 0), period.expected + 1.96 * period.spread
        expected = Number(period.expected, f"{period.expected:,.1f}")
        luck = f"{tally(np.floor(low))} to {tally(min(np.ceil(high), period.rows))}"
        rows.append([lasting.length(period.until), expected, luck, count_cell(period.rows)])
    since = "from now" if outlook.column else "from each row's start"
    header = "Period up to", "Expected to end", "By luck alone", "Rows counted"
    tips = (
        f"Counted {since}.",
        "In that period alone. Rows that have yet to begin come on top.",
        "The 95% range if the model is right. Its own error comes on top.",
        "A row drops out once it is past the time that the table reached.",
    )
    ends, expected_lines = [period.until for period in periods], [period.expected for period in periods]
    columns = Series("columns", ends, expected_lines, low=[0, *ends[:-1]], high=ends)
    x = Axis(f"{f'{lasting.unit}s'.capitalize() if lasting.unit else lasting.target} {since}")
    chart = Chart("Expected endings", x, Axis("Rows that end"), [columns])
    return [chart, Listing(f"Expected endings, {since}", header, rows, tips)]
