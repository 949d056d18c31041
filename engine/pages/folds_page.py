"""How the candidates compare, split by split."""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import astuple, replace

import numpy as np

from engine.findings.result import Result
from engine.methods.metrics import METRICS, Metric
from engine.methods.models import BASELINE
from engine.pages.blocks import Axis, Block, Cell, Chart, Listing, Series, Text
from engine.pages.display_names import NO_UNIT, Unit
from engine.pages.focus import Focus, count_cell, in_slots, metric_axis, metric_cell, spanned
from engine.validation.scores import Outcome
from engine.wording import listed

_MOST_DRAWN = 1_000


def _colours(names: Sequence[str]) -> list[int]:
    return [-1 if name == BASELINE.name else number for number, name in enumerate(names)]


def fold_chart(metric: Metric, folds: Mapping[str, Sequence[float]], total: int, unit: Unit = NO_UNIT) -> Chart:
    """Dots, since the splits have no order. Also drawn during a run, with the splits that have finished."""
    step, series = total // _MOST_DRAWN + 1, []
    for place, ((name, values), colour) in enumerate(zip(folds.items(), _colours(list(folds)))):
        aside = (place - (len(folds) - 1) / 2) * min(0.16, 0.6 / len(folds))  # So that none hides another.
        x = [split + aside for split in range(1, len(values) + 1, step)]
        series.append(Series("points", x, list(values[::step]), name, colour=colour))
    splits = Axis("Split", style="count", limits=(0.5, total + 0.5))
    return Chart(f"{metric.label} on each split", splits, metric_axis(metric, unit), series)


def _scored(result: Result) -> list[Outcome]:
    return [outcome for outcome in result.ranked if not outcome.error]


def estimates_chart(result: Result, metric: Metric, unit: Unit) -> Chart:
    names, estimates = [outcome.name for outcome in _scored(result)], []
    for position, (outcome, colour) in enumerate(zip(_scored(result), _colours(names))):
        if (interval := result.interval(outcome, metric.name)).estimate is not None:
            estimates.append(replace(spanned("ranges", [astuple(interval)]), y=[position], colour=colour))
    return Chart("Estimates with 95% intervals", metric_axis(metric, unit), Axis(names=names), estimates)


def folds_page(focus: Focus) -> list[Block]:
    result, metric = focus.result, METRICS[focus.metric or focus.result.metric.name]
    scores = {outcome.name: outcome.scores[metric.name].folds for outcome in _scored(result)}
    folds = {name: values.tolist() for name, values in scores.items() if values is not None}
    blocks: list[Block] = [estimates_chart(result, metric, focus.unit)]
    if not folds:
        blocks.append(Text("A leave-one-out test holds out one row at a time, so it has pooled figures only.", "quiet"))
    elif result.splits > 1:
        rows = in_slots(result.first_split[result.tested] + 1, result.splits + 1)
        blocks.insert(0, replace(fold_chart(metric, folds, result.splits, focus.unit), rows_x=rows))
    return [*blocks, *_spread(result, metric, focus.unit), *_bootstrap(result), *_tuning(result)]


def _spread(result: Result, metric: Metric, unit: Unit) -> list[Block]:
    boxes, rows, names = [], list[list[Cell]](), [outcome.name for outcome in _scored(result)]
    for position, (outcome, colour) in enumerate(zip(_scored(result), _colours(names))):
        passes = outcome.scores[metric.name].passes
        if passes is None or len(values := passes[~np.isnan(passes)]) < 2:
            return []
        five = np.quantile(values, [0, 0.25, 0.5, 0.75, 1]).tolist()
        boxes.append(Series("boxes", five, [position] * 5, colour=colour))
        rows.append([outcome.name, *(metric_cell(metric, at) for at in (values.mean(), values.std(ddof=1), *five))])
    header = ["Candidate", "Mean", "SD", "Lowest", "Lower quartile", "Median", "Upper quartile", "Highest"]
    caption = "The box holds the middle half of the repeats; the line reaches the lowest and the highest."
    chart = Chart("Spread over the repeats", metric_axis(metric, unit), Axis(names=names), boxes, caption)
    return [chart, Listing(f"{metric.label} over the repeats", header, rows, bold_row=0)]


def _bootstrap(result: Result) -> list[Block]:
    rows: list[list[Cell]] = []
    for outcome, metric in itertools.product(result.scored, result.metrics):
        if sides := outcome.scores[metric.name].bootstrap:
            cells = (metric_cell(metric, sides[side]) for side in ("out_of_bag", "632", "632_plus"))
            rows.append([outcome.name, metric.label, *cells])
    header = ["Candidate", "Metric", "Out-of-bag", ".632", ".632+"]
    return [Listing("Bootstrap estimates (.632+ is the headline)", header, rows)] if rows else []


def _tuning(result: Result) -> list[Block]:
    rows: list[list[Cell]] = []
    for outcome in result.succeeded:
        for settings, count in Counter(outcome.chosen).most_common():
            splits = [number for number, chosen in enumerate(outcome.chosen, 1) if chosen == settings]
            rows.append([outcome.name, settings, count_cell(count), listed(splits, 10)])
    return [Listing("What tuning chose", ["Candidate", "Settings", "Times", "In splits"], rows)] if rows else []


def folds_listing(result: Result) -> Listing:
    metrics, rows = result.metrics, list[list[Cell]]()
    for outcome in result.scored:
        columns = [values for metric in metrics if (values := outcome.scores[metric.name].folds) is not None]
        for number, scores in enumerate(zip(*columns), 1):
            rows.append([outcome.name, count_cell(number), *map(metric_cell, metrics, map(float, scores))])
    return Listing("", ["Candidate", "Split", *(metric.label for metric in metrics)], rows)
