"""Whether the figures mean what they seem to."""

from collections.abc import Iterator

import numpy as np

from engine.findings.drift import find_drift
from engine.findings.intervals import FEWEST_FIRM_ROWS, Evidence, is_rough
from engine.findings.tails import has_heavy_tail, worst_rows
from engine.methods.metrics import METRICS
from engine.validation.planning import Plan
from engine.validation.result import Finding, Result
from engine.wording import counted, figure, listed, percent, quoted

_MANY_CANDIDATES = 5


def failures(_: Plan, result: Result) -> Iterator[Finding]:
    for outcome in result.outcomes:
        if outcome.error:
            yield Finding("candidate-failed", f"{outcome.name} failed: {outcome.error}")


def not_converged(_: Plan, result: Result) -> Iterator[Finding]:
    if stuck := [outcome.name for outcome in result.succeeded if not outcome.converged]:
        yield Finding(
            "not-converged",
            f"The fit of {listed(stuck, 4)} stopped before it had converged, so its figures are for an unfinished fit.",
            "Raise its penalty, or leave out inputs that nearly repeat each other.",
        )


def undefined_metric(_: Plan, result: Result) -> Iterator[Finding]:
    asked = METRICS[result.study.metric]
    if asked is not result.metric:
        cause = " It needs a target above zero in every row." if asked.is_share and not result.classes else ""
        yield Finding(
            "undefined-metric",
            f'"{asked.label}" has no value for any candidate, so they are ranked by {result.metric.label}.{cause}',
            "Choose another metric to rank by.",
        )


def heavy_tail(_: Plan, result: Result) -> Iterator[Finding]:
    ranked = sorted(result.succeeded, key=result.merit, reverse=True)
    if heavy := [outcome for outcome in ranked if has_heavy_tail(result, outcome)]:
        count, share = worst_rows(result, heavy[0])
        others = f", as are those of {quoted((one.name for one in heavy[1:]), 3)}" if heavy[1:] else ""
        yield Finding(
            "heavy-tail",
            f"The worst {count:,} of {counted(len(result.tested), 'row')} make {percent(share)} of the squared error "
            f'of "{heavy[0].name}", so its RMSE and R² are rough{others}: on other rows they may be far outside '
            f"their intervals.",
            "Go by the average error (MAE).",
        )


def drift(plan: Plan, result: Result) -> Iterator[Finding]:
    if plan.dataset.time_rank is None:
        return
    level, error = find_drift(result, result.best, plan.dataset.time_rank)
    show, moves = percent if result.classes else figure, []
    if level:
        name = f'share of "{result.classes[result.positive]}"' if result.classes else f'average "{plan.study.target}"'
        moves.append(f"the {name} ranged from {show(level.lowest)} to {show(level.highest)}")
    if error:
        name = "error of the probabilities" if result.classes else "average error"
        moves.append(f"the {name} ranged from {show(error.lowest)} to {show(error.highest)}")
    if moves:
        yield Finding(
            "drift",
            f"Over the tested periods {', and '.join(moves)}, so the next period may fall outside the interval.",
            "Read the result as past performance, and check it again as new rows come in.",
        )


def unstable(_: Plan, result: Result) -> Iterator[Finding]:
    best, name = result.best, "accuracy" if result.classes else "rmse"
    folds = best.figures[name].folds
    if folds is None or len(folds) < 3:
        return
    if (
        folds.std(ddof=1) > (0.15 if result.classes else 0.5 * folds.mean())
        and np.ptp(folds) > 1e-9 * result.actual.std()
    ):
        show = METRICS[name].show
        yield Finding(
            "unstable",
            f"The {METRICS[name].label} of {best.name} swings from {show(folds.min())} "
            f"to {show(folds.max())} between splits.",
            "Look at the worst-predicted rows for outliers.",
        )


def caveats(_: Plan, result: Result) -> Iterator[Finding]:
    if len(result.succeeded) >= _MANY_CANDIDATES:
        yield Finding(
            "winner-optimistic",
            f"The best of {len(result.succeeded)} candidates was partly lucky, so its score is optimistic.",
            "Confirm it on rows that played no part in the choice.",
        )
    if is_rough(result):
        parts = Evidence.of(result).parts
        cause = (
            counted(len(result.actual), "row")
            if len(result.actual) < FEWEST_FIRM_ROWS
            else counted(parts, "independent test case")
        )
        yield Finding(
            "rough-interval", f"With only {cause}, the intervals are rough.", "Treat them as a guide, not a promise."
        )
    if result.classes and result.study.scheme.name == "loo":
        yield Finding(
            "pooled-auc",
            "Under leave-one-out the AUC is pessimistic, "
            "because holding a row out always makes its own class rarer in training.",
            "Use stratified k-fold for the AUC.",
        )
