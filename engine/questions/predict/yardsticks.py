"""The forecasts that need no model: the last known value, and the last known season.

They see only a split's training rows, so they look exactly as far ahead as the candidates do.
"""

from dataclasses import replace

import numpy as np

from engine.methods.models.catalogue import LAST, SEASONAL
from engine.methods.models.naive import AS_BEFORE, last_known
from engine.methods.models.series.seasons import find_season
from engine.planning.plan import Plan
from engine.planning.recipes import Recipe
from engine.planning.series import crossed
from engine.study.choices import Candidate
from engine.study.history import History
from engine.tables.periods.calendars import Season
from engine.tables.periods.spacing import asked_calendar, find_calendar
from engine.tables.periods.spellings import spelling_of
from engine.tables.table import SECONDS_PER_DAY, Column
from engine.validation.loop import Attempt
from engine.validation.reduction import Reduction
from engine.validation.scores import Horizon, Outcome, Scores

_LATEST_PERIODS = 5_000  # In which a season is looked for.


def with_naive(plan: Plan, scores: Scores) -> Scores:
    """Also with the furthest that a tested row lay beyond its training rows."""
    dataset, time_rank = plan.dataset, plan.dataset.time_rank
    if time_rank is None:
        return scores
    lines, column = dataset.task.perfect(dataset.target.rates), plan.table.column(plan.study.scheme.time or "")

    def predictions(*groupings: np.ndarray) -> list[np.ndarray]:
        seen = lines, dataset.target.sizes_or_ones, time_rank
        return [dataset.target.totals(last_known(*seen, split, groupings), split.test) for split in plan.splits]

    if (history := plan.study.history) and (same := _as_before(plan, history, scores.part_of_row)):
        return replace(scores, naive=(same,), horizon=Horizon(history.ahead * float(SECONDS_PER_DAY), True))
    series, parts = crossed(plan.subject_columns(), dataset.rows), scores.part_of_row
    outcomes = [_outcome(plan, Candidate(LAST.name, "Last known value", LAST), last := predictions(series), parts)]
    if found := _season(plan, spelling_of(plan.table, column.name).read(plan.table)):
        season, ticks = found
        seasonal = predictions(
            series, np.unique(series * season.length + ticks % season.length, return_inverse=True)[1]
        )
        if not all(map(np.array_equal, last, seasonal)):  # Or no split had seen a whole season.
            outcomes.append(
                _outcome(plan, Candidate(SEASONAL.name, f"Last known {season.name}", SEASONAL), seasonal, parts)
            )
    times = column.values[dataset.rows]
    furthest = max(times[split.test].max() - times[split.train].max() for split in plan.splits)
    return replace(scores, naive=tuple(outcomes), horizon=Horizon(float(furthest), column.kind == "date"))


def _as_before(plan: Plan, history: History, parts: np.ndarray) -> Outcome | None:
    """Each customer does as in the period before, if the target is one of a history's own outcomes."""
    dataset, figure = plan.dataset, history.outcome(plan.study.target)
    if not figure or (figure.measured != "any ahead" and not dataset.task.has_units):
        return None
    before = plan.table.column(history.one_period_back(figure)).values[dataset.rows]
    lines = dataset.task.perfect((before > 0).astype(int) if figure.measured == "any ahead" else before)
    candidate = Candidate(LAST.name, f"{AS_BEFORE} {history.period}", LAST)
    return _outcome(plan, candidate, [lines[split.test] for split in plan.splits], parts)


def _season(plan: Plan, column: Column) -> tuple[Season, np.ndarray] | None:
    """With each row's period. Moments that follow no calendar are taken by the hour."""
    times, train = column.values[plan.dataset.rows], plan.splits[0].train
    calendar = find_calendar(column, times, np.zeros(len(times), int))
    if not (calendar := calendar or (asked_calendar("hour", times) if column.kind == "date" else None)):
        return None
    ticks = calendar.ticks(times)
    known, places = np.unique(ticks[train], return_inverse=True)
    means = np.bincount(places, plan.dataset.encoder_lines[0][train]) / np.bincount(places)
    history = np.interp(np.arange(max(known[0], known[-1] - _LATEST_PERIODS), known[-1] + 1), known, means)
    return (season, ticks) if (season := find_season(calendar, [history])) else None


def _outcome(plan: Plan, candidate: Candidate, predictions: list[np.ndarray], parts: np.ndarray) -> Outcome:
    reduction = Reduction(plan, candidate, Recipe(candidate.model), parts)
    for split, predicted in zip(plan.splits, predictions):
        reduction.add(Attempt([predicted]), split.test, np.zeros(len(predicted), int), np.ones(len(predicted), bool))
    return reduction.finish()
