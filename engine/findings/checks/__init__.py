"""The checks of predictions for rows, the gravest first. Each yields its warnings: one sentence and a remedy."""

from engine.findings.checks import dependence, elsewhere, firmness, leakage, usefulness

OF_FITS = (
    firmness.failures,
    elsewhere.made_elsewhere,
    firmness.not_converged,
    firmness.test_file_units,
    leakage.unfinished_durations,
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
_OF_FITTING |= {dependence.unseen, usefulness.mostly_size, leakage.unfinished_durations}
OF_ANY_PREDICTIONS = tuple(check for check in OF_FITS if check not in _OF_FITTING)
