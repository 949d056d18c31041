"""The answer in words, the warnings, and the table of candidates."""

from engine.content.blocks import Alert, Block, Cell, Listing, Number, Text
from engine.content.focus import interval_cells, metric_cell
from engine.findings.comparison import Comparison, Difference, compare
from engine.findings.intervals import Interval, intervals
from engine.methods.metrics import METRICS, Metric, metrics_for
from engine.validation.result import Outcome, Result
from engine.wording import listed, percent

_HEADLINE = {"regression": ("rmse", "mae", "r2"), "classification": ("accuracy", "recall", "precision", "auc")}


def answer(result: Result) -> list[Block]:
    comparison = compare(result)
    sentences = [
        Text(verdict(result), "lead"),
        *([Text(words)] if (words := _comparison_words(result, comparison)) else []),
    ]
    return [*sentences, *map(Alert, result.findings), candidates_listing(result, comparison)]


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


def verdict(result: Result) -> str:
    best, target = result.best, result.study.target
    metric = METRICS["accuracy" if result.classes else "rmse"]
    found = intervals(result, best)
    interval, baseline = found[metric.name], result.baseline.estimate(metric.name)
    name = "accuracy" if result.classes else "RMSE"
    ((estimate, span),) = _with_spans(metric, [interval])
    detail = f"({name}; 95% interval {span})" if interval.low is not None else f"({name})"
    if result.classes:
        positive = result.classes[result.positive]
        precision = found["precision"].estimate
        flags = (
            f"and {percent(precision)} of the rows it flags are right (precision)"
            if precision is not None
            else "and flags none"
        )
        return (
            f"On new rows, {best.name} gets {target} right about "
            f"{estimate} of the time {detail}, "
            f"against {metric.show(baseline)} for guessing the commonest class. "
            f'It finds {percent(found["recall"].estimate)} of the "{positive}" rows (recall), {flags}.'
        )
    change = 1 - interval.estimate / baseline if baseline and interval.estimate is not None else 0.0
    against = (
        f"{percent(abs(change))} {'less' if change > 0 else 'more'} than" if abs(change) >= 0.005 else "the same as"
    )
    return (
        f"On new rows, the typical error of {best.name} in {target} is about "
        f"{estimate} {detail}, {against} guessing the mean."
    )


def _comparison_words(result: Result, comparison: Comparison) -> str:
    best, others = comparison.best, [outcome for outcome in result.succeeded if outcome is not comparison.best]
    if not others:
        return ""
    close = [one.name for one in others if not (pair := comparison.against_best(one)) or pair.verdict != "worse"]
    judged = f"By {result.metric.label}"
    if not close:
        return f"{judged}, {best.name} is better than {listed((one.name for one in others), 4)}."
    return (
        f"{judged}, it is too close to call between {listed([best.name, *close], 4)}. "
        f"The simplest candidate that is as good as the best is {comparison.simplest.name}."
    )


def _standing(comparison: Comparison, outcome: Outcome) -> str:
    if outcome.error:
        return "failed"
    if outcome is comparison.best:
        return "best"
    if pair := comparison.against_best(outcome):
        return pair.verdict
    against = comparison.with_baseline(comparison.best)
    return {"better": "worse", "worse": "better"}.get(against.verdict, against.verdict) if against else ""


def candidates_listing(result: Result, comparison: Comparison) -> Listing:
    metrics = [
        METRICS[name] for name in dict.fromkeys((*_HEADLINE[result.study.task or "regression"], result.metric.name))
    ]
    rows: list[list[Cell]] = []
    found = [intervals(result, outcome).get(metrics[0].name, Interval(None)) for outcome in result.shown]
    for outcome, (estimate, span) in zip(result.shown, _with_spans(metrics[0], found)):
        rest = (metric_cell(metric, outcome.estimate(metric.name)) for metric in metrics[1:])
        rows.append([outcome.name, estimate, span, *rest, _standing(comparison, outcome)])
    header = [
        "Candidate",
        metrics[0].label,
        "95% interval",
        *(metric.label for metric in metrics[1:]),
        "Against the best",
    ]
    tips = ["A model with its encoder and inputs.", metrics[0].advice, "Where the true figure probably lies."]
    tips += [*(metric.advice for metric in metrics[1:]), f"From differences in {result.metric.label} on the same rows."]
    return Listing("", header, rows, tips)


def every_metric(result: Result, outcomes: list[Outcome]) -> Listing:
    rows: list[list[Cell]] = []
    for outcome in outcomes:
        found = intervals(result, outcome)
        for metric in metrics_for(result.study.task):
            if (interval := found[metric.name]).estimate is not None:
                cells = interval_cells(metric, interval.estimate, interval.low, interval.high)
                rows.append([*([outcome.name] * (len(outcomes) > 1)), metric.label, *cells, metric.advice])
    header = [*(["Candidate"] * (len(outcomes) > 1)), "Metric", "Estimate", "95% low", "95% high", "Meaning"]
    return Listing(f"Every metric of {outcomes[0].name}" if len(outcomes) == 1 else "Every metric", header, rows)


def differences(result: Result) -> list[Block]:
    comparison, metric = compare(result), result.metric
    pairs: list[Difference] = [
        one for one in comparison.between if one.against == comparison.best.name
    ] + comparison.against_baseline
    rows: list[list[Cell]] = [
        [
            one.candidate,
            one.against,
            *interval_cells(metric, one.estimate, one.low, one.high),
            one.verdict,
        ]
        for one in pairs
    ]
    header = ["Candidate", "Against", "Difference", "Low", "High", "Verdict"]
    note = Text(
        "Differences are paired on the same rows; their intervals allow for the number of comparisons.", "quiet"
    )
    return [Listing(f"Differences in {metric.label}", header, rows), note] if rows else []
