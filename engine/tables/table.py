"""A table as it was read: the cells, each column's kind and values, and where they came from."""

import difflib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property

import numpy as np
import pyarrow as pa

from engine.errors import UserError
from engine.tables.habits import DURATION, Habits
from engine.tables.options import Kind, Source
from engine.wording import clock, name_key, quoted, unused_name

SECONDS_PER_DAY = 86_400


class Stored(IntEnum):
    """The type that a file gave a cell. Typed cells are kept as text in one fixed spelling."""

    TEXT = 0
    NUMBER = 1
    DATE = 2
    BOOLEAN = 3


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: Kind
    cells: pa.ChunkedArray  # Text as it was saved; blank is "".
    values: np.ndarray  # Numbers, or seconds since 1970, with NaN for missing; else level numbers, with -1.
    levels: pa.Array | None = None
    stored: np.ndarray | None = None  # A Stored for each cell; None when the file has only text.
    notes: tuple[str, ...] = ()
    heading: str | None = None  # The name as the file spells it, where that differs.
    habits: Habits = field(default_factory=Habits)
    decimals: int | None = None  # How many to show of a computed number.

    @property
    def is_duration(self) -> bool:
        return self.habits.unit == DURATION

    @cached_property
    def span(self) -> tuple[float, float]:
        """The least and the greatest number or date; NaN if there is none."""
        return float(np.fmin.reduce(self.values)), float(np.fmax.reduce(self.values))

    @cached_property
    def labels(self) -> list[str]:
        return [] if self.levels is None else self.levels.to_pylist()

    @property
    def present(self) -> np.ndarray:
        return ~np.isnan(self.values) if self.levels is None else self.values >= 0

    @cached_property
    def missing(self) -> int:
        return len(self.values) - int(np.count_nonzero(self.present))

    @cached_property
    def distinct(self) -> int:
        values = np.sort(self.values[self.present])
        return int(np.count_nonzero(values[1:] != values[:-1])) + bool(len(values))

    def value_at(self, row: int) -> float | str | None:
        """A value as JSON holds it: dates in ISO form, and None for missing."""
        value = self.values[row]
        if self.levels is not None:
            return self.levels[int(value)].as_py() if value >= 0 else None
        if np.isnan(value):
            return None
        return iso_date(value) if self.kind == "date" else float(value)

    def spelt(self, value: float) -> str:
        """One of its numbers or dates, for a sentence."""
        if self.kind == "date":
            return iso_date(value)[:10]
        if self.habits.unit == "%":
            return f"{100 * value:,.6g}%"
        if self.is_duration:
            return clock(value)
        is_year = value % 1 == 0 and 1_800 <= value <= 2_100 and "year" in self.name.casefold()
        return f"{value:.0f}" if is_year else f"{value:,.{9 if value % 1 == 0 else 6}g}"

    def order(self, is_falling: bool) -> np.ndarray:
        """The rows by their values, or their labels' alphabet, with the blanks last."""
        keys = self.values
        if self.levels is not None:
            keys = np.append(np.argsort(np.argsort([label.casefold() for label in self.labels])), np.nan)[keys]
        return np.argsort(-keys if is_falling else keys, kind="stable")

    def holding(self, values: np.ndarray) -> "Column":
        """With these values and no cells, which is all that a model reads."""
        return Column(self.name, self.kind, pa.chunked_array([], pa.string()), values, self.levels)

    def take(self, rows: np.ndarray) -> "Column":
        stored = None if self.stored is None else self.stored[rows]
        return replace(self, cells=self.cells.take(rows), values=self.values[rows], stored=stored)


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    sheet_rows: np.ndarray  # Each row's number in the user's sheet.
    source: Source
    companion: "Table | None" = None  # The splits file or test file that goes with it.

    def __len__(self) -> int:
        return len(self.sheet_rows)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def notes(self) -> list[str]:
        return [*self.source.notes, *(note for column in self.columns for note in column.notes)]

    @property
    def source_paths(self) -> list[str]:
        return [self.source.path, *(self.companion.source_paths if self.companion else [])]

    @cached_property
    def _by_key(self) -> dict[str, Column]:
        return {name_key(column.name): column for column in self.columns}

    def has(self, name: str) -> bool:
        return name_key(name) in self._by_key

    def column(self, name: str, setting: str = "") -> Column:
        if self.has(name):
            return self._by_key[name_key(name)]
        close = difflib.get_close_matches(name_key(name), self._by_key, n=1)
        remedy = f'Did you mean "{self._by_key[close[0]].name}"?' if close else f"It has {quoted(self.names, 12)}."
        raise UserError(f'"{self.source.name}" has no column "{name}".', remedy, setting)

    def with_columns(self, added: Iterable[Column]) -> "Table":
        """More columns on the right, renamed where a name is taken."""
        taken = set(self._by_key)
        return replace(
            self, columns=(*self.columns, *(replace(column, name=unused_name(column.name, taken)) for column in added))
        )

    def take(self, rows: np.ndarray) -> "Table":
        columns = tuple(column.take(rows) for column in self.columns)
        return replace(self, columns=columns, sheet_rows=self.sheet_rows[rows])


def rows_of(columns: Mapping[str, Column], rows: int, size: int) -> Iterator[tuple[dict[str, Column], int]]:
    """The columns' values in blocks of `size` rows, each with how many it has."""
    for start in range(0, rows, size):
        block = {name: column.holding(column.values[start : start + size]) for name, column in columns.items()}
        yield block, min(rows - start, size)


def iso_date(seconds: float) -> str:
    return str(np.datetime64(round(seconds), "s")).removesuffix("T00:00:00")


def number_column(name: str, values: np.ndarray) -> Column:
    """A column of numbers that Foldwise computed."""
    values = np.where(np.isfinite(values), values, np.nan)
    cells = pa.array(values, mask=np.isnan(values)).cast(pa.string()).fill_null("")
    return Column(name, "number", pa.chunked_array([cells]), values, stored=np.full(len(values), Stored.NUMBER, "i1"))


def category_column(name: str, codes: np.ndarray, labels: list[str] | tuple[str, ...]) -> Column:
    """A column of labels that Foldwise computed; a code of -1 is a blank."""
    levels = pa.array(labels, pa.string())
    cells = levels.take(pa.array(codes, mask=codes < 0)).fill_null("")
    return Column(name, "category", pa.chunked_array([cells]), codes.astype(np.int32), levels)


def computed_column(name: str, values: np.ndarray) -> Column:
    """Of numbers, or of labels as objects with None for a blank."""
    if values.dtype != object:
        return number_column(name, values)
    encoded = pa.array(values, pa.string()).dictionary_encode()
    return category_column(name, encoded.indices.fill_null(-1).to_numpy(), encoded.dictionary.to_pylist())


def constant_column(name: str, label: str, rows: int) -> Column:
    return category_column(name, np.zeros(rows, np.int32), [label])
