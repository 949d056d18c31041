"""Finding the columns that date a table's rows, and those that name its series."""

from dataclasses import replace
from itertools import chain

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import quoted
from engine.methods.options import COMBINE, PART_OF_YEAR, PERIOD, SERIES
from engine.planning.series import series_columns
from engine.planning.timeline import time_columns
from engine.study.choices import Study
from engine.tables.periods.gridding import SUM_THEM, Gridded, Gridding, RepeatedTimes, gridded
from engine.tables.periods.spellings import Spelling, spelling_of
from engine.tables.periods.year_parts import part_of_year, with_part
from engine.tables.steps.unpivots import dated_columns
from engine.tables.table import Column, Table


def with_time_and_series(table: Table, target: Column, study: Study) -> Study:
    """Spelt as in the table, and found if they were left open."""
    spelling = _spelling(table, target, study)
    time, study = table.column(spelling.name), PART_OF_YEAR.set(study, "".join(spelling.names[1:]) or None)
    series = _found_series(table, target, spelling) if SERIES.of(study) is None else SERIES.of(study)
    series = tuple(dict.fromkeys(table.column(name, "time").name for name in series))
    if len(set(names := (target.name, *spelling.names, *series))) < len(names):
        raise UserError("The column to forecast, the time and the series must be different columns.", setting="time")
    study = COMBINE.set(study, COMBINE.of(study) or ("sum" if PERIOD.of(study) else None))
    return SERIES.set(replace(study, scheme=replace(study.scheme, time=time.name)), series)


def gridded_or_told_why(table: Table, study: Study, asked: Gridding) -> Gridded:
    """Where the rows of one time differ, the refusal names the column that tells them apart."""
    try:
        return gridded(table, study.target, asked)
    except RepeatedTimes as error:
        target = table.column(study.target)
        if not (found := _found_series(table, target, _spelling(table, target, study))):
            raise
        remedy = f'The table has a row for each {quoted(found)}: choose that under "Series" '
        remedy += f'(--series "{",".join(found)}"). {SUM_THEM}'
        raise UserError(error.message, remedy, "time") from error


def _found_series(table: Table, target: Column, spelling: Spelling) -> tuple[str, ...]:
    time = spelling.read(table)
    if not len(rows := np.flatnonzero(target.present & time.present)):
        return ()
    ranks = np.unique(time.values[rows], return_inverse=True)[1]
    others = replace(table, columns=tuple(one for one in table.columns if one.name not in spelling.names))
    return tuple(column.name for column in series_columns(others, rows, ranks, target.name))


def _if_across(table: Table) -> str:
    if not (names := dated_columns(table)):
        return ""
    return f'The periods are columns here: turn them into rows on the Data tab (--unpivot "{names[0]}:{names[-1]}").'


def _found_time(table: Table, target: Column) -> str:
    others = [column for column in table.columns if column is not target]
    coded = (one for one in others if one.missing < len(table) and type(spelling_of(table, one.name)) is not Spelling)
    years = (one for one in others if one.is_year and part_of_year(table, one, others))
    dates = (one for one in table.columns if one.kind == "date")
    if not (found := next(chain(time_columns(table, target.name), dates, years, coded), None)):
        message = "A forecast needs a column of dates or periods."
        raise UserError(message, _if_across(table) or "Choose one (--time).", "time")
    return found.name


def _spelling(table: Table, target: Column, study: Study) -> Spelling:
    name, part = study.scheme.time or _found_time(table, target), PART_OF_YEAR.of(study)
    if not table.has(name) and "," in name:
        name, part = name.rsplit(",", 1)
    time = table.column(name, "time")
    if not part and not (COMBINE.of(study) or PERIOD.of(study)) and time.distinct <= len(table) / 2:
        others = [
            one for one in table.columns if one not in (time, target) and one.name not in (SERIES.of(study) or ())
        ]
        part = (found := part_of_year(table, time, others)) and found.name
    spelling = with_part(table, spelling_of(table, time.name), part)
    if spelling.read(table).levels is not None:
        message = f'"{time.name}" holds neither dates nor numbers, so it has no order in time.'
        raise UserError(message, _if_across(table) or " ".join(time.notes[-1:]), "time")
    return spelling
