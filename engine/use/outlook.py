"""What lies ahead of rows that are still going, counted from the time that each has already lasted."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import counted, name_key, tally
from engine.methods.models.hazards.link import Hazards
from engine.study.lasting import Lasting
from engine.tables.lives import days_since, endings_of, standing
from engine.tables.reader import with_kinds
from engine.tables.table import Column, Table, number_column
from engine.use.contributions import Contributions
from engine.use.fields import LASTED, Lasted

_MOST_PERIODS = 13
_PERIODS = {"day": (1, 7, 30, 91, 365), "week": (1, 2, 4, 13, 52), "month": (1, 3, 6, 12)}


@dataclass(frozen=True)
class Period:
    until: float  # From now.
    rows: int  # Those that the curve reaches so far for.
    expected: float
    spread: float  # By chance alone.


@dataclass(frozen=True, eq=False)
class Outlook:
    lasting: Lasting  # With the horizon that was asked for.
    hazards: Hazards
    from_the_start: np.ndarray  # Each row's chance, as it was tested.
    elapsed: np.ndarray  # NaN for a row that has ended, or whose time is not known.
    column: str | None  # That says so.
    has_ended: np.ndarray

    @cached_property
    def risks(self) -> np.ndarray:
        return self.hazards.risks(self.from_the_start)

    @cached_property
    def chances(self) -> np.ndarray:
        return self.hazards.chances(self.risks, self.elapsed, self.lasting.within)

    @cached_property
    def medians(self) -> np.ndarray:
        return self.hazards.medians(self.risks, self.elapsed)

    @property
    def is_as_tested(self) -> bool:
        return not self.column and self.lasting.within == self.hazards.horizon

    @property
    def lasted(self) -> Column:
        return number_column(LASTED, self.elapsed)

    def take(self, rows: np.ndarray) -> "Outlook":
        taken = self.from_the_start[rows], self.elapsed[rows], self.column, self.has_ended[rows]
        return Outlook(self.lasting, self.hazards, *taken)

    def periods(self) -> list[Period]:
        within, times = self.lasting.within, np.array(self.hazards.times)
        steps = (
            *_PERIODS.get(self.lasting.unit, ()),
            *(lead * 10.0**power for power in range(-5, 12) for lead in (1, 2, 5)),
        )
        shortest = max(within / _MOST_PERIODS, np.diff(times).min(initial=within) if len(times) > 1 else 0)
        step, before, found = (
            min(next(one for one in steps if one >= shortest - 1e-9), within),
            np.zeros(len(self.risks)),
            [],
        )
        count = max(round(within / step), 1)  # The last takes in what is left over.
        for until in (*(step * np.arange(1, count)).tolist(), within):
            so_far = self.hazards.chances(self.risks, self.elapsed, until)
            own, before = (so_far - before)[~np.isnan(so_far)], so_far
            found.append(Period(until, len(own), float(own.sum()), float(np.sqrt(own @ (1 - own)))))
        return [period for period in found if period.rows]

    def explained(self, found: Contributions) -> Contributions:
        """Its chances' own. The time already lasted is one more reason."""
        usual = np.full(len(self.elapsed), self.hazards.risks(np.array(found.base)))
        fresh = float(self.hazards.chances(usual[:1], np.zeros(1), self.lasting.within)[0])
        bases, moves = self.hazards.chances(usual, self.elapsed, self.lasting.within), found.amounts.sum(axis=0)
        amounts = found.amounts * np.divide(self.chances - bases, moves, 1 + 0 * bases, where=np.abs(moves) > 1e-12)
        if not self.column:
            return Contributions(fresh, found.inputs, amounts)
        return Contributions(fresh, [*found.inputs, (LASTED,)], np.vstack([amounts, bases - fresh]))

    def notes(self) -> list[str]:
        lasting, known = self.lasting, ~np.isnan(self.chances)
        span, since = lasting.span(lasting.within), "from now" if self.column else "of their start"
        whence, reach = "from now" if self.column else "from its start", lasting.span(self.hazards.reach)
        expected = tally(self.chances[known].sum())
        notes = [
            f"Of {counted(int(known.sum()), 'row')}, expect about {expected} to end within {span} {since}.",
            f'"probability_within" is each one\'s chance of that. "predicted" is the time {whence} by which the '
            f"chance is a half, and is blank past {reach}, which is as far as the table reached.",
        ]
        if self.column:
            notes.append(
                f'The time so far is from "{self.column}"' + f", up to {lasting.as_of}" * bool(lasting.as_of) + "."
            )
        if not self.is_as_tested:
            tested = lasting.span(self.hazards.horizon)
            notes.append(f"It was tested at {tested} from the start, so other times are less sure.")
        causes = {
            "it has ended": self.has_ended,
            "its time so far is blank or below zero": np.isnan(self.elapsed) & ~self.has_ended,
            "that would look further than the table reached (try looking less far ahead)": ~known
            & ~np.isnan(self.elapsed),
        }
        return notes + [
            f"No chance is given where {cause}: {counted(int(rows.sum()), 'row')}."
            for cause, rows in causes.items()
            if rows.any()
        ]


def outlook_of(lasting: Lasting, hazards: Hazards, new: Table, chances: np.ndarray, asked: Lasted) -> Outlook:
    if asked.within is not None and not 0 < asked.within <= max(hazards.reach, hazards.horizon):
        message = f"The model's table reached {lasting.span(hazards.reach)}, and says nothing beyond that."
        raise UserError(message, "Look less far ahead, but further than 0.", "within")
    lasting = replace(lasting, within=asked.within or lasting.within, as_of=None)
    if not asked.column:
        return Outlook(lasting, hazards, chances, np.zeros(len(new)), None, np.zeros(len(new), bool))
    column, has_ended = new.column(asked.column), np.zeros(len(new), bool)
    is_its_own = name_key(column.name) == name_key(lasting.start or lasting.target)
    if is_its_own and new.has(name := lasting.event or lasting.target):
        new = new if lasting.event else with_kinds(new, [(name, "date")])
        has_ended = endings_of(new.column(name), lasting.ended) == 1
    if column.kind == "number":
        elapsed = column.values
    elif column.kind == "date" and lasting.unit == "day":
        dates = replace(lasting, start=column.name, target=lasting.target if lasting.start else column.name)
        lasting = replace(lasting, as_of=standing(new, replace(dates, as_of=asked.as_of)).as_of)
        elapsed = days_since(column, lasting.as_of or "")
        if has_ended.any() and lasting.start and new.has(lasting.target):  # One that ends later is still going.
            has_ended &= ~np.isnan(days_since(new.column(lasting.target), lasting.as_of or ""))
    else:
        remedy = f'Choose one in the units of "{lasting.target}".' if not lasting.start else "Choose days, or dates."
        raise UserError(f'"{column.name}" does not say how long each row has lasted.', remedy)
    return Outlook(
        lasting, hazards, chances, np.where(has_ended | (elapsed < 0), np.nan, elapsed), column.name, has_ended
    )
