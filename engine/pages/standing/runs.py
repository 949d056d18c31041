"""Two runs side by side."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import astuple, replace
from itertools import chain

import numpy as np

from engine.base.wording import listed
from engine.findings.uncertainty.intervals import Interval
from engine.methods.scoring.metrics import Metric
from engine.methods.splits.schemes import describe_scheme
from engine.pages.appendix.provenance import preparation_steps
from engine.pages.blocks import Axis, Block, Cell, Chart, Listing, Text
from engine.pages.data.encoding_words import encoders_of, encodings_in_words
from engine.pages.focus import Focus, metric_axis, spanned
from engine.pages.standing.answer import leading_metrics, span_words


def score_words(focus: Focus, metric: Metric | None = None) -> str:
    """By default, the figure that the answer leads with."""
    metric = metric or _scoring(focus)[0]
    estimate = focus.outcome.estimate(metric.name)
    return focus.unit.gap(estimate) if metric.has_units else metric.show(estimate)


def _scoring(focus: Focus) -> list[Metric]:
    return [metric for metric in leading_metrics(focus.result) if focus.outcome.estimate(metric.name) is not None]


def named_score(focus: Focus) -> str:
    return f"{_scoring(focus)[0].label} {score_words(focus)}"


def facts_listing(facts: Mapping[str, Mapping[str, str]]) -> Listing:
    """With a column for each run."""
    topics = dict.fromkeys(chain(*facts.values()))
    rows: list[list[Cell]] = [[topic, *(own.get(topic, "") for own in facts.values())] for topic in topics]
    return Listing("", ["", *facts], [row for row in rows if any(row[1:])])


def scores_side_by_side(runs: Mapping[str, Focus], listing: Listing) -> list[Block]:
    """Each is on its recommended candidate, under the name that it is shown by."""
    first, second = runs.values()
    shared = [metric for metric in _scoring(first) if metric in _scoring(second)]
    if first.result.study.target != second.result.study.target or not shared:
        return [Text("These runs predict different things, so their scores cannot be compared."), listing]
    return [Text(_fairness(first, second)), listing, _chart(runs, shared[0])]


def _chart(runs: Mapping[str, Focus], metric: Metric) -> Chart:
    """Of every candidate. One that scored the same in both runs is drawn once."""
    homes = defaultdict[tuple[str, Interval], list[str]](list)
    for run, focus in runs.items():
        for outcome in (one for one in focus.result.ranked if one in focus.result.succeeded or one is focus.outcome):
            if (interval := focus.result.interval(outcome, metric.name)).estimate is not None:
                homes[outcome.name, interval].append(run)
    names = [f"{'Both' if found[1:] else found[0]}: {name}" for (name, _), found in homes.items()]
    ranges, unit = spanned("ranges", [astuple(interval) for _, interval in homes]), next(iter(runs.values())).unit
    return Chart("Estimates with 95% intervals", metric_axis(metric, unit), Axis(names=names), [ranges])


def _fairness(first: Focus, second: Focus) -> str:
    one, other = first.result.study, second.result.study
    pairs = ((getattr(focus.result, name) for focus in (first, second)) for name in ("actual", "first_split"))
    if not (all(np.array_equal(*pair) for pair in pairs) and one.scheme == other.scheme):
        return "These runs were tested on different rows or splits, so a difference may come from the test."
    words = "Both runs were tested on the same rows and splits."
    if np.array_equal(first.outcome.predictions, second.outcome.predictions):
        return f"{words} What they recommend predicts the same, so its figures are the same."
    if replace(one, models=other.models, encoders=other.encoders, input_sets=other.input_sets) == other:
        return f"{words} To test their difference, choose both candidates on the Method tab, and run once more."
    return words


def study_facts(focus: Focus) -> dict[str, str]:
    """Those that any run has."""
    result = focus.result
    return {
        "File": f"{focus.run.original.source.label}, {result.row_count:,} rows",
        "Time": result.when,
        "Predicts": focus.target,
        "Tested by": focus.naming.in_text(describe_scheme(result.study.scheme)),
        "Inputs": listed(map(focus.called, focus.outcome.candidate.columns), 30),
        "Preparation": "; ".join(preparation_steps(result)),
    }


def run_facts(focus: Focus) -> dict[str, str]:
    result, outcome = focus.result, focus.outcome
    facts = study_facts(focus) | {
        "Candidates": listed((one.name for one in result.outcomes), 30),
        "Recommended": outcome.name,
        "Its encoding": focus.naming.in_text(encodings_in_words({outcome.name: encoders_of(result, outcome)})),
    }
    for metric in _scoring(focus):
        interval = result.interval(outcome, metric.name)
        span = span_words(metric, interval, metric.digits_to_tell_apart(interval.low, interval.high))
        facts[metric.label] = score_words(focus, metric) + f" ({span})" * (span != "n/a")
    return facts | {"Warnings": str(len(result.warnings))}
