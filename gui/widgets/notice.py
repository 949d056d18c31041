"""A tinted strip that says something, with a button or two."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel

from gui.look import icon
from gui.widgets.basics import Label, button, clear, row

if TYPE_CHECKING:  # The first frame shows notices before NumPy has loaded.
    from engine.pages.blocks import Callout

Tone = Literal["warning", "error", "news", "sound", "question"]
Action = tuple[str, str, Callable[[], object]]  # Label, tooltip, and what it does.
_TONES: dict[str, Tone] = {"good": "sound", "caution": "warning", "bad": "error"}


class Notice(QFrame):
    """The tint is translucent, so that it suits light and dark alike."""

    def __init__(self, dismissible: bool = False) -> None:
        super().__init__()
        self._label, self._buttons, self._dismissible = Label(), row(), dismissible
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._icon = QLabel()
        self._line = layout = row(self._icon, self._label, self._buttons, spacing=10)
        layout.setContentsMargins(10, 5, 6, 5)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self._said: object = None
        self.hide()

    def text(self) -> str:
        return "" if self.isHidden() else self._label.text()

    def say(self, text: str, tone: Tone = "warning", *actions: Action | None) -> "Notice":
        """Empty text hides it."""
        if text and (any(actions) or self._said != (text, tone)):
            self._said = None if any(actions) else (text, tone)
            self._icon.setPixmap(icon(tone).pixmap(18))
            self.setProperty("tone", tone)
            self.style().unpolish(self)
            self.style().polish(self)
            self._label.setText(text)
            clear(self._buttons)
            for action in filter(None, actions):
                self._buttons.addWidget(button(*action))
            if self._dismissible:
                self._buttons.addWidget(button("Close", "Hide this message.", self.hide))
        if self.parentWidget():  # Shown without one, it would be a window of its own.
            self.setVisible(bool(text))
        return self

    def warn(self, problem: object) -> None:
        self.say(str(problem), "error")


class Verdict(Notice):
    """How far to rely on the answer: a title in bold, and the reasons that no warning gives."""

    def __init__(self, callout: "Callout") -> None:
        super().__init__()
        self.title = Label(f"{callout.title}.", "strong", wrap=False)
        self._line.insertWidget(1, self.title)
        self.say(" ".join(callout.points) or " ", _TONES[callout.tone])
