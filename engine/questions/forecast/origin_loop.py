"""Every model's forecasts from every origin, the last of which is the end of the history."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.base.progress import Progress, Watcher
from engine.fitting.origin_fits import own_forecast, plain_forecasts, pooled_forecasts
from engine.methods.models.catalogue import MODELS
from engine.methods.models.series.adjustment import adjust
from engine.methods.models.series.panel import Panel, Shock
from engine.methods.models.series.shocks import repaired
from engine.methods.models.series.spread import expected_errors
from engine.planning.recipes import Recipe
from engine.questions.forecast.planning import ForecastPlan
from engine.study.choices import Choice
from engine.validation.loop import Workload
from engine.validation.runners import Machines, run_batches

_FITS_PER_BATCH = 16
_STAGE = "Backtesting and forecasting"


@dataclass(frozen=True, kw_only=True)
class _Work(Workload):
    panel: Panel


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
    noise: np.ndarray  # It has no distance. See `expected_errors`.
    shocks: list[dict[int, tuple[Shock, ...]]]  # As they looked from each origin, by series.


@dataclass(frozen=True, eq=False)
class _Own:
    """What is found of one series at one origin, beside its forecasts."""

    expected_errors: np.ndarray
    noise: float
    shocks: tuple[Shock, ...]


def forecast_recipes(plan: ForecastPlan) -> tuple[Recipe, ...]:
    """Of the models that a forecast must fit, each once: a combination's members, and not itself."""
    choices = (one for model in plan.study.models for one in map(Choice, MODELS[model.name].members or [model.name]))
    return tuple(Recipe(choice) for choice in dict.fromkeys(choices) if not MODELS[choice.name].is_constant)


def seconds_to_forecast(plan: ForecastPlan) -> float:
    panel = plan.panel
    rows, width = min(int(panel.lengths.mean()), 1_000), 12 + panel.inputs.shape[1]
    seconds = len(panel) * (0.003 + 2e-5 * panel.lengths.mean())
    for model in (recipe.model for recipe in forecast_recipes(plan)):
        fits = 1 if model.is_pooled else len(panel)
        seconds += fits * model.seconds(rows * len(panel) if model.is_pooled else min(rows, 364), width, {})
    return seconds * (len(plan.splits) + 1)


def run_job(work: Any, job: Job) -> tuple[dict[Choice, np.ndarray], list[_Own]]:
    panel: Panel = work.panel
    choices = [recipe.choice for recipe in work.recipes if recipe.model.is_pooled == job.is_pooled]
    if job.is_pooled:
        return {one: pooled_forecasts(panel, job.series, job.offset, one, work.splits.seed) for one in choices}, []
    made, found = [], []
    for series in job.series:
        adjusted = adjust(repaired(panel.past(series, job.offset)))
        plain = plain_forecasts(adjusted.past, panel.calendar.season)
        made.append(plain | {choice: own_forecast(adjusted, choice) for choice in choices})
        found.append(_Own(*expected_errors(adjusted), adjusted.past.shocks))
    return {choice: np.array([own[choice] for own in made]) for choice in made[0]}, found


def _jobs(plan: ForecastPlan, is_pooling: bool) -> list[Job]:
    """The longest first, so that none is left running alone."""
    panel, origins, pooled, own = plan.panel, plan.splits, [], []
    for origin, offset in enumerate([*plan.offsets, 0]):
        if offset and not len(panel.totals):
            series = np.unique(panel.series_of(plan.dataset.rows[origins[origin].test]))
        else:  # A total needs even the series that are too short to be tested.
            series = np.flatnonzero([not np.isnan(panel.history(one, offset)).all() for one in range(len(panel))])
        if is_pooling and len(together := series[panel.is_current[series] & (series < panel.own)]):
            pooled.append(Job(tuple(together.tolist()), origin, offset, True))
        for start in range(0, len(series), _FITS_PER_BATCH):
            own.append(Job(tuple(series[start : start + _FITS_PER_BATCH].tolist()), origin, offset, False))
    return pooled + own


def forecast_from_origins(plan: ForecastPlan, machines: Machines, watch: Watcher) -> Made:
    panel, origins, recipes = plan.panel, plan.splits, forecast_recipes(plan)
    jobs = _jobs(plan, any(recipe.model.is_pooled for recipe in recipes))
    shape = len(origins) + 1, len(panel), panel.horizon
    blank = {recipe.choice: np.full(shape, np.nan) for recipe in recipes}
    found = Made(blank, np.full(shape, np.nan), np.zeros(shape[:2]), [{} for _ in range(shape[0])])
    watch(Progress(_STAGE, 0, len(jobs)))
    replies = run_batches(
        run_job, _Work(plan.dataset, origins, recipes, panel=panel), jobs, seconds_to_forecast(plan), machines
    )
    for done, (by_model, details) in enumerate(replies):
        place = jobs[done].origin, list(jobs[done].series)
        for choice, forecasts in by_model.items():
            if choice not in found.by_model:
                found.by_model[choice] = np.full(shape, np.nan)
            found.by_model[choice][place] = forecasts
        for series, own in zip(jobs[done].series, details):
            found.expected_errors[place[0], series], found.noise[place[0], series] = own.expected_errors, own.noise
            found.shocks[place[0]] |= {series: own.shocks} if own.shocks else {}
        watch(Progress(_STAGE, done + 1, len(jobs)))
    return found
