"""The answer in words, the warnings, and the table of candidates."""

import itertools
from collections.abc import Sequence
from dataclasses import astuple, replace

from engine.base.wording import counted, percent
from engine.findings.result import Result
from engine.findings.uncertainty.intervals import Interval, intervals
from engine.methods.scoring.metrics import METRICS, Metric
from engine.pages.blocks import Block, Cell, Listing, Number, Text
from engine.pages.focus import Focus, interval_cells, metric_cell, metric_heading
from engine.pages.naming import NO_UNIT, PLAIN, Naming, Unit
from engine.pages.standing.compare import recommendation
from engine.pages.standing.rests_on import questions
from engine.pages.summary.reliance import Reliance
from engine.validation.scores import Outcome, Scores


def answer(focus: Focus, headline: str, reliance: Reliance) -> list[Block]:
    """The verdict and the question are about the candidate in focus, as a report's first page is."""
    result, verdict = focus.result, reliance.in_brief()
    if focus.outcome is not result.recommended:
        verdict = replace(verdict, title=f"{focus.outcome.name}: {verdict.title}")
    return [Text(headline, "lead"), verdict, *questions(focus), *standings(result, focus.naming)]


def standings(result: Result, naming: Naming) -> list[Block]:
    """The warnings, which candidate is recommended, and the table."""
    sentences = [Text(words) for words in filter(None, [recommendation(result)])]
    unit = [Text("Errors in tables and charts are in seconds.", "quiet")] if result.is_duration else []
    unit += [Text(note, "quiet") for note in result.task.note_on_outputs()]
    return [*map(naming.warning, result.warnings), *sentences, candidates_listing(result, naming), *unit]


def answer_so_far(result: Result, naming: Naming, headline: str) -> list[Block]:
    """While other candidates are still being tested."""
    warnings = [naming.warning(warning) for warning in result.warnings if warning.code != "unfinished"]
    return [Text(f"So far: {headline}"), *warnings, candidates_listing(result, naming, "best so far")]


def figures_so_far(scores: Scores, naming: Naming) -> str:
    """Of the candidates that are under way, on the rows that they have been tested on."""
    if not (fitted := [outcome for outcome in scores.succeeded if not outcome.is_constant]):
        return ""
    metric, best = scores.metric, max(fitted, key=scores.merit)
    interval = intervals(scores, best)[metric.name]
    more = metric.digits_to_tell_apart(*astuple(interval))
    span = "" if interval.low is None else f" (95% interval {span_words(metric, interval, more)})"
    label = metric_heading(metric, naming.unit(scores.study.target))
    words = f"On the {counted(len(scores.tested), 'row')} tested so far, {best.name} has {label} "
    words += metric.show(interval.estimate, more) + span
    blind = [
        f", and the baseline {metric.show(one.estimate(metric.name))}" for one in scores.succeeded if one.is_constant
    ]
    sample = " It has learnt from a sample, and may do better." * (scores.splits == 1 and scores.training_share < 0.5)
    return f"{words}{''.join(blind[:1])}.{sample}" + " The checks for leaks are still to come." * bool(blind)


def span_words(metric: Metric, interval: Interval, more_digits: int) -> str:
    low, high = metric.show(interval.low, more_digits), metric.show(interval.high, more_digits)
    return "n/a" if interval.low is None else low if low == high else f"{low} to {high}"


def _standing(result: Result, outcome: Outcome, first: str) -> str:
    if outcome.error:
        return "not finished" if outcome.is_unfinished else "failed"
    if outcome is result.recommended:
        return first or ("best model" if result.naive else "best")
    return result.comparison.against_best(outcome.id) or ""


def _tenth_cell(result: Result, outcome: Outcome) -> Number:
    tenth = result.verdicts[outcome.id].top_tenth
    share = tenth.found.estimate if tenth else None
    return Number(share, percent(share), is_share=True)


def leading_metrics(result: Result) -> list[Metric]:
    """The one that ranks the candidates comes first."""
    leading = ("auc", "accuracy") if result.rare_class is not None else result.task.leading_metrics
    if result.study.exposure:  # R² would mostly measure size.
        leading = tuple(name for name in leading if name != "r2")
    leading += tuple(metric.name for metric in result.metrics if metric.needs_family)
    return [METRICS[name] for name in dict.fromkeys((result.metric.name, *leading))]


def candidates_listing(result: Result, naming: Naming = PLAIN, winner: str = "") -> Listing:
    """`winner` is what to call the recommended one, if it is not just the best."""
    is_lopsided, unit = result.rare_class is not None, naming.unit(result.study.target)
    (first, *rest), outcomes = leading_metrics(result), result.ranked
    rough = [name for outcome in result.succeeded for name in result.verdicts[outcome.id].rough]
    spans = [result.interval(outcome, first.name) for outcome in outcomes]
    more = max(first.digits_to_tell_apart(*astuple(interval)) for interval in spans)
    columns: list[tuple[str, str, list[Cell]]] = [
        ("Candidate", "A model with its encoder and inputs.", [outcome.name for outcome in outcomes]),
        (
            metric_heading(first, unit),
            first.advice,
            [metric_cell(first, interval.estimate, more) for interval in spans],
        ),
        (
            "95% interval",
            "Where the true figure probably lies.",
            [span_words(first, found, more) for found in spans],
        ),
    ]
    if is_lopsided:
        tip = "The share of the rare class that is in the tenth of the rows rated likeliest."
        columns.append(("In the top tenth", tip, [_tenth_cell(result, outcome) for outcome in outcomes]))
    for metric in rest:
        estimates: list[Cell] = [metric_cell(metric, outcome.estimate(metric.name)) for outcome in outcomes]
        columns.append((*_label_and_advice(metric, rough, unit), estimates))
    tip = f"From differences in {result.metric.label} on the same rows."
    columns.append(("Against the best", tip, [_standing(result, outcome, winner) for outcome in outcomes]))
    header, tips, cells = zip(*columns)
    return Listing("", header, list(zip(*cells)), tips, bold_row=0)


def _label_and_advice(metric: Metric, rough: Sequence[str], unit: Unit) -> tuple[str, str]:
    caution = "A few rows carry it here, so it may be far outside its interval."
    if metric.name in rough:
        return f"{metric.label} (rough)", f"{metric.advice} {caution}"
    return metric_heading(metric, unit), metric.advice


def every_metric(result: Result, outcomes: list[Outcome], unit: Unit = NO_UNIT) -> Listing:
    rows: list[list[Cell]] = []
    for outcome, metric in itertools.product(outcomes, result.metrics):
        if (interval := result.interval(outcome, metric.name)).estimate is not None:
            label, advice = _label_and_advice(metric, result.verdicts[outcome.id].rough, unit)
            rows.append([outcome.name, label, *interval_cells(metric, *astuple(interval)), advice])
    header = ["Metric", "Estimate", "95% low", "95% high", "Meaning"]
    if len(outcomes) > 1:
        return Listing("Every metric", ["Candidate", *header], rows)
    return Listing(f"Every metric of {outcomes[0].name}", header, [cells for _, *cells in rows])
