"""Checking a model on a new file: whether it is as good as promised, and whether its inputs have moved."""

from dataclasses import astuple, dataclass, field, replace

import numpy as np

from engine.findings.intervals import FEWEST_FIRM_ROWS, Interval
from engine.findings.rescoring import intervals_of_predictions
from engine.findings.warning import StudyWarning
from engine.methods.tasks import Target
from engine.tables.table import Table
from engine.use.chosen import Card
from engine.use.history import Check
from engine.use.outcomes import Lookup, find_outcomes
from engine.use.promises import Standing, is_biased, loss_and_bias, standing_of_loss
from engine.use.scoring import Scored
from engine.use.shifts import find_shifts
from engine.validation.reduction import parts_of
from engine.wording import counted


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
    threshold: float = 0.5
    mean_outcome: float | None = None  # Of a target with units that is never below zero.
    blind_miss: float | None = None  # What one guess for every row would have missed, chosen with hindsight.


def model_label(card: Card) -> str:
    return f"{card.candidate.name} for {card.study.target}, {card.date}"


def monitor(scored: Scored, lookup: Lookup | None, threshold: float, date: str) -> Monitoring:
    card, new = scored.model.card, scored.new
    exposure = scored.columns[card.study.exposure].values if card.study.exposure else None
    outcomes = find_outcomes(card, new, lookup, np.ones(len(new), bool) if exposure is None else exposure > 0)
    shifts = tuple(find_shifts(card, scored.columns, len(new)))
    rows, source = outcomes.rows, new.source
    check = Check(
        date, source.name, source.checksum, model_label(card), len(new), len(rows), "no-outcomes", None, shifts
    )
    found = Monitoring(card, check, (*scored.warnings, *_same_file(card, new)), outcomes.notes, threshold=threshold)
    if not len(rows):
        return found
    predicted, parts = scored.predicted[rows], _parts(card, new, rows)
    task, weights = (
        card.task.at(threshold),
        None if outcomes.weights is None else outcomes.weights / outcomes.weights.mean(),
    )
    target = Target(outcomes.actual, task, weights, None if exposure is None else exposure[rows])
    loss, bias = loss_and_bias(target, predicted, parts)
    standing, leans = standing_of_loss(card.promise, loss, len(rows)), is_biased(card.promise, bias, len(rows))
    metrics = intervals_of_predictions(card.study, target, predicted, parts)
    check = replace(check, verdict="worse" if leans else standing, achieved=astuple(metrics[task.watched]))
    found = replace(found, check=check, metrics=metrics, standing=standing, bias=bias.value, is_biased=leans)
    found = replace(found, blind_miss=_blind_miss(target))
    if task.has_units and outcomes.actual.min() >= 0:
        found = replace(found, mean_outcome=float(np.average(outcomes.actual, weights=weights)))
    if scored.limits:
        low, high = (limit[rows] for limit in scored.limits)
        found = replace(found, held=float(np.mean((low <= outcomes.actual) & (outcomes.actual <= high))))
    if len(rows) < FEWEST_FIRM_ROWS:
        message = f"With only {counted(len(rows), 'outcome')}, only a large change would show."
        found = replace(found, warnings=(*found.warnings, StudyWarning("rough-interval", message)))
    return found


def _blind_miss(target: Target) -> float:
    task, everything = target.task.at(0.5), slice(None)
    usual = np.average(task.perfect(target.rates), axis=0, weights=target.sizes)
    guesses = target.totals(np.repeat(np.asarray(usual)[None], len(target.values), axis=0), everything)
    return float(np.average(task.misses(target.values, guesses), weights=target.weights))


def _same_file(card: Card, new: Table) -> list[StudyWarning]:
    message = "This is the file that the model learnt from, so its error here is too good."
    return [StudyWarning("training-file", message, "Check it on later rows.")] * (
        new.source.checksum == card.known.checksum
    )


def _parts(card: Card, new: Table, rows: np.ndarray) -> np.ndarray:
    """By the study's own groups or times, if the new file has several of them."""

    def ranks(name: str | None) -> np.ndarray | None:
        found = np.unique(new.column(name).values[rows], return_inverse=True)[1] if name and new.has(name) else None
        return found if found is not None and found.max() >= 4 else None

    return parts_of(len(rows), ranks(card.study.scheme.group), ranks(card.study.scheme.time))
