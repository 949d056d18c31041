"""Settings that stay folded away until they are asked for."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLayout, QToolButton, QWidget

from gui.look import icon
from gui.widgets.basics import STRETCH, column, explained, panel, row


class Fold(QWidget):
    toggled = Signal(bool)

    def __init__(self, title: str, tip: str, *contents: QWidget | QLayout) -> None:
        super().__init__()
        self.button = explained(QToolButton(), title, tip)
        self.button.setText(title)
        self.button.setCheckable(True)
        self.button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        inside = column(*contents)
        inside.setContentsMargins(22, 4, 0, 8)
        self._contents, self._has_contents = panel(inside), bool(contents)
        self.setLayout(column(row(self.button, STRETCH), self._contents, spacing=0))
        self.button.toggled.connect(self._show)
        self._show(False)

    def unfold(self) -> None:
        self.button.setChecked(True)

    def _show(self, is_open: bool) -> None:
        self.button.setIcon(icon("down" if is_open else "right"))
        self._contents.setVisible(is_open and self._has_contents)
        self.toggled.emit(is_open)
