"""Judging the scores: the result, with what the user should know about it."""

import platform
from collections.abc import Iterator
from dataclasses import fields, replace
from datetime import datetime
from functools import cache
from importlib import metadata

import numpy as np

from engine import __version__
from engine.base.wording import counted, quoted
from engine.findings.checks import run_checks
from engine.findings.forecast_notes import forecast_notes
from engine.findings.result import Result, Verdict
from engine.findings.uncertainty.comparison import compare
from engine.findings.uncertainty.intervals import intervals
from engine.findings.uncertainty.tails import rough_metrics
from engine.findings.uncertainty.tenths import top_tenth
from engine.methods.splits.schemes import SCHEMES, is_assessment
from engine.planning.defaults import left_out_columns
from engine.planning.families import advise_family
from engine.planning.plan import Plan
from engine.planning.subjects import find_subjects
from engine.tables.roles import looks_like_codes, unfit_columns
from engine.tables.steps import apply_steps
from engine.tables.words import is_wordy
from engine.validation.scores import Scores


def judge(plan: Plan, scores: Scores) -> Result:
    subjects = None
    if SCHEMES[plan.study.scheme.name].is_random:
        subjects = find_subjects(plan.table, scores.rows, scores.target, plan.study.target)
    result = replace(
        with_verdicts(scores),
        subjects=subjects,
        notes=tuple(_notes(plan, scores)),
        versions=_versions(plan.study.scheme.is_forecast),
    )
    result = replace(result, is_duration=plan.table.column(plan.study.target).is_duration and result.task.has_units)
    now = datetime.now()
    result = replace(result, date=now.date().isoformat(), time=f"{now:%H:%M}")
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
    if dropped := _filtered_out(plan):
        yield f"The preparation steps left out {counted(dropped, 'row')}."
    yield from plan.prepared.step_notes
    for step in study.steps:
        if step.derivation and plan.prepared.has(step.derivation.name):
            yield from plan.prepared.column(step.derivation.name).notes
    # A forecast's own table has periods for rows, and a blank target there is a gap.
    rows, needed = (
        (plan.prepared, study.splitting_columns) if study.scheme.is_forecast else (table, study.required_columns)
    )
    usable = np.ones(len(rows), bool)
    for column in map(rows.column, needed):
        if absent := int(np.count_nonzero(usable & ~column.present)):
            yield f'Left out for having no "{column.name}": {counted(absent, "row")}.'
        usable &= column.present
    if study.scheme.is_forecast:
        yield from forecast_notes(plan, usable)
        return
    if study.scheme.is_by_row_order:
        yield "No column dates the rows, so their order stands for time, with the first row as the earliest."
    for column in map(table.column, study.counting_columns):
        if zeros := int(np.count_nonzero(usable & (column.values == 0))):
            yield f'Left out because "{column.name}" is zero: {counted(zeros, "row")}.'
        usable &= column.values != 0
    for name, reason in left_out_columns(unfit_columns(plan.prepared), study).items():
        if name not in used and not is_assessment(study):
            yield f'"{name}" is not an input: {reason}.'
            if table.has(name) and table.column(name).kind == "text" and is_wordy(table.column(name)):
                yield f'The words of "{name}" can be inputs (--text).'
    if (family := advise_family(scores.target, study)) and family.model in study.models:
        yield family.reason
    if codes := [name for name in used if looks_like_codes(table.column(name))]:
        yield f"Used as numbers, although they look like codes: {quoted(codes)}. Consider making them categories."
    for outcome in scores.succeeded:
        if outcome.computation:
            yield f"Leave-one-out for {outcome.name} was {outcome.computation}."


def _filtered_out(plan: Plan) -> int:
    table, rows = plan.original, 0
    for step in plan.study.steps:
        before, table = table, apply_steps(table, [step])
        rows += len(before) - len(table) if step.drops_rows else 0
    return rows


@cache
def _versions(is_forecast: bool) -> dict[str, str]:
    names = ("numpy", "statsmodels", "holidays", "lightgbm") if is_forecast else ("numpy", "scikit-learn", "lightgbm")
    libraries = {name: metadata.version(name) for name in names}
    return {"Foldwise": __version__, "Python": platform.python_version(), **libraries}
