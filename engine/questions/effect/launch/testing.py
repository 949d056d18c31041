"""The gap since the change, with an interval from the tests where nothing happened."""

from dataclasses import replace
from itertools import count

import numpy as np

from engine.base.progress import Progress, Watcher
from engine.base.wording import listed
from engine.findings.uncertainty.gaps import Gap, reach_of
from engine.questions.effect.launch import placebos
from engine.questions.effect.launch.counterfactual import Case, best_match, expected
from engine.questions.effect.launch.placebos import FEWEST_BEFORE, PastTests, gaps_of, means
from engine.questions.effect.launch.planning import LaunchPlan
from engine.questions.effect.launch.result import LaunchResult, Placebo
from engine.questions.effect.result import tested

_WIDEST_LOG = 3.0  # Beyond it a ratio says nothing, and its limit would overflow.


def forecasts_in(plan: LaunchPlan) -> int:
    return (
        len(plan.schedule.origins) * len(placebos.ways_to_forecast(plan.case, plan.schedule))
        + len(_stand_ins(plan))
        + 1
    )


def _stand_ins(plan: LaunchPlan) -> list[np.ndarray]:
    return placebos.stand_ins(len(plan.peers), len(plan.treated), plan.study.seed)


def launch_result(plan: LaunchPlan, watch: Watcher) -> LaunchResult:
    start, schedule, done, total = plan.start, plan.schedule, count(), forecasts_in(plan)

    def step() -> None:
        watch(Progress("Testing dates and series where nothing happened", next(done), total))

    step()
    past = placebos.best_tested(plan.case, schedule, step)
    case, stand_ins, others, pairs = past.case, _stand_ins(plan), [], []
    for members in stand_ins:
        other = placebos.as_treated(replace(plan.case, has_trend=case.has_trend), members, plan.peer_inputs)
        others.append(other if len(case.peers) else other.alone)
        pairs.append(means(other.line[start:], expected(others[-1], start, plan.after)))
        step()
    line, theirs = expected(case, start, plan.after), np.reshape(pairs, (-1, 2))
    happened, without = means(case.line[start:], line)
    is_relative = _are_amounts(case, others, start) and not (np.append([without], [*past.pairs, *theirs]) <= 0).any()
    by_date = placebos.grown(gaps_of(past.pairs, is_relative), schedule.window, plan.after)
    by_series = gaps_of(theirs, is_relative) * _scalings(case, others, start, is_relative)
    error, freedom = placebos.pooled(
        by_date, schedule.freedom, by_series, min(len(others), max(len(plan.peers) - 1, 0))
    )

    calendar, ticks = case.calendar, case.first_tick + np.arange(len(case.line))
    labels, before = tuple(map(calendar.label, ticks.tolist())), _tested_line(plan, past)
    names = [listed((plan.peers[at] for at in members), 2) for members in stand_ins]
    weights = best_match(case, start).weights if len(case.peers) else np.empty(0)
    return LaunchResult(
        **_tested(plan, before),
        effect=_gap(happened, without, error, freedom, is_relative),
        on="treated",
        raw=happened - float(np.nanmean(case.line[:start])),
        without=without,
        times=calendar.times(ticks).astype(float),
        labels=labels,
        unit=calendar.unit,
        is_dated=bool(calendar.days),
        happened=case.line,
        expected=np.append(before, line),
        start=start,
        treated=tuple(plan.treated),
        peers=tuple((plan.peers[at], float(weights[at])) for at in np.argsort(-weights) if weights[at] > 1e-6),
        is_relative=is_relative,
        window=schedule.window,
        past_tests=_placebos([labels[at] for at in schedule.origins], by_date),
        series_tests=_placebos(names, by_series),
        freedom=freedom,
    )


def _placebos(labels: list[str], gaps: np.ndarray) -> tuple[Placebo, ...]:
    return tuple(Placebo(label, gap) for label, gap in zip(labels, gaps.tolist()) if np.isfinite(gap))


def _are_amounts(case: Case, others: list[Case], start: int) -> bool:
    """Their errors grow with their level."""
    return all(np.nanmin(one.line[:start]) > 0 for one in (case, *others))


def _scalings(case: Case, others: list[Case], start: int, is_relative: bool) -> np.ndarray | float:
    if start < FEWEST_BEFORE or not others:
        return 1.0
    own, *theirs = (placebos.restlessness(one, start, is_relative) for one in (case, *others))
    return np.array([own / one if one and own else 1.0 for one in theirs])


def _gap(happened: float, without: float, error: float, freedom: float, is_relative: bool) -> Gap:
    if np.isclose(happened, without, 1e-9, 0):  # Rounding is no effect.
        happened, error = without, round(error, 9)
    if not is_relative:
        return Gap.around(happened - without, error, freedom)
    factor = float(np.exp(min(reach_of(freedom) * error, _WIDEST_LOG)))
    return Gap(happened - without, happened - without * factor, happened - without / factor)


def _tested_line(plan: LaunchPlan, past: PastTests) -> np.ndarray:
    """Each period before the change, as the earliest test that reached it expected it."""
    line = np.full(plan.start, np.nan)
    for origin, predicted in reversed(list(zip(plan.schedule.origins, past.lines))):
        line[origin : origin + len(predicted)] = predicted
    return line


def _tested(plan: LaunchPlan, before: np.ndarray) -> dict:
    """With too short a past for a test, the forecast is scored as the mean is."""
    blind, predicted = np.full(len(plan.dataset), plan.dataset.actual.mean()), before[plan.dataset.rows]
    if np.isnan(predicted).all():
        return tested(plan, blind, blind, np.zeros(len(blind), int))
    return tested(plan, predicted, blind, np.where(np.isnan(predicted), -1, 0))
