"""Scoring a forecast's backtests, and giving each candidate's forecast its ranges."""

import warnings

import numpy as np

from engine.base.errors import UserError
from engine.base.progress import Watcher
from engine.methods.models.catalogue import BASELINE, LAST, MODELS, SEASONAL, model_of
from engine.methods.models.series.panel import Panel
from engine.planning.recipes import Recipe
from engine.questions.forecast.calibration import backtest_factors, range_factor
from engine.questions.forecast.origin_loop import Made, forecast_from_origins
from engine.questions.forecast.planning import ForecastPlan
from engine.questions.forecast.result import Backtested, Backtests, Outlook
from engine.questions.forecast.task import Forecasts
from engine.study.choices import Candidate, Choice
from engine.validation.loop import Attempt
from engine.validation.reduction import Reduction, parts_of
from engine.validation.runners import Machines
from engine.validation.scores import Outcome

_ENOUGH_STRETCHES = 6
_ENOUGH_SERIES = 10


def backtest(plan: ForecastPlan, machines: Machines, watch: Watcher) -> Backtested:
    return _Scorer(plan, forecast_from_origins(plan, machines, watch)).scores()


def naive_candidates(panel: Panel) -> list[Candidate]:
    calendar = panel.calendar
    last = Candidate(LAST.name, f"Same as the last {calendar.unit}", LAST)
    if not calendar.seasons or panel.lengths.max() < calendar.season:
        return [last]
    name = calendar.seasons[0].name
    return [
        last,
        Candidate(SEASONAL.name, "Same as the day before" if name == "day" else f"Same as last {name}", SEASONAL),
    ]


class _Scorer:
    def __init__(self, plan: ForecastPlan, made: Made) -> None:
        panel, origins, rows = plan.panel, plan.splits, plan.dataset.rows
        self._outlooks: dict[str, Outlook] = {}
        self._plan, self._made, self._panel = plan, made, panel
        self._origin = np.repeat(np.arange(len(origins)), [len(split.test) for split in origins])
        self._series, self._ticks = panel.series_of(rows), panel.ticks_of(rows)
        self._before_end = (panel.starts + panel.lengths)[self._series] - rows
        self._step = np.array(plan.offsets)[self._origin] - self._before_end
        self._cases = self._origin, self._series, self._step
        self._parts = self._independent_parts(np.array(plan.offsets))
        self._floors = np.array([0 if np.nanmin(panel.history(one)) >= 0 else -np.inf for one in range(len(panel))])

    def _independent_parts(self, offsets: np.ndarray) -> np.ndarray:
        """Stretches of time, since one forecast's errors share their luck. Failing enough of those, whole series."""
        horizon, rows = self._panel.horizon, len(self._series)
        is_apart = (-np.diff(offsets) >= horizon).all()
        stretches = self._origin if is_apart else (self._before_end - 1) // horizon
        if len(np.unique(stretches)) >= _ENOUGH_STRETCHES:
            return parts_of(rows, stretches, None)
        if len(np.unique(self._series)) >= _ENOUGH_SERIES:
            return parts_of(rows, self._series, None)
        return parts_of(rows, stretches if stretches.max() >= 2 else 3 * (self._before_end - 1) // offsets[0], None)

    def _forecasts(self, candidate: Candidate) -> np.ndarray:
        by_model, model = self._made.by_model, model_of(candidate)
        if not model.members:
            return by_model[candidate.model]
        pooled = [choice for choice in self._plan.study.models if MODELS[choice.name].is_pooled]
        with warnings.catch_warnings(action="ignore"):  # Where no member has one.
            return model.imported(Forecasts.predicts)(
                [by_model[one] for one in (*map(Choice, model.members), *pooled)], 0
            )

    def _outcome(self, candidate: Candidate) -> Outcome:
        forecasts, made, dataset = self._forecasts(candidate), self._made, self._plan.dataset
        is_lacking = np.isnan(forecasts) & ~np.isnan(made.expected_errors)
        if is_lacking[self._cases].all():
            return Outcome(candidate, "It could not be fitted to any series. It may need more history.")
        forecasts = np.where(is_lacking, made.by_model[SEASONAL], forecasts)
        predicted, expected = forecasts[self._cases], made.expected_errors[self._cases]
        reduction = Reduction(self._plan, candidate, Recipe(candidate.model), self._parts)
        reduction.add(Attempt([predicted]), np.arange(len(predicted)), self._origin, np.ones(len(predicted), bool))

        misses, horizon = np.abs(predicted - dataset.actual), self._panel.horizon
        ratios = misses / np.where(expected > 0, expected, np.nan)
        reach_then = expected * backtest_factors(ratios, self._ticks, self._ticks - self._step, horizon)
        lacked = float(np.mean((self._before_end + self._step) / self._panel.lengths[self._series]))
        reach = made.expected_errors[-1] * range_factor(ratios[~np.isnan(ratios)], horizon, lacked)
        self._outlooks[candidate.id] = Outlook(
            predicted=forecasts[-1].ravel(),
            low=np.maximum(forecasts[-1] - reach, self._floors[:, None]).ravel(),
            high=(forecasts[-1] + reach).ravel(),
            held=misses <= reach_then + 1e-9 * np.abs(dataset.actual),
            stand_ins=np.flatnonzero(is_lacking.any(axis=(0, 2))),
        )
        return reduction.finish()

    def scores(self) -> Backtested:
        plan, dataset, panel = self._plan, self._plan.dataset, self._panel
        outcomes = tuple(map(self._outcome, plan.candidates))
        if all(outcome.error for outcome in outcomes):
            raise UserError(f"{outcomes[0].name} failed: {outcomes[0].error}", setting="model")
        assert dataset.target.scales is not None
        known = int(np.count_nonzero(~np.isnan(panel.values)))
        return Backtested(
            study=plan.study,
            rows=dataset.rows,
            actual=dataset.actual,
            classes=(),
            positive=0,
            parts=self._parts.astype(np.int16),
            splits=len(plan.splits),
            first_split=self._origin.astype(np.int32),
            training_share=1.0,
            outcomes=outcomes,
            baseline=self._outcome(BASELINE),
            naive=tuple(map(self._outcome, naive_candidates(panel))),
            outlooks=self._outlooks,
            backtests=Backtests(self._step + 1, dataset.target.scales, known),
        )
