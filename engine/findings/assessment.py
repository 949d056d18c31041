"""Running a study from start to finish: its result, with what the user should know about it."""

import platform
from dataclasses import replace
from functools import cache
from importlib import metadata

import numpy as np

from engine import __version__
from engine.findings.advice import complete, left_out_columns
from engine.findings.checks import run_checks
from engine.findings.subjects import find_subjects
from engine.methods.schemes import SCHEMES
from engine.progress import Watcher, unwatched
from engine.study import Study
from engine.tables.roles import looks_like_codes
from engine.tables.steps import apply_steps
from engine.tables.table import Table
from engine.validation.evaluation import evaluate
from engine.validation.naive import horizon_of, score_naive
from engine.validation.planning import Plan, list_candidates, make_plan
from engine.validation.result import Result
from engine.validation.runners import Machines, one_blas_thread
from engine.wording import counted, quoted


def plan_study(table: Table, study: Study) -> Plan:
    return make_plan(table, complete(apply_steps(table, study.steps), study))


def run_study(table: Table, study: Study, machines: Machines | None = None, watch: Watcher = unwatched) -> Result:
    plan = plan_study(table, study)
    result = evaluate(plan, list_candidates(plan.study), machines, watch)
    result = replace(result, naive=score_naive(plan), horizon=horizon_of(plan))
    with one_blas_thread():
        if SCHEMES[plan.study.scheme.name].is_random:
            result = replace(result, subjects=find_subjects(plan.table, result.rows, result.target, plan.study.target))
        findings = run_checks(plan, result)
    return replace(result, findings=findings, notes=_notes(table, plan, result), versions=_versions())


def _notes(original: Table, plan: Plan, result: Result) -> tuple[str, ...]:
    """What was left out, and why."""
    table, study = plan.table, plan.study
    notes = []
    prepared = table if study.scheme.companion != "test" else apply_steps(original, study.steps)
    if dropped := len(original) - len(prepared):
        notes.append(f"The preparation steps left out {counted(dropped, 'row')}.")
    notes += [note for column in prepared.columns[len(original.columns) :] for note in column.notes]
    usable = np.ones(len(table), bool)
    for name in (study.target, *study.splitting_columns):
        present = table.column(name).present
        if absent := int(np.count_nonzero(usable & ~present)):
            notes.append(f'Left out for having no "{name}": {counted(absent, "row")}.')
        usable &= present
    used = study.input_columns
    notes += [
        f'"{name}" is not an input: {why}.'
        for name, why in left_out_columns(prepared, study).items()
        if name not in used
    ]
    if codes := [name for name in used if looks_like_codes(table.column(name))]:
        notes.append(
            f"Used as numbers, although they look like codes: {quoted(codes)}. Consider making them categories."
        )
    notes += [
        f"Leave-one-out for {outcome.name} was {outcome.computation}."
        for outcome in result.succeeded
        if outcome.computation
    ]
    return tuple(notes)


@cache
def _versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in ("numpy", "scikit-learn")}
    return {"Foldwise": __version__, "Python": platform.python_version(), **libraries}
