"""The page of a closer look."""

from dataclasses import replace

from engine.explain.run import Look, Point
from engine.methods.looks import LOOKS
from engine.methods.metrics import METRICS
from engine.methods.schemes import SCHEMES
from engine.pages.blocks import Axis, Block, Cell, Chart, Listing, Text
from engine.pages.focus import Focus, interval_cells, metric_axis, metric_heading, spanned
from engine.wording import listed

_ALONG = {"fold-curve": "Folds", "learning-curve": "Training rows"}
_TITLES = {
    scheme.label + whose: scheme.title + whose for scheme in SCHEMES for whose in ("", " (yours)") if scheme.noun
}


def look_page(focus: Focus, look: Look) -> list[Block]:
    metric, name = METRICS[look.metric], focus.result.by_id[look.candidate].name
    title, summary = f"{LOOKS[look.name].label}: {name}", focus.naming.in_text(look.summary)
    points = [replace(point, label=_TITLES.get(point.label, point.label)) for point in look.points]
    drawn = {point: point.estimate for point in points if point.estimate is not None}
    if not drawn:
        return [Text(summary, label=name)]
    ranges = spanned("ranges", [(estimate, point.low, point.high) for point, estimate in drawn.items()])
    names, scale = Axis(names=[point.label for point in drawn]), metric_axis(metric, focus.unit)
    chart = Chart(title, scale, names, [ranges], "The lines are 95% intervals.")
    if look.name in _ALONG:
        line = replace(ranges, kind="line", x=[point.position for point in drawn], y=ranges.x)
        chart = Chart(title, Axis(_ALONG[look.name], style="count"), scale, [line], "The band is the 95% interval.")
    rows: list[list[Cell]] = [[at.label, *interval_cells(metric, at.estimate, at.low, at.high)] for at in points]
    header = [_ALONG.get(look.name, "Test"), metric_heading(metric, focus.unit), "95% low", "95% high"]
    if any(point.detail for point in points):
        rows = [[*cells, focus.naming.in_text(point.detail)] for cells, point in zip(rows, points)]
        header, summary = [*header, "Settings"], f"{summary} {_agreement(focus, list(drawn))}".strip()
    return [Text(summary, label=name), chart, Listing("", header, rows)]


def _agreement(focus: Focus, points: list[Point]) -> str:
    own, *others = points
    if own.position or own.low is None or own.high is None or not others:
        return ""
    if not (apart := [one.label for one in others if not own.low <= (one.estimate or 0) <= own.high]):
        return "All of them lie within your own test's interval, so the choice of scheme matters little."
    words = f"{listed(apart)} {'lies' if len(apart) == 1 else 'lie'} outside your own test's interval."
    if SCHEMES[focus.result.study.scheme.name].is_random:
        return f"{words} A scheme that tests few rows owes more to luck, and one that trains on fewer scores worse."
    return f"{words} They hold rows out at random, which answers another question, so go by yours."
