"""The forecasts that need no model: the last known value, and the last known season.

They see only a split's training rows, so they look exactly as far ahead as the candidates do.
"""

from dataclasses import dataclass

import numpy as np

from engine.base.wording import name_words
from engine.methods.models.catalogue import LAST, SEASONAL
from engine.methods.scoring.sums import ratio, sum_by
from engine.methods.splits.schemes import is_assessment
from engine.planning.plan import Plan
from engine.planning.recipes import Recipe
from engine.planning.series import crossed
from engine.study.choices import Candidate
from engine.tables.periods.calendars import NAMED_SEASONS, USUAL_SEASONS
from engine.tables.table import SECONDS_PER_DAY, Column
from engine.validation.loop import Attempt
from engine.validation.reduction import Reduction
from engine.validation.scores import Horizon, Outcome


@dataclass(frozen=True)
class _Season:
    name: str
    phase: np.ndarray  # Each row's place in it.


def score_naive(plan: Plan, parts: np.ndarray) -> tuple[Outcome, ...]:
    dataset = plan.dataset
    if dataset.time_rank is None or is_assessment(plan.study):
        return ()
    series = crossed(plan.subject_columns(), dataset.rows)
    last = _predictions(plan, [np.zeros_like(series), series])
    outcomes = [_outcome(plan, Candidate(LAST.name, "Last known value", LAST), last, parts)]
    if season := _find_season(plan):
        phases = np.unique(series * (int(season.phase.max()) + 1) + season.phase, return_inverse=True)[1]
        seasonal = _predictions(plan, [np.zeros_like(series), series, phases])
        if not all(map(np.array_equal, last, seasonal)):  # Or no split had seen a whole season.
            candidate = Candidate(SEASONAL.name, f"Last known {season.name}", SEASONAL)
            outcomes.append(_outcome(plan, candidate, seasonal, parts))
    return tuple(outcomes)


def horizon_of(plan: Plan) -> Horizon | None:
    """The furthest that a tested row lay beyond its training rows."""
    if plan.dataset.time_rank is None or is_assessment(plan.study):
        return None
    column = _time_column(plan)
    times = column.values[plan.dataset.rows]
    furthest = max(times[split.test].max() - times[split.train].max() for split in plan.splits)
    return Horizon(float(furthest), column.kind == "date")


def _time_column(plan: Plan) -> Column:
    return plan.table.column(plan.study.scheme.time or "")


def _predictions(plan: Plan, groupings: list[np.ndarray]) -> list[np.ndarray]:
    """For each split, the latest mean of each tested row's group, in the last grouping that training has met it in."""
    dataset, time_rank = plan.dataset, plan.dataset.time_rank
    assert time_rank is not None
    perfect, found = dataset.task.perfect(dataset.target.rates), []
    sizes = dataset.target.sizes_or_ones
    for split in plan.splits:
        predicted = np.zeros_like(perfect[split.test])
        for groups in groupings:
            size, trained, tested = int(groups.max()) + 1, groups[split.train], groups[split.test]
            latest = np.full(size, -1)
            np.maximum.at(latest, trained, time_rank[split.train])
            rows = split.train[time_rank[split.train] == latest[trained]]
            counts = np.bincount(groups[rows], sizes[rows], size)
            means = ratio(sum_by(groups[rows], perfect[rows].T * sizes[rows], size), counts).T
            is_met = counts[tested] > 0
            predicted[is_met] = means[tested[is_met]]
        found.append(dataset.target.totals(predicted, split.test))
    return found


def _outcome(plan: Plan, candidate: Candidate, predictions: list[np.ndarray], parts: np.ndarray) -> Outcome:
    reduction = Reduction(plan, candidate, Recipe(candidate.model), parts)
    for split, predicted in zip(plan.splits, predictions):
        reduction.add(Attempt([predicted]), split.test, np.zeros(len(predicted), int), np.ones(len(predicted), bool))
    return reduction.finish()


def _find_season(plan: Plan) -> _Season | None:
    column = _time_column(plan)
    times = column.values[plan.dataset.rows]
    step = float(np.median(np.diff(np.unique(times))))
    if column.kind == "date":
        return _season_of_dates(times, step / SECONDS_PER_DAY)
    ticks, words = np.round((times - times.min()) / step).astype(np.int64), name_words(column.name)
    if "year" in words:
        return None
    if named := next((NAMED_SEASONS[word] for word in words if word in NAMED_SEASONS and step == 1), None):
        return _Season(named.name, ticks % named.length)
    train = plan.splits[0].train
    length = _likeliest_length(ticks[train], plan.dataset.encoder_lines[0][train])
    return _Season(f"{length} periods", ticks % length) if length else None


def _season_of_dates(seconds: np.ndarray, days_apart: float) -> _Season | None:
    days = (seconds // SECONDS_PER_DAY).astype(np.int64)
    if days_apart < 0.9:
        step = round(days_apart * SECONDS_PER_DAY)
        is_regular = 0 < step < 3600 and np.mean(np.abs(np.diff(np.unique(seconds)) - step) <= step / 10) >= 0.5
        if not is_regular:
            return _Season("day", (seconds % SECONDS_PER_DAY // 3600).astype(np.int64))
        ticks = np.round((seconds - seconds.min()) % SECONDS_PER_DAY / step).astype(np.int64)
        return _Season("day", ticks % round(SECONDS_PER_DAY / step))
    if days_apart < 6:
        return _Season("week", days % 7)
    if days_apart < 27:
        return _Season("year", days // 7 % 52)
    if days_apart < 300:
        return _Season("year", days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) % 12)
    return None


def _likeliest_length(ticks: np.ndarray, values: np.ndarray) -> int | None:
    """The usual length of a season at which values change least, if they change less than from step to step."""
    known, tick_of_row = np.unique(ticks, return_inverse=True)
    means = np.bincount(tick_of_row, values) / np.bincount(tick_of_row)
    changes = {}
    for lag in (1, *USUAL_SEASONS):
        _, later, earlier = np.intersect1d(known, known + lag, assume_unique=True, return_indices=True)
        if len(later) >= lag:
            changes[lag] = np.abs(means[later] - means[earlier]).mean()
    best = min(changes, key=changes.__getitem__, default=1)
    return best if best > 1 else None
