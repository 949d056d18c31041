"""macOS hands over a double-clicked file as an event, not as an argument, and perhaps before the window is ready."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QFileOpenEvent


class OpenRequests(QObject):
    def __init__(self, application: QObject) -> None:
        super().__init__(application)
        self._early: list[Path] = []
        self._open: Callable[[Path], None] = self._early.append
        application.installEventFilter(self)

    def deliver_to(self, open_file: Callable[[Path], None]) -> Path | None:
        """Those to come. Returns the last that came before now."""
        self._open = open_file
        return self._early[-1] if self._early else None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent) or not event.file():
            return False
        self._open(Path(event.file()))
        return True
