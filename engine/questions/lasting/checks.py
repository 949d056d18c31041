"""What can be wrong with a study of durations, beyond what can with any."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.base.wording import counted, name_words, percent, quoted
from engine.findings.checks import OF_FITS, dependence, leakage
from engine.findings.judgement import Checker
from engine.findings.result import Result
from engine.findings.warning import StudyWarning
from engine.methods.lifetimes import Lifetable, has_ended_by
from engine.planning.plan import Plan
from engine.questions.lasting.curves import Curve, lasting_of
from engine.questions.lasting.hindsight import find_hindsight
from engine.study.lasting import NO_WORDS, OPEN_WORDS, YES_WORDS
from engine.tables.lives import states_of

_FEW_ENDINGS = 30
_SLOPE_THAT_MATTERS, _GAP_THAT_MATTERS = 0.25, 0.05


def _hindsight(plan: Plan, result: Result) -> Iterator[StudyWarning]:
    found = find_hindsight(plan.table, plan.study.input_columns, lasting_of(result), result.rows, result.actual)
    for name, clause in found.items():
        yield leakage.leak_warning(plan.study, [name], f'"{name}" {clause}, so it may give the answer away.')


def _turned(plan: Plan, result: Result) -> Iterator[StudyWarning]:
    """Published tables mean either thing by "cens"."""
    lasting, lives = lasting_of(result), result.actual
    if not lasting.event or not lasting.ended or len(labels := states_of(plan.table.column(lasting.event))[0]) != 2:
        return
    is_named = lasting.ended.casefold() in YES_WORDS and {"cens", "censor"} & set(name_words(lasting.event))
    ended, unfinished = lives[lives >= 0], -lives[lives < 0]
    stop_last = len(unfinished) >= _FEW_ENDINGS and np.mean(unfinished < np.quantile(ended, 0.05)) >= 0.9
    if is_named or stop_last:
        sign = "nearly all of those lasted longer than the others" if stop_last else "that name may mean the opposite"
        (other,) = (label for label in labels if label != lasting.ended)
        message = f"Rows count as ended where {lasting.rule}, but {sign}."
        remedy = f'If "{other}" is what means ended, every figure here is wrong.'
        fixed, code = replace(plan.study, positive=other), "event-reversed" if stop_last else "event-unclear"
        yield StudyWarning(code, message, remedy, {}, f'Use "{other}"', fixed, "--positive")


def _other_endings(plan: Plan, result: Result) -> Iterator[StudyWarning]:
    lasting = lasting_of(result)
    if not lasting.event or not lasting.ended:
        return
    others = [label for label in states_of(plan.table.column(lasting.event))[0] if label != lasting.ended]
    doubtful = [label for label in others if not set(name_words(label)) & (OPEN_WORDS | NO_WORDS)]
    if len(others) > 1 and doubtful:
        message = f'Rows where "{lasting.event}" is {quoted(doubtful, 4)} count as unfinished. If those have ended in '
        message += f'another way, the chances are too high: they are for rows that could only end as "{lasting.ended}".'
        yield StudyWarning("other-endings", message, "To count every way of ending, join them with a formula.")


def _endings(_: Plan, result: Result) -> Iterator[StudyWarning]:
    lasting, lives = lasting_of(result), result.actual
    if (lives >= 0).all():
        message = "Every row has ended. If unfinished ones were left out of the table, these times are too short."
        yield StudyWarning("all-ended", message, "Include every row that began, ended or not.")
    ended = int(has_ended_by(lives, lasting.within).sum())
    lasted = int(np.count_nonzero((np.abs(lives) >= lasting.within) & ~has_ended_by(lives, lasting.within)))
    if min(ended, lasted) < _FEW_ENDINGS:
        what = f"{'ended within' if ended < lasted else 'were seen to last'} {lasting.span(lasting.within)}"
        message = f"Only {counted(min(ended, lasted), 'row')} {what}, so the figures and their intervals are rough."
        remedy = f"Try a {'longer' if ended < lasted else 'shorter'} horizon, or collect more rows."
        yield StudyWarning("few-endings", message, remedy, {"ended": ended, "lasted": lasted})


def _miscalibrated(_: Plan, result: Result) -> Iterator[StudyWarning]:
    for outcome in filter(result.beats_baseline, result.succeeded):
        slope = result.interval(outcome, "calibration")
        if slope.estimate is None or slope.low is None or slope.high is None or slope.low <= 1 <= slope.high:
            continue
        if abs(slope.estimate - 1) > _SLOPE_THAT_MATTERS:
            message = f"The chances of {outcome.name} are too {'bold' if slope.estimate < 1 else 'timid'}: where two "
            message += f"chances differ by 10 points, what happened differs by {10 * slope.estimate:.0f}."
            remedy = "Trust their order more than their size."
            yield StudyWarning("miscalibrated", message, remedy, {"candidates": [outcome.id]})


def _cohorts(plan: Plan, result: Result) -> Iterator[StudyWarning]:
    """It also shows a table from which those who ended long ago were deleted."""
    if not (lasting := lasting_of(result)).start:
        return
    starts = (column := plan.table.column(lasting.start)).values[result.rows]
    is_late = starts > (middle := float(np.median(starts)))
    if min(is_late.sum(), (~is_late).sum()) < _FEW_ENDINGS:
        return
    halves = [Lifetable.of(result.actual[rows], result.target.weights_of(rows)) for rows in (~is_late, is_late)]
    time = min(lasting.within, *(half.reach for half in halves))
    early, late = (Curve("", 0, half).share_by(time) for half in halves)
    if early and late and early.is_apart_from(late) and abs(early.share - late.share) >= _GAP_THAT_MATTERS:
        message = f"Of the rows that began by {column.spelt(middle)}, {percent(early.share)} ended within "
        message += f"{lasting.span(time)}, and of the later ones {percent(late.share)}. The figures mix the two."
        remedy = "Check that no old ended rows were deleted. If times have changed, keep only the later starts."
        yield StudyWarning("cohorts-differ", message, remedy)


_INSTEAD: dict[Checker, Checker] = {
    leakage.unfinished_durations: _turned,
    leakage.target_leak: _hindsight,
    dependence.time_order: _cohorts,
}
CHECKS = (*(_INSTEAD.get(check, check) for check in OF_FITS), _other_endings, _endings, _miscalibrated)
