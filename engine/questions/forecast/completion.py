"""Checking a forecast's study, and filling in whatever the user left open."""

from dataclasses import replace
from datetime import date
from itertools import chain

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import counted, listed, name_key, quoted
from engine.methods.models.catalogue import MODELS
from engine.methods.models.series.days_off import NO_COUNTRY, checked_country
from engine.methods.models.series.detection import largest_series, likeliest_country
from engine.methods.models.series.origins import history_needed, longest_horizon
from engine.methods.models.series.seasons import find_season
from engine.planning.completion import checked
from engine.planning.dataset import read_target
from engine.planning.defaults import DEFAULT_ENCODERS
from engine.planning.periods import gridded_or_told_why, with_time_and_series
from engine.questions.forecast import COUNTRY, FORECAST, HORIZON, MADE_WITHIN, SEASON
from engine.questions.forecast.choices import asked, gridding_of
from engine.questions.forecast.planning import MOST_LEVELS, make_panel, offsets_of
from engine.questions.forecast.series_table import future_table, series_table
from engine.questions.forecast.task import Forecasts
from engine.study.choices import Choice, Scheme, Sources, Study
from engine.tables.periods.gridding import Gridded
from engine.tables.roles import reason_to_leave_out
from engine.tables.table import Column, Table

_USUAL_HORIZONS = {"day": 28, "working day": 20, "week": 13, "year": 3}
_MANY_ZEROS = 0.3
_FEWEST_POOLED = 80  # Periods, beyond those that the backtests take.


def complete_forecast(table: Table, draft: Study) -> Study:
    """`table` is prepared."""
    target = table.column(draft.target, "target")
    read_target(table, draft, np.flatnonzero(target.present), Forecasts)
    study = replace(draft, target=target.name, task=Forecasts.name, encoders=DEFAULT_ENCODERS, column_encoders=())
    study = _with_columns(table, target, replace(study, log_target=False, min_level=0))
    grid = _gridded(table, study := _with_the_present(table, study))
    study = HORIZON.set(study, _horizon(grid, study))
    study = _with_calendar(table, replace(study, input_sets=(_inputs(table, grid, study),)), offsets_of(table, study))
    # By the size of its errors, the best forecast of a series that is mostly zeros is always zero.
    metric = study.metric or ("rmsse" if np.mean(grid.values == 0) >= _MANY_ZEROS else "mase")
    study = replace(study, metric=metric, models=tuple(dict.fromkeys(study.models)) or _default_models(grid, study))
    for model in (MODELS[one.name] for one in study.models):
        if Forecasts.predicts not in model.estimators and not model.is_constant:
            names = listed(one.name for one in Forecasts.default_models())
            raise UserError(f"{model.label} cannot forecast.", f"The models that can are {names}.", "model")
    return checked(study, Forecasts)


def _with_columns(table: Table, target: Column, study: Study) -> Study:
    scheme = (study := with_time_and_series(table, target, study)).scheme
    return replace(study, scheme=Scheme(FORECAST.name, scheme.folds, time=scheme.time, companion=scheme.companion))


def _gridded(table: Table, study: Study) -> Gridded:
    return gridded_or_told_why(table, study, gridding_of(study))


def _with_the_present(table: Table, study: Study) -> Study:
    """The study notes it if the last period is not yet over, so that its run reads the table alike on a later day."""
    grid, today = _gridded(table, MADE_WITHIN.set(study, None)), (date.today() - date(1970, 1, 1)).total_seconds()
    is_present = grid.calendar.days >= 28 and grid.calendar.ticks(np.array([today]))[0] == grid.last_ticks.max()
    is_noted = table.source.checksum and (is_present or asked(study).made_within == table.source.checksum)
    return MADE_WITHIN.set(study, table.source.checksum if is_noted else None)


def _horizon(grid: Gridded, study: Study) -> int:
    calendar, periods = grid.calendar, int(grid.lengths.max())
    longest, usual = longest_horizon(periods), _USUAL_HORIZONS.get(calendar.unit, max(calendar.season, 3))
    horizon = asked(study).horizon or max(min(usual, periods // 4), 1)
    if horizon > longest:
        has = "the longest series has" if len(grid.lengths) > 1 else "there are only"
        message = f"Forecasting {calendar.counted(horizon)} ahead needs at least "
        message += f"{calendar.counted(history_needed(horizon))} of history, to learn from and to test on, "
        shorter = f", or forecast up to {calendar.counted(longest)} ahead" if longest else ""
        raise UserError(f"{message}and {has} {periods:,}.", f"Add earlier rows{shorter}.", "horizon")
    return horizon


def _with_calendar(table: Table, study: Study, offsets: list[int]) -> Study:
    """With the season and the holidays, found from what precedes the first backtest."""
    own, bare = asked(study), COUNTRY.set(study, None)
    panel = make_panel(table, series_table(table, future_table(table, table, bare), bare), bare)
    if own.season is None and panel.calendar.unit == "period" and not panel.calendar.seasons:
        found = find_season(
            panel.calendar, (panel.past(one, offsets[0]).values for one in largest_series(panel, offsets[0]))
        )
        study = SEASON.set(study, found.length if found else 1)
    country = checked_country(own.country) if own.country else likeliest_country(panel, offsets[0])
    if country != NO_COUNTRY and not panel.calendar.days:
        raise UserError(f'"{own.time}" holds no dates, so it has no holidays.', "Choose no country.", "time")
    words = f"{counted(len(offsets), 'backtest')}, each {counted(own.horizon, 'period')} ahead"
    return COUNTRY.set(replace(study, scheme=replace(study.scheme, folds=len(offsets), words=words)), country)


def _can_be_input(column: Column) -> bool:
    return column.kind == "number" or (column.kind == "category" and column.distinct <= MOST_LEVELS)


def _varies(column: Column) -> bool:
    """A blank counts, as in a column that has a discount or nothing."""
    return not reason_to_leave_out(column) or (column.distinct == 1 and column.missing > 0)


def _inputs(table: Table, grid: Gridded, study: Study) -> tuple[Sources, ...]:
    """By default, the columns that the future file has, or that the table's own rows for the periods to come do."""
    refused = {*map(name_key, (study.target, *study.required_columns)), *study.barred_inputs}
    if study.input_sets:
        if any(sources[1:] for sources in chain(*study.input_sets)):
            raise UserError("A forecast takes no interactions.", setting="features")
        columns = [table.column(name, "features") for name in study.input_columns]
        if unfit := [one.name for one in columns if name_key(one.name) in refused or not _can_be_input(one)]:
            remedy = f"An input is a number or a category of up to {MOST_LEVELS} labels that is known in advance."
            raise UserError(f"{quoted(unfit)} cannot be an input of this forecast.", remedy, "features")
        return tuple((column.name,) for column in columns)
    usable = [one for one in table.columns if name_key(one.name) not in refused and _varies(one)]
    usable = list(filter(_can_be_input, usable))
    if study.scheme.companion and (future := table.companion):
        if not (names := [column.name for column in usable if future.has(column.name)]):
            message = f'"{future.source.name}" has no input that "{table.source.name}" has a history of.'
            raise UserError(message, f"It has {quoted(future.names)}; give the columns the same names.", "features")
        return tuple((name,) for name in names)
    time = grid.spelling.read(table)
    blank = np.flatnonzero(time.present & ~table.column(study.target).present)
    ahead = grid.calendar.ticks(time.values[blank]) - grid.last_ticks.max() if len(blank) else blank
    is_coming = (ahead >= 1) & (ahead <= asked(study).horizon)
    if np.ptp(grid.last_ticks) or len(np.unique(ahead[is_coming])) < asked(study).horizon:
        return ()
    is_past = table.column(study.target).present

    def is_given(column: Column) -> bool:
        """A blank may mean "none", in a column that often has them."""
        is_filled = column.present[blank[is_coming]]
        return bool(is_filled.all() or (is_filled.any() and column.present[is_past].mean() < 0.8))

    return tuple((column.name,) for column in filter(is_given, usable))


def _default_models(grid: Gridded, study: Study) -> tuple[Choice, ...]:
    """The blend needs a calendar or inputs to learn from, and series that end together."""
    is_current = grid.last_ticks == grid.last_ticks.max()
    pools = bool(0 < grid.calendar.days < 7 or study.input_columns) and is_current.mean() >= 0.8
    pools = pools and grid.lengths.sum() >= _FEWEST_POOLED + 3 * asked(study).horizon * len(grid.lengths)
    return tuple(model for model in Forecasts.default_models() if pools or not MODELS[model.name].is_pooled)
