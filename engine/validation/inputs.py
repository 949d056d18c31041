"""From the user's columns to a model's inputs: dates into their parts, and interactions."""

import calendar
import functools
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.errors import UserError
from engine.study import Feature
from engine.tables.table import SECONDS_PER_DAY, Column
from engine.wording import name_key, unused_name

BLANK = "(blank)"
_MOST_SLOPES = 100

Raw = Mapping[str, np.ndarray]  # Values by column name, as Column.values holds them.


@dataclass(frozen=True, eq=False)
class Input:
    """A number or a category that can be computed for any rows from their raw values."""

    name: str
    numbers: tuple[str, ...] = ()  # Multiplied together.
    categories: tuple[tuple[str, int], ...] = ()  # Crossed; each with its count of levels.
    date_part: Literal["", "days", "month", "weekday", "hour"] = ""
    keys: np.ndarray | None = None  # For a category, the keys that occur, in order.
    only_key: int | None = None  # For a number, the one category in which it is not zero.

    @property
    def is_category(self) -> bool:
        return self.keys is not None

    @property
    def size(self) -> int:
        return 1 if self.keys is None else len(self.keys)

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.numbers, *(name for name, _ in self.categories))

    def values(self, raw: Raw) -> np.ndarray:
        if self.keys is not None:
            key = self.key(raw)
            if self.keys[-1] == len(self.keys) - 1 and key.max(initial=0) < len(self.keys):
                return key
            return np.minimum(np.searchsorted(self.keys, key), len(self.keys) - 1)
        product = functools.reduce(np.multiply, (raw[name] for name in self.numbers))
        if self.date_part:
            return product / SECONDS_PER_DAY if self.date_part == "days" else product % SECONDS_PER_DAY / 3600
        return product if self.only_key is None else np.where(self.key(raw) == self.only_key, product, 0.0)

    def key(self, raw: Raw) -> np.ndarray:
        """A number for each row's category; a missing one comes last."""
        if self.date_part:
            seconds = raw[self.numbers[0]]
            days = (np.nan_to_num(seconds) // SECONDS_PER_DAY).astype(np.int64)
            months = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) % 12
            return np.where(np.isnan(seconds), 12, months if self.date_part == "month" else (days + 3) % 7)
        key = None
        for name, size in self.categories:
            codes = raw[name].astype(np.intp)
            codes[codes < 0] = size
            key = codes if key is None else key * (size + 1) + codes
        assert key is not None
        return key

    def label(self, key: int, columns: Mapping[str, Column]) -> str:
        if self.date_part:
            names = calendar.month_name[1:] if self.date_part == "month" else list(calendar.day_name)
            return names[key] if key < 12 else BLANK
        parts: list[str] = []
        for name, size in reversed(self.categories):
            key, code = divmod(key, size + 1)
            parts.insert(0, columns[name].labels[code] if code < size else BLANK)
        return " : ".join(parts)

    def labels(self, columns: Mapping[str, Column]) -> list[str]:
        return [self.label(int(key), columns) for key in (() if self.keys is None else self.keys)]


def expand(feature: Feature, columns: Mapping[str, Column], raw: Raw, own: int) -> list[Input]:
    """Rows after the first `own` come from another file, and have no say in which inputs there are."""
    sources = [columns[name] for name in feature]
    name = ":".join(feature)
    if len(sources) == 1 and sources[0].kind == "date":
        return _date_parts(name, raw, own)
    numbers = tuple(source.name for source in sources if source.levels is None)
    categories = tuple((source.name, len(source.levels)) for source in sources if source.levels is not None)
    plain = Input(name, numbers, categories)
    if not categories:
        return [plain]
    keys = _occurring(plain.key(raw))
    if not numbers:
        return [replace(plain, keys=keys)]
    if len(keys) > _MOST_SLOPES:
        message = (
            f'The interaction "{name}" needs a slope for each of {len(keys):,} categories; the limit is {_MOST_SLOPES}.'
        )
        raise UserError(message, "Use a column with fewer categories.", "features")
    return [replace(plain, name=f"{name} ({plain.label(key, columns)})", only_key=key) for key in keys.tolist()]


def named_apart(inputs: dict[Feature, list[Input]]) -> dict[Feature, list[Input]]:
    """Values are kept by name, so a name that Foldwise made gives way to a column's own, and to an earlier one."""
    columns = {one for feature, expanded in inputs.items() for one in expanded if (one.name,) == feature}
    taken = {name_key(one.name) for one in columns}
    return {
        feature: [one if one in columns else replace(one, name=unused_name(one.name, taken)) for one in expanded]
        for feature, expanded in inputs.items()
    }


def _occurring(keys: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.bincount(keys)) if keys.max() < 10_000_000 else np.unique(keys)


def _date_parts(name: str, raw: Raw, own: int) -> list[Input]:
    """The trend, and each cycle that the dates go round more than once."""
    seconds = raw[name][:own][~np.isnan(raw[name][:own])]
    days = np.ptp(seconds) / SECONDS_PER_DAY if len(seconds) else 0
    parts = [Input(f"{name} (days)", (name,), date_part="days")]
    cycles = [Input(f"{name} (month)", (name,), date_part="month")] * bool(days > 360)
    cycles += [Input(f"{name} (weekday)", (name,), date_part="weekday")] * bool(days > 13)
    for cycle in cycles:
        key = cycle.key(raw)
        if 1 < len(_occurring(key[:own])) <= len(seconds) / 5:
            parts.append(replace(cycle, keys=_occurring(key)))
    if days > 1 and np.ptp(seconds % SECONDS_PER_DAY) > 0:
        parts.append(Input(f"{name} (hour)", (name,), date_part="hour"))
    return parts
