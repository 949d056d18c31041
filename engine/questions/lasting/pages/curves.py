"""How many remain as time passes, group by group, and whether the chances came true."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.base.wording import percent, shortened
from engine.methods.lifetimes import FEWEST_WATCHED
from engine.methods.scoring.metrics import METRICS
from engine.pages.blocks import Axis, Block, Cell, Chart, Listing, Number, Series, Text
from engine.pages.focus import Focus, count_cell, spanned
from engine.pages.why.card import with_span
from engine.pages.why.outlook import time_axis
from engine.questions.lasting.curves import Curve, Share, by_column, by_risk, lasting_of, telling_columns, whole_curve
from engine.tables.table import Table, computed_column

_MOST_STEPS = 80
_CUT = f"A curve stops where fewer than {FEWEST_WATCHED} of its rows are left in sight."


def _times(curve: Curve) -> np.ndarray:
    """Those at which it is drawn."""
    table = curve.table
    times = table.times[(table.ended > 0) & (table.times <= table.reach)]
    return np.union1d(
        times if len(times) <= _MOST_STEPS else np.linspace(0, table.reach, _MOST_STEPS), [0, table.reach]
    )


def _series(curve: Curve, colour: int, has_band: bool) -> Series:
    times = _times(curve)
    lines = [1 - line for line in (curve.table.ended_by(times), *curve.table.limits_by(times))]
    if len(times) < _MOST_STEPS:  # Few enough to show as steps.
        times, lines = np.repeat(times, 2)[1:], [np.repeat(line, 2)[:-1] for line in lines]
    remaining, high, low = (line.tolist() for line in lines)
    series = Series("curve", times.tolist(), remaining, shortened(curve.name, 24), colour=colour)
    return replace(series, low=low, high=high) if has_band else series


def _chart(focus: Focus, title: str, curves: Sequence[Curve], caption: str) -> Chart:
    lasting = lasting_of(focus.result)
    series = [_series(curve, colour, len(curves) <= 3) for colour, curve in enumerate(curves)]
    horizon = Series("guide", [lasting.within] * 2, [0, 1])
    y = Axis("Share that have not yet ended", style="share", limits=(0, 1.02))
    return Chart(title, time_axis(lasting), y, [horizon, *series], caption)


def _by_risk(focus: Focus) -> list[Curve]:
    parts = by_risk(focus.result, focus.outcome)[1]
    return [whole_curve(focus.result), *parts[-1:], *parts[:1]]


def risk_chart(focus: Focus) -> Chart:
    curves = _by_risk(focus)
    rated = "Rows were rated while hidden from the model. " * (len(curves) > 1)
    caption = f"What really happened. {rated}The bands are 95% intervals, and the dashed line is the horizon."
    return _chart(focus, "How many remain", curves, caption)


def _share_cell(found: Share | None) -> Cell:
    return Number(found.share, percent(found.share), True) if found else Number(None, "not reached")


def _limits(found: Share | None) -> str:
    return f"{percent(found.low)} to {percent(found.high)}" if found else ""


def _listing(focus: Focus, heading: str, curves: Sequence[Curve]) -> Listing:
    lasting, rows = lasting_of(focus.result), list[list[Cell]]()
    reach = whole_curve(focus.result).table.reach
    marks = [time for time in lasting.within * np.array([0.5, 1, 2]) if time <= reach]
    for curve in curves:
        found, median = curve.share_by(lasting.within), curve.table.median
        half = Number(median, "not reached" if median is None else lasting.length(median))
        left = (count_cell(int(np.count_nonzero(curve.table.times[curve.table.places] >= time))) for time in marks)
        rows.append([curve.name, count_cell(curve.rows), _share_cell(found), _limits(found), half, *left])
    header = [heading, "Rows", f"Ended by {lasting.length(lasting.within)}", "95% interval", "Half ended by"]
    tips = ["", "", "Allowing for those that went out of sight.", "", "The median, where the rows reach it."]
    header += [f"Left at {lasting.length(time)}" for time in marks]
    return Listing("", header, rows, [*tips, *["Rows that had not ended, and were still in sight."] * len(marks)])


def curves_page(focus: Focus) -> list[Block]:
    blocks: list[Block] = []
    for name in telling_columns(focus):
        if len(curves := by_column(focus, name)) > 1:
            called, caption = focus.called(name), f"What really happened, with nothing held equal. {_CUT}"
            blocks += [_chart(focus, f"How many remain, by {called}", curves, caption), _listing(focus, called, curves)]
        else:
            blocks.append(Text(f'"{focus.called(name)}" has no two groups of {FEWEST_WATCHED} rows or more.', "quiet"))
    return (
        blocks
        if focus.column
        else [
            *blocks,
            risk_chart(focus),
            replace(_listing(focus, "Group", _by_risk(focus)), title="As the model rated them"),
        ]
    )


def curves_table(focus: Focus) -> Table:
    curves = [("", curve) for curve in _by_risk(focus)]
    curves += [(name, curve) for name in telling_columns(focus) for curve in by_column(focus, name)]
    parts: list[list[np.ndarray]] = []
    for name, curve in curves:
        times, table = _times(curve), curve.table
        high, low = (1 - limit for limit in table.limits_by(times))
        labels = (np.full(len(times), text or None, object) for text in (name, curve.name))
        left = curve.rows - np.sort(table.times[table.places]).searchsorted(times)
        parts.append([*labels, times, 1 - table.ended_by(times), low, high, left])
    names = "column", "group", "time", "share_remaining", "low", "high", "rows_left"
    columns = tuple(computed_column(name, np.concatenate(lines)) for name, lines in zip(names, zip(*parts)))
    return focus.run.table.summed_up_as(columns)


def calibration_page(focus: Focus) -> list[Block]:
    result, lasting = focus.result, lasting_of(focus.result)
    part, curves = by_risk(result, focus.outcome)
    known = [(curve, found) for curve in reversed(curves) if (found := curve.share_by(lasting.within))]
    if not known:
        return [Text(f"{focus.outcome.name} does not tell enough rows apart for its chances to be checked.")]
    inside = sum(found.low <= curve.predicted <= found.high for curve, found in known)
    words = f"The rows are sorted by their {result.task.chance_words}. In {inside} of the {len(known)} groups, the "
    words += "average chance is within the 95% interval of what happened."
    if (slope := result.interval(focus.outcome, "calibration")).estimate is not None:
        words += f" The calibration slope is {with_span(METRICS['calibration'].show, slope)}, where 1 is right."
    happened = replace(spanned("ranges", [(one.share, one.low, one.high) for _, one in known]), label="What happened")
    predicted = [curve.predicted for curve, _ in known]
    chart = Chart(
        "Predicted, and what happened",
        Axis(focus.naming.in_text(f"Share {lasting.ending}"), style="share"),
        Axis(names=[curve.name for curve, _ in known]),
        [happened, Series("ranges", predicted, happened.y, "Predicted", predicted, predicted, colour=1)],
        "The lines are 95% intervals.",
    )
    rows: list[list[Cell]] = [
        [
            curve.name,
            count_cell(curve.rows),
            Number(curve.predicted, percent(curve.predicted), True),
            _share_cell(found),
            _limits(found),
        ]
        for curve, found in known
    ]
    listing = Listing("", [part.capitalize(), "Rows", "Predicted", "Happened", "95% interval"], rows)
    return [Text(focus.naming.in_text(words)), chart, listing]
