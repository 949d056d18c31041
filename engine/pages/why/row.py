"""One row: its prediction, what makes it up, and how it follows one of its values."""

import numpy as np

from engine.base.wording import clock, figure, percent, shortened
from engine.findings.warning import StudyWarning
from engine.methods.scoring.sums import guesses
from engine.pages.blocks import Axis, Block, Chart, Series, Text
from engine.pages.focus import axis_along
from engine.pages.naming import PLAIN, Naming
from engine.pages.why.outlook import row_curve, row_words
from engine.tables.table import Column
from engine.use.chosen import Card
from engine.use.reasons import amount_words, value_words
from engine.use.scoring import Scored
from engine.use.what_if import WhatIf

_MOST_STEPS = 8
_CAUTION = "The other values stay as they are. This is what the model would say, not what a change would cause."


def predicted_words(card: Card, value: float) -> str:
    if not card.task.has_units:
        return percent(value, 1)
    return clock(value) if card.is_duration else figure(value, 4 if abs(value) >= 1000 else 3)


def row_page(found: WhatIf, threshold: float | None, naming: Naming = PLAIN) -> list[Block]:
    row = found.row
    if np.isnan(row.of_interest[0]):
        if row.outlook:
            return [Text(naming.in_text(row_words(row.outlook)), "lead"), *row_curve(row.outlook)]
        return [Text(f'A prediction needs "{row.model.card.study.exposure}", and it cannot be below zero.', "lead")]
    warnings = [StudyWarning(mismatch.code, mismatch.words_for_one_row) for mismatch in row.mismatches if mismatch.rows]
    curve = [_curve(row, found.column, found.varied)] if found.column and found.varied else []
    own = row_curve(row.outlook) if row.outlook else []
    return [Text(_sentence(row, threshold, naming), "lead"), *warnings, *own, waterfall(row), *curve]


def _sentence(row: Scored, threshold: float | None, naming: Naming) -> str:
    if row.outlook:
        return naming.in_text(row_words(row.outlook))
    card, value = row.model.card, predicted_words(row.model.card, float(row.of_interest[0]))
    target, unit = naming.called(card.study.target), naming.unit(card.study.target)
    if card.ranges and row.limits:
        amounts = (float(line[0]) for line in (row.of_interest, *row.limits))
        value, low, high = (
            unit.value(at) if unit.is_fraction else unit.around(predicted_words(card, at)) for at in amounts
        )
        return f"Predicted {target}: {value}, with a {card.ranges.level:.0%} range of {low} to {high}."
    task = card.task.at(threshold)
    guess = f'Predicted {target}: "{task.classes[guesses(row.predicted, task.positive, threshold)[0]]}".'
    return " ".join([guess, f'The chance of "{task.positive_label}" is {value}.', *task.note_on_outputs()])


def _axis(row: Scored) -> Axis:
    if (card := row.model.card).task.has_units:
        return Axis(f"Predicted {card.study.target}", style="duration" if card.is_duration else "number")
    words = f"chance of {row.outlook.lasting.ending}" if row.outlook else card.task.chance_words
    return Axis(words[0].upper() + words[1:], style="share")


def waterfall(row: Scored) -> Chart:
    card, found = row.model.card, row.contributions()
    amounts = found.amounts[:, 0]
    order = np.argsort(-np.abs(amounts), kind="stable")
    steps = [(shortened(value_words(row.columns, found.inputs[at], 0), 22), amounts[at]) for at in order[:_MOST_STEPS]]
    if len(order) > _MOST_STEPS:
        steps.append((f"{len(order) - _MOST_STEPS:,} more", amounts[order[_MOST_STEPS:]].sum()))
    ends = (found.base + np.cumsum([0, *(amount for _, amount in steps)])).tolist()
    names = [f"{name}: {amount_words(card, amount)}" for name, amount in steps]
    names = [f"Start: {predicted_words(card, ends[0])}", *names, f"Prediction: {predicted_words(card, ends[-1])}"]
    series = [
        Series("steps", [*ends, ends[-1]], list(range(len(names))), low=[ends[0], *ends]),
        Series("points", [ends[0], ends[-1]], [0, len(names) - 1], colour=-1),
    ]
    caption = "It starts from what the model predicts when it knows no input."
    return Chart(
        "Why", _axis(row), Axis(names=names), series, caption + " These are estimates." * (not row.model.is_plain)
    )


def _curve(row: Scored, column: Column, varied: Scored) -> Chart:
    title, predicted = f"If {column.name} were otherwise", varied.of_interest.tolist()
    low, high = (limit.tolist() for limit in varied.limits) if varied.limits else (predicted, predicted)
    if column.levels is not None:
        ranges = Series("ranges", predicted, list(range(len(predicted))), low=low, high=high)
        return Chart(
            title, _axis(row), Axis(names=[shortened(str(cell), 24) for cell in column.cells]), [ranges], _CAUTION
        )
    axis, unit = axis_along(column, column.name)
    series = [Series("curve", (column.values / unit).tolist(), predicted, low=low, high=high)]
    series.append(
        Series("line", (row.new.column(column.name).values / unit).tolist(), row.of_interest.tolist(), colour=1)
    )
    return Chart(title, axis, _axis(row), series, _CAUTION)
