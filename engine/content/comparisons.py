"""Candidates set against each other: the recommendation, any one pair, and every pair."""

from engine.content.blocks import Axis, Block, Cell, Chart, Listing, Series, Text
from engine.content.focus import Focus, interval_cells, metric_cell
from engine.findings.comparison import Comparison, Conclusion, Difference, compare
from engine.validation.result import Outcome, Result
from engine.wording import listed

_MOST_NAMED = 4
_MOST_PAIRS = 30
_NOTE = "Differences are paired on the same rows, and their intervals allow for the number of comparisons."


def _names(outcomes: list[Outcome]) -> str:
    """In quotes where a name has a comma of its own."""
    has_comma = any("," in outcome.name for outcome in outcomes)
    return listed((f'"{one.name}"' if has_comma else one.name for one in outcomes), _MOST_NAMED)


def conclusion_of(comparison: Comparison, outcome: Outcome) -> Conclusion | None:
    pair = comparison.against_best(outcome)
    return pair.conclusion if pair else None


def recommendation(result: Result, comparison: Comparison) -> str:
    best, metric = comparison.best, result.metric
    others = [outcome for outcome in result.succeeded if outcome is not best]
    if not others:
        return ""
    worse, as_good, unsure = (
        [outcome for outcome in others if conclusion_of(comparison, outcome) == conclusion]
        for conclusion in ("worse", "as good", "too uncertain to tell")
    )
    is_useless = result.has_finding("no-better-than-baseline") or result.has_finding("no-better-than-naive")
    has = f"does best by {metric.label}"
    sentences = [
        f"Of the candidates, {_names([best])} {has}." if is_useless else f"{_names([best])} is recommended: it {has}."
    ]
    if worse:
        sentences.append(f"It is clearly better than {_names(worse)}.")
    if as_good:
        sentences.append(f"{_names(as_good)} {'is' if len(as_good) == 1 else 'are'} as good.")
    if unsure:
        sentences.append(f"Against {_names(unsure)}, it is too uncertain to tell.")
    return " ".join(sentences)


def compare_page(focus: Focus) -> list[Block]:
    """The candidate against the one that was asked for, or else against the best of the rest."""
    result, one, comparison = focus.result, focus.outcome, compare(focus.result)
    others = [other for other in (*result.shown, *result.naive) if other is not one and not other.error]
    other = result.rival(focus.against) if focus.against else max(others, key=result.merit, default=one)
    pair = comparison.of(one, other)
    if other is one or pair is None:
        return [Text(f"Choose two different candidates that both have a figure for {result.metric.label}.")]
    pairs = [found for other in others if (found := comparison.of(one, other))]
    return [Text(pair_sentence(result, comparison, pair, one, other)), _chart(result, one, pairs), Text(_NOTE, "quiet")]


def pair_sentence(result: Result, comparison: Comparison, pair: Difference, one: Outcome, other: Outcome) -> str:
    metric, first, second = result.metric, _names([one]), _names([other])
    opening = {
        "better": f"{first} is better than {second}",
        "worse": f"{first} is worse than {second}",
        "as good": f"{first} is as good as {second}",
        "too uncertain to tell": f"Between {first} and {second}, it is too uncertain to tell",
    }[pair.conclusion]
    own, against = interval_cells(metric, one.estimate(metric.name), other.estimate(metric.name))
    estimate, low, high = interval_cells(metric, pair.estimate, pair.low, pair.high)
    span = "" if pair.low is None else f" (95% interval {low} to {high})"
    margin = f" A difference of more than {metric_cell(metric, comparison.margin)} would matter."
    return f"{opening}: {metric.label} {own} against {against}, a difference of {estimate}{span}." + (
        "" if pair.conclusion in ("better", "worse") else margin
    )


def _chart(result: Result, one: Outcome, pairs: list[Difference]) -> Chart:
    metric = result.metric
    side = "Right" if metric.direction > 0 else "Left"
    ranges = Series(
        "ranges",
        [pair.estimate for pair in pairs],
        list(range(len(pairs))),
        low=[pair.estimate if pair.low is None else pair.low for pair in pairs],
        high=[pair.estimate if pair.high is None else pair.high for pair in pairs],
    )
    return Chart(
        f"{one.name} against each of the others",
        Axis(f"Difference in {metric.label}", style="share" if metric.is_share else "number"),
        Axis(names=[pair.against for pair in pairs]),
        [Series("guide", [0, 0], [-0.5, len(pairs) - 0.5]), ranges],
        f"{side} of zero, {one.name} is the better. The lines are 95% intervals.",
    )


def differences(result: Result) -> list[Block]:
    comparison, metric = compare(result), result.metric
    between = comparison.between
    if len(between) > _MOST_PAIRS:
        between = [one for one in between if one.against == comparison.best.name]
    order = {outcome.name: -result.merit(outcome) for outcome in (*result.shown, result.baseline, *result.naive)}
    pairs = [
        pair
        for family in (between, comparison.against_naive, comparison.against_baseline)
        for pair in sorted(family, key=lambda one: (order[one.against], order[one.candidate]))
    ]
    rows: list[list[Cell]] = [
        [one.candidate, one.against, *interval_cells(metric, one.estimate, one.low, one.high), one.conclusion]
        for one in pairs
    ]
    header = ["Candidate", "Against", "Difference", "Low", "High", "Verdict"]
    note = f'{_NOTE} "As good" rules out a difference of more than {metric_cell(metric, comparison.margin)}.'
    return [Listing(f"Differences in {metric.label}", header, rows), Text(note, "quiet")] if rows else []
