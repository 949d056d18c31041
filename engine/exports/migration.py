"""Bringing a run that an earlier release stored up to date, without changing what it meant."""

from dataclasses import replace

from engine.validation.result import Outcome, Result


def migrated(result: Result) -> Result:
    if result.versions.get("Foldwise") != "1.0.0":
        return result
    return replace(result, outcomes=tuple(map(_with_penalty_named, result.outcomes)))


def _with_penalty_named(outcome: Outcome) -> Outcome:
    """In 1.0.0 the lasso's default penalty was 1 in the target's units, and the stored errors are that model's."""
    model = outcome.candidate.model
    if model.name != "lasso" or model.parameters or outcome.chosen:
        return outcome
    return replace(outcome, candidate=replace(outcome.candidate, model=model.with_parameters(alpha=1.0)))
