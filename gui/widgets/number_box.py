"""A box for a declared setting: a number within its range, or one of its choices."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QDoubleSpinBox, QGridLayout, QWidget

from engine.base.wording import spelt
from engine.methods.declarations import Method, Parameter
from engine.study.choices import Choice, Setting
from gui.widgets.basics import Label, explained
from gui.widgets.picker import Picker


class NumberBox(QDoubleSpinBox):
    def __init__(self, parameter: Parameter, on_edit: Callable[[float], object], letters: int = 11) -> None:
        super().__init__()
        explained(self, parameter.label, parameter.advice)
        self.setDecimals(0 if parameter.whole else 9)
        self.setRange(parameter.low, parameter.high)
        self.setSingleStep(1 if parameter.whole or parameter.high > 10 else 0.05)
        self.setValue(float(parameter.default))
        self.setKeyboardTracking(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * letters))
        self.valueChanged.connect(lambda value: on_edit(int(value) if parameter.whole else value))

    def show_value(self, value: Setting) -> None:
        if value != self.value():  # Else a reply from the worker would wipe what the user is typing.
            with QSignalBlocker(self):
                self.setValue(float(value))

    def textFromValue(self, value: float) -> str:
        return f"{value:.9f}".rstrip("0").rstrip(".").replace(".", self.locale().decimalPoint())

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class SettingBoxes(QWidget):
    """One method's settings, each beside its name."""

    def __init__(self, method: Method, on_edit: Callable[[Choice], object]) -> None:
        super().__init__()
        self.method, self._choice, self._on_edit = method, Choice(method.name), on_edit
        self.boxes = {parameter.name: self._box(parameter) for parameter in method.parameters}
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(3)
        for position, box in enumerate(self.boxes.values()):
            line, place = divmod(position, 2)
            grid.addWidget(Label(box.accessibleName(), wrap=False), line, 2 * place)
            grid.addWidget(box, line, 2 * place + 1)
        self.setLayout(grid)

    def _box(self, parameter: Parameter) -> NumberBox | Picker:
        def edit(value: Setting) -> None:
            self._on_edit(self._choice.with_parameters(**{parameter.name: value}))

        if not parameter.choices:
            return NumberBox(parameter, edit, letters=10)
        choices = [(spelt(choice), choice) for choice in parameter.choices]
        return Picker(parameter.label, parameter.advice, edit, letters=8).offer(choices, parameter.default)

    def show_choice(self, choice: Choice) -> None:
        self._choice = choice
        for name, value in self.method.settings(choice).items():
            self.boxes[name].show_value(value)
