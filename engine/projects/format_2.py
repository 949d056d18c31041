"""What formats 1 and 2 stored otherwise than today's does."""

from dataclasses import replace

from engine.explain.run import Run, SchemeTest
from engine.findings.uncertainty.intervals import Interval
from engine.methods.looks import SIDE_BY_SIDE
from engine.methods.splits.schemes import SCHEMES
from engine.stored import records
from engine.study.choices import Study
from engine.study.presentation import Decision, Presentation

_NOT_SET = 0.5  # It stood for no cut-off: each row got its likeliest class.


def migrated_run(run: Run) -> Run:
    """Weights were stored over their mean, and costs and counts need them as the table has them."""
    result = replace(run.result, threshold=None, is_earlier=True)
    if result.study.weight:
        result = replace(result, weights=run.table.column(result.study.weight).values[result.rows])
    return replace(run, result=result)


def with_scheme_tests(run: Run, stored: list[records.Look]) -> Run:
    """The schemes were set side by side in a look at one candidate, whose points had only their labels."""
    tests, names = {test.scheme: test for test in run.scheme_tests}, {one.label: one.name for one in SCHEMES}
    names["Leave-one-out"] = "loo"
    for look in (one for one in stored if one.name == SIDE_BY_SIDE):
        for point in look.points:
            name = names[point.label.removesuffix(" (yours)")]
            test = tests.setdefault(name, SchemeTest(name, point.detail, {}))
            test.intervals[look.candidate] = {look.metric: Interval(point.estimate, point.low, point.high)}
    others = tuple(look for look in run.looks if look.name != SIDE_BY_SIDE)
    return replace(run, looks=others, scheme_tests=tuple(tests.values()))


def migrated_presentation(
    presentation: Presentation, stored: records.Presentation, studies: list[Study]
) -> Presentation:
    """Up to 1.4.0 there was one decision, which becomes that of each of these studies."""
    decisions, shared = presentation.decisions, (stored.threshold, stored.miss_cost, stored.false_alarm_cost)
    if shared != (_NOT_SET, 1, 1):
        decisions = tuple(dict.fromkeys(Decision(study.target, study.positive, *shared) for study in studies))
    unset = (replace(one, threshold=None) if one.threshold == _NOT_SET else one for one in decisions)
    return replace(presentation, decisions=tuple(unset))
