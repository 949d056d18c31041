"""The answer in words, the warnings, and the table of candidates."""

from dataclasses import replace

from engine.content.blocks import Alert, Block, Cell, Listing, Number, Text
from engine.content.comparisons import conclusion_of, recommendation
from engine.content.focus import interval_cells, metric_cell
from engine.content.headline import headline
from engine.findings.comparison import Comparison, compare
from engine.findings.intervals import Interval, intervals
from engine.findings.tails import rough_metrics
from engine.findings.tenths import is_lopsided, top_tenth
from engine.methods.metrics import METRICS, Metric, metrics_for
from engine.validation.result import Outcome, Result
from engine.wording import percent


def answer(result: Result) -> list[Block]:
    comparison = compare(result)
    sentences = [Text(headline(result), "lead")]
    if words := recommendation(result, comparison):
        sentences.append(Text(words))
    return [*sentences, *map(Alert, result.findings), candidates_listing(result, comparison)]


def _leading_metrics(result: Result) -> list[Metric]:
    names = ["mae", "rmse", "r2"]
    if is_lopsided(result):
        names = ["auc", "accuracy"]
    elif result.classes:
        names = ["accuracy", "recall", "precision", "auc"]
    return [METRICS[name] for name in dict.fromkeys((*names, result.metric.name))]


def _with_spans(metric: Metric, found: list[Interval]) -> list[tuple[Number, str]]:
    """Each estimate with its interval in words, all to the same digits."""
    more = max(metric.digits_to_tell_apart(one.estimate, one.low, one.high) for one in found)
    return [
        (
            metric_cell(metric, one.estimate, more),
            "n/a" if one.low is None else f"{metric.show(one.low, more)} to {metric.show(one.high, more)}",
        )
        for one in found
    ]


def _standing(result: Result, comparison: Comparison, outcome: Outcome) -> str:
    if outcome.error:
        return "failed"
    if outcome is comparison.best:
        return "best model" if result.naive else "best"
    return conclusion_of(comparison, outcome) or ""


def _tenth_cell(result: Result, outcome: Outcome) -> Number:
    tenth = top_tenth(result, outcome)
    share = tenth.found.estimate if tenth else None
    return Number(share, percent(share), True)


def candidates_listing(result: Result, comparison: Comparison) -> Listing:
    first, *rest = _leading_metrics(result)
    outcomes = [*sorted(result.outcomes, key=result.merit, reverse=True), *result.naive]
    outcomes += result.shown[len(result.outcomes) :]
    rough = {name for outcome in result.succeeded for name in rough_metrics(result, outcome)}
    found = _with_spans(first, [intervals(result, one).get(first.name, Interval(None)) for one in outcomes])
    columns: list[tuple[str, str, list[Cell]]] = [
        ("Candidate", "A model with its encoder and inputs.", [one.name for one in outcomes]),
        (first.label, first.advice, [estimate for estimate, _ in found]),
        ("95% interval", "Where the true figure probably lies.", [span for _, span in found]),
    ]
    if is_lopsided(result):
        tip = "The share of the rare class that is in the tenth of the rows rated likeliest."
        columns.append(("In the top tenth", tip, [_tenth_cell(result, one) for one in outcomes]))
    for metric in rest:
        shown = _marked_rough(metric) if metric.name in rough else metric
        columns.append(
            (shown.label, shown.advice, [metric_cell(metric, one.estimate(metric.name)) for one in outcomes])
        )
    tip = f"From differences in {result.metric.label} on the same rows."
    columns.append(("Against the best", tip, [_standing(result, comparison, one) for one in outcomes]))
    header, tips, cells = zip(*columns)
    return Listing("", header, list(zip(*cells)), tips)


def _marked_rough(metric: Metric) -> Metric:
    advice = f"{metric.advice} A few rows carry it here, so it may be far outside its interval."
    return replace(metric, label=f"{metric.label} (rough)", advice=advice)


def every_metric(result: Result, outcomes: list[Outcome]) -> Listing:
    rows: list[list[Cell]] = []
    has_names = len(outcomes) > 1
    for outcome in outcomes:
        found, rough = intervals(result, outcome), rough_metrics(result, outcome)
        for metric in metrics_for(result.study.task):
            if (interval := found[metric.name]).estimate is not None:
                shown = _marked_rough(metric) if metric.name in rough else metric
                row: list[Cell] = [
                    shown.label,
                    *interval_cells(metric, interval.estimate, interval.low, interval.high),
                    shown.advice,
                ]
                rows.append([outcome.name, *row] if has_names else row)
    header = ["Metric", "Estimate", "95% low", "95% high", "Meaning"]
    if has_names:
        return Listing("Every metric", ["Candidate", *header], rows)
    return Listing(f"Every metric of {outcomes[0].name}", header, rows)
