"""Scoring a result's predictions again: at another cut-off, or without their weights."""

from dataclasses import replace

import numpy as np

from engine.findings.result import Result
from engine.findings.uncertainty.comparison import compare
from engine.findings.uncertainty.intervals import Interval, intervals
from engine.methods.scoring.metrics import Metric
from engine.methods.scoring.sums import each, sum_by, totals
from engine.validation.scores import Outcome, Score, Scores


def at_cut_off(result: Result, threshold: float | None) -> Result:
    """With the metrics that count right and wrong guesses worked out again, from each row's first test."""
    if result.task.at(threshold).cut_off == result.task.cut_off:
        return result
    cut, metrics = (
        replace(result, threshold=threshold),
        [metric for metric in result.metrics if metric.rests_on_guesses],
    )
    # A yardstick makes no use of a cut-off.
    again = {id: _rescored(cut if one.has_chances else result, one, metrics) for id, one in result.by_id.items()}
    only = _with_outcomes(cut, again)
    outcomes, verdicts = dict(result.by_id), dict(result.verdicts)
    for id, outcome in result.by_id.items():
        if outcome.has_chances:
            outcomes[id] = replace(outcome, scores=outcome.scores | again[id].scores)
            verdicts[id] = replace(verdicts[id], intervals=verdicts[id].intervals | intervals(only, again[id]))
    comparison = compare(only) if result.metric.rests_on_guesses else result.comparison
    return replace(_with_outcomes(cut, outcomes), verdicts=verdicts, comparison=comparison)


def without_weights(result: Result, outcome: Outcome) -> tuple[Scores, dict[str, Interval]]:
    """With every row counted once, and that candidate's intervals."""
    scores = replace(result, weights=None)
    return scores, intervals(scores, _rescored(scores, outcome, scores.metrics))


def _with_outcomes(result: Result, by_id: dict[str, Outcome]) -> Result:
    outcomes, naive = (tuple(by_id[one.id] for one in some) for some in (result.outcomes, result.naive))
    return replace(result, outcomes=outcomes, baseline=by_id[result.baseline.id], naive=naive)


def _rescored(scores: Scores, outcome: Outcome, metrics: list[Metric]) -> Outcome:
    if outcome.error:
        return outcome
    rows, found = scores.tested, {}
    terms = scores.target.terms(rows, outcome.predictions[rows], scores.first_split[rows])
    distinct, parts = np.unique(scores.part_of_row[rows], return_inverse=True)
    by_split = each(terms, lambda values: sum_by(scores.first_split[rows], values, scores.splits))
    for metric in metrics:
        old = outcome.scores.get(metric.name)
        estimate = float(metric.score(totals(terms), scores.positive))
        folds = None if old is None or old.folds is None else metric.score(by_split, scores.positive)
        if folds is not None and old and old.passes is not None:  # Later passes' predictions are not kept.
            folds[len(folds) // len(old.passes) :] = np.nan
        found[metric.name] = Score(estimate if np.isfinite(estimate) else None, folds)
    return replace(outcome, scores=found, sums=each(terms, lambda values: sum_by(parts, values, len(distinct))))
