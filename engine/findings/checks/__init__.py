"""The checks that run with every study. Each yields its warnings: one sentence and a remedy."""

from engine.findings.checks import dependence, elsewhere, firmness, forecast_checks, leakage, usefulness
from engine.findings.result import Result
from engine.findings.warning import StudyWarning
from engine.methods.splits.schemes import is_assessment
from engine.planning.plan import Plan

_GRAVEST_FIRST = (
    firmness.failures,
    elsewhere.made_elsewhere,
    firmness.not_converged,
    firmness.test_file_units,
    leakage.target_leak,
    leakage.target_filtered,
    leakage.join_from_the_future,
    leakage.loo_leak,
    dependence.duplicates,
    dependence.grouped_rows,
    dependence.time_order,
    firmness.undefined_metric,
    usefulness.baseline,
    usefulness.naive,
    usefulness.mostly_size,
    usefulness.impossible_predictions,
    firmness.drift,
    firmness.heavy_tail,
    usefulness.classes,
    dependence.unseen,
    firmness.unstable,
    firmness.caveats,
)
_OF_FITTING = {leakage.target_leak, dependence.duplicates, dependence.grouped_rows, dependence.time_order}
_OF_FITTING |= {dependence.unseen, usefulness.mostly_size}
_OF_FORECASTS = (
    firmness.failures,
    forecast_checks.last_period,
    forecast_checks.irregular_rows,
    forecast_checks.inputs,
    forecast_checks.naive,
    firmness.undefined_metric,
    forecast_checks.ranges,
    forecast_checks.uneven_series,
    forecast_checks.thin_history,
)


def run_checks(plan: Plan, result: Result) -> tuple[StudyWarning, ...]:
    checks = [check for check in _GRAVEST_FIRST if check not in _OF_FITTING or not is_assessment(plan.study)]
    return tuple(
        warning for check in (_OF_FORECASTS if result.backtests else checks) for warning in check(plan, result)
    )
