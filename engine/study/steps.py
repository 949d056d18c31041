"""The acts of preparing a table, as frozen values. `tables/steps` carries them out."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Literal

from engine.base.column_kinds import Kind
from engine.base.wording import listed, name_key
from engine.study.history import History

Comparator = Literal["=", "!=", "<", "<=", ">", ">=", "contains", "missing", "in"]
Repeats = Literal["count", "sum", "mean", "latest"]
Period = Literal["day", "week", "month", "quarter", "year"]
Statistic = Literal["count", "sum", "mean", "median", "min", "max", "distinct", "commonest", "first", "last"]
Made = dict[str, tuple[str, ...]]  # Each new column, with those that it comes from.


def bracketed(name: str) -> str:
    """A column's name as a formula spells it."""
    return f"[{name.replace(']', ']]')}]"


@dataclass(frozen=True)
class Filter:
    """Keep, or drop, the rows that meet a condition."""

    column: str
    comparison: Comparator
    value: str = ""
    keep: bool = True
    values: tuple[str, ...] = ()  # For "in", where "" is a blank.

    def __str__(self) -> str:
        among = f"is one of {listed((value or '(blank)' for value in self.values), 6)}"
        condition = {"missing": "is missing", "in": among}.get(self.comparison, f"{self.comparison} {self.value}")
        return f"{'Keep' if self.keep else 'Drop'} rows where {self.column} {condition}"


@dataclass(frozen=True)
class Derivation:
    """Add a column that a formula computes from others."""

    name: str
    text: str
    columns: tuple[str, ...] = ()  # Those that it reads.
    kind: Kind | None = None  # To read its result as, if the user chose one.
    picks_numbers: bool = False  # It took just the numbers of mixed cells, so it gives numbers for any later file too.

    @property
    def formula(self) -> str:
        return " ".join(self.text.split()).lstrip("= ")

    def __str__(self) -> str:
        return f"Add {self.name} = {self.formula}"


@dataclass(frozen=True)
class Join:
    """Look columns up in another table. It never adds or drops a row."""

    table: str  # Its name among the table's lookups.
    keys: tuple[tuple[str, str], ...]  # A column here, and the one there that it must match.
    columns: tuple[tuple[str, str], ...] = ()  # A column there, and its name here.
    repeats: Repeats | None = None  # What to make of several rows for one key.
    count: str = ""  # The name of the column that counts them.
    dated_by: str | None = None  # The column there that says when a row became known.
    known_by: str | None = None  # The column here. Only rows dated before it are used.
    includes_same_time: bool = False
    recent: tuple[tuple[int, str], ...] = ()  # Days, and the column that counts their rows; 0 for days since the last.

    @property
    def own_columns(self) -> tuple[str, ...]:
        return *(mine for mine, _ in self.keys), *filter(None, [self.known_by])

    @property
    def their_columns(self) -> tuple[str, ...]:
        named = *(theirs for _, theirs in self.keys), *(theirs for theirs, _ in self.columns), self.dated_by
        return tuple(dict.fromkeys(filter(None, named)))

    def __str__(self) -> str:
        keys = listed(mine if mine == theirs else f"{mine} = {theirs}" for mine, theirs in self.keys)
        repeats = f", taking the {self.repeats} of its rows" if self.repeats else ""
        known = f" {'up to' if self.includes_same_time else 'before'} {self.known_by}" if self.known_by else ""
        return f"Join {self.table} by {keys}{repeats}{known}"


@dataclass(frozen=True)
class Measure:
    name: str
    statistic: Statistic
    column: str | None = None  # A count has none.


@dataclass(frozen=True)
class Summary:
    """Make one row of each group's rows."""

    by: tuple[str, ...]
    measures: tuple[Measure, ...]
    periods: tuple[tuple[str, Period], ...] = ()  # Those of `by` that are dates, cut down to their period's start.

    def __str__(self) -> str:
        periods = dict(self.periods)
        groups = listed(f"{periods[name]} of {name}" if name in periods else name for name in self.by)
        return f"Summarise to one row for each {groups}: {listed((measure.name for measure in self.measures), 6)}"


@dataclass(frozen=True)
class Unpivot:
    """Turn some columns into rows."""

    columns: tuple[str, ...]
    names_to: str = "name"
    values_to: str = "value"
    takes_periods: bool = False  # They were all those that a period heads, so a later file's new ones are taken too.

    def __str__(self) -> str:
        which = "the columns of periods" if self.takes_periods else listed(self.columns, 4)
        return f"Turn {which} into rows of {self.names_to} and {self.values_to}"


@dataclass(frozen=True)
class Copies:
    """Keep the first of each set of rows that are the same."""

    ignoring: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "Remove copies" + (f", whatever their {listed(self.ignoring, 4)}" if self.ignoring else "")


@dataclass(frozen=True)
class Step:
    """One act of preparation: exactly one of the seven is set."""

    filter: Filter | None = None
    derivation: Derivation | None = None
    join: Join | None = None
    summary: Summary | None = None
    copies: Copies | None = None
    unpivot: Unpivot | None = None
    history: History | None = None
    is_earlier: bool = False  # A run or a model of format 1 or 2 rests on it, so it keeps the rules of its day.

    @property
    def drops_rows(self) -> bool:
        return bool(self.filter or self.copies)

    @property
    def makes_rows(self) -> bool:
        """Whether its rows are others than those that it was given."""
        return bool(self.summary or self.unpivot or self.history)

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that it cannot do without."""
        if self.history:
            return self.history.columns
        if self.unpivot:
            return () if self.unpivot.takes_periods else self.unpivot.columns
        if self.summary:
            return *self.summary.by, *(measure.column for measure in self.summary.measures if measure.column)
        if self.join:
            return self.join.own_columns
        if self.filter:
            return (self.filter.column,)
        return self.derivation.columns if self.derivation else ()

    @property
    def made(self) -> Made:
        if self.history:
            return {one.name: (one.column or self.history.date,) for one in self.history.figures}
        if self.unpivot:
            return {self.unpivot.names_to: (), self.unpivot.values_to: self.columns}
        if self.summary:
            return {measure.name: (*filter(None, [measure.column]),) for measure in self.summary.measures}
        if self.join:
            names = *(name for _, name in self.join.columns), self.join.count, *dict(self.join.recent).values()
            return dict.fromkeys(filter(None, names), self.columns)
        return {self.derivation.name: self.columns} if self.derivation else {}

    def names_after(self, names: Collection[str]) -> list[str]:
        if self.history:
            return [self.history.customer, *self.made]
        gone = set(map(name_key, self.unpivot.columns if self.unpivot else ()))
        return [*(self.summary.by if self.summary else (one for one in names if name_key(one) not in gone)), *self.made]

    def making_only(self, keys: Collection[str]) -> "Step | None":
        """The step without the new columns whose keys are not among these; None if it would then do nothing."""
        if self.summary:
            measures = tuple(measure for measure in self.summary.measures if name_key(measure.name) in keys)
            return replace(self, summary=replace(self.summary, measures=measures))
        if self.made and not self.makes_rows and not any(name_key(name) in keys for name in self.made):
            return None
        if self.join:
            columns = tuple(pair for pair in self.join.columns if name_key(pair[1]) in keys)
            count = self.join.count if name_key(self.join.count) in keys else ""
            recent = tuple(pair for pair in self.join.recent if name_key(pair[1]) in keys)
            return replace(self, join=replace(self.join, columns=columns, count=count, recent=recent))
        return self

    def __str__(self) -> str:
        return str(next(filter(None, vars(self).values())))


def history_in(steps: Iterable[Step]) -> History | None:
    return next((step.history for step in steps if step.history), None)


def joins_in(steps: Iterable[Step]) -> list[Join]:
    return [step.join for step in steps if step.join]


def joined_tables(steps: Iterable[Step]) -> list[str]:
    return list(dict.fromkeys(join.table for join in joins_in(steps)))
