"""Preparing the table by mouse."""

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QComboBox, QLineEdit, QListWidget, QWidget

from engine.methods.declarations import Parameter
from engine.methods.tasks import task_of
from engine.study import Derivation, Filter, Step, Study
from gui.session import Session
from gui.widgets.basics import STRETCH, button, captioned, check_box, column, explained, row
from gui.widgets.dialogs import FormDialog
from gui.widgets.number_box import NumberBox
from gui.widgets.picker import Picker
from gui.workspace import with_step

if TYPE_CHECKING:
    from engine.pages.profile import ColumnProfile

_FOR_ANY = [("is", "="), ("is not", "!="), ("is missing", "missing")]
_FOR_AMOUNTS = [("is at least", ">="), ("is more than", ">"), ("is at most", "<="), ("is less than", "<")]
_OPERATIONS = [("plus", "+"), ("minus", "-"), ("times", "*"), ("divided by", "/"), ("its logarithm", "log")]
_MERGING = "Merge categories with fewer rows than", "Rare categories become one, inside each split; 0 merges none."
_MIN_LEVEL = Parameter("min_level", *_MERGING, default=0, high=1_000_000, whole=True)


class FilterDialog(FormDialog):
    def __init__(self, parent: QWidget, profiles: "list[ColumnProfile]") -> None:
        super().__init__(parent, "Keep or drop rows", "Apply", 'A missing value meets no condition but "is missing".')
        self._profiles = {profile.name: profile for profile in profiles}
        self.keep = Picker("Rows", "What happens to the rows that meet the condition.")
        self.keep.offer([("Keep only", True), ("Drop", False)], True)
        self.column = Picker("Where", "The column to test.", lambda _: self._offer())
        self.column.offer(self._profiles, profiles[0].name)
        self.comparison = Picker("Condition", "How to test it.", lambda test: self.value.setEnabled(test != "missing"))
        self.value = explained(QComboBox(editable=True), "Value", "A number, a category, or a date such as 2024-01-31.")
        self.add(self.keep, self.column, self.comparison, self.value)
        self._offer()

    def _offer(self) -> None:
        profile = self._profiles[self.column.value]
        is_amount = profile.kind in ("number", "date")
        choices = [*_FOR_AMOUNTS, *_FOR_ANY] if is_amount else [*_FOR_ANY, ("contains", "contains")]
        self.comparison.offer(choices, choices[0][1])
        self.value.clear()
        self.value.setEnabled(True)
        self.value.addItems(profile.common_labels)

    def step(self) -> Step:
        value = "" if self.comparison.value == "missing" else self.value.currentText()
        return Step(filter=Filter(self.column.value, self.comparison.value, value, self.keep.value))


class DerivationDialog(FormDialog):
    def __init__(self, parent: QWidget, names: list[str]) -> None:
        super().__init__(parent, "Add a column", "Add", "One date minus another gives the days between them.")
        self.first = Picker("Column", "The column to start from.", lambda _: self._suggest()).offer(names, names[0])
        self.operation = Picker("Operation", "What to do with it.", lambda _: self._suggest()).offer(_OPERATIONS, "/")
        self.second = Picker("Other column", "The column to combine it with.", lambda _: self._suggest())
        self.second.offer(names, names[-1])
        self.name = explained(QLineEdit(), "Name", "The new column's name.")
        self.add(self.first, self.operation, self.second, self.name)
        self._suggest()

    def _suggest(self) -> None:
        first, is_log = self.first.value, self.operation.value == "log"
        self.second.setEnabled(not is_log)
        combined = f"{first} {self.operation.currentText()} {self.second.value}"
        self.name.setPlaceholderText(f"log {first}" if is_log else combined)

    def step(self) -> Step:
        columns = (self.first.value,) if self.operation.value == "log" else (self.first.value, self.second.value)
        name = self.name.text().strip() or self.name.placeholderText()
        return Step(derivation=Derivation(name, self.operation.value, columns))


class StepsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.list = explained(QListWidget(), "Preparation steps", "Applied in this order. Your file is never changed.")
        tip = "Compute a sum, difference, product, ratio or logarithm."
        self._derive = button("Add a column…", tip, self._ask_derivation)
        self._remove = button("Remove step", "Undo the selected step, and any that depend on it.", self._remove_step)
        self._min_level = NumberBox(_MIN_LEVEL, lambda value: session.change(min_level=value))
        tip = "Suits prices and other skewed amounts. Scores stay in the target's own units."
        self._log = check_box("Model the log of the target", tip, lambda on: session.change(log_target=on))
        filtering = button("Keep or drop rows…", "Choose rows by a condition.", self._ask_filter)
        steps = row(self.list, column(filtering, self._derive, self._remove, STRETCH, spacing=3))
        self.setLayout(column(steps, row(captioned(self._min_level), STRETCH), self._log, margin=6, spacing=4))

    def show_study(self, study: Study) -> None:
        texts = list(map(str, study.steps))
        if texts != [self.list.item(position).text() for position in range(self.list.count())]:
            self.list.clear()
            self.list.addItems(texts)
            self.list.setCurrentRow(len(texts) - 1)
        self._remove.setEnabled(bool(texts))
        self._derive.setEnabled(bool(self._amounts()))
        self._min_level.show_value(study.min_level)
        self._log.setChecked(study.log_target)
        self._log.setEnabled(task_of(study).has_units or study.log_target)

    def _amounts(self) -> list[str]:
        return [profile.name for profile in self._session.profiles if profile.kind in ("number", "date")]

    def _add(self, dialog: FilterDialog | DerivationDialog) -> None:
        if dialog.ask():
            self._session.edit(with_step(self._session.workspace.study, dialog.step()))

    def _ask_filter(self) -> None:
        if self._session.data:
            self._add(FilterDialog(self, self._session.data.profiles))

    def _ask_derivation(self) -> None:
        self._add(DerivationDialog(self, self._amounts()))

    def _remove_step(self) -> None:
        study, position = self._session.workspace.study, self.list.currentRow()
        self._session.edit(replace(study, steps=study.steps[:position] + study.steps[position + 1 :]))
