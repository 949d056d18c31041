"""Checking a model on a new file: whether it is as good as promised, and whether its inputs have moved."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass, field, replace

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import counted, figure, listed
from engine.findings.uncertainty.intervals import FEWEST_FIRM_ROWS, Interval, intervals
from engine.findings.warning import StudyWarning
from engine.methods.measures import effective_rows
from engine.methods.models.catalogue import deviance_power
from engine.methods.scoring.metrics import METRICS
from engine.methods.tasks import Target
from engine.planning.dataset import Dataset
from engine.planning.given import Given
from engine.questions.assess.acting import Action, action_of, find_actions, without_the_acted
from engine.questions.assess.filtering import rows_like_the_study
from engine.questions.assess.planning import plan_as_given
from engine.study.history import History
from engine.study.steps import history_in
from engine.tables.steps.history.dates import day_words
from engine.tables.table import Table
from engine.use.chosen import Card
from engine.use.history import Check
from engine.use.holding_back import ACTED
from engine.use.outcomes import Lookup, find_outcomes
from engine.use.promises import Standing, is_biased, loss_and_bias, standing_of_loss, tamed
from engine.use.scoring import Scored, score
from engine.use.shifts import find_shifts
from engine.validation.evaluation import evaluate
from engine.validation.scores import Scores

_FAR_BEYOND = 8.0  # Times the miss that nine rows in ten stay within.
_SWOLLEN = 1.2  # Times the average miss without the wild ones.
_IF_ACTED = (
    "If you acted on the flagged rows, success looks like a worse model. To tell the two apart, leave a random share "
    "of them untouched when you next predict (--worth-finding)."
)


@dataclass(frozen=True, eq=False)
class Monitoring:
    card: Card
    check: Check
    warnings: tuple[StudyWarning, ...]
    notes: list[str]
    metrics: dict[str, Interval] = field(default_factory=dict)
    standing: Standing = "no-outcomes"  # Of the size of the error alone.
    bias: float | None = None  # Prediction minus actual, on average.
    is_biased: bool = False
    held: float | None = None  # The share of outcomes within their ranges.
    threshold: float | None = None
    mean_outcome: float | None = None  # Of a target with units that is never below zero.
    blind_miss: float | None = None  # What one guess for every row would have missed, chosen with hindsight.
    action: Action | None = None  # If flagged rows were acted on, but for a random share.


def model_label(card: Card) -> str:
    return f"{card.candidate.name} for {card.study.target}, {card.date}"


def monitor(scored: Scored, lookup: Lookup | None, threshold: float | None, date: str) -> Monitoring:
    card = scored.model.card
    if card.study.history and scored.new.companion and not lookup:
        scored = score(scored.model, scored.new.companion)
    kept, notes, warnings = rows_like_the_study(card, scored.new, lookup)
    scored = scored.take(kept) if len(kept) < len(scored.new) else scored
    new, exposure = scored.new, scored.columns[card.study.exposure].values if card.study.exposure else None
    outcomes = find_outcomes(card, new, lookup, np.ones(len(new), bool) if exposure is None else exposure > 0)
    shifts = tuple(find_shifts(card, scored.columns, len(new)))
    rows, source = outcomes.rows, new.source
    check = Check(
        date, source.name, source.checksum, model_label(card), len(new), len(rows), "no-outcomes", None, shifts
    )
    found = Monitoring(card, check, (*scored.warnings, *warnings), [*notes, *outcomes.notes], threshold=threshold)
    if history := history_in(card.known.joining_steps):
        found = replace(found, notes=[*found.notes, *_when_checked(history, new, bool(len(rows)))])
    if not len(rows):
        return found
    target = Target(
        outcomes.actual, card.task.at(threshold), outcomes.weights, None if exposure is None else exposure[rows]
    )
    found = _like_for_like(found, target)
    actions = find_actions(new, lookup) if card.task.has_class_of_interest else None
    if actions is not None and (action := action_of(target, actions[rows])):
        target, rows = without_the_acted(target, actions[rows]), rows[actions[rows] != ACTED]
        found = replace(found, action=action, check=replace(found.check, outcomes=len(rows)))
    elif actions is not None and (actions[rows] == ACTED).any():
        message = "Some rows were acted on, and those that were left untouched have no outcomes to judge the model by."
        raise UserError(message, "Add the outcomes of the untouched rows.")
    found = _judged(found, _assessed(card, new, rows, target, scored.predicted[rows]), new.sheet_rows[rows])
    if card.task.has_class_of_interest and found.check.verdict == "worse" and not found.action:
        found = replace(found, notes=[*found.notes, _IF_ACTED])
    if scored.limits:
        low, high = (limit[rows] for limit in scored.limits)
        found = replace(
            found, held=float(np.average((low <= target.values) & (target.values <= high), weights=target.weights))
        )
    if (worth := round(effective_rows(target.weights_of(slice(None))))) < FEWEST_FIRM_ROWS:
        message = f"With only {counted(worth, 'outcome')}, only a large change would show."
        found = replace(found, warnings=(*found.warnings, StudyWarning("rough-interval", message)))
    return found


def _when_checked(history: History, new: Table, has_outcomes: bool) -> list[str]:
    if not history.learnt or not (as_of := new.as_of_column):
        return []
    if has_outcomes:
        return [f"The model stood at {as_of.spelt(as_of.span[1])}, and is judged on the {history.period} after that."]
    last = history.learnt[1]
    return [
        f"It learnt up to {day_words(last)}, so a check takes a ledger that reaches {day_words(last + history.ahead)}."
    ]


def _like_for_like(found: Monitoring, target: Target) -> Monitoring:
    """With the promise that was measured as these rows are: with weights or without, and at the same cut-off."""
    card = found.card
    if card.study.weight and target.weights is None:
        if not card.unweighted_promise:
            message = f'The model was tested with the weights in "{card.study.weight}", and the file lacks them.'
            raise UserError(message, "Add that column, or save the model again from its project.")
        card = replace(card, promise=card.unweighted_promise, intervals=card.unweighted_intervals)
    if card.is_promised_at(found.threshold):
        return replace(found, card=card)
    intervals = {
        name: Interval(None) if METRICS[name].rests_on_guesses else one for name, one in card.intervals.items()
    }
    note = "This copy of the model was saved at another cut-off, so only its project can say what this one promises."
    return replace(found, card=replace(card, intervals=intervals), notes=[*found.notes, note])


def _assessed(card: Card, new: Table, rows: np.ndarray, target: Target, predicted: np.ndarray) -> Scores:
    """As any predictions made elsewhere are, by the study's own groups or times if the new file has several."""

    def ranks(name: str | None) -> np.ndarray | None:
        found = np.unique(new.column(name).values[rows], return_inverse=True)[1] if name and new.has(name) else None
        return found if found is not None and found.max() >= 4 else None

    study, name = card.study, card.candidate.name
    target = replace(target, task=replace(target.task, is_log=False), power=deviance_power(study))
    given = {name: Given("number" if target.task.has_units else "probability", predicted)}
    groups, times = ranks(study.scheme.group), ranks(study.scheme.time)
    dataset = Dataset(rows=rows, own=len(rows), target=target, given=given, groups=groups, time_rank=times)
    return evaluate(plan_as_given(new, new, study, dataset))


def _judged(found: Monitoring, scores: Scores, sheet_rows: np.ndarray) -> Monitoring:
    card, target, (outcome,), parts = found.card, scores.target, scores.outcomes, scores.part_of_row
    task, predicted, rows = target.task, outcome.predictions, len(parts)
    calmer = tamed(card.promise, target, predicted)
    (loss, bias), (calm_loss, calm_bias) = (loss_and_bias(target, line, parts) for line in (predicted, calmer))
    standing = standing_of_loss(card.promise, loss, rows)
    standing = "worse" if standing_of_loss(card.promise, calm_loss, rows) == "worse" else standing
    # Taming the long side of the errors moves their mean, so it may only show a lean that they have anyway.
    is_same_side = calm_bias.value * bias.value > 0 and abs(calm_bias.value) <= abs(bias.value)
    leans = is_biased(card.promise, bias, rows) or (is_same_side and is_biased(card.promise, calm_bias, rows))
    metrics = intervals(scores, outcome)
    check = replace(found.check, verdict="worse" if leans else standing, achieved=astuple(metrics[task.watched]))
    found = replace(found, check=check, metrics=metrics, standing=standing, bias=bias.value, is_biased=leans)
    blind_misses = task.at(None).misses(target.values, scores.baseline.predictions)
    found = replace(found, blind_miss=float(np.average(blind_misses, weights=target.weights)))
    if task.has_units and target.values.min() >= 0:
        found = replace(found, mean_outcome=float(np.average(target.values, weights=target.weights)))
    if task.has_units:
        found = replace(found, warnings=(*found.warnings, *_wild_outcomes(target, predicted, calmer, sheet_rows)))
    return found


def _wild_outcomes(
    target: Target, predicted: np.ndarray, calmer: np.ndarray, sheet_rows: np.ndarray
) -> Iterator[StudyWarning]:
    """Misses that are far beyond both the test's and those of the other new rows."""
    misses = np.abs(target.values - predicted)
    is_wild = (calmer != predicted) & (misses > _FAR_BEYOND * np.quantile(misses, 0.9, method="lower"))
    wild, weights = sheet_rows[is_wild], target.weights_of(slice(None))
    without = float(np.average(misses, weights=weights * ~is_wild))
    if len(wild) and np.average(misses, weights=weights) > _SWOLLEN * without:
        which, them = (f"row {wild[0]}", "it") if len(wild) == 1 else (f"rows {listed(wild, 4)}", "them")
        message = f"The miss in {which} is far beyond any that is usual, and swells the average. "
        message += f"Without {them}, the average miss is {figure(without)}."
        yield StudyWarning("wild-outcomes", message, "Check the file for a mistyped outcome.", {"rows": len(wild)})
