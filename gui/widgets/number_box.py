"""A box for a number within a declared range."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QDoubleSpinBox

from engine.methods.declarations import Parameter
from gui.widgets.basics import explained


class NumberBox(QDoubleSpinBox):
    def __init__(self, parameter: Parameter, on_edit: Callable[[float], object]) -> None:
        super().__init__()
        explained(self, parameter.label, parameter.advice)
        self.setDecimals(0 if parameter.whole else 9)
        self.setRange(parameter.low, parameter.high)
        self.setSingleStep(1 if parameter.whole or parameter.high > 10 else 0.05)
        self.setValue(parameter.default)
        self.setKeyboardTracking(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 11))
        self.valueChanged.connect(lambda value: on_edit(int(value) if parameter.whole else value))

    def show_value(self, value: float) -> None:
        if value != self.value():  # Else a reply from the worker would wipe what the user is typing.
            with QSignalBlocker(self):
                self.setValue(value)

    def textFromValue(self, value: float) -> str:
        return f"{value:.9f}".rstrip("0").rstrip(".").replace(".", self.locale().decimalPoint())

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
