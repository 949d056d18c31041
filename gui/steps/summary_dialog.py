"""The dialog that makes one row for each group or period."""

from typing import TYPE_CHECKING, get_args

from engine.study.steps import Measure, Period, Step, Summary
from gui.steps.pair_rows import Choices, PairRows
from gui.steps.previewing import StepDialog
from gui.widgets.tick_list import TickList

if TYPE_CHECKING:
    from engine.pages.data.step_preview import StepPreview

_WORDS = {"min": "least", "max": "greatest", "distinct": "number of different values"}


class SummaryDialog(StepDialog):
    title_words = "Summarise"
    introduction = "The rows of each group become one row, as in a pivot table. Blanks are passed over."

    def build(self) -> None:
        from engine.tables.steps.summaries import STATISTICS  # Loaded by now, but not when the window starts.

        old = self.old.summary
        self._is_chosen = bool(old)  # Until the user ticks a measure, they follow the groups.
        tips = "The column whose values name the groups.", "For a date, the period that its rows are gathered into."
        self.groups = PairRows("One row for each", tips, "by", "Add a column", self.changed)
        self.groups.offer(
            [*self.profiles], self._periods, [(name, dict(old.periods).get(name, "")) for name in old.by] if old else []
        )
        self.measures = TickList("With", "Each ticked line becomes a column.")
        self.measures.setFixedHeight(9 * self.fontMetrics().height())
        self.measures.add("The count of its rows", ("count", None), True)
        for name, profile in self.profiles.items():
            for statistic in STATISTICS[profile.kind]:
                self.measures.add(f"{name}: {_WORDS.get(statistic, statistic)}", (statistic, name), False)
        self.add(self.groups, self.measures)
        self.measures.itemChanged.connect(self._choose)
        if old:
            self._tick(old)

    def start_from(self, column: str) -> None:
        self.groups.offer([*self.profiles], self._periods, [(column, None)])

    def draft(self) -> Step | str:
        groups, ticked = dict(self.groups.pairs), self.measures.ticked() if self._is_chosen else ()
        if not groups or (self._is_chosen and not ticked):
            return "Tick at least one measure." if groups else "Choose the column that names the groups."
        periods = tuple((name, period) for name, period in groups.items() if period)
        return Step(summary=Summary(tuple(groups), tuple(Measure("", *pair) for pair in ticked), periods))

    def follow(self, preview: "StepPreview") -> None:
        if preview.step and preview.step.summary and not self._is_chosen:
            self._tick(preview.step.summary)

    def _periods(self, name: str) -> Choices:
        periods = ["month", *(period for period in get_args(Period) if period != "month")]
        return [*(periods if self.profiles[name].kind == "date" else ()), ("its value", "")]

    def _tick(self, summary: Summary) -> None:
        self.measures.tick_only({(measure.statistic, measure.column) for measure in summary.measures})

    def _choose(self) -> None:
        self._is_chosen = True
        self.changed()
