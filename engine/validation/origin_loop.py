"""Every model's forecasts from every origin, the last of which is the end of the history."""

from dataclasses import dataclass

import numpy as np

from engine.base.progress import Progress, Watcher
from engine.fitting.origin_fits import own_forecast, plain_forecasts, pooled_forecasts
from engine.methods.models.series.adjustment import adjust
from engine.methods.models.series.panel import Panel
from engine.methods.models.series.spread import expected_errors
from engine.methods.splits.splitters import Origins
from engine.planning.plan import Plan
from engine.study.choices import Choice
from engine.validation.cost import forecast_recipes, seconds_to_forecast
from engine.validation.loop import Workload
from engine.validation.runners import Machines, run_batches

_FITS_PER_BATCH = 16
_STAGE = "Backtesting and forecasting"


@dataclass(frozen=True)
class Job:
    series: tuple[int, ...]
    origin: int
    offset: int
    is_pooled: bool


@dataclass(frozen=True, eq=False)
class Made:
    """Each array is indexed by origin, series and distance, and is NaN where no forecast was made."""

    by_model: dict[Choice, np.ndarray]
    expected_errors: np.ndarray


def run_job(work: Workload, job: Job) -> tuple[dict[Choice, np.ndarray], np.ndarray | None]:
    panel = work.dataset.panel
    assert panel is not None
    choices = [recipe.choice for recipe in work.recipes if recipe.model.is_pooled == job.is_pooled]
    if job.is_pooled:
        return {one: pooled_forecasts(panel, job.series, job.offset, one, work.splits.seed) for one in choices}, None
    made, errors = [], []
    for series in job.series:
        adjusted = adjust(panel.past(series, job.offset))
        plain = plain_forecasts(adjusted.past, panel.calendar.season)
        made.append(plain | {choice: own_forecast(adjusted, choice) for choice in choices})
        errors.append(expected_errors(adjusted))
    return {choice: np.array([own[choice] for own in made]) for choice in made[0]}, np.array(errors)


def _jobs(plan: Plan, panel: Panel, origins: Origins, is_pooling: bool) -> list[Job]:
    """The longest first, so that none is left running alone."""
    pooled, own = [], []
    for origin, offset in enumerate([*origins.offsets, 0]):
        series = (
            np.unique(panel.series_of(plan.dataset.rows[origins[origin].test])) if offset else np.arange(len(panel))
        )
        if is_pooling and panel.is_current[series].any():
            pooled.append(Job(tuple(series[panel.is_current[series]].tolist()), origin, offset, True))
        for start in range(0, len(series), _FITS_PER_BATCH):
            own.append(Job(tuple(series[start : start + _FITS_PER_BATCH].tolist()), origin, offset, False))
    return pooled + own


def forecast_from_origins(plan: Plan, machines: Machines, watch: Watcher) -> Made:
    panel, origins, recipes = plan.dataset.panel, plan.splits, forecast_recipes(plan)
    assert panel is not None and isinstance(origins, Origins)
    jobs = _jobs(plan, panel, origins, any(recipe.model.is_pooled for recipe in recipes))
    shape = len(origins) + 1, len(panel), panel.horizon
    found = Made({recipe.choice: np.full(shape, np.nan) for recipe in recipes}, np.full(shape, np.nan))
    watch(Progress(_STAGE, 0, len(jobs)))
    replies = run_batches(run_job, Workload(plan.dataset, origins, recipes), jobs, seconds_to_forecast(plan), machines)
    for done, (by_model, errors) in enumerate(replies):
        place = jobs[done].origin, list(jobs[done].series)
        for choice, forecasts in by_model.items():
            if choice not in found.by_model:
                found.by_model[choice] = np.full(shape, np.nan)
            found.by_model[choice][place] = forecasts
        if errors is not None:
            found.expected_errors[place] = errors
        watch(Progress(_STAGE, done + 1, len(jobs)))
    return found
