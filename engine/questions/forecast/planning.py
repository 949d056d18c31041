"""A forecast's series as a Panel, and its backtests as a Dataset with a row for each tested period of each."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from engine.base.errors import UserError
from engine.methods.models.series.days_off import NO_COUNTRY, holidays_by_period
from engine.methods.models.series.origins import backtest_offsets, fewest_to_learn_from
from engine.methods.models.series.panel import Panel
from engine.methods.models.series.totals import Totals, added_up, no_totals
from engine.methods.splits.splitters import Listed
from engine.methods.tasks import Target
from engine.planning.dataset import Dataset
from engine.planning.plan import Plan
from engine.planning.recipes import list_candidates
from engine.questions.forecast.choices import asked, grid_of
from engine.questions.forecast.series_names import labels_of, totals_for
from engine.questions.forecast.series_table import future_table, series_table
from engine.questions.forecast.task import Forecasts
from engine.study.choices import Study
from engine.tables.periods.amounts import ceiling_of
from engine.tables.periods.calendars import Season
from engine.tables.periods.gridding import Gridded
from engine.tables.periods.marks import Mark, read_mark
from engine.tables.table import Table

MOST_LEVELS = 24  # Of an input that is a category.
BLANK = "(blank)"


@dataclass(frozen=True)
class ForecastPlan(Plan):
    """Each split is a backtest, which learns from its series up to a number of periods before their ends."""

    panel: Panel
    offsets: list[int]


def make_panel(prepared: Table, table: Table, study: Study) -> Panel:
    """`table` is the series table."""
    grid, own = grid_of(prepared, study), asked(study)
    calendar, horizon = grid.calendar, own.horizon
    if own.season:
        calendar = replace(calendar, seasons=(Season("season", own.season),) * (own.season > 1))
    lines, names, is_known = [], [], table.column(study.target).present
    for column in map(table.column, study.input_columns):
        if column.levels is None:
            lines.append(column.values)
            names.append((column.name, ""))
            if (is_known & ~column.present).any():
                lines.append(~column.present)
                names.append((column.name, BLANK))
        else:  # The commonest label is what the others are set against.
            codes, counts = np.unique(column.values[column.present | is_known], return_counts=True)
            for code in np.delete(codes, counts.argmax()):
                lines.append(column.values == code)
                names.append((column.name, column.labels[code] if code >= 0 else BLANK))
    ticks = int(grid.first_ticks.min()), int(grid.last_ticks.max()) + horizon
    panel = Panel(
        calendar=calendar,
        horizon=horizon,
        first_ticks=grid.first_ticks,
        lengths=grid.lengths,
        values=table.column(study.target).values,
        inputs=np.array(lines, float).reshape(len(lines), len(table)).T,
        input_names=names,
        holidays=holidays_by_period(own.country or NO_COUNTRY, calendar, *ticks),
        totals=no_totals(len(grid.lengths)),
        is_real=np.zeros(len(table), bool),
        is_ignored=np.zeros(len(table), bool),
        ceiling=ceiling_of(prepared.column(study.target)) or np.inf,
    )
    panel = _with_totals(panel, totals_for(prepared, grid, own, prepared.column(study.target)))
    labels = labels_of(table, panel, own.series) if own.real or own.ignore else []
    is_real, is_ignored = (_marked(panel, labels, marks_of(grid, texts)) for texts in (own.real, own.ignore))
    return replace(panel, is_real=is_real, is_ignored=is_ignored)


def marks_of(grid: Gridded, texts: Iterable[str]) -> list[Mark]:
    return [read_mark(text, grid.calendar, grid.spelling) for text in texts]


def _marked(panel: Panel, labels: list[tuple[str, ...]], marks: list[Mark]) -> np.ndarray:
    """A mark for a total is for its series too."""
    is_marked = np.zeros(len(panel.values), bool)
    for mark in marks:
        named = [series for series, own in enumerate(labels) if mark.is_for(", ".join(own))]
        for series in {*named, *(member for one in named for member in panel.members(one).tolist())}:
            span = np.clip([mark.first, mark.last + 1] - panel.first_ticks[series], 0, panel.lengths[series])
            is_marked[slice(*span + panel.starts[series])] = True
    return is_marked


def _with_totals(panel: Panel, totals: Totals) -> Panel:
    """A total's inputs are the means of its series'."""
    values, inputs, lengths = [panel.values], [panel.inputs], list(panel.lengths)
    for members in map(totals.members, range(len(totals))):
        history = added_up([panel.history(series) for series in members])
        sums, counts = np.zeros((2, len(history) + panel.horizon, panel.inputs.shape[1]))
        for series in members if panel.input_names else ():
            lines = panel.inputs[panel.starts[series] :][: panel.lengths[series] + panel.horizon]
            sums[-len(lines) :] += np.nan_to_num(lines)
            counts[-len(lines) :] += ~np.isnan(lines)
        values.append(np.append(history, np.full(panel.horizon, np.nan)))
        inputs.append(sums / np.where(counts, counts, np.nan))
        lengths.append(len(history))
    return replace(
        panel,
        first_ticks=np.append(panel.first_ticks, panel.next_tick - np.array(lengths[len(panel) :], int)),
        lengths=np.array(lengths),
        values=np.concatenate(values),
        inputs=np.concatenate(inputs),
        totals=totals,
    )


def offsets_of(prepared: Table, study: Study) -> list[int]:
    grid, own = grid_of(prepared, study), asked(study)
    seasons = [season.length for season in grid.calendar.seasons]
    return backtest_offsets(grid.lengths, own.horizon or 1, seasons, study.scheme.folds)


def _scales(history: np.ndarray, season: int) -> tuple[float, float]:
    """Of the changes over a season or, failing any, over one period."""
    for lag in (season, 1):
        changes = history[lag:] - history[:-lag]
        if (changes := changes[~np.isnan(changes)]).any():
            return float(np.abs(changes).mean()), float(np.sqrt(np.mean(changes**2)))
    return 0.0, 0.0


def plan_backtests(original: Table, prepared: Table, study: Study) -> ForecastPlan:
    table = series_table(prepared, future_table(original, prepared, study), study)
    panel = make_panel(prepared, table, study)
    known_before, horizon = np.cumsum(np.append(0, ~np.isnan(panel.values))), panel.horizon
    starts, rows, scales, offsets = panel.starts[: panel.own], [], [], []
    for offset in offsets_of(prepared, study):
        origins = starts + np.maximum(panel.lengths[: panel.own] - offset, 0)
        tested = np.flatnonzero(known_before[origins] - known_before[starts] >= fewest_to_learn_from(horizon))
        cases = (origins[tested, None] + np.arange(horizon)).ravel()
        if (is_known := ~np.isnan(panel.values[cases])).any():
            own = [_scales(panel.history(series, offset), panel.calendar.season) for series in tested.tolist()]
            scales.append(np.repeat(own, horizon, axis=0)[is_known])
            rows.append(cases[is_known])
            offsets.append(offset)
    if not rows:
        message = f'Too few of the periods have a "{study.target}" to test a forecast on.'
        raise UserError(message, "Shorten the horizon, or say that the gaps are zeros (--gaps zero).", "horizon")
    cases, ends = np.concatenate(rows), np.cumsum([len(own) for own in rows])
    sides = [(np.empty(0, int), test) for test in np.split(np.arange(len(cases)), ends[:-1])]
    target = Target(panel.values[cases], Forecasts(), scales=np.concatenate(scales).T)
    dataset = Dataset(rows=cases, own=len(cases), target=target)
    splits = Listed(len(cases), study.seed, sides, len(sides))
    return ForecastPlan(original, prepared, table, study, dataset, splits, list_candidates(study), panel, offsets)
