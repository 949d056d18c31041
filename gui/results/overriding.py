"""The dialog in which the user types a figure of their own over the model's."""

from dataclasses import replace

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QLineEdit, QWidget

from engine.pages.blocks import Figure
from engine.study.presentation import Override
from gui.widgets.basics import Label, explained
from gui.widgets.dialogs import FormDialog


class OverrideDialog(FormDialog):
    def __init__(self, parent: QWidget, figure: Figure, typed: str) -> None:
        override, is_share = figure.override, figure.is_share
        super().__init__(parent, "Change this figure", "Change", figure.words)
        self._override, self._scale = override, 100 if is_share else 1
        had = "" if override.value is None else QLocale().toString(override.value * self._scale, "g", 12)
        tip = "It takes the place of the model's. Leave it blank to go back to that."
        self.figure = explained(QLineEdit(typed or had), "Your figure" + ", in %" * is_share, tip)
        self.reason = explained(QLineEdit(override.reason), "Reason", "What you know that the model does not.")
        self.add(self.figure, self.reason)
        note = "The model's figure is kept beside yours, and newer data will show which came nearer. "
        self.body.addWidget(Label(f"{note}A total is shared out in proportion to the forecasts.", "quiet"))
        self.figure.textChanged.connect(self._enable)
        self._is_begun = bool(typed)
        self._enable()

    def setVisible(self, visible: bool) -> None:
        super().setVisible(visible)
        if self._is_begun:  # Showing selects the digit that was typed, and the next would replace it.
            self.figure.end(False)

    def _number(self) -> float | None:
        number, is_read = QLocale().toDouble(self.figure.text().strip().removesuffix("%" * (self._scale > 1)).strip())
        return number / self._scale if is_read and abs(number) < 1e300 else None

    def _enable(self) -> None:
        is_withdrawn = not self.figure.text().strip() and self._override.value is not None
        self.accept_button.setText("Remove my figure" if is_withdrawn else "Change")
        self.accept_button.setEnabled(is_withdrawn or self._number() is not None)

    @property
    def override(self) -> Override:
        return replace(self._override, value=self._number(), reason=self.reason.text().strip())
