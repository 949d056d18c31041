"""A forecast's series as a Panel, and its backtests as a Dataset with a row for each tested period of each."""

from dataclasses import replace

import numpy as np

from engine.base.errors import UserError
from engine.methods.models.series.days_off import NO_COUNTRY, holidays_by_period
from engine.methods.models.series.origins import backtest_offsets, fewest_to_learn_from
from engine.methods.models.series.panel import Panel
from engine.methods.splits.splitters import Origins
from engine.methods.tasks import Forecasts, Target
from engine.planning.dataset import Dataset
from engine.study.choices import Study
from engine.tables.periods.calendars import Season
from engine.tables.periods.gridding import gridded
from engine.tables.table import Table

MOST_LEVELS = 24  # Of an input that is a category.


def make_panel(prepared: Table, table: Table, study: Study) -> Panel:
    """`table` is the series table."""
    grid, scheme = gridded(prepared, study), study.scheme
    calendar, horizon = grid.calendar, scheme.horizon or 0
    if scheme.season:
        calendar = replace(calendar, seasons=(Season("season", scheme.season),) * (scheme.season > 1))
    lines, names = [], []
    for column in map(table.column, study.input_columns):
        if column.levels is None:
            lines.append(column.values)
            names.append((column.name, ""))
        else:  # The commonest label is what the others are set against.
            codes, counts = np.unique(column.values[column.present], return_counts=True)
            for code in np.delete(codes, counts.argmax()):
                lines.append(column.values == code)
                names.append((column.name, column.labels[code]))
    ticks = int(grid.first_ticks.min()), int(grid.last_ticks.max()) + horizon
    return Panel(
        calendar=calendar,
        horizon=horizon,
        first_ticks=grid.first_ticks,
        lengths=grid.lengths,
        values=table.column(study.target).values,
        inputs=np.array(lines, float).reshape(len(lines), len(table)).T,
        input_names=names,
        holidays=holidays_by_period(scheme.country or NO_COUNTRY, calendar, *ticks),
    )


def offsets_of(prepared: Table, study: Study) -> list[int]:
    grid, scheme = gridded(prepared, study), study.scheme
    seasons = [season.length for season in grid.calendar.seasons]
    return backtest_offsets(grid.lengths, scheme.horizon or 1, seasons, scheme.folds)


def _scales(history: np.ndarray, season: int) -> tuple[float, float]:
    """Of the changes over a season or, failing any, over one period."""
    for lag in (season, 1):
        changes = history[lag:] - history[:-lag]
        if (changes := changes[~np.isnan(changes)]).any():
            return float(np.abs(changes).mean()), float(np.sqrt(np.mean(changes**2)))
    return 0.0, 0.0


def make_backtests(prepared: Table, table: Table, study: Study) -> tuple[Dataset, Origins]:
    panel = make_panel(prepared, table, study)
    known_before, horizon = np.cumsum(np.append(0, ~np.isnan(panel.values))), panel.horizon
    rows, scales, offsets = [], [], []
    for offset in offsets_of(prepared, study):
        origins = panel.starts + np.maximum(panel.lengths - offset, 0)
        tested = np.flatnonzero(known_before[origins] - known_before[panel.starts] >= fewest_to_learn_from(horizon))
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
    dataset = Dataset(
        rows=cases,
        own=len(cases),
        target=Target(panel.values[cases], Forecasts(), scales=np.concatenate(scales).T),
        columns={},
        inputs={sources: [] for sources in study.input_sets[0]},
        values={},
        given={},
        groups=None,
        time_rank=None,
        min_level=0,
        panel=panel,
    )
    return dataset, Origins(len(cases), study.seed, sides, len(sides), offsets)
