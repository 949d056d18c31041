"""Whether the inputs know the answer."""

from collections.abc import Iterator
from dataclasses import replace

from engine.findings.accomplices import find_accomplices
from engine.findings.giveaways import find_giveaways
from engine.findings.lineage import derivations_of, selects_by_target, target_sources
from engine.study import Choice, Study
from engine.validation.planning import Plan
from engine.validation.result import Finding, Result
from engine.validation.series import series_columns
from engine.wording import listed, name_key, quoted

LEAK_THRESHOLD = 2.0


def target_leak(plan: Plan, result: Result) -> Iterator[Finding]:
    """By the steps, alone, or together. A column is named once, for the plainest reason."""
    study = plan.study
    sources = target_sources(study)
    if sources:
        formula = derivations_of(study)[name_key(study.target)].formula
        message = f'"{study.target}" is computed as {formula}, and the inputs hold {quoted(sources)}, '
        yield _leak(study, sources, f"{message}so the model is given part of the answer.")
    columns = [plan.table.column(name) for name in study.with_afterwards(*sources).input_columns]
    subjects = _subject_columns(plan, result)
    columns = [column for column in columns if column.name not in subjects]
    alone = find_giveaways(columns, result.rows, result.target)
    for name in alone:
        yield _leak(
            study, [name], f'"{name}" alone predicts "{study.target}" almost perfectly, so it may give the answer away.'
        )
    if not sources and not alone and (together := find_accomplices(columns, result)):
        yield _leak(
            study,
            together,
            f'{quoted(together)} together predict "{study.target}" almost perfectly, so they may give the answer away.',
        )


def _subject_columns(plan: Plan, result: Result) -> set[str | None]:
    """Which store a row is about is known beforehand, however much it tells."""
    time_rank = plan.dataset.time_rank
    if result.classes:  # A label that settles the class is worth a look, whatever it names.
        return set()
    if time_rank is None:
        return {result.subjects}
    return {column.name for column in series_columns(plan.table, result.rows, time_rank, plan.study.target)}


def _leak(study: Study, names: list[str], message: str) -> Finding:
    remedy, action = "Leave it out if it is known only afterwards.", "Leave it out"
    if len(names) > 1:
        remedy, action = "Leave out whichever of them is known only afterwards.", "Leave them out"
    fixed = study.with_afterwards(*names)
    if not all(fixed.feature_sets):  # Nothing would be left to run.
        return Finding("target-leak", message, remedy)
    return Finding("target-leak", message, remedy, action, fixed)


def target_filtered(plan: Plan, result: Result) -> Iterator[Finding]:
    study = plan.study
    if steps := [step for step in plan.narrowing if selects_by_target(study, step)]:
        yield Finding(
            "target-filtered",
            f"Rows were chosen by what is being predicted ({listed(map(str, steps), 3)}). New rows cannot be chosen "
            f"that way, so the score does not hold for them.",
            "Choose rows only by what is known beforehand.",
            "Remove that step" if len(steps) == 1 else "Remove those steps",
            replace(study, steps=tuple(step for step in study.steps if step not in steps)),
        )


def loo_leak(plan: Plan, result: Result) -> Iterator[Finding]:
    if leaking := [outcome.name for outcome in result.succeeded if outcome.leak_ratio > LEAK_THRESHOLD]:
        encoders = tuple(dict.fromkeys((*plan.study.encoders, Choice("target"))))
        yield Finding(
            "loo-leak",
            f"{listed(leaking, 4)} can read the target off the leave-one-out codes in training, "
            f"which fails on new rows.",
            "Use the cross-fitted target encoder.",
            "Add the safe encoder",
            replace(plan.study, encoders=encoders),
        )
