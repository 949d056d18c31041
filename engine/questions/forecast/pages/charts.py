"""The chart of one series or total: its history, its shocks, its backtests and its forecast."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from engine.base.wording import shortened
from engine.methods.models.series.panel import Panel
from engine.pages.blocks import Axis, Chart, Kind, Reply, Series, Stretches
from engine.pages.focus import axis_along
from engine.questions.forecast import IGNORE, REAL
from engine.questions.forecast.outlooks import SeriesTests, largest_first
from engine.questions.forecast.overrides import Planned
from engine.questions.forecast.planning import marks_of
from engine.questions.forecast.result import ForecastFocus, outlook_of
from engine.tables.periods.marks import OF, THROUGH, Mark
from engine.tables.table import SECONDS_PER_DAY

MOST_POINTS = 3_000
_ASIDE, _LASTING, _REAL = "Set aside", "Lasting change", "Taken as real"
_COLOURS = {_ASIDE: 3, _LASTING: 2, _REAL: 5}


def shown_series(focus: ForecastFocus) -> int:
    """The one that was asked for, or else the whole, or else the largest."""
    if focus.series is not None:
        return focus.series
    return int(largest_first(focus.run)[0]) if focus.run.panel.whole is None else focus.run.panel.whole


def subject(focus: ForecastFocus) -> str:
    name = focus.run.names[shown_series(focus)]
    return f"{shortened(focus.target, 24)}: {name}" if name else focus.target


def positions(panel: Panel, rows: np.ndarray) -> list[float]:
    """Along the axis of time."""
    return (panel.calendar.times(panel.ticks_of(rows)) / (SECONDS_PER_DAY if panel.calendar.days else 1)).tolist()


def time_axis(focus: ForecastFocus) -> Axis:
    calendar, name = focus.run.panel.calendar, focus.run.result.study.scheme.time or ""
    return Axis(style="date") if calendar.days else Axis(focus.called(name), style="year")


def value_axis(focus: ForecastFocus) -> Axis:
    style = axis_along(focus.run.table.column(focus.run.result.study.target))[0].style
    return Axis(focus.unit.heading(focus.target), style="number" if style == "year" else style)


def _backtest_line(focus: ForecastFocus, series: int, first_row: int) -> Series:
    """From the latest back, those that do not overlap. A blank parts each from the next."""
    panel, tested, x, y = (
        focus.run.panel,
        SeriesTests.of(focus.run, focus.outcome, series),
        list[float](),
        list[float](),
    )
    limit = len(panel.values)
    for origin in reversed(range(focus.result.splits)):
        cases = np.flatnonzero((tested.origins == origin) & (tested.rows >= first_row))
        if len(cases) and tested.rows[cases].max() < limit:
            limit, times = int(tested.rows[cases].min()), positions(panel, tested.rows[cases])
            x, y = [*times, times[-1], *x], [*tested.predicted[cases].tolist(), np.nan, *y]
    return Series("points" if panel.horizon == 1 else "curve", x, y, "Past tests", colour=1)


def _whose(focus: ForecastFocus, series: int) -> str:
    """What a mark calls the series. One for the whole is for them all."""
    return "" if series == focus.run.panel.own else focus.run.names[series]


def _marks(focus: ForecastFocus, series: int) -> Iterator[tuple[str, range, list[Reply]]]:
    """Each with its kind, its ticks, and what the user can say of it."""
    run, panel = focus.run, focus.run.panel
    first, name = int(panel.first_ticks[series]), _whose(focus, series)
    for shock in (one.shock for one in run.result.shocks if one.series == series):
        whole = Mark(first + shock.start, first + shock.stop - 1, name)
        stretch = Mark(whole.first, int(panel.next_ticks[series]) - 1, name) if shock.kind == "shift" else whole
        real = Reply("This was real: learn from it as it is", REAL.name, whole.text(panel.calendar))
        ignored = Reply("Ignore this stretch", IGNORE.name, stretch.text(panel.calendar))
        if shock.kind in ("shift", "launch", "end"):
            tick = whole.last + 1 if shock.kind == "launch" else whole.first
            yield _LASTING, range(tick, tick + 1), [real, ignored][: 1 if shock.kind == "launch" else 2]
        else:
            yield _ASIDE, range(whole.first, whole.last + 1), [real, ignored]
    for option, kind in ((IGNORE, _ASIDE), (REAL, _REAL)):
        texts = option.of(run.result.study) or ()
        for text, mark in zip(texts, marks_of(run.grid, texts)):
            owners = (one for one, own in enumerate(run.names) if mark.is_for(own))
            if any(series == one or series in panel.members(one) for one in owners):
                yield kind, range(mark.first, mark.last + 1), [Reply("Take back my answer", option.name, text, True)]


def _mark_points(focus: ForecastFocus, series: int, shown: np.ndarray) -> list[Series]:
    panel, by_kind = focus.run.panel, defaultdict[str, dict[int, list[Reply]]](dict)
    ticks = panel.ticks_of(shown)
    for kind, own, replies in _marks(focus, series):
        by_kind[kind] |= dict.fromkeys(shown[(ticks >= own.start) & (ticks < own.stop)].tolist(), replies)
    return [
        Series(
            "points",
            positions(panel, np.array([*points])),
            panel.values[[*points]].tolist(),
            kind,
            colour=_COLOURS[kind],
            replies=list(points.values()),
        )
        for kind, points in by_kind.items()
        if points
    ]


def _coming_lines(focus: ForecastFocus, series: int, times: list[float]) -> list[Series]:
    run, outlook = focus.run, outlook_of(focus)
    kind: Kind = "curve" if run.panel.horizon > 3 else "line"
    predicted, low, high = run.figures_of(outlook)[:, series]
    lines = [Series(kind, times, predicted.tolist(), "Forecast", low.tolist(), high.tolist())]
    final = Planned(focus).final[series] if focus.presentation.overrides else predicted
    if (is_changed := ~np.isclose(final, predicted, 1e-9, 0)).any():
        changed = np.compress(is_changed, times).tolist(), final[is_changed].tolist()
        lines.append(Series("points", *changed, "Your figure", colour=4))
    return lines


def forecast_chart(focus: ForecastFocus, periods: int) -> Chart:
    """With this many periods of history."""
    panel, series = focus.run.panel, shown_series(focus)
    end = int(panel.starts[series] + panel.lengths[series])
    past = np.arange(max(end - min(periods, MOST_POINTS), panel.starts[series]), end)
    lines = _coming_lines(focus, series, positions(panel, end + np.arange(panel.horizon)))
    title, caption = subject(focus) if len(panel) > 1 else "History and forecast", "The band is the 95% range."
    stretches = None
    if focus.presentation.row_level:
        history = Series("trace", positions(panel, past), panel.values[past].tolist(), "History", colour=-1)
        tests = [line for line in [_backtest_line(focus, series, int(past[0]))] if line.x]
        lines = [history, *tests, *lines, *_mark_points(focus, series, past)]
        caption += " Each past test was forecast only from what came before it."
        ignored = Reply("Ignore this stretch: {}", IGNORE.name, OF + name if (name := _whose(focus, series)) else "")
        stretches = Stretches(
            history.x, list(map(panel.calendar.label, panel.ticks_of(past).tolist())), THROUGH, ignored
        )
    return Chart(title, time_axis(focus), value_axis(focus), lines, caption, is_wide=True, stretches=stretches)


def recent_chart(focus: ForecastFocus) -> Chart:
    panel = focus.run.panel
    return forecast_chart(focus, max(4 * panel.horizon, 3 * panel.calendar.season, 30))
