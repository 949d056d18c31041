"""What Excel's charts and PowerPoint's have in common. Neither has intervals, bands or heat maps as such."""

import math
import re
from dataclasses import dataclass, replace

from matplotlib.ticker import MaxNLocator

from engine.charts.ticks import value_on
from engine.pages.blocks import Axis, Cell, Chart, Listing, Series
from engine.pages.focus import count_cell
from engine.tables.table import DAYS_BEFORE_1970

NUMBER_FORMATS = {
    "duration": "#,##0",
    "share": "0%",
    "count": "#,##0",
    "year": "0",
    "date": "yyyy-mm-dd",
    "number": "[>=1000]#,##0;[<=-1000]-#,##0;General",
}


@dataclass(frozen=True)
class Bars:
    """One for each name, with error bars for its interval."""

    values: list[float]
    below: list[float]
    above: list[float]
    ticks: list[float]  # A bar that does not start at zero exaggerates, and an automatic axis cuts the error bars off.

    @classmethod
    def of(cls, chart: Chart) -> "Bars":
        values, below, above = ([math.nan] * len(chart.y.names) for _ in range(3))
        spans = [span for series in chart.series if series.kind not in ("guide", "dots") for span in _spans(series)]
        for position, value, low, high in spans:
            values[position], below[position], above[position] = value, value - low, high - value
        ends = [0, *(end for _, _, *span in spans for end in span if math.isfinite(end))]
        ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(min(ends), max(ends))
        return cls(values, below, above, list(map(float, ticks)))

    @property
    def has_intervals(self) -> bool:
        return any(reach > 0 for reach in self.above)


def _spans(series: Series) -> list[tuple[int, float, float, float]]:
    if series.kind == "boxes":
        return [(int(series.y[0]), series.x[2], series.x[0], series.x[4])]
    return list(zip(map(int, series.y), series.x, series.low or series.x, series.high or series.x))


def with_limits(chart: Chart) -> list[Series]:
    """Its series, and the two edges of each band."""
    bands = (one for one in chart.series if one.low and one.kind != "columns")
    sides = ((one, label, values) for one in bands for label, values in (("95% low", one.low), ("95% high", one.high)))
    return [*chart.series, *(Series("guide", one.x, values, label) for one, label, values in sides)]


def caption_of(chart: Chart) -> str:
    """Without what it says of a line or band that is drawn otherwise here."""
    caption = chart.caption.replace("The band is", "The dashed lines are")
    if not (chart.y.names or any(series.kind == "columns" for series in chart.series)):
        return caption
    return " ".join(one for one in re.split(r"(?<=\.) ", caption) if not re.search("dashed|box|small dot", one))


def across(chart: Chart, series: Series) -> list[float]:
    return [value + DAYS_BEFORE_1970 * (chart.x.style == "date") for value in series.x]


def limits_of(axis: Axis, values: list[float]) -> tuple[float, float] | None:
    """Where an automatic axis would mislead or waste the room."""
    if axis.log_from and values:
        return 10.0 ** math.floor(math.log10(min(values))), 10.0 ** math.ceil(math.log10(max(values)))
    if axis.style in ("date", "year") and values and min(values) < max(values):
        return min(values), max(values)
    if axis.limits:
        return (0, 1) if axis.style == "share" else (math.floor(axis.limits[0]), math.ceil(axis.limits[1]))
    return None


def for_office(chart: Chart) -> Chart:
    """Their log axes cannot reach zero. If one of two cannot be had, both are even."""
    if chart.grouped:
        return _ungrouped(chart)
    sides = ((chart.x, (one.x for one in chart.series)), (chart.y, (one.y for one in chart.series)))
    if all(value > 0 for axis, lines in sides if axis.log_from for line in lines for value in line):
        return chart
    return replace(chart, x=replace(chart.x, log_from=None), y=replace(chart.y, log_from=None))


def _ungrouped(chart: Chart) -> Chart:
    """With a name for each bar."""
    bars = sorted((*figures, one.label) for one in chart.grouped for figures in zip(one.y, one.x, one.low, one.high))
    places, values, lows, highs, labels = zip(*bars)
    names = [f"{chart.y.names[round(place)]}: {label}" for place, label in zip(places, labels)]
    return replace(chart, y=Axis(names=names), series=[Series("ranges", values, range(len(bars)), "", lows, highs)])


def listing_instead(chart: Chart) -> Listing | None:
    """For a chart that they cannot draw."""
    if chart.series and chart.series[0].kind == "spans":
        spans = sorted(
            (place, low, high, one.label) for one in chart.series for place, low, high in zip(one.y, one.low, one.x)
        )
        said = [
            [chart.y.names[int(at)], label, value_on(chart.x, low), value_on(chart.x, high)]
            for at, low, high, label in spans
        ]
        return Listing(chart.title, ["", "", "After", "Up to"], said)
    if not chart.series or chart.series[0].kind != "matrix":
        return None
    lines = zip(chart.y.names, chart.series[0].grid)
    rows: list[list[Cell]] = [[name, *(count_cell(count) for count in line)] for name, line in lines]
    return Listing(chart.title, ["Actual, and predicted as", *chart.x.names], rows)
