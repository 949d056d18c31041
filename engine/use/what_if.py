"""One row that the user types, and how its prediction follows one of its values."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.options import Source
from engine.tables.table import Column, Table, computed_column, number_column
from engine.tables.values.veils import VEIL
from engine.use.chosen import Card, ChosenModel
from engine.use.fields import LASTED, Field, Lasted, Value
from engine.use.scoring import Scored, score

_MOST_OFFERED = 1_000
_MOST_CHARTED = 12
_POINTS = 40


@dataclass(frozen=True, eq=False)
class WhatIf:
    row: Scored
    column: Column | None  # The one that is varied, with the values that were tried.
    varied: Scored | None


def fields_of(card: Card) -> list[Field]:
    """The model leans most on the first."""
    fields = []
    for name, known in card.expected.columns.items():
        labels = () if known.levels is None else tuple(_named(known.levels)[:_MOST_OFFERED].to_pylist())
        fields.append(Field(name, known.kind, known.habits.unit, card.reference(name).typical, labels))
    fields.sort(key=lambda field: -card.reference(field.name).weight)
    lasting = card.study.lasting
    return [*fields, Field(LASTED, "number", lasting.unit and f"{lasting.unit}s", 0.0, ())] if lasting else fields


def _named(levels: pa.Array) -> pa.Array:
    return levels.filter(pc.invert(pc.starts_with(levels, VEIL)))


def what_if(model: ChosenModel, values: Mapping[str, Value], along: str | None, within: float | None = None) -> WhatIf:
    card, elapsed = model.card, values.get(LASTED)

    def scored(varied: dict[str, list[Value]], rows: int) -> Scored:
        table = _table(card, {name: [values.get(name)] * rows for name in card.expected.columns} | varied, rows)
        if not (card.study.lasting and elapsed):
            return score(model, table, Lasted(within=within))
        table = table.with_columns([number_column(LASTED, np.full(rows, elapsed, float))])
        return score(model, table, Lasted(table.names[-1], within=within))

    if along not in card.expected.columns or not (tried := _values_to_try(card, along, values.get(along))):
        return WhatIf(scored({}, 1), None, None)
    varied = scored({along: tried}, len(tried))
    return WhatIf(scored({}, 1), _table(card, {along: tried}, len(tried)).column(along), varied)


def _values_to_try(card: Card, name: str, own: Value) -> list[Value]:
    reference = card.reference(name)
    if not reference.span and not reference.labels:
        return []
    if not reference.span:
        return [*[label for label in dict.fromkeys([own, *reference.labels]) if label][:_MOST_CHARTED]]
    ends = [reference.edges[0], reference.edges[-1], *([own] if isinstance(own, float) else [])]
    if len(reference.edges) <= _MOST_CHARTED // 2:  # It has few values, such as rooms.
        return list(np.unique([*reference.edges, *reference.span, *ends]).tolist())
    return list(np.unique([*np.linspace(min(ends), max(ends), _POINTS), *ends]).tolist())


def _table(card: Card, cells: Mapping[str, list[Value]], rows: int) -> Table:
    columns = []
    for name, values in cells.items():
        known = card.known.columns[name]
        if known.levels is None:
            made = number_column(name, np.array(values, float))
        else:
            made = computed_column(name, np.array([value or None for value in values], object))
        columns.append(replace(made, kind=known.kind, habits=known.habits))
    return Table(tuple(columns), np.arange(rows) + 1, Source("the row"))
