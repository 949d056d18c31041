"""Judging the scores: the result, with what the user should know about it."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import fields, replace
from datetime import datetime
from typing import Any, TypeVar

import numpy as np

from engine.base.wording import counted, quoted
from engine.findings.result import Result, Verdict
from engine.findings.uncertainty.comparison import compare
from engine.findings.uncertainty.intervals import intervals
from engine.findings.uncertainty.tails import rough_metrics
from engine.findings.uncertainty.tenths import top_tenth
from engine.findings.versions import versions_of
from engine.findings.warning import StudyWarning
from engine.planning.dataset import outcome_of
from engine.planning.defaults import left_out_columns
from engine.planning.families import advise_family
from engine.planning.plan import Plan
from engine.tables.roles import looks_like_codes, unfit_columns
from engine.tables.steps import apply_steps
from engine.tables.table import Column
from engine.tables.words import is_wordy
from engine.validation.scores import Scores

Checker = Callable[[Any, Any], Iterable[StudyWarning]]  # Of a plan and its result.
R = TypeVar("R", bound=Result)
_MOST_APART = 5  # Columns, each with a note of its own.


def verdicts_on(scores: Scores) -> dict[str, Any]:
    """Its fields, and each candidate's verdict: what a Result needs beside a comparison."""
    verdicts = {
        id: Verdict(intervals(scores, outcome), rough_metrics(scores, outcome), top_tenth(scores, outcome))
        for id, outcome in scores.by_id.items()
    }
    return {field.name: getattr(scores, field.name) for field in fields(scores)} | {"verdicts": verdicts}


def with_verdicts(scores: Scores) -> Result:
    return Result(**verdicts_on(scores), comparison=compare(scores))


def judged(plan: Plan, result: R, checks: Iterable[Checker], notes: Iterable[str], libraries: tuple[str, ...]) -> R:
    now, is_duration = datetime.now(), plan.table.column(plan.study.target).is_duration and result.task.has_units
    result = replace(
        result, notes=(*_step_notes(plan), *notes), versions=versions_of(libraries), is_duration=is_duration
    )
    result = replace(result, date=now.date().isoformat(), time=f"{now:%H:%M}")
    return replace(result, warnings=tuple(warning for check in checks for warning in check(plan, result)))


def _step_notes(plan: Plan) -> Iterator[str]:
    if dropped := _filtered_out(plan):
        yield f"The preparation steps left out {counted(dropped, 'row')}."
    yield from plan.prepared.step_notes
    for step in plan.study.steps:
        if step.derivation and plan.prepared.has(step.derivation.name):
            yield from plan.prepared.column(step.derivation.name).notes


def blank_notes(needed: Sequence[Column]) -> Generator[str, None, np.ndarray]:
    """Returns which rows have all these columns."""
    usable = np.ones(len(needed[0].values), bool)
    for column in needed:
        if absent := int(np.count_nonzero(usable & ~column.present)):
            yield f'Left out for having no "{column.name}": {counted(absent, "row")}.'
        usable &= column.present
    return usable


def zero_notes(counting: Sequence[Column], usable: np.ndarray) -> Iterator[str]:
    """Of the rows that would be usable but for a weight or an exposure of zero."""
    for column in counting:
        if zeros := int(np.count_nonzero(usable & (column.values == 0))):
            yield f'Left out because "{column.name}" is zero: {counted(zeros, "row")}.'
        usable = usable & (column.values != 0)


def row_notes(plan: Plan, scores: Scores) -> Iterator[str]:
    """What was left out, and why."""
    table, study, used = plan.table, plan.study, plan.study.input_columns
    usable = yield from blank_notes([outcome_of(table, study), *map(table.column, study.required_columns)])
    if study.scheme.is_by_row_order:
        yield "No column dates the rows, so their order stands for time, with the first row as the earliest."
    yield from zero_notes(list(map(table.column, study.counting_columns)), usable)
    unused = {
        name: why for name, why in left_out_columns(unfit_columns(plan.prepared), study).items() if name not in used
    }
    if len(late := [name for name in study.afterwards if name in unused]) > _MOST_APART:
        yield f"These are known only afterwards, and are no inputs: {quoted(late, _MOST_APART)}."
        unused = {name: reason for name, reason in unused.items() if name not in late}
    for name, reason in unused.items():
        if study.models:
            yield f'"{name}" is not an input: {reason}.'
            if table.has(name) and table.column(name).kind == "text" and is_wordy(table.column(name)):
                yield f'The words of "{name}" can be inputs, once it is marked as text.'
    if (family := advise_family(scores.target, study)) and family.model in study.models:
        yield family.reason
    if codes := [name for name in used if looks_like_codes(table.column(name))]:
        yield f"Used as numbers, although they look like codes: {quoted(codes)}. Consider making them categories."
    for outcome in scores.succeeded:
        if outcome.computation:
            yield f"The leave-one-out test of {outcome.name} was {outcome.computation}."


def _filtered_out(plan: Plan) -> int:
    table, rows = plan.original, 0
    for step in plan.study.steps:
        before, table = table, apply_steps(table, [step])
        rows += len(before) - len(table) if step.drops_rows else 0
    return rows
