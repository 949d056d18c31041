"""A forecast as tables to save."""

from dataclasses import replace

import numpy as np

from engine.base.errors import UserError
from engine.explain.predictions import decimals_of, held_out_table, output_column
from engine.questions.forecast.choices import asked
from engine.questions.forecast.outlooks import span_figures
from engine.questions.forecast.override_files import OVERRIDE, REASON
from engine.questions.forecast.overrides import Planned
from engine.questions.forecast.result import ForecastFocus, ForecastRun, outlook_of
from engine.tables.table import Column, Table, computed_column


def _texts(name: str, texts: list[str]) -> Column:
    return computed_column(name, np.array([text or None for text in texts], object))


def _figures(run: ForecastRun, lines: dict[str, np.ndarray]) -> list[Column]:
    decimals = decimals_of(run.result.actual)
    return [output_column(name, line.ravel(), run.result.is_duration, decimals) for name, line in lines.items()]


def _keys(run: ForecastRun, count: int, times: int) -> list[Column]:
    """For the first so many series, each so many times. Beside totals, the labels are text."""
    names, series = asked(run.result.study).series, np.repeat(np.arange(count), times)
    if count == run.panel.own:
        return [run.table.column(name).take(run.panel.starts[series]) for name in names]
    return [_texts(name, list(labels)).take(series) for name, labels in zip(names, zip(*run.labels))]


def _table(run: ForecastRun, named: list[Column], added: list[Column]) -> Table:
    rows = np.arange(len(added[0].values)) + 1
    return replace(run.table, columns=tuple(named), sheet_rows=rows, places=None).with_columns(added)


def _by_period(focus: ForecastFocus, count: int) -> Table:
    run, panel, outlook = focus.run, focus.run.panel, outlook_of(focus)
    ticks = (panel.next_ticks[:count, None] + np.arange(panel.horizon)).ravel()
    times = run.grid.spelling.written(panel.calendar.times(ticks), are_dates=bool(panel.calendar.days))
    lines = {"predicted": outlook.predicted, "predicted_low": outlook.low, "predicted_high": outlook.high}
    figures = _figures(run, {name: line[: len(ticks)] for name, line in lines.items()})
    return _table(run, [*times, *_keys(run, count, panel.horizon)], figures)


def _saved_series(run: ForecastRun) -> int:
    return len(run.panel) if asked(run.result.study).totals else run.panel.own


def _typed(planned: Planned, count: int, horizon: int) -> tuple[np.ndarray, list[str]]:
    """The figure and the reason that were given for each single period."""
    values, reasons = np.full((count, horizon), np.nan), np.full((count, horizon), "", object)
    for one in (one for one in planned.in_force if one.series < count and one.stop - one.start == 1):
        values[one.series, one.start], reasons[one.series, one.start] = one.value, one.override.reason
    return values, reasons.ravel().tolist()


def forecast_table(focus: ForecastFocus) -> Table:
    table = _by_period(focus, count := _saved_series(focus.run))
    if focus.presentation.overrides is None:
        return table
    planned = Planned(focus)
    reasons = _texts(REASON, _typed(planned, count, focus.run.panel.horizon)[1])
    return table.with_columns([*_figures(focus.run, {"final": planned.final[:count]}), reasons])


def plan_table(focus: ForecastFocus) -> Table:
    """It can be read back."""
    run, count = focus.run, len(focus.run.panel)
    values, reasons = _typed(Planned(focus), count, run.panel.horizon)
    return _by_period(focus, count).with_columns([*_figures(run, {OVERRIDE: values}), _texts(REASON, reasons)])


def across_table(focus: ForecastFocus) -> Table:
    """With the user's changes."""
    run, panel, count = focus.run, focus.run.panel, _saved_series(focus.run)
    firsts, final = panel.next_ticks[:count], Planned(focus).final
    ticks = np.unique(firsts[:, None] + np.arange(panel.horizon))
    lines = np.full((count, len(ticks)), np.nan)
    lines[np.arange(count)[:, None], np.searchsorted(ticks, firsts)[:, None] + np.arange(panel.horizon)] = final[:count]
    return _table(
        run, _keys(run, count, 1), _figures(run, dict(zip(map(panel.calendar.label, ticks.tolist()), lines.T)))
    )


def sums_table(focus: ForecastFocus) -> Table:
    run, spans, count = focus.run, focus.run.result.spans, len(focus.run.panel)
    if not spans:
        raise UserError("This forecast has no sums over time.", "Run it for more than one period.")
    planned, (predicted, low, high) = Planned(focus), span_figures(focus.run, outlook_of(focus))
    lines = {"predicted": predicted, "predicted_low": low, "predicted_high": high}
    if focus.presentation.overrides is not None:
        lines["final"] = np.array(
            [[planned.over(planned.final, at, one.start, one.stop) for one in spans] for at in range(count)]
        )
    about = [_texts("period", [one.label for one in spans] * count)]
    about.append(_texts("figure", ["sum" if run.adds_up_over_time else "mean"] * count * len(spans)))
    return _table(run, _keys(run, count, len(spans)), [*about, *_figures(run, lines)])


def backtests_table(focus: ForecastFocus) -> Table:
    result = focus.run.result
    return held_out_table(focus.run, backtest=result.first_split + 1, ahead=result.backtests.steps)
