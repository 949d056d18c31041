"""From a table to the series that got a change, and to those that did not."""

from dataclasses import dataclass, replace

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import counted, name_key, quoted
from engine.methods.models.series.panel import filled
from engine.methods.models.series.seasons import find_season
from engine.methods.options import COMBINE, GAPS, PART_OF_YEAR, PERIOD, SERIES
from engine.methods.splits.splitters import Listed
from engine.methods.tasks import Numbers, Target
from engine.planning.dataset import Dataset
from engine.planning.defaults import DEFAULT_ENCODERS
from engine.planning.periods import gridded_or_told_why, with_time_and_series
from engine.planning.plan import Plan
from engine.questions.effect import LAUNCH_EFFECT, SINCE, TREATED_SERIES, UNTIL
from engine.questions.effect.launch.counterfactual import MODEL, Case
from engine.questions.effect.launch.placebos import FEWEST_BEFORE, FEWEST_PEERS, Schedule
from engine.questions.effect.values import places_named
from engine.study.choices import Candidate, Scheme, Study
from engine.tables.groups import group_numbers
from engine.tables.periods.gridding import Gridded, Gridding, series_name
from engine.tables.periods.marks import ticks_named
from engine.tables.table import Table

_LEAST_KNOWN = 0.8  # The share of the periods that an untreated series must have.


@dataclass(frozen=True)
class LaunchPlan(Plan):
    grid: Gridded
    case: Case  # The mean of the treated series.
    start: int  # The first period with the change, among the case's.
    treated: list[str]
    peers: list[str]
    peer_inputs: np.ndarray
    too_short: list[str]  # Untreated series that lack too many of the periods.
    schedule: Schedule

    @property
    def after(self) -> int:
        return len(self.case.line) - self.start


def complete_launch(table: Table, draft: Study) -> Study:
    target = table.column(draft.target, "target")
    if target.kind != "number":
        remedy = "To follow how many rows there are, first summarise them by period, with a count."
        raise UserError(f'"{target.name}" holds no numbers, so it is no series.', remedy, "target")
    study = with_time_and_series(table, target, replace(draft, target=target.name))
    scheme = Scheme(LAUNCH_EFFECT.name, time=study.scheme.time, words="trying the same where nothing happened")
    refused = {*map(name_key, (study.target, *study.required_columns)), *study.barred_inputs}
    inputs = [table.column(name, "features") for name in study.input_columns]
    if unfit := [one.name for one in inputs if name_key(one.name) in refused or one.kind != "number"]:
        remedy = "An input is a number that the change cannot have moved, such as the weather or another product."
        raise UserError(f"{quoted(unfit)} cannot be an input here.", remedy, "features")
    sets = (tuple((one.name,) for one in inputs),)
    return replace(study, task=Numbers.name, metric="mae", scheme=scheme, encoders=DEFAULT_ENCODERS, input_sets=sets)


def _grid(table: Table, study: Study) -> Gridded:
    """A last period that fell with the change must not pass for an unfinished one."""
    asked = Gridding(
        study.scheme.time or "",
        SERIES.of(study),
        dict(study.roles).get(PART_OF_YEAR.name, ()),
        period=PERIOD.of(study),
        combine=COMBINE.of(study),
        gaps=GAPS.of(study),
        real=tuple(filter(None, [SINCE.of(study)])),
    )
    return gridded_or_told_why(table, study, asked)


def series_names(table: Table, study: Study, grid: Gridded) -> list[str]:
    keys = list(map(table.column, SERIES.of(study)))
    return [series_name(keys, int(row)) for row in grid.key_rows]


def plan_launch(original: Table, table: Table, study: Study) -> LaunchPlan:
    grid, asked = _grid(table, study), TREATED_SERIES.of(study)
    names = series_names(table, study, grid)
    if asked and not SERIES.of(study):
        raise UserError("The table is one series, so there are none to choose among.", "Name their column (--series).")
    treated = places_named(asked, names, "There is no series", "time") if asked else list(range(len(names)))
    first, start, last = _ticks(table, study, grid, treated)
    lines = np.full((len(names), last - first + 1), np.nan)
    series, ticks = grid.series_and_ticks()
    places = ticks - first
    is_inside = (places >= 0) & (places < lines.shape[1])
    lines[series[is_inside], places[is_inside]] = grid.values[is_inside]

    is_known, others = ~np.isnan(lines), np.setdiff1d(np.arange(len(names)), treated)
    shares = np.minimum(is_known[:, : start - first].mean(axis=1), is_known[:, start - first :].mean(axis=1))
    peers, line = others[shares[others] >= _LEAST_KNOWN], lines[treated].mean(axis=0)
    calendar, inputs = grid.calendar, _inputs(table, study, grid, first, lines.shape[1])
    _require_enough(study, grid, line, start - first, len(peers))
    if season := not calendar.seasons and find_season(calendar, [filled(line[: start - first], season=1)]):
        calendar = replace(calendar, seasons=(season,))
    peer_lines = np.reshape([filled(one, season=1) for one in lines[peers]], (len(peers), len(line)))
    known = np.flatnonzero(~np.isnan(line[: start - first]))
    return LaunchPlan(
        *(original, table, table, study),
        Dataset(rows=known, own=len(known), target=Target(line[known], Numbers()), time_rank=np.arange(len(known))),
        Listed(len(known), study.seed, [(np.arange(len(known)),) * 2]),
        [Candidate("1", "The forecast", MODEL, inputs=study.input_sets[0])],
        grid,
        Case(calendar, first, line, inputs[treated].mean(axis=0), peer_lines),
        start - first,
        [names[at] for at in treated],
        [names[at] for at in peers],
        inputs[peers],
        [names[at] for at in np.setdiff1d(others, peers)],
        Schedule.of(start - first, last - start + 1, calendar.season),
    )


def _ticks(table: Table, study: Study, grid: Gridded, treated: list[int]) -> tuple[int, int, int]:
    """The first that all the treated series have, that of the change, and the last."""
    calendar, order = grid.calendar, table.column(study.scheme.time or "").habits.date_order
    first, last = int(grid.first_ticks[treated].max()), int(grid.last_ticks[treated].min())
    span = f"It runs from {calendar.label(first)} to {calendar.label(last)}."
    if not (since := SINCE.of(study)):
        raise UserError("The date that it started on has not been given (--since).", span, "time")
    start = ticks_named(since, calendar, grid.spelling, order)[0]
    if not first < start <= last:
        side = "from" if start > last else "before"
        raise UserError(f'"{study.target}" has no {calendar.unit} {side} {calendar.label(start)}.', span, "time")
    if (until := UNTIL.of(study)) and (
        last := min(last, ticks_named(until, calendar, grid.spelling, order)[1])
    ) < start:
        raise UserError(f'"{until}" is before the change began.', "Choose a later end.", "time")
    return first, start, last


def _require_enough(study: Study, grid: Gridded, line: np.ndarray, start: int, peers: int) -> None:
    calendar, before = grid.calendar, int(np.count_nonzero(~np.isnan(line[:start])))
    if np.isnan(line[start:]).all() or np.isnan(line[0]):
        where = "at their start" if np.isnan(line[0]) else "since the change"
        raise UserError(f'Not all of the treated series have a "{study.target}" {where}.', "Fill it in.", "time")
    if before < FEWEST_BEFORE and peers < FEWEST_PEERS:
        message = f"With {calendar.counted(before)} before the change, there is no telling what would have happened."
        remedy = f"It takes {calendar.counted(FEWEST_BEFORE)}, or {counted(FEWEST_PEERS, 'series', 'series')} that "
        raise UserError(message, f"{remedy}did not get it (--series and --treated).", "time")


def _inputs(table: Table, study: Study, grid: Gridded, first: int, periods: int) -> np.ndarray:
    """By series, input and period. A period with several rows has their mean."""
    found = np.full((len(grid.key_rows), len(study.input_columns), periods), np.nan)
    if not study.input_columns:
        return found
    groups, time = (
        group_numbers([table.column(name).values for name in SERIES.of(study)], len(table))[0],
        grid.spelling.read(table),
    )
    numbers, rows = np.full(len(table), -1), np.flatnonzero(time.present)
    numbers[groups[grid.key_rows]] = np.arange(len(grid.key_rows))
    series, places = numbers[groups[rows]], grid.calendar.ticks(time.values[rows]) - first
    for at, column in enumerate(map(table.column, study.input_columns)):
        is_used = (series >= 0) & (places >= 0) & (places < periods) & column.present[rows]
        cells, size = (series * periods + places)[is_used], len(grid.key_rows) * periods
        counts = np.bincount(cells, minlength=size)
        sums = np.bincount(cells, column.values[rows][is_used], size)
        found[:, at] = (sums / np.where(counts, counts, np.nan)).reshape(-1, periods)
    return found
