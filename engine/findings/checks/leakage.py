"""Whether the inputs know the answer."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

from engine.base.wording import counted, listed, name_key, quoted
from engine.findings.leaks.accomplices import find_accomplices
from engine.findings.leaks.giveaways import find_giveaways
from engine.findings.leaks.lineage import derivations_of, selects_by_target, target_sources
from engine.findings.leaks.parts import find_parts
from engine.findings.result import Result
from engine.findings.warning import StudyWarning
from engine.planning.plan import Plan
from engine.planning.unfinished import find_unfinished
from engine.study.choices import Choice, Study
from engine.study.steps import Step
from engine.tables.steps import apply_steps, narrowing_steps
from engine.tables.steps.join_leaks import look_ahead
from engine.validation.scores import Outcome, Scores

LEAK_THRESHOLD = 2.0


def unfinished_durations(plan: Plan, result: Result) -> Iterator[StudyWarning]:
    if not (found := find_unfinished(plan.prepared, plan.study)):
        return
    target, values = plan.study.target, dict[str, float | str | list[str]](columns=found.columns)
    if result.task.has_units:
        which = f'"{found.event}" says which' if found.event else f'those have no "{found.target}"'
        message = f'"{target}" looks like a time that some rows have not finished: {which}. This study takes their '
        message += "time so far for the whole, or leaves them out, so its times are too short."
    else:
        since = f'by "{found.target}"' if found.event else f'since "{found.start}"'
        message = f'"{target}" looks like the end of a time that some rows have not finished, {since}. This study '
        message += 'takes "not yet" for "never", and its chances are for no stated period.'
        values["is_event"] = 1
    flags = f'--event "{found.event}"' if found.event else f'--start "{found.start}"'
    flags = f'--target "{found.target}" {flags}'
    yield StudyWarning("unfinished-durations", message, "Ask how long until it happens instead.", values, flag=flags)


def target_leak(plan: Plan, result: Result) -> Iterator[StudyWarning]:
    """By the steps, alone, or together. A column is named once, for the plainest reason."""
    study = plan.study
    if sources := target_sources(study):
        formula = derivations_of(study)[name_key(study.target)].formula
        message = f'"{study.target}" is computed as {formula}, and the inputs hold {quoted(sources)}, '
        warning = leak_warning(study, sources, f"{message}so the model is given part of the answer.")
        yield replace(warning, values=warning.values | {"formula": formula})
    exempt = plan.subject_columns(result.subjects) if result.task.may_follow_subjects else []
    exempt += map(plan.table.column, study.history.known_in_time if study.history else ())
    columns = map(plan.table.column, study.with_afterwards(*sources).input_columns)
    suspects = [column for column in columns if column not in exempt]
    alone, perfectly = find_giveaways(suspects, result.rows, result.target), f'"{study.target}" almost perfectly'
    for name in alone:
        yield leak_warning(study, [name], f'"{name}" alone predicts {perfectly}, so it may give the answer away.')
    names = [] if sources or alone else find_accomplices(suspects, result)
    if names:
        yield leak_warning(
            study, names, f"{quoted(names)} together predict {perfectly}, so they may give the answer away."
        )
    others = [column for column in suspects if column.name not in (*alone, *names)]
    if parts := find_parts(others, plan.table.column(study.target), result.rows):
        verb, noun = ("exceeds", "it may be a part") if len(parts) == 1 else ("exceed", "they may be parts")
        message = f'{quoted(parts, 5)} never {verb} "{study.target}" and {"rise" + "s" * (len(parts) == 1)} with it, '
        yield replace(leak_warning(study, parts, f"{message}so {noun} of it."), code="target-parts")


def leak_warning(study: Study, names: list[str], message: str) -> StudyWarning:
    remedy, action = "Leave it out if it is known only afterwards.", "Leave it out"
    if len(names) > 1:
        remedy, action = "Leave out whichever of them is known only afterwards.", "Leave them out"
    warning, fixed = StudyWarning("target-leak", message, remedy, {"columns": names}), study.with_afterwards(*names)
    return replace(warning, action=action, fixed=fixed) if all(fixed.input_sets) else warning  # Or none would be left.


def target_filtered(plan: Plan, _: Result) -> Iterator[StudyWarning]:
    study = plan.study
    if steps := [step for step in narrowing_steps(plan.original, study.steps) if selects_by_target(study, step)]:
        yield StudyWarning(
            "target-filtered",
            f"Rows were chosen by what is being predicted ({listed(steps, 3)}). New rows cannot be chosen "
            f"that way, so the score does not hold for them.",
            "Choose rows only by what is known beforehand.",
            {"steps": list(map(str, steps))},
            action="Remove that step" if len(steps) == 1 else "Remove those steps",
            fixed=replace(study, steps=tuple(step for step in study.steps if step not in steps)),
        )


def join_from_the_future(plan: Plan, _: Result) -> Iterator[StudyWarning]:
    table, steps, inputs = plan.original, plan.study.steps, set(map(name_key, plan.study.input_columns))
    for position, step in enumerate(steps):
        if step.join and plan.study.derived_from(*step.made) & inputs and (found := look_ahead(table, step.join)):
            guarded, rows = found
            message = f'{counted(rows, "row gets", "rows get")} something from a row of "{guarded.table}" whose '
            message += (
                f'"{guarded.dated_by}" is not before its own "{guarded.known_by}", so the model may see the future.'
            )
            fixed = replace(plan.study, steps=(*steps[:position], Step(join=guarded), *steps[position + 1 :]))
            remedy, flag = "Use only what was known by then.", "--dated-by" if step.join.known_by else "--known-by"
            yield StudyWarning("join-future", message, remedy, {"rows": rows}, "Use only earlier rows", fixed, flag)
        table = apply_steps(table, [step])


def reading_their_codes(scores: Scores) -> list[Outcome]:
    """Those that read the target off their leave-one-out codes."""
    suspects = [outcome for outcome in scores.succeeded if outcome.leak_ratio > LEAK_THRESHOLD]
    if len(scores.classes) <= 2 or _always_left_out(scores.study):
        return suspects
    # With a code for each class, a linear model overfits cross-fitted codes no less.
    return [outcome for outcome in suspects if outcome.candidate.encoder.name != "auto"]


def _always_left_out(study: Study) -> list[str]:
    return [name for name, encoder in study.column_encoders if encoder.name == "loo"]


def loo_leak(plan: Plan, result: Result) -> Iterator[StudyWarning]:
    if not (leaking := {outcome.id: outcome.name for outcome in reading_their_codes(result)}):
        return
    study, safe, names = plan.study, Choice("target"), listed(leaking.values(), 4)
    message = f"{names} can read the target off the leave-one-out codes in training, which fails on new rows."
    fixed, action = replace(study, encoders=tuple(dict.fromkeys((*study.encoders, safe)))), "Add the safe encoder"
    if own := _always_left_out(study):  # No further candidate would be rid of them.
        fixed, action = reduce(lambda so_far, name: so_far.encoding(name, safe), own, study), "Use it"
    warning = StudyWarning("loo-leak", message, "Use the cross-fitted target encoder.", {}, action, fixed)
    if study.scheme.name == "loo":  # The one row that is held out gets just the code that it would have trained with.
        message += " A leave-one-out test is fooled by the same codes, so its figures may be far too good."
        warning = replace(warning, message=message, values={"fools_the_test": 1})
    yield replace(warning, values=warning.values | {"candidates": list(leaking)})
