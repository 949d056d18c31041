"""The dialog that adds a column by a formula."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLineEdit

from engine.base.wording import name_key, unused_name
from engine.study.steps import Derivation, Step, bracketed
from gui.steps.formula_editor import FormulaEditor
from gui.steps.previewing import StepDialog
from gui.widgets.basics import STRETCH, Label, explained, row
from gui.widgets.picker import Picker

if TYPE_CHECKING:
    from engine.pages.data.step_preview import StepPreview


class FormulaDialog(StepDialog):
    title_words = "Add a column"
    introduction = (
        "Write a formula as in Excel, naming columns and not cells. A blank number gives a blank; N() makes it 0."
    )

    def build(self) -> None:
        from engine.tables.formulas.functions import FUNCTIONS  # Loaded by now, but not when the window starts.

        self._functions, old = FUNCTIONS, self.old.derivation
        self.name = explained(QLineEdit(old.name if old else ""), "Name", "The new column's name.")
        self.name.setPlaceholderText(unused_name("new column", set(map(name_key, self.profiles))))
        self.formula, self.hint = FormulaEditor(self.profiles, FUNCTIONS), Label(" ", "quiet")
        self.formula.insertPlainText(old.text if old else "")
        self.columns = Picker("Insert a column", "Put a column's name into the formula.", self._insert, 20)
        self.columns.offer([(name, bracketed(name)) for name in self.profiles], None)
        self.functions = Picker("Insert a function", "Put a function into the formula.", self._insert, 30)
        self.functions.offer([(function.usage, f"{name}(") for name, function in FUNCTIONS.items()], None)
        self.add(self.name, self.formula)
        self.form.addRow("", row(self.columns, self.functions, STRETCH))
        self.form.addRow("", self.hint)
        for picker in (self.columns, self.functions):
            picker.setPlaceholderText(f"{picker.accessibleName()}…")
        self.formula.setFocus()
        self.formula.cursorPositionChanged.connect(self._explain)
        for edited in (self.name.textChanged, self.formula.textChanged):
            edited.connect(self.changed)

    def start_from(self, column: str) -> None:
        self.formula.put(bracketed(column))

    def draft(self) -> Step | str:
        if not (text := self.formula.toPlainText()).strip():
            return "Type a formula, or insert a column and a function."
        name, kind = (
            self.name.text().strip() or self.name.placeholderText(),
            self.old.derivation.kind if self.old.derivation else None,
        )
        return Step(derivation=Derivation(name, text, kind=kind))

    def follow(self, preview: "StepPreview") -> None:
        self.formula.point_at(preview.fault)

    def _insert(self, text: str) -> None:
        self.formula.put(text)
        for picker in (self.columns, self.functions):
            picker.setCurrentIndex(-1)

    def _explain(self) -> None:
        function = self._functions.get(self.formula.open_function() or "")
        self.hint.setText(f"{function.usage}: {function.meaning}" if function else " ")
