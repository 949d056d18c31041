"""For a number: the lift chart, and actual against expected by any column."""

from dataclasses import astuple

import numpy as np

from engine.base.wording import figure, percent, shortened
from engine.explain.expectations import Expectation, bands_by_prediction, expectations
from engine.findings.uncertainty.intervals import Interval
from engine.pages.blocks import Axis, Block, Cell, Chart, Listing, Number, Series, Text
from engine.pages.focus import Focus, count_cell, in_slots, spanned
from engine.pages.slots import in_listed_order

_MOST_LISTED, _MOST_CHARTED = 200, 12
_ROWS_IN_A_BAND = 5


def lift_chart(focus: Focus) -> list[Chart]:
    if (count := min(len(focus.actual) // _ROWS_IN_A_BAND, 10)) < 3 or focus.outcome.is_constant:
        return []
    slots = bands_by_prediction(focus.result, focus.outcome, count)
    bands = [band for band in expectations(focus.result, focus.outcome, slots) if band.rows >= focus.fewest_rows]
    if len(bands) < 2:
        return []
    x, study = [band.slot + 1 for band in bands], focus.result.study
    actual = Series("line", x, [band.actual for band in bands], "Actual")
    expected = Series("line", x, [band.expected for band in bands], "Predicted", colour=1)
    measure = "exposure" if study.exposure else "weight" if study.weight else "size"
    caption = f"Held-out rows in {count} bands of about equal {measure}. "
    caption += "A steep line tells rows apart; lines that lie together can be taken at face value."
    axes = (
        Axis("Band, from the lowest prediction to the highest", style="count"),
        Axis("Rate" if study.exposure else focus.unit.heading(f"Average {focus.target}")),
    )
    return [Chart("Lift", *axes, [actual, expected], caption, in_slots(slots + 1, count + 1))]


def expectations_by(focus: Focus, name: str, most: int = _MOST_LISTED) -> dict[str, Expectation]:
    """The largest groups of that column, by their labels."""
    return _grouped(focus, name, most)[1]


def _grouped(focus: Focus, name: str, most: int) -> tuple[np.ndarray, dict[str, Expectation]]:
    column = focus.run.table.column(name)
    slots, labels = focus.slots(name)
    groups = [one for one in expectations(focus.result, focus.outcome, slots) if one.rows >= focus.fewest_rows]
    largest = {one.slot: one for one in sorted(groups, key=lambda one: -one.size)[:most]}
    return slots, {labels[slot]: largest[slot] for slot in in_listed_order(column, list(largest))}


def is_by_ratio(focus: Focus) -> bool:
    return bool(focus.result.actual.min() >= 0)


def _gap(focus: Focus, group: Expectation) -> Interval:
    return group.ratio if is_by_ratio(focus) else group.difference


def expectations_listing(focus: Focus, name: str, most: int = _MOST_LISTED) -> Listing:
    rows, is_ratio, has_sizes = list[list[Cell]](), is_by_ratio(focus), focus.result.exposure is not None
    show = percent if is_ratio else figure
    for label, group in (groups := expectations_by(focus, name, most)).items():
        gap, amounts = _gap(focus, group), (*[group.size] * has_sizes, group.actual, group.expected)
        span = "" if gap.low is None else f"{show(gap.low)} to {show(gap.high)}"
        figures = (Number(amount, figure(amount, 4)) for amount in amounts)
        rows.append([label, count_cell(group.rows), *figures, Number(gap.estimate, show(gap.estimate), is_ratio), span])
    sign = "/" if is_ratio else "minus"
    name = focus.called(name)
    header = [name, "Rows", *["Exposure"] * has_sizes, "Actual", "Expected", f"Actual {sign} expected", "95% interval"]
    is_cut = len(groups) == most and sum(group.rows for group in groups.values()) < len(focus.actual)
    largest = f": its {most} largest groups" * is_cut
    return Listing(f"Actual against expected {focus.measure_words}, by {name}{largest}", header, rows)


def expectations_chart(focus: Focus, name: str) -> list[Chart]:
    slots, groups = _grouped(focus, name, _MOST_CHARTED)
    if not (shown := {label: one for label, one in groups.items() if _gap(focus, one).estimate is not None}):
        return []
    position, is_ratio = np.full(slots.max() + 1, -1), is_by_ratio(focus)
    position[[one.slot for one in shown.values()]] = np.arange(len(shown))
    ranges = spanned("ranges", [astuple(_gap(focus, one)) for one in shown.values()])
    chart = Chart(
        f"Actual against expected, by {focus.called(name)}",
        Axis("Actual as a share of expected", style="share") if is_ratio else Axis("Actual minus expected"),
        Axis(names=[f"{shortened(label, 24)} ({one.rows:,})" for label, one in shown.items()]),
        [Series("guide", [int(is_ratio)] * 2, [-0.5, len(shown) - 0.5]), ranges],
        "Right of the dashed line, predictions run low. The lines are 95% intervals; rows are in brackets.",
        rows_y=in_slots(position[slots], len(shown)),
    )
    return [chart]


def expectations_page(focus: Focus, name: str) -> list[Block]:
    listing = expectations_listing(focus, name, _MOST_LISTED if focus.column else _MOST_CHARTED)
    note = Text("Among many groups, a few will stand out by luck.", "quiet")
    return [*expectations_chart(focus, name), listing, note] if listing.rows else []
