"""Reasons to doubt the effect of a treatment."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from engine.base.wording import counted, percent, quoted
from engine.findings.checks import leakage
from engine.findings.uncertainty.gaps import Arms
from engine.findings.warning import StudyWarning
from engine.methods.measures import effective_rows, spread_sample
from engine.questions.effect import EXPLAINED, PLANNED, RANDOMISED
from engine.questions.effect.treatment.estimating import balancing_weights
from engine.questions.effect.treatment.likeness import FALSE_ALARMS, beyond_chance, leanings
from engine.questions.effect.treatment.lines import Lines
from engine.questions.effect.treatment.planning import TreatmentPlan, suspects_of
from engine.questions.effect.treatment.reading import is_control, values_of
from engine.questions.effect.treatment.result import TreatmentResult
from engine.questions.effect.treatment.screening import DIFFERS, FEWEST_UNITS, FOLLOWS, Screening
from engine.study.choices import Study
from engine.tables.roles import names_a_time

Warnings = Iterator[StudyWarning]
_STILL_UNLIKE = 0.25  # Spreads.
_FIRM_UNITS, _FIRM_EVENTS = 15, 10
_NEARLY_EVEN = 0.45, 0.55


def overlap(plan: TreatmentPlan, result: TreatmentResult) -> Warnings:
    telling = sorted(result.likeness, key=lambda one: -abs(one.before))
    names = quoted(
        list(dict.fromkeys(one.column for one in telling if abs(one.before) >= abs(telling[0].before) / 2))[:3]
    )
    if not result.effect:
        message = f"The inputs all but say who got it, above all {names}, so the treated have no counterparts."
        remedy = "Leave out any that the treatment itself set. Otherwise it takes a trial, or their past (--since)."
        yield StudyWarning("no-overlap", message, remedy, {"is_grave": 1})
    elif result.covered_rows < result.treated_rows:
        lacking = result.treated_rows - result.covered_rows
        message = f"{counted(lacking, 'treated row has', 'treated rows have')} no untreated counterpart, as the groups "
        message += f"differ in {names}. The effect is on the other treated rows, and says nothing of the rest."
        yield StudyWarning("no-overlap", message, values={"is_grave": int(2 * lacking > result.treated_rows)})
    elif result.on == "treated":
        message = f"Many untreated rows are unlike any that got it, as the groups differ in {names}. So the effect on "
        yield StudyWarning("no-overlap", f"{message}everyone cannot be known, and this is the effect on the treated.")


def _they_came_later(warning: StudyWarning, study: Study, names: list[str]) -> StudyWarning:
    """With a button that says so, after which Foldwise no longer wonders."""
    fixed = EXPLAINED.set(study.with_afterwards(*names), (*(EXPLAINED.of(study) or ()), *names))
    action = f"{'They' if names[1:] else 'It'} came afterwards"
    return replace(warning, fixed=fixed, action=action, flag=f'--known-afterwards "{",".join(names)}"')


def balance(plan: TreatmentPlan, result: TreatmentResult) -> Warnings:
    study = plan.study
    if RANDOMISED.of(study) and not result.is_by_chance:
        odd = list(dict.fromkeys(one.column for one in result.likeness if one.is_beyond_chance))
        message = (
            f"The groups differ by more than chance explains, in {quoted(odd, 4) or 'the inputs taken together'}. "
        )
        message += "So the effect is worked out as if chance had not decided."
        yield StudyWarning("unbalanced", message, "Check the draw, and that the treatment cannot have changed them.")
    elif result.effect and not result.is_by_chance:
        arms = plan.arms
        weights = arms.weights * balancing_weights(arms, result.fits.chance, result.on)
        noise = np.sqrt(
            sum(
                1 / effective_rows(np.bincount(arms.units, weights * side))
                for side in (arms.is_treated, ~arms.is_treated)
            )
        )
        limit = max(_STILL_UNLIKE, 3 * noise)
        if left := list(dict.fromkeys(one.column for one in result.likeness if abs(one.after or 0) > limit)):
            message = f"Even once weighted, the groups differ in {quoted(left, 4)}, so the effect leans on the models."
            yield StudyWarning("unbalanced", message, "Keep to the kinds of row that are found on both sides.")
    if changed := [name for name, reason in suspects_of(study).items() if reason == DIFFERS]:
        message = (
            f"The groups differ in {quoted(changed, 4)} by more than chance explains. That was taken for a result "
        )
        message += "of the treatment, and not allowed for. If it came first, chance did not decide alone."
        values: dict[str, float | str | list[str]] = {"is_grave": int(_would_mislead(plan, result, changed))}
        yield _they_came_later(StudyWarning("unbalanced", message, "If so, make it an input.", values), study, changed)


def _would_mislead(plan: TreatmentPlan, result: TreatmentResult, names: list[str]) -> bool:
    """Whether a regression that holds them equal falls outside the effect's interval."""
    arms, rows = plan.arms, spread_sample(len(plan.dataset), 50_000)
    lines = Lines.of(plan.table, [*names, *plan.study.input_columns], plan.dataset.rows).scores[plan.dataset.rows[rows]]
    roots, matrix = np.sqrt(arms.weights[rows]), np.column_stack([arms.is_treated[rows], np.ones(len(rows)), lines])
    slope = np.linalg.lstsq(matrix * roots[:, None], arms.outcomes[rows] * roots)[0][0]
    return bool(result.effect and not result.effect.holds(slope))


def twins(plan: TreatmentPlan, result: TreatmentResult) -> Warnings:
    """Columns that go with the treatment, and are neither allowed for nor explained by the user."""
    study, suspects = plan.study, suspects_of(plan.study)
    if following := [name for name, reason in suspects.items() if reason == FOLLOWS]:
        message = f"Only treated rows vary in {quoted(following, 4)}, which was taken for part of the treatment. If it "
        warning = StudyWarning("follows-treatment", f"{message}came first, those rows have no counterparts.")
        yield _they_came_later(warning, study, following)
    screening, settled = Screening(plan.table, plan.dataset.rows, plan.arms), {*study.input_columns, study.target}
    settled |= {name for name in study.afterwards if name not in suspects or name in following}
    for column in (one for one in plan.prepared.columns if one.name not in settled and one.distinct <= 1_000):
        is_own, counts = column.name == study.treatment, screening.whole_levels(column)
        if not counts or min(counts) >= FEWEST_UNITS or (is_own and sum(counts) < 6):
            continue
        is_a_source = study.derived_from(column.name) & study.derived_from(study.treatment or "") and not is_own
        is_a_name = column.levels is not None and any(map(is_control, values_of(column)[0]))
        if not (is_a_name or (is_a_source and sum(counts) < 6) or (result.is_by_chance and sum(counts) == 2)):
            yield _restating(study, column.name, counts)


def _restating(study: Study, name: str, counts: tuple[int, int]) -> StudyWarning:
    """`counts` are of its untreated levels, and of its treated ones."""
    message = f'Each "{name}" is wholly on one side, and one side has only {min(counts)} of them'
    if sum(counts) == 2:
        message = f'"{name}" has one value for the treated and another for the rest'
    message += ", so the effect cannot be told from whatever else goes with it."
    warning = StudyWarning("restates-treatment", message, values={"is_grave": int(sum(counts) >= 6 and counts[0] > 1)})
    if name == study.treatment:
        return warning
    return _they_came_later(replace(warning, remedy="If it only names the treatment, say so."), study, [name])


def before_and_after(plan: TreatmentPlan, result: TreatmentResult) -> Warnings:
    screening = Screening(plan.table, plan.dataset.rows, plan.arms)
    times = (one for one in plan.table.columns if names_a_time(one) and one.name != plan.study.treatment)
    if result.effect and (date := next(filter(screening.is_a_rule, times), None)):
        message = f'The two sides never share a "{date.name}", so whatever changed with time passes for the effect.'
        yield StudyWarning(
            "before-and-after", message, "Ask by the date that it started on (--since).", {"is_grave": 1}
        )


def sizes(plan: TreatmentPlan, result: TreatmentResult) -> Warnings:
    """A draw that misses its planned share has lost rows on one side, and seldom at random."""
    if not RANDOMISED.of(plan.study):
        return
    marks = plan.table.column(plan.study.treatment or "")
    untreated, treated = plan.arms.unit_counts()
    if not plan.study.scheme.group:
        untreated, treated = (int(np.count_nonzero(marks.values == side)) for side in (0, 1))
    share, planned = treated / (treated + untreated), (PLANNED.of(plan.study) or 0) / 100
    if meant := planned or 0.5 * (_NEARLY_EVEN[0] <= share <= _NEARLY_EVEN[1]):
        errors = (abs(share - meant) - 0.5 / (treated + untreated)) / np.sqrt(
            meant * (1 - meant) / (treated + untreated)
        )
        if 2 * ndtr(-errors) < FALSE_ALARMS:
            message = f"{percent(share, 1)} got it, which is too far from {100 * meant:g}% to be luck. Rows may have "
            remedy = "Find out why." if planned else "If another share was meant, give it (--planned-share)."
            yield StudyWarning(
                "group-sizes", f"{message}been lost on one side.", remedy, {"is_grave": int(bool(planned))}
            )


def lost_outcomes(plan: TreatmentPlan, _: TreatmentResult) -> Warnings:
    marks, target = plan.table.column(plan.study.treatment or ""), plan.table.column(plan.study.target)
    is_treated, is_lost = marks.values[marks.present] == 1, ~target.present[marks.present]
    everyone = Arms(is_lost, is_treated, np.ones(len(is_lost)), np.arange(len(is_lost)), True)
    if beyond_chance(leanings(everyone, is_lost[:, None]), 1).any():
        shares = (percent(is_lost[side].mean()) for side in (is_treated, ~is_treated))
        message = '"{}" is blank in {} of the treated rows and {} of the others.'.format(target.name, *shares)
        yield StudyWarning(
            "lost-outcomes", f"{message} Those that are left may not be alike.", "If a blank means none, fill it in."
        )


def thin(plan: TreatmentPlan, result: TreatmentResult) -> Warnings:
    arms, group = plan.arms, plan.study.scheme.group
    if (units := min(arms.unit_counts())) < _FIRM_UNITS:
        what = f'{units} of "{group}"' if group else counted(units, "row")
        yield StudyWarning("rough-interval", f"One side has only {what}, so the interval is rough.")
    elif (
        arms.is_share
        and (events := int(min(arms.outcomes.sum(), len(arms.outcomes) - arms.outcomes.sum()))) < _FIRM_EVENTS
    ):
        yield StudyWarning(
            "rough-interval", f"The rarer outcome has only {counted(events, 'row')}, so the interval is rough."
        )


def of_the_target(plan: TreatmentPlan, result: TreatmentResult) -> Warnings:
    for warning in leakage.target_filtered(plan, result):
        message = f'Rows were chosen by "{plan.study.target}" itself, which the treatment may have changed.'
        yield replace(warning, message=f"{message} So the groups are no longer alike.", values={"is_grave": 1})
    for _ in leakage.unfinished_durations(plan, result) if result.task.has_units else ():
        message = f'"{plan.study.target}" looks like a time that some rows have not finished, which cuts the effect.'
        yield StudyWarning(
            "unfinished-times", message, "Ask about whether it ended within a time that every row has had."
        )


CHECKS = (
    overlap,
    balance,
    twins,
    before_and_after,
    sizes,
    lost_outcomes,
    of_the_target,
    leakage.join_from_the_future,
    thin,
)
