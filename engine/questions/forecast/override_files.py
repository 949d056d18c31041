"""Reading the planner's figures from a file: a row for each, or a sheet with the periods as columns."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import name_key, quoted
from engine.explain.predictions import decimals_of
from engine.questions.forecast.choices import asked
from engine.questions.forecast.overrides import Planned, with_overrides
from engine.questions.forecast.result import ForecastFocus
from engine.study.presentation import Override, Presentation
from engine.tables.options import NewFile, ReadOptions
from engine.tables.periods.marks import ticks_named
from engine.tables.reader import read_like, with_kinds
from engine.tables.table import Column, Table

OVERRIDE, REASON, PLAN_SHEET = "override", "reason", "Plan"


def _read(path: Path, history: Table) -> Table:
    """With the rows that the reader would pass over as totals."""
    table = read_like(NewFile(path), history)
    options = ReadOptions(PLAN_SHEET if PLAN_SHEET in table.source.sheets else None)
    table = read_like(NewFile(path, options), history) if options.sheet else table
    totals = tuple(one.row for one in table.source.skipped if one.row > table.sheet_rows[0] or "total" in one.reason)
    return read_like(NewFile(path, replace(options, keep_rows=totals)), history) if totals else table


class _Reader:
    def __init__(self, focus: ForecastFocus, table: Table) -> None:
        self._focus, self._table, self._planned = focus, table, Planned(focus)
        self._calendar, self._spelling = focus.run.panel.calendar, focus.run.grid.spelling

    def _text(self, name: str, row: int) -> str:
        """Without the apostrophe that keeps a saved CSV's text from being a formula."""
        return re.sub(r"^'(?=[=+@-])", "", self._table.column(name).cells[row].as_py().strip())

    def _refuse(self, row: int, cause: str, remedy: str = "") -> UserError:
        return UserError(f'In "{self._table.source.name}", {self._table.row_name(row)}: {cause}', remedy)

    def _series(self, row: int) -> int:
        name = ", ".join(self._text(key, row) for key in asked(self._focus.result.study).series)
        if (series := self._planned.numbers.get(name_key(name))) is None:
            raise self._refuse(row, f'there is no series "{name}".', f"They are {quoted(self._focus.run.names, 6)}.")
        return series

    def _figures(self, name: str) -> Iterator[tuple[int, float]]:
        """Each filled row with its number."""
        column = with_kinds(self._table, [(name, "number")]).column(name)
        is_share = self._focus.unit.is_fraction
        for row, text in enumerate(column.cells.to_pylist()):
            if text.strip() and (np.isnan(column.values[row]) or ("%" in text and not is_share)):
                raise self._refuse(
                    row, f'"{text}" is no figure to forecast.', "Give the figure itself, or leave it blank."
                )
            if text.strip():
                yield row, float(column.values[row])

    def _ticks(self, row: int, times: Column) -> tuple[int, int]:
        """A cell may name a longer stretch, such as a quarter."""
        if len(self._spelling.names) == 1:
            return ticks_named(
                self._text(self._spelling.name, row), self._calendar, self._spelling, times.habits.date_order
            )
        if not times.present[row]:
            raise self._refuse(row, f"{quoted(self._spelling.names)} name no {self._calendar.unit}.")
        return (tick := int(self._calendar.ticks(times.values[[row]])[0])), tick

    def _override(self, row: int, first: int, last: int, value: float) -> Override | None:
        """None for one that is past, and that the project has already."""
        series, planned = self._series(row), self._planned
        start, stop = first - planned.first_tick(series), last + 1 - planned.first_tick(series)
        if 0 < stop <= self._focus.run.panel.horizon:
            reason = self._text(REASON, row) if self._table.has(REASON) else ""
            return replace(planned.blank(series, start, stop), value=value, reason=reason)
        if stop <= 0 and planned.at(series, start, stop).value == value:
            return None
        coming = self._calendar.span_label(now := planned.first_tick(series), now + self._focus.run.panel.horizon - 1)
        raise self._refuse(
            row, f"{self._calendar.span_label(first, last)} is not in the forecast.", f"That has {coming}."
        )

    def by_rows(self) -> list[Override]:
        """They take the place of all those for single periods to come, which are what the planning sheet has."""
        times, found = self._spelling.read(self._table), dict[object, Override]()
        for row, value in self._figures(OVERRIDE):
            if (one := self._override(row, *self._ticks(row, times), value)) and found.setdefault(
                one.place, one
            ) != one:
                raise self._refuse(row, "an earlier row has another figure for the same series and time.")
        had = {one.override.place: one.override for one in self._planned.in_force if one.stop - one.start == 1}
        # One that is unchanged stays beside the model's figure of its own day.
        kept = (
            replace(one, model=had[at].model) if at in had and had[at].value == one.value else one
            for at, one in found.items()
        )
        return [*(replace(one, value=None) for one in had.values()), *kept]

    def by_columns(self) -> list[Override] | None:
        """A cell counts if it differs from the forecast as it stands. None if no heading is a period to come."""
        planned, ticks, found = self._planned, {}, []
        for name in self._table.names:
            with suppress(UserError):
                ticks[name] = ticks_named(name, self._calendar, self._spelling)
        rounding = 0.5 * 10.0 ** -decimals_of(self._focus.result.actual)
        for name, (first, last) in ticks.items():
            for row, value in self._figures(name):
                now = planned.first_tick(series := self._series(row))
                if now <= last < now + self._focus.run.panel.horizon:
                    figure = planned.over(planned.final, series, first - now, last + 1 - now)
                    found.append(self._override(row, first, last, value) if abs(value - figure) > rounding else None)
        return list(filter(None, found)) if found else None


def overridden_by(focus: ForecastFocus, path: Path) -> Presentation:
    reader = _Reader(focus, table := _read(path, focus.run.original))
    if (changes := reader.by_rows() if table.has(OVERRIDE) else reader.by_columns()) is None:
        message = f'"{path.name}" has no column "{OVERRIDE}", and none for a period of the forecast.'
        raise UserError(message, "Type your figures in the planning sheet (--plan), or in one with periods as columns.")
    return with_overrides(focus, *changes)
