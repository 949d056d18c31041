"""The dialogs for the steps that drop rows."""

from engine.study.steps import Copies, Step
from gui.steps.condition_form import ConditionForm
from gui.steps.previewing import StepDialog
from gui.widgets.picker import Picker
from gui.widgets.tick_list import TickList


class FilterDialog(StepDialog):
    title_words, introduction = "Keep or drop rows", 'A missing value meets no condition but "is missing".'

    def build(self) -> None:
        old = self.old.filter
        self.keep = Picker("Rows", "What happens to the rows that meet the condition.", self.changed)
        self.keep.offer([("Keep only", True), ("Drop", False)], old.keep if old else True)
        self.column, self.condition = (
            Picker("Where", "The column to test.", self.start_from),
            ConditionForm(self.changed),
        )
        self.add(self.keep, self.column, self.condition)
        name = next((name for name in self.profiles if old and name.casefold() == old.column.casefold()), None)
        self.column.offer(self.profiles, name or next(iter(self.profiles)))
        self.condition.offer(self.profiles[self.column.value], old)

    def start_from(self, column: str) -> None:
        self.column.show_value(column)
        self.condition.offer(self.profiles[column])

    def draft(self) -> Step | str:
        condition = self.condition.condition(self.keep.value)
        return Step(filter=condition) if condition else "Fill in the condition."


class CopiesDialog(StepDialog):
    title_words = "Remove copies"
    introduction = "Rows that are the same in every ticked column are copies, and the first of them stays."

    def build(self) -> None:
        self.compared = TickList("Compare", "Untick a column, such as a row's number, that differs between copies.")
        self.compared.setFixedHeight(9 * self.fontMetrics().height())
        for name in self.profiles:
            self.compared.add(name, name, not (self.old.copies and name in self.old.copies.ignoring))
        self.compared.itemChanged.connect(self.changed)
        self.add(self.compared)

    def draft(self) -> Step | str:
        if not (ticked := self.compared.ticked()):
            return "Tick at least one column."
        return Step(copies=Copies(tuple(name for name in self.profiles if name not in ticked)))
