"""Two runs side by side."""

from collections.abc import Mapping
from dataclasses import astuple

import numpy as np

from engine.methods.metrics import Metric
from engine.methods.schemes import describe_scheme
from engine.pages.answer import leading_metrics, span_words
from engine.pages.blocks import Axis, Block, Cell, Chart, Listing, Text
from engine.pages.focus import Focus, metric_axis, spanned
from engine.pages.provenance import preparation_steps
from engine.wording import listed


def score_words(focus: Focus, metric: Metric | None = None) -> str:
    """By default, the figure that the answer leads with."""
    metric = metric or _scoring(focus)[0]
    estimate = focus.outcome.estimate(metric.name)
    return focus.unit.gap(estimate) if metric.has_units else metric.show(estimate)


def _scoring(focus: Focus) -> list[Metric]:
    return [metric for metric in leading_metrics(focus.result) if focus.outcome.estimate(metric.name) is not None]


def named_score(focus: Focus) -> str:
    return f"{_scoring(focus)[0].label} {score_words(focus)}"


def runs_page(runs: Mapping[str, Focus]) -> list[Block]:
    """Each is on its recommended candidate, under the name that it is shown by."""
    first, second = runs.values()
    facts = [_facts(first), _facts(second)]
    rows: list[list[Cell]] = [[name, *(own.get(name, "") for own in facts)] for name in facts[0] | facts[1]]
    listing = Listing("", ["", *runs], [row for row in rows if any(row[1:])])
    shared = [metric for metric in _scoring(first) if metric in _scoring(second)]
    if first.result.study.target != second.result.study.target or not shared:
        return [Text("These runs predict different things, so their scores cannot be compared."), listing]
    ranges = spanned("ranges", [astuple(one.result.interval(one.outcome, shared[0].name)) for one in runs.values()])
    chart = Chart("Estimates with 95% intervals", metric_axis(shared[0], first.unit), Axis(names=list(runs)), [ranges])
    return [Text(_fairness(first, second)), listing, chart]


def _fairness(first: Focus, second: Focus) -> str:
    pairs = ((getattr(one.result, name) for one in (first, second)) for name in ("actual", "first_split"))
    if all(np.array_equal(*pair) for pair in pairs) and first.result.study.scheme == second.result.study.scheme:
        return "Both runs were tested on the same rows and splits. To test their difference, put both in one run."
    return (
        "These runs were tested on different rows or splits, so a difference may come from the test and not the model."
    )


def _facts(focus: Focus) -> dict[str, str]:
    result, outcome = focus.result, focus.outcome
    facts = {
        "File": f"{focus.run.original.source.label}, {result.row_count:,} rows",
        "Time": result.when,
        "Predicts": focus.target,
        "Tested by": focus.naming.in_text(describe_scheme(result.study.scheme)),
        "Inputs": listed(map(focus.called, outcome.candidate.columns), 30),
        "Preparation": "; ".join(preparation_steps(result)),
        "Recommended": outcome.name,
    }
    for metric in _scoring(focus):
        interval = result.interval(outcome, metric.name)
        span = span_words(metric, interval, metric.digits_to_tell_apart(interval.low, interval.high))
        facts[metric.label] = score_words(focus, metric) + f" ({span})" * (span != "n/a")
    return facts | {"Warnings": str(len(result.warnings))}
