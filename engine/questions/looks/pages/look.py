"""The page of a closer look."""

from dataclasses import replace

from engine.methods.looks import LOOKS
from engine.methods.scoring.metrics import METRICS
from engine.pages.blocks import Axis, Block, Cell, Chart, Listing, Text
from engine.pages.focus import Focus, interval_cells, metric_axis, metric_heading, spanned

_ALONG = {"fold-curve": "Folds", "learning-curve": "Training rows"}


def look_page(kind: str, focus: Focus) -> list[Block]:
    if not (look := focus.run.look(kind, focus.outcome)):
        return []
    metric, name = METRICS[look.metric], focus.result.by_id[look.candidate].name
    title, summary = f"{LOOKS[look.name].label}: {name}", focus.naming.in_text(look.summary)
    drawn = {point: point.estimate for point in look.points if point.estimate is not None}
    if not drawn:
        return [Text(summary, label=name)]
    ranges = spanned("ranges", [(estimate, point.low, point.high) for point, estimate in drawn.items()])
    names, scale = Axis(names=[point.label for point in drawn]), metric_axis(metric, focus.unit)
    chart = Chart(title, scale, names, [ranges], "The lines are 95% intervals.")
    if look.name in _ALONG:
        line = replace(ranges, kind="line", x=[point.position for point in drawn], y=ranges.x)
        chart = Chart(title, Axis(_ALONG[look.name], style="count"), scale, [line], "The band is the 95% interval.")
    rows: list[list[Cell]] = [[at.label, *interval_cells(metric, at.estimate, at.low, at.high)] for at in look.points]
    header = [_ALONG.get(look.name, "Test"), metric_heading(metric, focus.unit), "95% low", "95% high"]
    return [Text(summary, label=name), chart, Listing("", header, rows)]
