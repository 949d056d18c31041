"""Pages for the views of the estimate itself."""

from engine.content.blocks import Axis, Block, Cell, Chart, Listing, Series, Text
from engine.content.focus import interval_cells, metric_axis
from engine.methods.metrics import METRICS
from engine.methods.views import VIEWS
from engine.validation.result import View

_ALONG = {"fold-curve": "Folds", "learning-curve": "Training rows"}


def view_page(view: View) -> list[Block]:
    metric = METRICS[view.metric]
    points = [(point, point.estimate) for point in view.points if point.estimate is not None]
    if not points:
        return [Text(view.summary)]
    estimates, title = [estimate for _, estimate in points], f"{VIEWS[view.name].label}: {view.candidate}"
    low = [estimate if point.low is None else point.low for point, estimate in points]
    high = [estimate if point.high is None else point.high for point, estimate in points]
    if view.name in _ALONG:
        line = Series("line", [point.position for point, _ in points], estimates, low=low, high=high)
        chart = Chart(
            title, Axis(_ALONG[view.name], style="count"), metric_axis(metric), [line], "The band is the 95% interval."
        )
    else:
        ranges = Series("ranges", estimates, list(range(len(points))), low=low, high=high)
        chart = Chart(
            title,
            metric_axis(metric),
            Axis(names=[point.label for point, _ in points]),
            [ranges],
            "The lines are 95% intervals.",
        )
    rows: list[list[Cell]] = [
        [point.label, *interval_cells(metric, point.estimate, point.low, point.high)] for point in view.points
    ]
    return [Text(view.summary), chart, Listing("", ["", metric.label, "95% low", "95% high"], rows)]
