"""A list of values, each with a tick box."""

from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from gui.widgets.basics import explained

_STATES = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}


class TickList(QListWidget):
    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        explained(self, name, tip)
        self.values: list[Any] = []

    def add(self, label: str, value: Any, is_ticked: bool) -> None:
        item = QListWidgetItem(label)
        item.setCheckState(_STATES[is_ticked])
        self.values.append(value)
        self.addItem(item)

    def clear(self) -> None:
        self.values = []
        super().clear()

    def tick_all(self, is_ticked: bool) -> None:
        self.tick_only(self.values if is_ticked else ())

    def tick_only(self, values: Iterable[Any]) -> None:
        """It reports no change."""
        wanted = set(values)
        with QSignalBlocker(self):
            for position, value in enumerate(self.values):
                self.item(position).setCheckState(_STATES[value in wanted])

    def ticked(self) -> tuple[Any, ...]:
        return tuple(value for at, value in enumerate(self.values) if self.item(at).checkState() == _STATES[True])
