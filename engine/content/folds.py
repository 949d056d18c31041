"""How the candidates compare, split by split."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from engine.content.blocks import Axis, Block, Cell, Chart, Listing, Series, Text
from engine.content.focus import Focus, count_cell, in_slots, metric_axis, metric_cell
from engine.findings.intervals import intervals
from engine.methods.metrics import METRICS, Metric, metrics_for
from engine.study import BASELINE_CANDIDATE
from engine.validation.result import Outcome, Result
from engine.wording import listed

_MOST_JOINED = 30
_MOST_DRAWN = 1_000


def _shown(result: Result) -> list[Outcome]:
    return [outcome for outcome in (*result.shown, *result.naive) if not outcome.error]


def _colours(names: Sequence[str]) -> list[int]:
    return [-1 if name == BASELINE_CANDIDATE.name else number for number, name in enumerate(names)]


def fold_chart(metric: Metric, folds: Mapping[str, Sequence[float]], total: int) -> Chart:
    """Also drawn during a run, with the splits that have finished."""
    step = total // _MOST_DRAWN + 1
    series = [
        Series(
            "line" if total <= _MOST_JOINED else "points",
            list(range(1, len(values) + 1, step)),
            list(values[::step]),
            name,
            colour=colour,
        )
        for (name, values), colour in zip(folds.items(), _colours(list(folds)))
    ]
    return Chart(
        f"{metric.label} on each split",
        Axis("Split", style="count", limits=(0.5, total + 0.5)),
        metric_axis(metric),
        series,
    )


def folds_page(focus: Focus) -> list[Block]:
    result, metric = focus.result, METRICS[focus.metric or focus.result.metric.name]
    outcomes = _shown(result)
    names = [outcome.name for outcome in outcomes]
    estimates = []
    for position, (outcome, colour) in enumerate(zip(outcomes, _colours(names))):
        one = intervals(result, outcome)[metric.name]
        if one.estimate is not None:
            low, high = ([one.estimate if limit is None else limit] for limit in (one.low, one.high))
            estimates.append(Series("ranges", [one.estimate], [position], low=low, high=high, colour=colour))
    blocks: list[Block] = [Chart("Estimates with 95% intervals", metric_axis(metric), Axis(names=names), estimates)]
    folds = {
        outcome.name: values.tolist()
        for outcome in outcomes
        if (values := outcome.figures[metric.name].folds) is not None
    }
    if not folds:
        blocks.append(Text("Leave-one-out tests one row at a time, so it has pooled figures only.", "quiet"))
    elif result.splits > 1:
        rows = in_slots(result.first_split[result.tested] + 1, result.splits + 1)
        blocks.insert(0, replace(fold_chart(metric, folds, result.splits), rows_x=rows))
    return [*blocks, *_spread(result, metric), *_bootstrap(result), *_tuning(result)]


def _spread(result: Result, metric: Metric) -> list[Block]:
    passes = {
        outcome.name: values[~np.isnan(values)]
        for outcome in _shown(result)
        if (values := outcome.figures[metric.name].passes) is not None
    }
    if not all(len(values) > 1 for values in passes.values()):
        return []
    summaries = {name: np.quantile(values, [0, 0.25, 0.5, 0.75, 1]).tolist() for name, values in passes.items()}
    boxes = [
        Series("boxes", five, [position] * 5, colour=colour)
        for position, (five, colour) in enumerate(zip(summaries.values(), _colours(list(passes))))
    ]
    rows: list[list[Cell]] = [
        [name, *(metric_cell(metric, value) for value in (values.mean(), values.std(ddof=1), *summaries[name]))]
        for name, values in passes.items()
    ]
    header = ["Candidate", "Mean", "SD", "Lowest", "Lower quartile", "Median", "Upper quartile", "Highest"]
    caption = "The box holds the middle half of the repeats; the line reaches the lowest and the highest."
    return [
        Chart("Spread over the repeats", metric_axis(metric), Axis(names=list(passes)), boxes, caption),
        Listing(f"{metric.label} over the repeats", header, rows),
    ]


def _bootstrap(result: Result) -> list[Block]:
    rows: list[list[Cell]] = [
        [outcome.name, METRICS[name].label, *(metric_cell(METRICS[name], value) for value in figure.bootstrap.values())]
        for outcome in _shown(result)
        for name, figure in outcome.figures.items()
        if figure.bootstrap
    ]
    return (
        [
            Listing(
                "Bootstrap estimates (.632+ is the headline)",
                ["Candidate", "Metric", "Out-of-bag", ".632", ".632+"],
                rows,
            )
        ]
        if rows
        else []
    )


def _tuning(result: Result) -> list[Block]:
    rows: list[list[Cell]] = []
    for outcome in result.succeeded:
        for settings, count in Counter(outcome.chosen).most_common():
            splits = [number for number, chosen in enumerate(outcome.chosen, 1) if chosen == settings]
            rows.append([outcome.name, settings, count_cell(count), listed(splits, 10)])
    return [Listing("What tuning chose", ["Candidate", "Settings", "Times", "In splits"], rows)] if rows else []


def folds_listing(result: Result) -> Listing:
    metrics = metrics_for(result.study.task)
    rows: list[list[Cell]] = []
    for outcome in _shown(result):
        columns = [values for metric in metrics if (values := outcome.figures[metric.name].folds) is not None]
        for number, scores in enumerate(zip(*columns), 1):
            rows.append([outcome.name, count_cell(number), *map(metric_cell, metrics, map(float, scores))])
    return Listing("", ["Candidate", "Split", *(metric.label for metric in metrics)], rows)
