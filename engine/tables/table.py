"""A table as it was read: the cells, each column's kind and values, and where they came from."""

import difflib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cache, cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.column_kinds import Kind
from engine.base.errors import UserError
from engine.base.wording import clock, name_key, name_words, quoted, unused_name
from engine.study.choices import ROW_ORDER
from engine.tables.habits import DURATION, Habits
from engine.tables.options import Source
from engine.tables.orders import natural_ranks

SECONDS_PER_DAY = 86_400
DAYS_BEFORE_1970 = 25_569  # As Excel counts them.
_YEAR_WORDS = {"year", "years", "yr", "built", "born", "vintage"}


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
    written: pa.ChunkedArray | Callable[[], pa.ChunkedArray]  # The cells, or how to get them: a model needs none.
    values: np.ndarray  # Numbers, or seconds since 1970, with NaN for missing; else level numbers, with -1.
    levels: pa.Array | None = None
    stored: np.ndarray | None = None  # A Stored for each cell; None when the file has only text.
    notes: tuple[str, ...] = ()
    heading: str | None = None  # The name as the file spells it, where that differs.
    habits: Habits = field(default_factory=Habits)
    decimals: int | None = None  # How many to show of a computed number.

    @property
    def cells(self) -> pa.ChunkedArray:
        """Text as it was saved; blank is ""."""
        return self.written() if callable(self.written) else self.written

    @cached_property
    def is_year(self) -> bool:
        """Whether its numbers are years, which are written with no mark for thousands."""
        if self.kind != "number" or self.habits.unit or self.missing == len(self.values):
            return False
        low, high = (1_000, 2_500) if _YEAR_WORDS.intersection(name_words(self.name)) else (1_850, 2_100)
        return low <= self.span[0] <= self.span[1] <= high and not (self.values % 1 > 0).any()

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
        return f"{value:.6g}" if self.is_year else f"{value:,.{9 if value % 1 == 0 else 6}g}"

    @cached_property
    def label_ranks(self) -> np.ndarray:
        """Each level's place when they are listed: bands by their numbers, months by the calendar, else by alphabet."""
        return natural_ranks(self.levels)[0]

    def rank_of(self, label: str) -> float:
        """A label that it lacks, such as that of the blanks, comes last."""
        return self.label_ranks[self.labels.index(label)] if label in self.labels else np.inf

    @cached_property
    def is_ordered(self) -> bool:
        """Whether its labels have an order of their own."""
        return self.levels is not None and natural_ranks(self.levels)[1]

    @property
    def sort_keys(self) -> np.ndarray:
        return self.values if self.levels is None else np.append(self.label_ranks, np.nan)[self.values]

    def order(self, is_falling: bool) -> np.ndarray:
        """The rows by their values, with the blanks last."""
        return np.argsort(-self.sort_keys if is_falling else self.sort_keys, kind="stable")

    def holding(self, values: np.ndarray) -> "Column":
        """With these values and no cells, which is all that a model reads."""
        return Column(self.name, self.kind, pa.chunked_array([], pa.string()), values, self.levels)

    def take(self, rows: np.ndarray) -> "Column":
        stored = None if self.stored is None else self.stored[rows]
        return replace(self, written=_taken(self.written, lambda: rows), values=self.values[rows], stored=stored)

    def looked_up(self, rows: np.ndarray) -> "Column":
        """As `take`, with a blank for -1."""
        values = np.append(self.values, self.values.dtype.type(np.nan if self.levels is None else -1)).take(rows)
        stored = None if self.stored is None else np.append(self.stored, self.stored.dtype.type(0)).take(rows)
        cells = _taken(self.written, lambda: pa.array(rows, mask=rows < 0))
        return replace(self, written=cells, values=values, stored=stored)


def _taken(
    written: pa.ChunkedArray | Callable[[], pa.ChunkedArray], rows: Callable[[], np.ndarray | pa.Array]
) -> Callable[[], pa.ChunkedArray]:
    return cache(lambda: (written() if callable(written) else written).take(rows()).fill_null(""))


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    sheet_rows: np.ndarray  # Each row's number in the user's sheet.
    source: Source
    companion: "Table | None" = None  # The splits file or test file that goes with it.
    lookups: Mapping[str, "Table"] = field(default_factory=dict)  # Those that its joins read, by name.
    step_notes: tuple[str, ...] = ()  # What the steps did. Unlike the source's notes, these quote no cell.
    places: np.ndarray | None = None  # Each row's position before any row was dropped.

    def __len__(self) -> int:
        return len(self.sheet_rows)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def notes(self) -> list[str]:
        return [*self.step_notes, *self.source.notes, *(note for column in self.columns for note in column.notes)]

    @property
    def source_paths(self) -> list[str]:
        others = filter(None, [self.companion, *self.lookups.values()])
        own = [self.source.path, *(part.path for part in self.source.parts)]
        return [*own, *(path for table in others for path in table.source_paths)]

    @property
    def positions(self) -> np.ndarray:
        return np.arange(len(self)) if self.places is None else self.places

    @cached_property
    def after_steps(self) -> dict[object, "Table"]:
        """What the last few steps made of it, since a plan, its preview and its pages all ask."""
        return {}

    @property
    def file_column(self) -> Column | None:
        """The one that says which file of a stack each row came from."""
        return next((column for column in self.columns if column.habits.names_the_file), None)

    @property
    def as_of_column(self) -> Column | None:
        """The one that says when each row stands, if the table is a ledger's history."""
        return next((column for column in self.columns if column.habits.days_ahead), None)

    def row_name(self, row: int) -> str:
        file = f" in {self.file_column.value_at(row)}" if self.file_column else ""
        return f"row {self.sheet_rows[row]}{file}"

    def noting(self, note: str, *details: str) -> "Table":
        """The details may quote cells."""
        source = replace(self.source, notes=(*details, *self.source.notes))
        return replace(self, step_notes=(*self.step_notes, note), source=source)

    @cached_property
    def _by_key(self) -> dict[str, Column]:
        return {name_key(column.name): column for column in self.columns}

    def has(self, name: str) -> bool:
        return name_key(name) in self._by_key

    def column(self, name: str, setting: str = "") -> Column:
        if self.has(name):
            return self._by_key[name_key(name)]
        if name == ROW_ORDER:
            return number_column(name, np.arange(1.0, len(self) + 1))
        close = difflib.get_close_matches(name_key(name), self._by_key, n=1)
        remedy = f'Did you mean "{self._by_key[close[0]].name}"?' if close else f"It has {quoted(self.names, 12)}."
        raise UserError(f'"{self.source.name}" has no column "{name}".', remedy, setting)

    def with_columns(self, added: Iterable[Column]) -> "Table":
        """More columns on the right, renamed where a name is taken."""
        taken = set(self._by_key)
        return replace(
            self, columns=(*self.columns, *(replace(column, name=unused_name(column.name, taken)) for column in added))
        )

    def summed_up_as(self, columns: tuple[Column, ...]) -> "Table":
        """With new rows, numbered from 1. What was noted of its own columns is kept."""
        notes = (*self.source.notes, *(note for column in self.columns for note in column.notes))
        rows, source = np.arange(len(columns[0].values)) + 1, replace(self.source, notes=notes)
        return replace(self, columns=columns, sheet_rows=rows, source=source, places=None)

    def take(self, rows: np.ndarray) -> "Table":
        columns = tuple(column.take(rows) for column in self.columns)
        return replace(self, columns=columns, sheet_rows=self.sheet_rows[rows], places=self.positions[rows])


def rows_of(columns: Mapping[str, Column], rows: int, size: int) -> Iterator[tuple[dict[str, Column], int]]:
    """The columns' values in blocks of `size` rows, each with how many it has."""
    for start in range(0, rows, size):
        block = {name: column.holding(column.values[start : start + size]) for name, column in columns.items()}
        yield block, min(rows - start, size)


def iso_date(seconds: float) -> str:
    return str(np.datetime64(round(seconds), "s")).removesuffix("T00:00:00")


def date_texts(seconds: np.ndarray) -> pa.Array:
    moments = pa.array(np.round(np.nan_to_num(seconds) * 1000).astype(np.int64), pa.timestamp("ms"), np.isnan(seconds))
    return pc.replace_substring_regex(moments.cast(pa.string()), r"( 00:00:00)?\.000$", "").fill_null("")


def number_column(name: str, values: np.ndarray) -> Column:
    """A column of numbers that Foldwise computed."""
    values = np.where(np.isfinite(values), values, np.nan)
    cells = cache(lambda: pa.chunked_array([pa.array(values, mask=np.isnan(values)).cast(pa.string()).fill_null("")]))
    return Column(name, "number", cells, values, stored=np.full(len(values), Stored.NUMBER, "i1"))


def in_units_of(column: Column, values: np.ndarray) -> Column:
    """Its sums or means, under its name. Those of durations are durations."""
    return replace(number_column(column.name, values), habits=column.habits if column.is_duration else Habits())


def date_column(name: str, seconds: np.ndarray) -> Column:
    cells = cache(lambda: pa.chunked_array([date_texts(seconds)]))
    return Column(name, "date", cells, seconds, stored=np.full(len(seconds), Stored.DATE, "i1"))


def labelled_column(name: str, codes: np.ndarray, levels: pa.Array) -> Column:
    """A column of labels that Foldwise computed; a code of -1 is a blank."""
    cells = _taken(pa.chunked_array([levels]), lambda: pa.array(np.ascontiguousarray(codes), mask=codes < 0))
    return Column(name, "category", cells, codes.astype(np.int32), levels)


def category_column(name: str, codes: np.ndarray, labels: list[str] | tuple[str, ...]) -> Column:
    return labelled_column(name, codes, pa.array(labels, pa.string()))


def computed_column(name: str, values: np.ndarray) -> Column:
    """Of numbers, or of labels as objects with None for a blank."""
    if values.dtype != object:
        return number_column(name, values)
    encoded = pa.array(values, pa.string()).dictionary_encode()
    return category_column(name, encoded.indices.fill_null(-1).to_numpy(), encoded.dictionary.to_pylist())


def constant_column(name: str, label: str, rows: int) -> Column:
    return category_column(name, np.zeros(rows, np.int32), [label])
