"""A drop-down list of values."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox

from gui.widgets.basics import explained


class Picker(QComboBox):
    """It reports the value chosen, never its position, and only when the user chose it."""

    def __init__(self, name: str, tip: str, on_pick: Callable[[Any], object] | None = None, letters: int = 14) -> None:
        super().__init__()
        explained(self, name, tip)
        self._choices: list[tuple[str, Any]] = []
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(letters)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMaxVisibleItems(20)
        if on_pick:
            self.activated.connect(lambda _: on_pick(self.value))

    @property
    def value(self) -> Any:
        return self._choices[self.currentIndex()][1] if self.currentIndex() >= 0 else None

    def offer(self, choices: Iterable[tuple[str, Any] | str], value: Any) -> "Picker":
        """Each choice is a label with its value, or a text that is both."""
        pairs = [(choice, choice) if isinstance(choice, str) else choice for choice in choices]
        if pairs != self._choices:
            self._choices = pairs
            self.clear()
            self.addItems([label for label, _ in pairs])
        self.show_value(value)
        return self

    def show_value(self, value: Any) -> None:
        self.setCurrentIndex(next((at for at, (_, offered) in enumerate(self._choices) if offered == value), -1))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling a page must not change a setting.
