"""The arithmetic of a ledger's history. Each array has a line for each date and a place for each customer."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.study.history import Figure, History
from engine.tables.habits import Habits
from engine.tables.keys import as_written
from engine.tables.steps.history.ledger import Ledger
from engine.tables.table import SECONDS_PER_DAY, Column, Table, date_column, labelled_column, number_column

_USUAL_VISITS = 1.5  # A customer's own average is drawn to everyone's, as if by so many further days.
_DECIMALS = 2  # Shown, of what is no count.


class Figures:
    def __init__(self, table: Table, ledger: Ledger, history: History, dates: np.ndarray) -> None:
        self._table, self._ledger, self._history, self._dates = table, ledger, history, dates
        self._count = len(ledger.names.values)
        reaches = {history.ahead, -2 * history.ahead, *(-figure.days for figure in history.figures)}
        # Every window starts and ends at one of these days, so rows are summed once, between them.
        self._edges = np.unique(np.add.outer(dates, list(reaches)))
        self._stretches = self._edges.searchsorted(np.arange(ledger.first, ledger.last + 1))[ledger.days - ledger.first]
        self._slots = self._stretches * self._count + ledger.customers
        self._by_stretch: dict[tuple[str, bool], np.ndarray] = {}
        self._by_level: dict[str, tuple[pa.Array, np.ndarray, np.ndarray]] = {}
        self._when, self._who = np.nonzero(self._visits[0])
        self._cells, self.rows = self._when * self._count + self._who, len(self._when)

    def columns(self) -> tuple[Column, ...]:
        names = replace(self._ledger.names.take(self._who), notes=())
        return replace(names, habits=replace(names.habits, is_key=True)), *map(self._column, self._history.figures)

    def _column(self, figure: Figure) -> Column:
        if figure.measured == "as of":
            dates = date_column(figure.name, self._dates[self._when] * float(SECONDS_PER_DAY))
            return replace(dates, habits=replace(dates.habits, days_ahead=self._history.ahead))
        if figure.measured == "fact":
            return replace(self._table.column(figure.column).take(self._first_rows[self._who]), notes=())
        if figure.measured == "commonest":
            labels, commonest, _ = self._levels(figure.column)
            return labelled_column(figure.name, commonest.take(self._cells), labels)
        with np.errstate(invalid="ignore", divide="ignore"):
            values = self._values(figure).take(self._cells).astype(float, copy=False)
        if figure.is_outcome:
            values[(self._dates + self._history.ahead > self._ledger.last)[self._when]] = np.nan
        is_amount = bool(figure.column) and figure.measured != "variety"
        habits = Habits(unit=self._table.column(figure.column).habits.unit if is_amount else "")
        is_rough = figure.measured in ("gap", "mean", "rate", "active", "expected")
        values = np.round(values, _DECIMALS + 2) if is_rough else values
        return replace(number_column(figure.name, values), habits=habits, decimals=_DECIMALS if is_rough else None)

    def _values(self, figure: Figure) -> np.ndarray:
        (days, first, last), name, dates = self._visits, figure.column, self._dates[:, None]
        start, covered = -figure.days or None, dates - self._ledger.first + 1
        match figure.measured:
            case "since first":
                return np.minimum(dates - first, figure.days or np.inf)
            case "since last":
                return dates - last
            case "gap":
                return (last - first) / (days - 1)
            case "rate":
                return self._sum(name, start, 0) * self._history.ahead / np.minimum(covered, figure.days)
            case "sum":
                return self._sum(name, start, 0)
            case "mean":
                return self._sum(name, start, 0) / self._sum(name, start, 0, is_count=True)
            case "trend":
                change = self._sum(name, start, 0) - self._sum(name, -2 * figure.days, -figure.days)
                return np.where(covered >= 2 * figure.days, np.round(change, 9), np.nan)
            case "active":
                return self._pace[0]
            case "expected":
                sums = self._sum(name, None, 0) * (days > 0)
                usual = np.sort(sums, axis=1).sum(axis=1, keepdims=True) / days.sum(axis=1, keepdims=True)
                return self._pace[1] * (sums + _USUAL_VISITS * usual) / (days + _USUAL_VISITS)
            case "variety":
                return self._levels(name)[2]
            case "any ahead":
                return self._sum("", 0, self._history.ahead) > 0
        return self._sum(name, 0, self._history.ahead)

    def _sum(self, name: str, start: int | None, end: int, is_count: bool = False) -> np.ndarray:
        """Over the days after `start` and up to `end`, both counted from each date."""
        stretches = self._stretch_sums(name, is_count)
        lows = 0 * self._dates if start is None else self._edges.searchsorted(self._dates + start) + 1
        highs = self._edges.searchsorted(self._dates + end) + 1
        sums = np.array([stretches[low:high].sum(axis=0) for low, high in zip(lows, highs)])
        return np.round(sums, 9) if name and not is_count else sums  # A refund in full must leave exactly nothing.

    def _stretch_sums(self, name: str, is_count: bool) -> np.ndarray:
        if is_count and not self._table.column(name).missing:
            name = ""
        if (key := (name, bool(name) and is_count)) not in self._by_stretch:
            weights = self._ledger.is_visit
            if name:
                values = self._table.column(name).values[self._ledger.rows]
                weights = weights & ~np.isnan(values) if is_count else np.where(np.isnan(values), 0, values)
            for old in [old for old in self._by_stretch if old[0] not in ("", name)][:-1]:
                del self._by_stretch[old]
            size = (len(self._edges) + 1) * self._count
            self._by_stretch[key] = np.bincount(self._slots, weights, size).reshape(-1, self._count)
        return self._by_stretch[key]

    @cached_property
    def _visits(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """On how many days each customer had come by each date, with the first and the last of them."""
        ledger = self._ledger
        span, starts = ledger.last - ledger.first + 1, np.arange(self._count)
        keys = np.sort((ledger.customers * span + (ledger.days - ledger.first))[ledger.is_visit])
        keys = np.append(keys[np.diff(keys, prepend=-1) > 0], self._count * span)
        begins = keys.searchsorted(starts * span)
        ends = np.array([keys.searchsorted(starts * span + max(date - ledger.first + 1, 0)) for date in self._dates])
        origins = starts * span - ledger.first
        return ends - begins, keys[begins] - origins, keys[ends - 1] - origins

    @cached_property
    def _first_rows(self) -> np.ndarray:
        ledger, rows = self._ledger, np.zeros(self._count, np.intp)
        firsts = np.flatnonzero(ledger.days == self._visits[1][ledger.customers])[::-1]
        rows[ledger.customers[firsts]] = np.arange(len(self._table))[ledger.rows][firsts]
        return rows

    @cached_property
    def _pace(self) -> np.ndarray:
        """The chance of still being active, and the days with a transaction to expect."""
        from engine.tables.steps.history.pace import own_pace  # Deferred: SciPy is slow to load.

        (days, first, last), found = self._visits, np.zeros((2, len(self._dates), self._count))
        for at, date in enumerate(self._dates):
            if len(known := np.flatnonzero(days[at])):
                lines = days[at, known] - 1, last[at, known] - first[known], date - first[known]
                found[:, at, known] = own_pace(*lines, self._history.ahead)
        return found

    def _levels(self, name: str) -> tuple[pa.Array, np.ndarray, np.ndarray]:
        """Its labels, each customer's commonest, and how many they have had. The first label wins a tie."""
        if name not in self._by_level:
            self._by_level[name] = self._count_levels(self._table.column(name))
        return self._by_level[name]

    def _count_levels(self, column: Column) -> tuple[pa.Array, np.ndarray, np.ndarray]:
        column, ledger, dates = as_written(column) if column.levels is None else column, self._ledger, len(self._dates)
        assert column.levels is not None
        order = pc.sort_indices(column.levels).to_numpy()
        size, codes = max(len(order), 1), np.append(np.argsort(order), -1)[column.values[ledger.rows]]
        since = self._dates.searchsorted(np.append(self._edges, ledger.last + self._history.ahead + 1))[self._stretches]
        is_used = (codes >= 0) & ledger.is_visit & (since < dates)
        keys = np.sort((((ledger.customers * size + codes) << 4) + since)[is_used])
        pairs, since = keys >> 4, (keys & 15).astype(np.int8)
        commonest, variety = np.full((dates, self._count), -1), np.zeros((dates, self._count))
        if len(keys):
            starts = np.flatnonzero(np.diff(pairs, prepend=-1))
            owners, levels = np.divmod(pairs[starts], size)
            firsts = np.flatnonzero(np.diff(owners, prepend=-1))
            for at in range(dates):
                counts = np.add.reduceat(since <= at, starts, dtype=np.int64)
                best = np.maximum.reduceat(counts * size - levels, firsts)
                commonest[at, owners[firsts]] = np.where(best > 0, -best % size, -1)
                variety[at, owners[firsts]] = np.add.reduceat(counts > 0, firsts, dtype=np.int64)
        return column.levels.take(order), commonest, variety
