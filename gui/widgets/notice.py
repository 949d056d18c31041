"""A tinted strip that says something, with a button or two."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel

from gui.look import icon
from gui.widgets.basics import Label, button, clear, row

Tone = Literal["warning", "error", "news"]
Action = tuple[str, str, Callable[[], object]]  # Label, tooltip, and what it does.


class Notice(QFrame):
    """The tint is translucent, so that it suits light and dark alike."""

    def __init__(self, dismissible: bool = False) -> None:
        super().__init__()
        self._label, self._buttons, self._dismissible = Label(), row(), dismissible
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._icon = QLabel()
        layout = row(self._icon, self._label, self._buttons, spacing=10)
        layout.setContentsMargins(10, 5, 6, 5)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self._said: object = None
        self.hide()

    def text(self) -> str:
        return "" if self.isHidden() else self._label.text()

    def say(self, text: str, tone: Tone = "warning", action: Action | None = None) -> "Notice":
        """Empty text hides it."""
        if text and (action or self._said != (text, tone)):
            self._said = None if action else (text, tone)
            self._icon.setPixmap(icon(tone).pixmap(18))
            self.setProperty("tone", tone)
            self.style().unpolish(self)
            self.style().polish(self)
            self._label.setText(text)
            clear(self._buttons)
            if action:
                self._buttons.addWidget(button(*action))
            if self._dismissible:
                self._buttons.addWidget(button("Close", "Hide this message.", self.hide))
        if self.parentWidget():  # Shown without one, it would be a window of its own.
            self.setVisible(bool(text))
        return self

    def warn(self, problem: object) -> None:
        self.say(str(problem), "error")
