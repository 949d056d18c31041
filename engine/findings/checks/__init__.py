"""The checks that run with every study. Each yields a Finding: one sentence and its remedy."""

from engine.findings.checks import dependence, firmness, leakage, usefulness
from engine.validation.planning import Plan
from engine.validation.result import Finding, Result

_GRAVEST_FIRST = (
    firmness.failures,
    firmness.not_converged,
    leakage.target_leak,
    leakage.target_filtered,
    leakage.loo_leak,
    dependence.duplicates,
    dependence.grouped_rows,
    dependence.time_order,
    firmness.undefined_metric,
    usefulness.baseline,
    usefulness.naive,
    usefulness.mostly_size,
    firmness.drift,
    firmness.heavy_tail,
    usefulness.classes,
    dependence.unseen,
    firmness.unstable,
    firmness.caveats,
)


def run_checks(plan: Plan, result: Result) -> tuple[Finding, ...]:
    return tuple(finding for check in _GRAVEST_FIRST for finding in check(plan, result))
