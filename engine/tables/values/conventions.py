"""The decimal mark and the date order: what the user asked for, the file proves, or the training file had."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.options import ReadOptions, Source
from engine.tables.table import Stored
from engine.tables.values.cells import Cells
from engine.tables.values.dates import read_dates
from engine.tables.values.numbers import Readings, read_numbers
from engine.tables.values.precedent import Precedent
from engine.tables.values.ticked_answers import may_be_ticked


@dataclass(frozen=True)
class Conventions:
    """What is known of how a column's values are written."""

    asked: ReadOptions
    decided: ReadOptions  # What was asked for or, failing that, what the file's other columns show.
    dates_from_1904: bool = False
    precedent: Precedent | None = None

    @classmethod
    def of(cls, source: Source) -> "Conventions":
        return cls(source.asked, source.decided, source.dates_from_1904)

    def following(self, precedent: Precedent | None) -> "Conventions":
        if precedent is None:
            return self
        habits, own = precedent.habits, self.asked if precedent.stands_alone else self.decided
        decimal, order = own.decimal or habits.decimal, own.date_order or habits.date_order
        return replace(self, decided=replace(self.decided, decimal=decimal, date_order=order), precedent=precedent)


def observe_conventions(columns: list[Cells], conventions: Conventions) -> Conventions:
    """Add the decimal mark and date order that the first rows prove, so that one column can settle another."""
    heads = []
    for column in columns[:200]:
        head = column.cells[:100]
        if column.stored is not None:
            head = head.filter(column.stored[:100] == Stored.TEXT)
        heads.append(head.combine_chunks())
    texts = pa.concat_arrays(heads)
    readings, is_ticks = read_numbers(texts), may_be_ticked(texts)
    dated = np.asarray(pc.match_substring_regex(texts, r"^\s*\d\d?[-/]\d\d?[-/]\d"))
    marks: set[str] = set()
    doubtful_marks: set[str] = set()  # The comma of "1,2" may stand between two answers.
    start = 0
    for head in heads:
        part = slice(start, start := start + len(head))
        if readings.is_number[part].sum() > len(head) / 2:
            proven = Readings(readings.with_point[part], readings.with_comma[part], readings.affixes).proven_marks
            (doubtful_marks if is_ticks[part][readings.is_number[part]].all() else marks).update(proven)
    if not marks and conventions.decided.separator != ",":
        marks = doubtful_marks
    orders = read_dates(texts.filter(dated)).proofs
    decimal = conventions.asked.decimal or (marks.pop() if len(marks) == 1 else None)
    date_order = conventions.asked.date_order or (next(iter(orders)) if len(orders) == 1 else None)
    return replace(conventions, decided=replace(conventions.decided, decimal=decimal, date_order=date_order))
