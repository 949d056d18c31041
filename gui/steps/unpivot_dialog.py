"""The dialog that turns columns into rows."""

from PySide6.QtWidgets import QLineEdit

from engine.study.steps import Step, Unpivot
from gui.steps.previewing import StepDialog
from gui.widgets.basics import explained
from gui.widgets.tick_list import TickList


class UnpivotDialog(StepDialog):
    title_words = "Turn columns into rows"
    introduction = "Each row becomes one row for each ticked column, as when every month has a column of its own."

    def build(self) -> None:
        old = self.old.unpivot or (self.session.data and self.session.data.unpivot) or Unpivot(())
        self.columns = TickList("Columns", "Their headings go into one new column, and their cells into another.")
        self.columns.setFixedHeight(9 * self.fontMetrics().height())
        for name in self.profiles:
            self.columns.add(name, name, name in old.columns)
        self.names_to = explained(QLineEdit(old.names_to), "Call the headings", "The name of that new column.")
        self.values_to = explained(QLineEdit(old.values_to), "Call the cells", "The name of that new column.")
        for changed in (self.columns.itemChanged, self.names_to.textChanged, self.values_to.textChanged):
            changed.connect(self.changed)
        self.add(self.columns, self.names_to, self.values_to)

    def draft(self) -> Step | str:
        if not (ticked := self.columns.ticked()):
            return "Tick the columns to turn into rows."
        return Step(unpivot=Unpivot(tuple(ticked), self.names_to.text(), self.values_to.text()))
