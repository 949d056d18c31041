"""What is said of a chosen model as a whole."""

from collections.abc import Callable

from engine.base.wording import counted
from engine.findings.uncertainty.intervals import Interval
from engine.methods.scoring.metrics import METRICS, Metric
from engine.pages.naming import PLAIN, Naming
from engine.study.presentation import Presentation
from engine.use.chosen import Card


def naming_of(card: Card, presentation: Presentation) -> Naming:
    units = {name: precedent.habits.unit for name, precedent in card.known.columns.items()}
    return Naming(presentation, lambda name: units.get(name, ""), card.study)


def card_words(card: Card, naming: Naming = PLAIN) -> str:
    """They go on from its name."""
    metric, source = METRICS[card.task.watched], f'{counted(card.rows, "row")} of "{card.known.file}"'
    target = naming.in_text(f"the {card.task.chance_words}") if card.study.lasting else naming.called(card.study.target)
    promise = f"In its test, the {metric.label} was {with_span(shower(card, metric, naming), card.promise.loss)}."
    return f"predicts {target}. It was fitted on {source}, on {card.date}. {promise}"


def shower(card: Card, metric: Metric, naming: Naming) -> Callable[[float | None], str]:
    return naming.unit(card.study.target).gap if metric.has_units else metric.show


def with_span(show: Callable[[float | None], str], interval: Interval) -> str:
    low, high = show(interval.low), show(interval.high)
    span = "" if low == high else f" (95% interval {low} to {high})"
    return show(interval.estimate) + span
