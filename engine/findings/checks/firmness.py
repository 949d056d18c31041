"""Whether the figures mean what they seem to."""

from collections.abc import Iterator

import numpy as np

from engine.base.wording import counted, listed, percent, quoted
from engine.findings.result import Result
from engine.findings.uncertainty.drift import find_drift
from engine.findings.uncertainty.intervals import FEWEST_FIRM_ROWS, Evidence, is_rough
from engine.findings.uncertainty.tails import worst_rows
from engine.findings.warning import StudyWarning
from engine.methods.scoring.metrics import METRICS
from engine.planning.plan import Plan
from engine.tables.matching import Expected

_MANY_CANDIDATES = 5
_SWING_OF_CHANCES = 0.1


def failures(_: Plan, result: Result) -> Iterator[StudyWarning]:
    for outcome in result.outcomes:
        if outcome.error and not outcome.is_unfinished:
            message = f"{outcome.name} failed: {outcome.error}"
            yield StudyWarning("candidate-failed", message, values={"candidates": [outcome.id]})
    if waiting := {outcome.id: outcome.name for outcome in result.outcomes if outcome.is_unfinished}:
        message = f"The run stopped before {listed(waiting.values(), 4)} had finished, so the best may be missing."
        yield StudyWarning("unfinished", message, "Run again to test them all.", {"candidates": list(waiting)})


def not_converged(_: Plan, result: Result) -> Iterator[StudyWarning]:
    if stuck := {outcome.id: outcome.name for outcome in result.succeeded if not outcome.converged}:
        names = listed(stuck.values(), 4)
        message = f"The fit of {names} stopped before it had converged, so its figures are for an unfinished fit."
        remedy = "Raise its penalty, or leave out inputs that nearly repeat each other."
        yield StudyWarning("not-converged", message, remedy, {"candidates": list(stuck)})


def undefined_metric(_: Plan, result: Result) -> Iterator[StudyWarning]:
    if (asked := METRICS[result.study.metric]) is not result.metric:
        cause = f" It needs {asked.needs}." if asked.needs else ""
        message = f'"{asked.label}" has no value for any candidate, so they are ranked by {result.metric.label}.{cause}'
        yield StudyWarning("undefined-metric", message, "Choose another metric to rank by.", {"metric": asked.name})


def heavy_tail(_: Plan, result: Result) -> Iterator[StudyWarning]:
    ranked = sorted(result.succeeded, key=result.merit, reverse=True)
    if heavy := [outcome for outcome in ranked if result.verdicts[outcome.id].rough]:
        count, share = worst_rows(result, heavy[0])
        others = f", as are those of {quoted((outcome.name for outcome in heavy[1:]), 3)}" if heavy[1:] else ""
        yield StudyWarning(
            "heavy-tail",
            f"The worst {count:,} of {counted(len(result.tested), 'row')} make {percent(share)} of the squared error "
            f'of "{heavy[0].name}", so its RMSE and R² are rough{others}: on other rows they may be far outside '
            f"their intervals.",
            f"The candidates are ranked by {result.metric.label}, so that order is rough too."
            if result.metric.name in result.verdicts[heavy[0].id].rough
            else f"They are not what the answer goes by, which is {result.metric.label}.",
            {"candidates": [outcome.id for outcome in heavy], "rows": count, "share": share},
        )


def drift(plan: Plan, result: Result) -> Iterator[StudyWarning]:
    if plan.dataset.time_rank is None:
        return
    task, (level, error) = result.task, find_drift(result, result.recommended, plan.dataset.time_rank)
    measures = ("level", task.average_words(plan.study.target), level), ("error", task.error_words, error)
    moves, values = [], dict[str, float]()
    for key, words, movement in measures:
        if movement:
            moves.append(f"the {words} ranged from {task.show(movement.lowest)} to {task.show(movement.highest)}")
            values |= {f"lowest_{key}": movement.lowest, f"highest_{key}": movement.highest}
    if moves:
        message = f"Over the tested periods {', and '.join(moves)}, so the next period may fall outside the interval."
        remedy = "Read the result as past performance, and check it again as new rows come in."
        yield StudyWarning("drift", message, remedy, {"candidates": [result.recommended.id], **values})


def unstable(_: Plan, result: Result) -> Iterator[StudyWarning]:
    best, metric = result.recommended, METRICS[result.task.watched]
    folds = best.scores[metric.name].folds
    if folds is None or len(folds) < 3 or np.ptp(folds) <= 1e-9 * result.actual.std():
        return
    if folds.std(ddof=1) > (0.5 * folds.mean() if metric.has_units else _SWING_OF_CHANCES):
        lowest, highest = float(folds.min()), float(folds.max())
        yield StudyWarning(
            "unstable",
            f"The {metric.label} of {best.name} swings from {metric.show(lowest)} to {metric.show(highest)} "
            f"between splits.",
            "Look at the worst-predicted rows for outliers.",
            {"candidates": [best.id], "metric": metric.name, "lowest": lowest, "highest": highest},
        )


def test_file_units(plan: Plan, _: Result) -> Iterator[StudyWarning]:
    study, test = plan.study, plan.original.companion
    if test and study.scheme.companion == "test":
        expected = Expected.of(plan.original, [study.target, *study.input_columns], study.steps)
        yield from other_units(expected.unit_changes(expected.conform(test)))


def other_units(changes: list[str]) -> Iterator[StudyWarning]:
    if changes:
        yield StudyWarning("unit-changed", " ".join(changes), "Foldwise converts no units: give both files the same.")


def caveats(_: Plan, result: Result) -> Iterator[StudyWarning]:
    if (count := len(result.succeeded)) >= _MANY_CANDIDATES:
        message = f"The best of {count} candidates was partly lucky, so its score is optimistic."
        remedy = "Confirm it on rows that played no part in the choice."
        yield StudyWarning("winner-optimistic", message, remedy, {"count": count})
    if is_rough(result):
        rows, parts = Evidence.of(result).table_rows, Evidence.of(result).parts
        worth = "' worth of evidence in these weights" * (rows < len(result.actual))
        cause = counted(rows, "row") + worth if rows < FEWEST_FIRM_ROWS else counted(parts, "independent test case")
        message, remedy = f"With only {cause}, the intervals are rough.", "Treat them as a guide, not a promise."
        yield StudyWarning("rough-interval", message, remedy, {"rows": rows, "parts": parts})
    if result.study.history and result.study.scheme.name == "time" and result.splits == 1:
        message = "Only one date was tested, so the intervals do not allow for one period differing from the next."
        yield StudyWarning("one-date", message, "Look fewer days ahead, or give a longer ledger.")
    if "auc" in result.recommended.scores and result.study.scheme.name == "loo":
        message = "In a leave-one-out test the AUC is pessimistic, "
        message += "because holding a row out always makes its own class rarer in training."
        yield StudyWarning("pooled-auc", message, "Use stratified k-fold for the AUC.")
    if result.study.lasting and result.study.scheme.name == "loo":
        message = "In a leave-one-out test the concordance and the calibration slope are pessimistic, "
        message += "because holding out a row that ended always makes endings rarer in training."
        yield StudyWarning("pooled-auc", message, "Use stratified k-fold for those.")
