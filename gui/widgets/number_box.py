"""A box for a declared setting: a number within its range, or one of its choices."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QDoubleSpinBox

from engine.methods.declarations import Parameter
from engine.study import Setting
from engine.wording import spelt
from gui.widgets.basics import explained
from gui.widgets.picker import Picker


class NumberBox(QDoubleSpinBox):
    def __init__(self, parameter: Parameter, on_edit: Callable[[float], object]) -> None:
        super().__init__()
        explained(self, parameter.label, parameter.advice)
        self.setDecimals(0 if parameter.whole else 9)
        self.setRange(parameter.low, parameter.high)
        self.setSingleStep(1 if parameter.whole or parameter.high > 10 else 0.05)
        self.setValue(float(parameter.default))
        self.setKeyboardTracking(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 11))
        self.valueChanged.connect(lambda value: on_edit(int(value) if parameter.whole else value))

    def show_value(self, value: Setting) -> None:
        if value != self.value():  # Else a reply from the worker would wipe what the user is typing.
            with QSignalBlocker(self):
                self.setValue(float(value))

    def textFromValue(self, value: float) -> str:
        return f"{value:.9f}".rstrip("0").rstrip(".").replace(".", self.locale().decimalPoint())

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def setting_box(parameter: Parameter, on_edit: Callable[[Setting], object]) -> NumberBox | Picker:
    if not parameter.choices:
        return NumberBox(parameter, on_edit)
    choices = [(spelt(choice), choice) for choice in parameter.choices]
    return Picker(parameter.label, parameter.advice, on_edit).offer(choices, parameter.default)
