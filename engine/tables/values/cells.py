"""The cells of one column, with what every rule asks of them."""

import itertools
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.column_kinds import Kind
from engine.base.wording import counted, listed, shortened
from engine.tables.habits import Habits, Labels
from engine.tables.table import Column, Stored
from engine.tables.values.markers import ERROR_VALUE, MISSING_WORDS
from engine.tables.values.numbers import Readings, read_numbers

_MOST_LISTED = 30
_SAMPLE = 300
_NO_ROWS = np.empty(0, int)


@dataclass(frozen=True, eq=False)
class Cells:
    """One column's cells. The slow work is done once for each distinct text."""

    name: str
    cells: pa.ChunkedArray
    stored: np.ndarray | None
    sheet_rows: np.ndarray
    labels: Labels = ()

    @classmethod
    def of(cls, column: Column, sheet_rows: np.ndarray = _NO_ROWS) -> "Cells":
        """Only a note needs the rows' numbers."""
        return cls(column.name, column.cells, column.stored, sheet_rows, column.habits.labels)

    @cached_property
    def _encoded(self) -> pa.DictionaryArray:
        return self.cells.dictionary_encode().combine_chunks()

    @property
    def texts(self) -> pa.Array:
        return self._encoded.dictionary

    @cached_property
    def text_of_row(self) -> np.ndarray:
        return self._encoded.indices.to_numpy()

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.text_of_row, minlength=len(self.texts))

    @cached_property
    def trimmed(self) -> pa.Array:
        return pc.utf8_trim_whitespace(self.texts)

    @cached_property
    def blank(self) -> np.ndarray:
        return np.asarray(pc.binary_length(self.trimmed)) == 0

    @cached_property
    def errors(self) -> np.ndarray:
        hashed = pc.starts_with(self.trimmed, "#")
        return np.asarray(pc.match_substring_regex(self.trimmed, ERROR_VALUE) if pc.any(hashed).as_py() else hashed)

    @cached_property
    def meant_as_values(self) -> np.ndarray:
        """The texts that are neither blank nor a known way of saying "missing"."""
        words = pc.is_in(pc.ascii_lower(self.trimmed), value_set=pa.array(sorted(MISSING_WORDS)))
        return ~(self.blank | self.errors | np.asarray(words))

    @cached_property
    def typed_as_number(self) -> np.ndarray:
        typed = np.zeros(len(self.texts), bool)
        if self.stored is not None:
            typed[self.text_of_row[self.stored == Stored.NUMBER]] = True
        return typed

    @cached_property
    def numbers(self) -> Readings:
        readings = read_numbers(self.texts)
        return replace(readings, with_comma=np.where(self.typed_as_number, readings.with_point, readings.with_comma))

    def matching(self, pattern: str) -> np.ndarray:
        return np.asarray(pc.match_substring_regex(self.trimmed, pattern))

    def sample(self) -> pa.Array:
        """Some of the filled cells, spread over the column."""
        rows = np.flatnonzero(self.meant_as_values[self.text_of_row[:: max(len(self.cells) // 20_000, 1)]])
        rows = rows[:: max(len(rows) // _SAMPLE, 1)] * max(len(self.cells) // 20_000, 1)
        return self.texts.take(self.text_of_row[rows])

    def share(self, which: np.ndarray) -> float:
        return float(self.counts[which].sum() / max(self.counts[self.meant_as_values].sum(), 1))

    def prevail(self, which: np.ndarray) -> bool:
        """Whether the other texts are just a few strays."""
        strays = self.counts[self.meant_as_values & ~which].sum()
        return self.share(which) >= 0.8 or (self.share(which) > 0.6 and strays <= 3)

    def example(self, which: np.ndarray) -> str:
        """The first of these texts, and where it is."""
        text = which.argmax()
        row = self.sheet_rows[np.argmax(self.text_of_row == text)]
        return f'"{shortened(self.texts[int(text)].as_py())}" in row {row}'

    def note_missing(self, which: np.ndarray) -> list[str]:
        if not (which & ~self.blank).any():
            return []
        notes = []
        # Strays come first and apart, so that a thousand NAs cannot bury one.
        for texts in (which & self.meant_as_values, which & ~self.meant_as_values & ~self.blank):
            rows = np.flatnonzero(texts[self.text_of_row])
            places = (f'row {self.sheet_rows[row]} "{shortened(self.cells[row].as_py())}"' for row in rows)
            if shown := listed(itertools.islice(places, _MOST_LISTED), _MOST_LISTED, of=len(rows)):
                notes.append(f'"{self.name}" has {counted(len(rows), "cell")} treated as missing: {shown}.')
        return notes

    def column(
        self, kind: Kind, values: np.ndarray, notes: list[str], habits: Habits, levels: pa.Array | None = None
    ) -> Column:
        habits = replace(habits, labels=self.labels)
        return Column(self.name, kind, self.cells, values, levels, self.stored, tuple(notes), habits=habits)
