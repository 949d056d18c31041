"""What each point of a chart says to a reader who hovers over it, in the window or on a web page."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from engine.base.wording import tally
from engine.charts.marks import column_edges
from engine.charts.ticks import value_on
from engine.pages.blocks import Axis, Chart, Reply, Series


class Value(NamedTuple):
    x: float
    y: float
    text: str
    split: tuple[str, int] | None = None  # The candidate's id and the split, where the point is one.
    replies: Sequence[Reply] = ()


def values_of(chart: Chart) -> list[Value]:
    return [one for series in chart.series for one in _values(chart, series) if math.isfinite(one.x + one.y)]


def _values(chart: Chart, series: Series) -> Iterator[Value]:
    def said(axis: Axis, value: float, ends: tuple[float, float] | None = None) -> str:
        span = f" ({value_on(axis, ends[0])} to {value_on(axis, ends[1])})" if ends and ends[0] < ends[1] else ""
        return (f"{axis.label}: " if axis.label else "") + value_on(axis, value) + span

    if series.kind == "matrix":
        for (row, column), count in np.ndenumerate(series.grid):
            yield Value(column, row, f"{said(chart.y, row)}\n{said(chart.x, column)}\nRows: {tally(count)}")
    elif series.kind == "boxes":
        middle = said(chart.x, series.x[2], (series.x[0], series.x[4]))
        yield Value(series.x[2], series.y[0], f"{said(chart.y, series.y[0])}\n{middle}")
    elif series.kind == "columns":
        for x, y, *ends in zip(series.x, series.y, *column_edges(series)):
            across = said(chart.x, x) if chart.x.style == "count" else " to ".join(value_on(chart.x, at) for at in ends)
            yield Value(x, y, f"{across}\n{said(chart.y, y)}")
    elif series.kind != "guide":
        for at, (x, y) in enumerate(zip(series.x, series.y)):
            if not math.isfinite(x + y):
                continue
            span = (series.low[at], series.high[at]) if series.high else None
            if chart.y.names:
                lines = [said(chart.y, y), said(chart.x, x, span)]
            else:
                lines = [said(chart.x, x), said(chart.y, y, span)]
            if series.kind == "dots":
                lines.insert(1, f"Split: {series.splits[at] + 1:,}")
            split = (series.candidate, series.splits[at]) if series.splits else None
            replies = series.replies[at] if series.replies else ()
            yield Value(x, y, "\n".join(filter(None, (series.label, *lines))), split, replies)
