"""Judging the scores: the result, with what the user should know about it."""

import platform
from collections.abc import Iterator
from dataclasses import fields, replace
from datetime import date
from functools import cache
from importlib import metadata

import numpy as np

from engine import __version__
from engine.findings.checks import run_checks
from engine.findings.comparison import compare
from engine.findings.intervals import intervals
from engine.findings.result import Result, Verdict
from engine.findings.tails import rough_metrics
from engine.findings.tenths import top_tenth
from engine.methods.schemes import SCHEMES, is_assessment
from engine.planning.defaults import left_out_columns
from engine.planning.plan import Plan
from engine.planning.subjects import find_subjects
from engine.tables.roles import looks_like_codes, unfit_columns
from engine.validation.scores import Scores
from engine.wording import counted, quoted


def judge(plan: Plan, scores: Scores) -> Result:
    subjects = None
    if SCHEMES[plan.study.scheme.name].is_random:
        subjects = find_subjects(plan.table, scores.rows, scores.target, plan.study.target)
    result = replace(with_verdicts(scores), subjects=subjects, notes=tuple(_notes(plan, scores)), versions=_versions())
    result = replace(result, is_duration=plan.table.column(plan.study.target).is_duration and result.task.has_units)
    result = replace(result, date=date.today().isoformat())
    return replace(result, warnings=run_checks(plan, result))


def with_verdicts(scores: Scores) -> Result:
    verdicts = {
        id: Verdict(intervals(scores, outcome), rough_metrics(scores, outcome), top_tenth(scores, outcome))
        for id, outcome in scores.by_id.items()
    }
    scored = {field.name: getattr(scores, field.name) for field in fields(Scores)}
    return Result(**scored, verdicts=verdicts, comparison=compare(scores))


def _notes(plan: Plan, scores: Scores) -> Iterator[str]:
    """What was left out, and why."""
    table, study, used = plan.table, plan.study, plan.study.input_columns
    if dropped := len(plan.original) - len(plan.prepared):
        yield f"The preparation steps left out {counted(dropped, 'row')}."
    for column in plan.prepared.columns[len(plan.original.columns) :]:
        yield from column.notes
    usable = np.ones(len(table), bool)
    for column in map(table.column, study.required_columns):
        if absent := int(np.count_nonzero(usable & ~column.present)):
            yield f'Left out for having no "{column.name}": {counted(absent, "row")}.'
        usable &= column.present
    for name, reason in left_out_columns(unfit_columns(plan.prepared), study).items():
        if name not in used and not is_assessment(study):
            yield f'"{name}" is not an input: {reason}.'
    if codes := [name for name in used if looks_like_codes(table.column(name))]:
        yield f"Used as numbers, although they look like codes: {quoted(codes)}. Consider making them categories."
    for outcome in scores.succeeded:
        if outcome.computation:
            yield f"Leave-one-out for {outcome.name} was {outcome.computation}."


@cache
def _versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in ("numpy", "scikit-learn", "lightgbm")}
    return {"Foldwise": __version__, "Python": platform.python_version(), **libraries}
