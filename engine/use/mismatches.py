"""Where a new file's rows are unlike those that a model learnt from."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.base.wording import counted, listed, quoted
from engine.findings.warning import StudyWarning
from engine.methods.inputs.kinds import TickInput
from engine.methods.inputs.plain import CategoryInput, Columns, Input
from engine.tables.matching import Expected
from engine.tables.table import Column, Table, computed_column
from engine.use.chosen import Card

Rows = dict[str, np.ndarray]  # For each input that it concerns, whether each row is affected.


@dataclass(frozen=True)
class Mismatch:
    code: str
    heading: str  # Of the column that names, on each row, the inputs concerned.
    rows: Rows
    what: str  # Follows "3 rows have".
    remedy: str

    @property
    def warning(self) -> StudyWarning:
        count = int(np.any(list(self.rows.values()), axis=0).sum())
        message = f"{counted(count, 'row has', 'rows have')} {self.what}."
        values: dict[str, float | str | list[str]] = {"columns": list(self.rows), "rows": count, "mark": self.heading}
        return StudyWarning(self.code, message, f'They are marked in "{self.heading}". {self.remedy}'.strip(), values)

    @property
    def words_for_one_row(self) -> str:
        return f"This row has {self.what}. {self.remedy}"

    def column(self, size: int) -> Column:
        marks = np.full(size, None)
        for name, rows in self.rows.items():
            marks[rows] = [f"{names}, {name}" if names else name for names in marks[rows]]
        return computed_column(self.heading, marks)


def find_mismatches(
    new: Table, columns: Columns, inputs: list[Input], card: Card, is_held: np.ndarray
) -> list[Mismatch]:
    """`columns` are those of `new` that the inputs read. Every kind is listed, even if it concerns no row."""
    own = {name: card.reference(name) for input in inputs for name in input.sources}
    ticks = {input.sources[0] for input in inputs if isinstance(input, TickInput)}
    measures = [name for name in own if columns[name].levels is None and name not in (*ticks, *card.growing)]
    # A customer with no second visit has no usual gap, and nothing is missing.
    made = card.study.history.known_in_time if card.study.history else []
    spans = {name: span for name in measures if (span := own[name].span)}
    return [
        _unseen_categories(columns, inputs, dict(card.unseen)),
        _out_of_range(columns, spans, card, is_held),
        _blanks({one: columns[one] for one in own if one not in made and (one in measures or not own[one].missing)}),
        _changed_units(new, card.expected),
    ]


def _affected(rows: Rows) -> Rows:
    return {name: which for name, which in rows.items() if which.any()}


def _unseen_categories(columns: Columns, inputs: list[Input], unseen: dict[str, tuple[int, ...]]) -> Mismatch:
    categories = (input for input in inputs if isinstance(input, CategoryInput))
    rows = _affected({input.name: np.isin(input.values(columns), unseen[input.name]) for input in categories})
    what, remedy = f"a category of {quoted(rows)} that the model never saw", "Check the spelling."
    return Mismatch("unseen-categories", "unseen_categories", rows, what, remedy)


def _out_of_range(columns: Columns, spans: dict[str, tuple[float, float]], card: Card, is_held: np.ndarray) -> Mismatch:
    made = card.study.history.known_in_time if card.study.history else []  # A quiet customer's figures tend to zero.
    lows = {name: min(low, 0) if name in made else low for name, (low, _) in spans.items()}
    rows = _affected({one: (columns[one].values < lows[one]) | (columns[one].values > spans[one][1]) for one in spans})
    exposure, target = card.study.exposure, card.study.target
    if exposure and (span := card.reference(exposure).span) and (is_larger := columns[exposure].values > span[1]).any():
        rows[exposure], spans = is_larger, spans | {exposure: span}
    known = [f'"{name}" ran from {" to ".join(columns[name].spelt(end) for end in spans[name])}' for name in rows]
    if is_held.any():
        rows[target] = is_held
        known.insert(0, f'"{target}" would be predicted far beyond its own, and was held back')
    what = f"a value beyond the training range ({listed(known, 3)})"
    remedy = "The measured error may not hold there."
    return Mismatch("out-of-range", "outside_range", rows, what, remedy)


def _blanks(columns: Columns) -> Mismatch:
    rows = _affected({name: ~column.present for name, column in columns.items()})
    remedy = "A prediction without it is rougher."
    return Mismatch("blank-input", "blank_inputs", rows, f"a blank or unreadable {quoted(rows)}", remedy)


def _changed_units(new: Table, expected: Expected) -> Mismatch:
    rows, changes = {}, []
    for name, changed, change in expected.other_units(new):
        rows[name] = changed
        changes.append(change)
    remedy = "Foldwise converts no units, so correct the file before you rely on a marked row."
    return Mismatch("unit-changed", "unit_changed", rows, f"another unit ({listed(changes, 3)})", remedy)


def outdated_readings(expected: Expected) -> Iterator[StudyWarning]:
    if names := [name for name, precedent in expected.columns.items() if precedent.habits.is_outdated]:
        message = (
            f"An earlier Foldwise read {quoted(names)} in this project otherwise than it is read in a new file now."
        )
        yield StudyWarning("outdated-reading", message, f'Open "{expected.file}" again, and run the study again.')
