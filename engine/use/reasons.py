"""Contributions in words, such as "area 2,400: +38,000"."""

import numpy as np

from engine.base.wording import clock, figure, shortened
from engine.methods.inputs.plain import BLANK, Columns
from engine.study.choices import Sources
from engine.tables.table import Column, computed_column
from engine.use.chosen import Card
from engine.use.contributions import Contributions


def value_words(columns: Columns, sources: Sources, row: int) -> str:
    def words(column: Column) -> str:
        value = column.value_at(row)
        return BLANK if value is None else shortened(value) if isinstance(value, str) else column.spelt(value)

    return f"{':'.join(sources)} {', '.join(words(columns[name]) for name in sources)}"


def amount_words(card: Card, amount: float) -> str:
    sign = "-" if amount < 0 else "+"
    if not card.task.has_units:
        return f"{sign}{100 * abs(amount):.1f} points"
    return sign + (clock(abs(amount)) if card.is_duration else figure(abs(amount)))


def reason_columns(card: Card, columns: Columns, found: Contributions, count: int) -> list[Column]:
    """Each row's largest contributions, in order. One that adds nothing is no reason."""
    order, made = np.argsort(-np.abs(found.amounts), axis=0, kind="stable"), []
    for number in range(count):
        texts = np.full(found.amounts.shape[1], None)
        for row, input in enumerate(order[number].tolist() if number < len(order) else ()):
            if abs(amount := float(found.amounts[input, row])) > 0:
                texts[row] = f"{value_words(columns, found.inputs[input], row)}: {amount_words(card, amount)}"
        made.append(computed_column(f"reason_{number + 1}", texts))
    return made
