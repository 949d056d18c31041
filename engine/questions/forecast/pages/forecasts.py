"""The pages of a forecast: the forecast itself, its backtests, and its series."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.base.wording import figure, percent
from engine.methods.scoring.metrics import METRICS
from engine.pages.blocks import Axis, Block, Cell, Chart, Listing, Number, Series, Text
from engine.pages.focus import count_cell, metric_axis, metric_cell
from engine.pages.standing.answer import candidates_listing
from engine.questions.forecast.choices import asked
from engine.questions.forecast.outlooks import Grouping, largest_first, span_figures
from engine.questions.forecast.overrides import Planned
from engine.questions.forecast.pages.answer import amount
from engine.questions.forecast.pages.charts import forecast_chart, recent_chart, shown_series, subject
from engine.questions.forecast.result import ForecastFocus, outlook_of
from engine.questions.forecast.spans import Span
from engine.validation.scores import Outcome

_MOST_MARKED = 30


def figure_cells(focus: ForecastFocus, figures: Sequence[float], reach: float) -> list[Cell]:
    unit = focus.unit
    return [
        Number(value, unit.value(value), True)
        if unit.is_fraction
        else Number(value, amount(value, reach))
        if np.isfinite(value)
        else Number(None, "not known")
        for value in figures
    ]


def typed_cell(focus: ForecastFocus, value: float) -> Number:
    """The user's own figure is never rounded."""
    is_share = focus.unit.is_fraction
    return Number(value, f"{value * (100 if is_share else 1):,.12g}{'%' * is_share}", is_share)


def _stretch_listing(
    focus: ForecastFocus, title: str, first: str, spans: Sequence[Span], figures: np.ndarray
) -> Listing:
    """`figures` has the forecast and the ends of its range, for each span."""
    planned, series, rows = Planned(focus), shown_series(focus), list[list[Cell]]()
    reach = float(np.fmin.reduce(figures[:, 2] - figures[:, 0]))
    changeable = [planned.figure(series, span.start, span.stop) for span in spans]
    for span, own, override in zip(spans, figures.tolist(), (one.override for one in changeable)):
        final = planned.over(planned.final, series, span.start, span.stop)
        is_changed = override.value is not None or abs(final - own[0]) > 1e-9 * abs(own[0])
        reason = override.reason if override.value is not None else "Follows from another change" * is_changed
        cells = figure_cells(focus, [*own, final], reach)
        cells[3] = cells[3] if override.value is None else typed_cell(focus, override.value)
        label = span.label + f", with {focus.run.panel.calendar.counted(-span.start)} known" * (span.start < 0)
        rows.append([label, *cells[:3], *[cells[3] if is_changed else "", reason] * bool(planned.in_force)])
    header = [
        first,
        focus.unit.heading("Forecast"),
        "95% low",
        "95% high",
        *["Your figure", "Reason"] * bool(planned.in_force),
    ]
    return Listing(title, header, rows, figures=changeable)


def forecast_listing(focus: ForecastFocus) -> Listing:
    run, panel, series, outlook = focus.run, focus.run.panel, shown_series(focus), outlook_of(focus)
    first = int(panel.next_ticks[series])
    periods = [Span(panel.calendar.label(first + step), step, step + 1) for step in range(panel.horizon)]
    figures = run.figures_of(outlook)[:, series].T
    return _stretch_listing(
        focus, f"The forecast of {subject(focus)}", panel.calendar.unit.capitalize(), periods, figures
    )


def sums_listings(focus: ForecastFocus) -> list[Listing]:
    """One, or none where there is no span."""
    run, spans = focus.run, focus.run.result.spans
    if not spans:
        return []
    figures = span_figures(run, outlook_of(focus))[:, shown_series(focus)].T
    title = f"{'Sums' if run.adds_up_over_time else 'Averages'} over time of {subject(focus)}"
    return [_stretch_listing(focus, title, "Stretch", spans, figures)]


def forecast_page(focus: ForecastFocus) -> list[Block]:
    hint = Text("To put in a figure of your own, double-click its row or type over it.", "quiet")
    return [recent_chart(focus), hint, forecast_listing(focus), *sums_listings(focus)]


def rivals_of(focus: ForecastFocus) -> list[Outcome]:
    """The candidate and the naive forecasts or, where it is one of those, the best model."""
    first = focus.run.result.leading if focus.outcome in focus.run.result.naive else focus.outcome
    return [first, *reversed(focus.run.result.naive)]


def backtests_page(focus: ForecastFocus, with_history: bool = True) -> list[Block]:
    result, panel = focus.run.result, focus.run.panel
    metric = METRICS["mae"] if panel.own == 1 and result.metric.power == 1 else result.metric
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


def share_cell(value: float) -> Number:
    return Number(float(value) if np.isfinite(value) else None, percent(value, 1), is_share=True)


def series_listing(focus: ForecastFocus) -> Listing:
    """The largest first."""
    run, result, outlook = focus.run, focus.run.result, outlook_of(focus)
    grouping, rival = Grouping.by_series(run), result.best_naive
    own, naive, mae, metric = grouping.scores(focus.outcome), grouping.scores(rival), METRICS["mae"], result.metric
    means, held = run.by_series(outlook.predicted).mean(axis=1), grouping.means(outlook.held)
    sizes = grouping.means(np.abs(result.actual))
    shares, names, rows = own["mae"] / np.where(sizes > 0, sizes, np.nan), run.names, list[list[Cell]]()

    for at in largest_first(run):
        errors = metric_cell(mae, own["mae"][at]), share_cell(shares[at]), metric_cell(mae, naive["mae"][at])
        about = names[at], count_cell(int(run.panel.lengths[at])), Number(float(means[at]), figure(means[at]))
        rows.append([*about, *errors, metric_cell(metric, own[metric.name][at]), share_cell(held[at])])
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
