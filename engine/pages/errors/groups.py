"""How the cut-off treats the groups of one column."""

from dataclasses import astuple

from engine.base.wording import percent, percents, shortened
from engine.explain.fairness import Group, compare_groups
from engine.findings.uncertainty.intervals import Interval
from engine.methods.scoring.sums import guesses
from engine.pages.blocks import Axis, Block, Cell, Chart, Listing, Number, Text
from engine.pages.focus import Focus, count_cell, spanned

_MOST_LISTED, _MOST_CHARTED = 200, 15
_NOTE = (
    "Recall is the share of a group's real cases that are flagged, and false alarms the share of its other rows that "
    "are. The 95% intervals take the rows as independent; among many groups, a few will stand out by luck."
)


def groups_of(focus: Focus) -> list[Group]:
    """Those of the column in focus, if there is one."""
    if not focus.column or not focus.run.table.has(focus.column):
        return []
    result, column = focus.result, focus.run.table.column(focus.column)
    is_flagged = guesses(focus.predicted, result.positive, focus.decision.threshold) == result.positive
    groups = compare_groups(*focus.slots(column.name), result.held_out(focus.outcome), is_flagged, focus.fewest_rows)
    if column.is_ordered:
        return sorted(groups, key=lambda group: column.rank_of(group.label))
    return groups if column.levels is None else sorted(groups, key=lambda group: -group.rows)


def groups_page(focus: Focus) -> list[Block]:
    if not (groups := groups_of(focus)):
        return []
    rows: list[list[Cell]] = []
    for group in groups[:_MOST_LISTED]:
        rates = group.flag_rate, group.recall, group.false_alarm_rate
        rows.append([group.label, count_cell(group.rows), *(cell for rate in rates for cell in _cells(rate))])
    name = focus.called(focus.column or "")
    header = [name, "Rows", "Flagged", "Interval", "Recall", "Interval", "False alarms", "Interval"]
    rest = f" These are the {_MOST_LISTED} largest of {len(groups):,} groups." if len(groups) > len(rows) else ""
    charts = (
        _chart("Flagged", {group.label: group.flag_rate for group in groups[:_MOST_CHARTED]}),
        _chart("Recall", {group.label: group.recall for group in groups[:_MOST_CHARTED]}),
    )
    return [Listing(f"The cut-off by {name}", header, rows), *charts, Text(_NOTE + rest, "quiet")]


def _cells(rate: Interval) -> list[Cell]:
    span = "" if rate.estimate is None else " to ".join(percents(rate.low, rate.high))
    return [Number(rate.estimate, percent(rate.estimate, 1), is_share=True), span]


def _chart(title: str, rates: dict[str, Interval]) -> Chart:
    rates = {label: rate for label, rate in rates.items() if rate.estimate is not None}
    ranges = spanned("ranges", list(map(astuple, rates.values())))
    return Chart(
        f"{title}, with 95% intervals",
        Axis(style="share"),
        Axis(names=[shortened(name, 24) for name in rates]),
        [ranges],
    )
