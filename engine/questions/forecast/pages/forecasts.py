"""The pages of a forecast: the forecast itself, its backtests, and its series."""

from dataclasses import replace

import numpy as np

from engine.base.wording import figure, percent, shortened
from engine.methods.models.series.panel import Panel
from engine.methods.scoring.metrics import METRICS
from engine.pages.blocks import Axis, Block, Cell, Chart, Listing, Number, Series, Text
from engine.pages.focus import axis_along, count_cell, metric_axis, metric_cell
from engine.pages.standing.answer import candidates_listing
from engine.questions.forecast.choices import asked
from engine.questions.forecast.outlooks import Grouping, largest_first, series_names
from engine.questions.forecast.pages.answer import amount
from engine.questions.forecast.result import ForecastFocus, outlook_of
from engine.tables.table import SECONDS_PER_DAY
from engine.validation.scores import Outcome

MOST_POINTS = 3_000
_MOST_MARKED = 30


def shown_series(focus: ForecastFocus) -> int:
    """The one that was asked for, or else the largest."""
    return int(largest_first(focus.run)[0]) if focus.series is None else focus.series


def subject(focus: ForecastFocus) -> str:
    (name,) = series_names(focus.run, [shown_series(focus)])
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
    panel, result = focus.run.panel, focus.run.result
    is_own, x, y = panel.series_of(result.rows) == series, list[float](), list[float]()
    limit = len(panel.values)
    for split in reversed(range(result.splits)):
        cases = np.flatnonzero(is_own & (result.first_split == split) & (result.rows >= first_row))
        if len(cases) and result.rows[cases].max() < limit:
            limit, times = int(result.rows[cases].min()), positions(panel, result.rows[cases])
            x, y = [*times, times[-1], *x], [*focus.outcome.predictions[cases].tolist(), np.nan, *y]
    return Series("points" if panel.horizon == 1 else "curve", x, y, "Past tests", colour=1)


def forecast_chart(focus: ForecastFocus, periods: int) -> Chart:
    """With this many periods of history."""
    panel, series, outlook = focus.run.panel, shown_series(focus), outlook_of(focus)
    end = int(panel.starts[series] + panel.lengths[series])
    past, own = np.arange(max(end - min(periods, MOST_POINTS), panel.starts[series]), end), _own(panel, series)
    low, high = outlook.low[own].tolist(), outlook.high[own].tolist()
    times = positions(panel, end + np.arange(panel.horizon))
    forecast = Series(
        "curve" if panel.horizon > 3 else "line", times, outlook.predicted[own].tolist(), "Forecast", low, high
    )
    lines = [Series("trace", positions(panel, past), panel.values[past].tolist(), "History", colour=-1)]
    lines += [line for line in [_backtest_line(focus, series, int(past[0]))] if line.x]
    caption = "The band is the 95% range."
    if focus.presentation.row_level:
        caption += " Each past test was forecast only from what came before it."
    shown = [*lines, forecast] if focus.presentation.row_level else [forecast]
    title = subject(focus) if len(panel) > 1 else "History and forecast"
    return Chart(title, time_axis(focus), value_axis(focus), shown, caption, is_wide=True)


def _own(panel: Panel, series: int) -> slice:
    return slice(series * panel.horizon, (series + 1) * panel.horizon)


def forecast_listing(focus: ForecastFocus) -> Listing:
    panel, series, outlook = focus.run.panel, shown_series(focus), outlook_of(focus)
    own, first = _own(panel, series), int(panel.first_ticks[series] + panel.lengths[series])
    reach, rows = float((outlook.high - outlook.predicted)[own][0]), list[list[Cell]]()
    for step, values in enumerate(
        np.column_stack([outlook.predicted[own], outlook.low[own], outlook.high[own]]).tolist()
    ):
        rows.append([panel.calendar.label(first + step), *(Number(value, amount(value, reach)) for value in values)])
    header = [panel.calendar.unit.capitalize(), focus.unit.heading("Forecast"), "95% low", "95% high"]
    return Listing(f"The forecast of {subject(focus)}", header, rows)


def recent_chart(focus: ForecastFocus) -> Chart:
    panel = focus.run.panel
    return forecast_chart(focus, max(4 * panel.horizon, 3 * panel.calendar.season, 30))


def forecast_page(focus: ForecastFocus) -> list[Block]:
    return [recent_chart(focus), forecast_listing(focus)]


def rivals_of(focus: ForecastFocus) -> list[Outcome]:
    """The candidate and the naive forecasts or, where it is one of those, the best model."""
    first = focus.run.result.leading if focus.outcome in focus.run.result.naive else focus.outcome
    return [first, *reversed(focus.run.result.naive)]


def backtests_page(focus: ForecastFocus, with_history: bool = True) -> list[Block]:
    result, panel = focus.run.result, focus.run.panel
    metric = METRICS["mae"] if len(panel) == 1 and result.metric.power == 1 else result.metric
    ahead, by_origin, steps = [], [], list(range(1, panel.horizon + 1))
    for colour, outcome in zip((0, 2, 3), rivals_of(focus)):
        errors, folds = Grouping.by_distance(focus.run).scores(outcome)[metric.name], outcome.scores[metric.name].folds
        ahead.append(
            Series(
                "line" if len(steps) <= _MOST_MARKED else "curve", steps, errors.tolist(), outcome.name, colour=colour
            )
        )
        assert folds is not None
        by_origin.append(Series("points", list(range(1, len(folds) + 1)), folds.tolist(), outcome.name, colour=colour))
    distance = Axis(f"{panel.calendar.unit.capitalize()}s ahead", style="count", limits=(0.5, panel.horizon + 0.5))
    origins = Axis("Backtest, the earliest first", style="count", limits=(0.5, result.splits + 0.5))
    blocks: list[Block] = [Chart("Error by distance ahead", distance, metric_axis(metric, focus.unit), ahead)] * (
        panel.horizon > 1
    )
    blocks += [
        Chart("Error in each backtest", origins, metric_axis(metric, focus.unit), by_origin),
        candidates_listing(result, focus.naming, "recommended"),
    ]
    if with_history and focus.presentation.row_level:
        before_end = (panel.starts + panel.lengths)[panel.series_of(result.rows)] - result.rows
        chart = forecast_chart(focus, int(before_end.max()) + panel.horizon)
        blocks.append(replace(chart, title=f"Every backtest of {subject(focus)}"))
    return blocks


def series_listing(focus: ForecastFocus) -> Listing:
    """The largest first."""
    run, result, outlook = focus.run, focus.run.result, outlook_of(focus)
    grouping, rival = Grouping.by_series(run), result.best_naive
    own, naive, mae, metric = grouping.scores(focus.outcome), grouping.scores(rival), METRICS["mae"], result.metric
    means, held = outlook.predicted.reshape(len(run.panel), -1).mean(axis=1), grouping.means(outlook.held)
    sizes = grouping.means(np.abs(result.actual))
    shares, names, rows = own["mae"] / np.where(sizes > 0, sizes, np.nan), series_names(run), list[list[Cell]]()

    def share(value: float) -> Number:
        return Number(float(value) if np.isfinite(value) else None, percent(value, 1), is_share=True)

    for at in largest_first(run):
        errors = metric_cell(mae, own["mae"][at]), share(shares[at]), metric_cell(mae, naive["mae"][at])
        about = names[at], count_cell(int(run.panel.lengths[at])), Number(float(means[at]), figure(means[at]))
        rows.append([*about, *errors, metric_cell(metric, own[metric.name][at]), share(held[at])])
    columns = {
        ", ".join(map(focus.called, asked(result.study).series)): "The series.",
        "History": f"How many {run.panel.calendar.unit}s it has.",
        "Mean forecast": "Over the periods to come.",
        "Average error": "In the backtests (MAE).",
        "Error in %": "That error as a share of the mean value.",
        "Naive error": f'The average error of "{rival.name}".',
        f"{metric.label} ": metric.advice,
        "Ranges held": "The share of its backtested values that lay in their 95% ranges.",
    }
    return Listing(
        "", [name.strip() for name in columns], rows, list(columns.values()), keys=largest_first(run).tolist()
    )


def series_page(focus: ForecastFocus) -> list[Block]:
    hint = Text("Click a heading to sort by it, or double-click a series to see its forecast.", "quiet")
    return [hint, series_listing(focus)]
