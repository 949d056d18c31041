"""What a model is given. An input is fitted on training rows, and then turns any rows into lines of numbers."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pyarrow as pa

from engine.methods.inputs.codes import Training, fit_codes, merge_rare
from engine.methods.inputs.encoders import resolve_encoder
from engine.study.choices import Choice, Sources
from engine.tables.table import Column
from engine.tables.values.label_matching import match_levels

BLANK = "(blank)"

Columns = Mapping[str, Column]


class FittedInput(Protocol):
    @property
    def width(self) -> int: ...

    def lines(self, values: np.ndarray) -> np.ndarray:
        """`width` lines, with NaN for a gap."""


class Unchanged:
    width = 1

    def lines(self, values: np.ndarray) -> np.ndarray:
        return values[None]


@dataclass(frozen=True, eq=False)
class Coded:
    codes: np.ndarray  # A line for each line that it gives, and a place in it for each level.

    @property
    def width(self) -> int:
        return len(self.codes)

    def lines(self, values: np.ndarray) -> np.ndarray:
        return self.codes.take(values, axis=1)


@dataclass(frozen=True, eq=False)
class OneHot:
    line_of_level: np.ndarray  # `width` for a level that has none.
    width: int

    def lines(self, values: np.ndarray) -> np.ndarray:
        return self.line_of_level[values] == np.arange(self.width)[:, None]


@dataclass(frozen=True, eq=False)
class Input:
    """A number, or the product of several. Other kinds override what differs.

    An input is known by its identity and never by its name, which is only shown.
    """

    name: str
    sources: Sources  # The user's columns that it is made from.

    def values(self, columns: Columns) -> np.ndarray:
        """One for each row. Nothing is learnt here, so they are worked out once for all the splits."""
        return functools.reduce(np.multiply, (columns[name].values for name in self.sources))

    def encoder_for(self, values: np.ndarray, asked: Choice, is_linear: bool, min_level: int) -> Choice | None:
        return None

    def width(self, encoder: Choice | None, target_lines: int) -> int:
        """The most lines that it can give."""
        return 1

    def seconds(self, values: np.ndarray, rows: int) -> float:
        """A rough time to fit it on so many rows, if that is more than an encoder takes."""
        return 0.0

    def fit(
        self, values: np.ndarray, encoder: Choice | None, training: Training
    ) -> tuple[FittedInput, np.ndarray | None]:
        """Also returns the lines of these training rows, if they are not what new rows like them would get."""
        return Unchanged(), None


@dataclass(frozen=True, eq=False)
class CategoryInput(Input):
    """A category, or several crossed. Its values are levels, with `size` for one that the table does not have."""

    known: tuple[pa.Array, ...]  # Each source's labels in the table.
    keys: np.ndarray  # Of the levels, in order.

    @property
    def size(self) -> int:
        return len(self.keys)

    @property
    def labels(self) -> list[str]:
        return [self.label(key) for key in self.keys.tolist()]

    def key(self, columns: Columns) -> np.ndarray:
        """A number for each row's combination. In each source the labels come first, then blank, then unknown."""
        key: np.ndarray | int = 0
        for name, known in zip(self.sources, self.known):
            labels: pa.Array = columns[name].levels
            codes = np.arange(len(known)) if labels is known else match_levels(labels, known)
            codes = np.append(np.where(codes < 0, len(known) + 1, codes), len(known))
            key = key * (len(known) + 2) + codes[columns[name].values]
        return np.asarray(key)

    def label(self, key: int) -> str:
        parts: list[str] = []
        for known in reversed(self.known):
            key, code = divmod(key, len(known) + 2)
            parts.insert(0, known[code].as_py() if code < len(known) else BLANK)
        return " : ".join(parts)

    def values(self, columns: Columns) -> np.ndarray:
        key = self.key(columns)
        if self.keys[-1] == self.size - 1:
            return np.minimum(key, self.size, out=key)
        levels = np.minimum(np.searchsorted(self.keys, key), self.size - 1)
        return np.where(self.keys[levels] == key, levels, self.size)

    def encoder_for(self, values: np.ndarray, asked: Choice, is_linear: bool, min_level: int) -> Choice:
        counts = np.bincount(values)
        counts = np.append(counts[counts >= min_level], counts[counts < min_level].sum())
        return resolve_encoder(asked, is_linear, counts[counts > 0].tolist())

    def width(self, encoder: Choice | None, target_lines: int) -> int:
        assert encoder
        return {"onehot": self.size, "loo": target_lines, "target": target_lines}.get(encoder.name, 1)

    def fit(
        self, values: np.ndarray, encoder: Choice | None, training: Training
    ) -> tuple[FittedInput, np.ndarray | None]:
        assert encoder
        merged, uses_target = np.arange(self.size + 1), encoder.name in ("loo", "target")
        if training.min_level or (training.lone is not None and not uses_target):
            merged = merge_rare(values, self.size + 1, training)
            values = merged[values]
        size = int(merged[:-1].max()) + 1
        if encoder.name == "onehot":
            return OneHot(merged, size), None
        codes = fit_codes(encoder, self.name, values, size + 1, training)
        of_levels = codes.of_levels[:, merged]
        if training.lone is not None:
            of_levels = np.where(training.lone, of_levels[:, -1:], of_levels)  # The last level is the unseen one.
        return Coded(of_levels), codes.of_training_rows
