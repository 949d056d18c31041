"""Scoring a forecast's backtests, and giving each candidate's forecast its ranges."""

import numpy as np

from engine.base.errors import UserError
from engine.base.progress import Watcher
from engine.methods.models.catalogue import BASELINE, LAST, MODELS, SEASONAL, model_of
from engine.methods.models.series.panel import Panel
from engine.planning.recipes import Recipe
from engine.questions.forecast.agreement import agreed
from engine.questions.forecast.cubes import Cubes
from engine.questions.forecast.origin_loop import Made, forecast_from_origins
from engine.questions.forecast.planning import ForecastPlan
from engine.questions.forecast.ranges import Ranges
from engine.questions.forecast.result import Backtested, Backtests, Outlook, SeriesShock, TotalOutlook, TotalTests
from engine.questions.forecast.spans import spans_of
from engine.questions.forecast.task import Forecasts
from engine.study.choices import Candidate, Choice
from engine.validation.loop import Attempt
from engine.validation.reduction import Reduction, parts_of
from engine.validation.runners import Machines
from engine.validation.scores import Outcome

_ENOUGH_STRETCHES = 6
_ENOUGH_SERIES = 10
_POOLED_WEIGHT = 2  # In a combination.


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
        self._plan, self._made, self._panel, self._cubes = plan, made, plan.panel, Cubes(plan, made)
        self._outlooks: dict[str, Outlook] = {}
        (self._origin, self._series, self._step), self._before_end = self._cubes.cases, self._cubes.before_end
        self._parts, self._spans = self._independent_parts(np.array(plan.offsets)), spans_of(plan.panel)
        self._total_cases = np.nonzero(self._cubes.is_tested & (np.arange(len(plan.panel)) >= plan.panel.own)[:, None])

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
        weights = {Choice(name): weight for name, weight in model.members.items()} | dict.fromkeys(
            pooled, _POOLED_WEIGHT
        )
        return model.imported(Forecasts.predicts)([by_model[one] for one in weights], list(weights.values()))

    def _outcome(self, candidate: Candidate) -> Outcome:
        forecasts, made, cubes, own = self._forecasts(candidate), self._made, self._cubes, self._panel.own
        is_lacking = np.isnan(forecasts) & ~np.isnan(made.expected_errors)
        if is_lacking[cubes.cases].all():
            return Outcome(candidate, "It could not be fitted to any series. It may need more history.")
        is_lacking[:, own:] = False
        forecasts = np.where(is_lacking, made.by_model[SEASONAL], forecasts)
        is_model = candidate in self._plan.candidates
        forecasts, is_reconciled = agreed(cubes, forecasts) if is_model else (forecasts[:, :own], False)
        tested, coming = cubes.predicted(forecasts), self._panel.with_totals(forecasts[-1])
        predicted = tested[cubes.cases]
        reduction = Reduction(self._plan, candidate, Recipe(candidate.model), self._parts)
        reduction.add(Attempt([predicted]), np.arange(len(predicted)), self._origin, np.ones(len(predicted), bool))

        ranges = Ranges(cubes, tested - cubes.actual)
        (low, high), held, of_totals = ranges.of_periods(coming), ranges.held(), self._total_cases
        self._outlooks[candidate.id] = Outlook(
            predicted=coming.ravel(),
            low=low.ravel(),
            high=high.ravel(),
            held=held[cubes.cases],
            stand_ins=np.flatnonzero((is_lacking[:-1] & cubes.is_tested).any(axis=(0, 2)) | is_lacking[-1, :, 0]),
            span_ends=ranges.of_spans(coming, self._spans),
            totals=TotalOutlook(tested[of_totals], held[of_totals], is_reconciled) if len(self._panel.totals) else None,
        )
        return reduction.finish()

    def scores(self) -> Backtested:
        plan, dataset, panel = self._plan, self._plan.dataset, self._panel
        outcomes = tuple(map(self._outcome, plan.candidates))
        if all(outcome.error for outcome in outcomes):
            raise UserError(f"{outcomes[0].name} failed: {outcomes[0].error}", setting="model")
        assert dataset.target.scales is not None
        known = int(np.count_nonzero(~np.isnan(plan.table.column(plan.study.target).values)))
        shocks = (SeriesShock(series, shock) for series, own in sorted(self._made.shocks[-1].items()) for shock in own)
        origins, series, _ = cases = self._total_cases
        totals = TotalTests(origins, panel.starts[series] + self._cubes.places[cases], self._cubes.actual[cases])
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
            backtests=Backtests(self._step + 1, dataset.target.scales, known, totals if len(panel.totals) else None),
            shocks=tuple(one for one in shocks if one.series < panel.own),
            spans=self._spans,
        )
