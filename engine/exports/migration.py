"""Bringing a run that an earlier release stored up to date, without changing what it meant."""

from dataclasses import replace

from engine.findings.effects import with_effects
from engine.tables.table import Table
from engine.validation.planning import make_plan, make_recipe
from engine.validation.result import Outcome, Result


def migrated(table: Table, result: Result) -> Result:
    if result.versions.get("Foldwise") != "1.0.0":
        return result
    result = replace(result, outcomes=tuple(map(_with_penalty_named, result.outcomes)))
    return _with_intervals(table, result) if result.explanations else result


def _with_intervals(table: Table, result: Result) -> Result:
    """1.0.0 stored ranges over the splits, and raw averages, where 95% intervals and effects now stand."""
    plan, explanations = make_plan(table, result.study), []
    for stored in result.explanations:
        recipe = make_recipe(plan.dataset, result.outcome(stored.candidate).candidate)
        explanations.append(with_effects(stored, plan, recipe, result))
    return replace(result, explanations=tuple(explanations))


def _with_penalty_named(outcome: Outcome) -> Outcome:
    """In 1.0.0 the lasso's default penalty was 1 in the target's units, and the stored errors are that model's."""
    model = outcome.candidate.model
    if model.name != "lasso" or model.parameters or outcome.chosen:
        return outcome
    return replace(outcome, candidate=replace(outcome.candidate, model=model.with_parameters(alpha=1.0)))
