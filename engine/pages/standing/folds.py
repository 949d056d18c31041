"""How the candidates compare, split by split."""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import astuple, replace

import numpy as np

from engine.base.wording import listed
from engine.findings.result import Result
from engine.methods.models.catalogue import BASELINE
from engine.methods.scoring.metrics import METRICS, Metric
from engine.pages.blocks import Axis, Block, Cell, Chart, Listing, Series
from engine.pages.focus import Focus, count_cell, metric_axis, metric_cell, spanned
from engine.pages.naming import NO_UNIT, Unit
from engine.pages.standing.splits_table import splits_table
from engine.validation.scores import Outcome

_MOST_DRAWN, _MOST_DOTS = 1_000, 200
_DOTS_BELOW = 0.24  # Of the distance between two candidates.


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


def _folds_of(result: Result, metric: Metric) -> dict[Outcome, np.ndarray]:
    """Nothing, where the splits are single rows or there is only one."""
    folds = {outcome: outcome.scores[metric.name].folds for outcome in _scored(result)}
    return {outcome: values for outcome, values in folds.items() if values is not None and len(values) > 1}


def estimates_chart(result: Result, metric: Metric, unit: Unit) -> Chart:
    names, series, folds = [outcome.name for outcome in _scored(result)], [], _folds_of(result, metric)
    splits = range(min(result.splits, _MOST_DOTS))
    for position, (outcome, colour) in enumerate(zip(_scored(result), _colours(names))):
        if (interval := result.interval(outcome, metric.name)).estimate is None:
            continue
        series.append(replace(spanned("ranges", [astuple(interval)]), y=[position], colour=colour))
        if outcome in folds:
            x, y = folds[outcome][: len(splits)].tolist(), [position + _DOTS_BELOW] * len(splits)
            series.append(Series("dots", x, y, colour=colour, candidate=outcome.id, splits=splits))
    which = "" if len(splits) == result.splits else f"the first {len(splits)} of "
    caption = f"Each small dot is one of {which}the {result.splits:,} splits." * bool(folds)
    return Chart("Estimates with 95% intervals", metric_axis(metric, unit), Axis(names=names), series, caption)


def folds_page(focus: Focus, is_brief: bool = False) -> list[Block]:
    """A brief one is for paper."""
    result, metric = focus.result, METRICS[focus.metric or focus.result.metric.name]
    blocks: list[Block] = [estimates_chart(result, metric, focus.unit)]
    if folds := _folds_of(result, metric):
        chart = fold_chart(
            metric, {one.name: values.tolist() for one, values in folds.items()}, result.splits, focus.unit
        )
        points = zip(chart.series, folds)
        series = [replace(one, candidate=of.id, splits=[round(x) - 1 for x in one.x]) for one, of in points]
        blocks.insert(0, replace(chart, series=series))
    blocks += splits_table(focus, metric, is_brief)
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
