"""The planner's own figures in place of the model's, and how they have turned out."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import counted, name_key
from engine.exports.documents import Json
from engine.pages.blocks import Figure
from engine.questions.forecast.result import ForecastFocus, outlook_of
from engine.study.presentation import Override, Presentation

_MOST_PASSES = 3_000
_ENOUGH_TO_TELL = 10


@dataclass(frozen=True)
class Placed:
    """An override in one run. Its periods are counted from the first to come, as a span's are."""

    override: Override
    series: int
    start: int
    stop: int

    @property
    def value(self) -> float:
        return self.override.value or 0.0


class Planned:
    """One candidate's forecast, with the overrides."""

    def __init__(self, focus: ForecastFocus) -> None:
        self._focus, self._run, self._panel = focus, focus.run, focus.run.panel
        self.predicted = self._run.by_series(outlook_of(focus).predicted)
        self.numbers = {name_key(name): number for number, name in enumerate(self._run.names)}

    def first_tick(self, series: int) -> int:
        return int(self._panel.next_ticks[series])

    def over(self, lines: np.ndarray, series: int, start: int, stop: int) -> float:
        """The sum or the mean of these periods, with what happened in those that are past."""
        past = self._panel.happened(series, self.first_tick(series) + np.arange(start, min(stop, 0)))
        total = float(past.sum() + lines[series, max(start, 0) : max(stop, 0)].sum())
        return total if self._run.adds_up_over_time else total / (stop - start)

    def blank(self, series: int, start: int, stop: int) -> Override:
        """For the user to fill in."""
        calendar, target = self._panel.calendar, self._run.result.study.target
        first, last = calendar.times(self.first_tick(series) + np.array([start, stop - 1])).tolist()
        model = self.over(self.predicted, series, start, stop)
        return Override(target, calendar.unit, self._run.names[series], first, last, model)

    def at(self, series: int, start: int, stop: int) -> Override:
        """With the user's figure and reason, if there are any."""
        old = self._by_place.get((series, start, stop))
        blank = self.blank(series, start, stop)
        return replace(blank, value=old.value, reason=old.reason) if old else blank

    def figure(self, series: int, start: int, stop: int) -> Figure:
        override, unit = self.at(series, start, stop), self._focus.unit
        where = self.where(Placed(override, series, start, stop))
        return Figure(
            override, f"For {where}, the model's figure is {unit.value(override.model, 4)}.", unit.is_fraction
        )

    @cached_property
    def _by_place(self) -> dict[tuple[int, int, int], Override]:
        return {(one.series, one.start, one.stop): one.override for one in self.placed}

    @cached_property
    def placed(self) -> list[Placed]:
        calendar, found = self._panel.calendar, []
        for one in self._focus.presentation.overrides or ():
            is_own = one.place[:2] == (name_key(self._run.result.study.target), calendar.unit)
            if is_own and (series := self.numbers.get(name_key(one.series))) is not None:
                start, last = (calendar.ticks(np.array([one.first, one.last])) - self.first_tick(series)).tolist()
                found.append(Placed(one, series, start, last + 1))
        return found

    @cached_property
    def in_force(self) -> list[Placed]:
        return [one for one in self.placed if 0 < one.stop <= self._panel.horizon]

    def where(self, one: Placed) -> str:
        first, name = self.first_tick(one.series), self._run.names[one.series]
        return self._panel.calendar.span_label(first + one.start, first + one.stop - 1) + f' of "{name}"' * bool(name)

    @cached_property
    def _worked_out(self) -> tuple[np.ndarray, list[Placed]]:
        """A total is shared out in proportion to the forecasts, over whatever has no narrower override of its own."""
        panel, final = self._panel, self.predicted[: self._panel.own].copy()
        is_typed, is_set, blocks = np.zeros(final.shape, bool), np.zeros(final.shape, bool), []
        nothing = np.zeros_like(self.predicted)
        for one in self.in_force:
            cells = np.ix_(panel.members(one.series), np.arange(max(one.start, 0), one.stop))
            rest = one.value - self.over(nothing, one.series, one.start, one.stop)
            blocks.append((one, cells, rest * (1 if self._run.adds_up_over_time else one.stop - one.start)))
        blocks = sorted((one for one in blocks if np.isfinite(one[2])), key=lambda block: final[block[1]].size)
        floors, slack = panel.floors[: panel.own, None], 1e-9 * np.abs(final).sum() / final.size
        unmet: list[Placed] = []
        for _ in range(_MOST_PASSES):  # Totals that cross, as a product's and a region's do, pull at one another.
            before = final.copy()
            for _, cells, wanted in blocks:
                if final[cells].size == 1 and not is_typed[cells].all():
                    final[cells], is_typed[cells] = wanted, True
                elif (is_free := ~is_set[cells] if not is_set[cells].all() else ~is_typed[cells]).any():
                    sizes = np.abs(final[cells]) * is_free
                    shares = sizes / sizes.sum() if sizes.any() else is_free / is_free.sum()
                    moved = final[cells] + (wanted - final[cells].sum()) * shares
                    final[cells] = np.where(is_free, np.maximum(moved, floors[cells[0][:, 0]]), final[cells])
                is_set[cells] = True
            unmet = [one for one, cells, wanted in blocks if not np.isclose(final[cells].sum(), wanted, 1e-9, slack)]
            if not unmet or np.array_equal(before, final):
                break
        return panel.with_totals(final), unmet

    @property
    def final(self) -> np.ndarray:
        return self._worked_out[0]

    @property
    def conflict(self) -> str:
        if not (unmet := self._worked_out[1]):
            return ""
        return f"Your figure for {self.where(unmet[-1])} cannot be met together with your others, or with what is past."

    @cached_property
    def judged(self) -> list[tuple[Placed, float]]:
        """Those whose periods are over, each with what happened."""
        past = (
            (one, self.over(self.predicted, one.series, one.start, one.stop)) for one in self.placed if one.stop <= 0
        )
        return [(one, actual) for one, actual in past if np.isfinite(actual)]

    @cached_property
    def record(self) -> Json | None:
        if not self.judged:
            return None
        own, model = np.abs([(one.value - was, one.override.model - was) for one, was in self.judged]).T
        verdict = "helped" if own.sum() < model.sum() else "hurt" if own.sum() > model.sum() else "made no difference"
        errors = {"error": float(own.mean()), "model_error": float(model.mean())}
        return {"count": len(own), "nearer": int(np.sum(own < model)), **errors, "verdict": verdict}

    @property
    def hindsight(self) -> str:
        if not (record := self.record):
            return ""
        own, model = (self._focus.unit.gap(record[key]) for key in ("error", "model_error"))
        if record["count"] == 1:
            words = f"Your change to {self.where(self.judged[0][0])} {record['verdict']}: it missed by {own}, "
            return f"{words}and the model's figure by {model}."
        words = f"Your {counted(record['count'], 'change')} to earlier forecasts {record['verdict']}: they missed by "
        words += f"{own} on average, against {model} for the model's figures, and {record['nearer']:,} came nearer."
        return words + " So few cannot tell skill from luck." * (record["count"] < _ENOUGH_TO_TELL)


def with_overrides(focus: ForecastFocus, *changes: Override) -> Presentation:
    """Refuses what cannot be met."""
    changed = replace(focus, presentation=focus.presentation.overriding(*changes))
    planned, places = Planned(changed), {one.place for one in changes}
    for one in (one for one in planned.in_force if one.override.place in places):
        if not np.isfinite(one.override.model):
            raise UserError(f"Part of {planned.where(one)} is past and not known.", "Change its periods one by one.")
        if one.value > focus.run.panel.ceiling:
            most = focus.unit.value(focus.run.panel.ceiling)
            raise UserError(f"The figure for {planned.where(one)} is above {most}, which a share cannot be.")
    if planned.conflict:
        raise UserError(planned.conflict, "Change or remove one of them.")
    return changed.presentation
