"""The page of a closer look."""

from dataclasses import replace

from engine.explain.run import Look
from engine.findings.result import Result
from engine.methods.looks import LOOKS
from engine.methods.metrics import METRICS
from engine.pages.blocks import Axis, Block, Cell, Chart, Listing, Text
from engine.pages.focus import interval_cells, metric_axis, spanned

_ALONG = {"fold-curve": "Folds", "learning-curve": "Training rows"}


def look_page(result: Result, look: Look) -> list[Block]:
    metric, title = METRICS[look.metric], f"{LOOKS[look.name].label}: {result.by_id[look.candidate].name}"
    drawn = {point: point.estimate for point in look.points if point.estimate is not None}
    if not drawn:
        return [Text(look.summary)]
    ranges = spanned("ranges", [(estimate, point.low, point.high) for point, estimate in drawn.items()])
    names = Axis(names=[point.label for point in drawn])
    chart = Chart(title, metric_axis(metric), names, [ranges], "The lines are 95% intervals.")
    if look.name in _ALONG:
        line = replace(ranges, kind="line", x=[point.position for point in drawn], y=ranges.x)
        along = Axis(_ALONG[look.name], style="count")
        chart = Chart(title, along, metric_axis(metric), [line], "The band is the 95% interval.")
    rows: list[list[Cell]] = [[at.label, *interval_cells(metric, at.estimate, at.low, at.high)] for at in look.points]
    return [Text(look.summary), chart, Listing("", ["", metric.label, "95% low", "95% high"], rows)]
