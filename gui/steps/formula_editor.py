"""A box for a formula, which completes names and underlines what is at fault."""

import re
from collections.abc import Iterable

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtGui import QColor, QKeyEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QCompleter, QPlainTextEdit, QTextEdit

from engine.study.steps import bracketed
from gui.widgets.basics import explained

_CLOSED = re.compile(r'"[^"]*"|\[(?:[^\]]|\]\])*\]')
_CHOOSING = Qt.Key.Key_Enter, Qt.Key.Key_Return, Qt.Key.Key_Tab, Qt.Key.Key_Escape


def _units(text: str) -> int:
    """Qt counts in UTF-16, where an emoji is two."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


class FormulaEditor(QPlainTextEdit):
    def __init__(self, columns: Iterable[str], functions: Iterable[str]) -> None:
        super().__init__(tabChangesFocus=True, placeholderText='IF([region] = "EU", [price] * 1.2, [price])')
        explained(self, "Formula", "As in Excel, with columns in square brackets. Start typing a name to complete it.")
        self.setFixedHeight(4 * self.fontMetrics().lineSpacing() + 8)
        self._columns, self._functions, self._offered = list(columns), list(functions), QStringListModel(self)
        self.completer = QCompleter(self._offered, self)
        self.completer.setWidget(self)
        self.completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.completer.activated.connect(self._complete)

    def point_at(self, fault: tuple[int, int] | None) -> None:
        marks = []
        if fault:
            mark, cursor, style = QTextEdit.ExtraSelection(), self.textCursor(), QTextCharFormat()
            start, end = (_units(self.toPlainText()[:at]) for at in fault)
            cursor.setPosition(start)
            cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
            style.setBackground(QColor(213, 70, 30, 70))
            style.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
            style.setUnderlineColor(QColor(213, 70, 30))
            mark.cursor, mark.format = cursor, style
            marks.append(mark)
        self.setExtraSelections(marks)

    def put(self, text: str) -> None:
        self.insertPlainText(text)
        self.setFocus()

    def open_function(self) -> str | None:
        """The one whose brackets the cursor is in."""
        names: list[str] = []
        for found in re.finditer(r"(\w*)\(|\)", self._code_before()):
            names = names[:-1] if found[0] == ")" else [*names, found[1].upper()]
        return next((name for name in reversed(names) if name in self._functions), None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self.completer.popup()
        assert popup
        if popup.isVisible() and event.key() in _CHOOSING:
            event.ignore()  # The completer takes it.
            return
        super().keyPressEvent(event)
        self._offered.setStringList(self._matches() if event.text() else [])
        if not self._offered.rowCount():
            popup.hide()
            return
        place = self.cursorRect()
        place.setWidth(popup.sizeHintForColumn(0) + 40)
        self.completer.complete(place)
        popup.setCurrentIndex(self.completer.completionModel().index(0, 0))

    def _code_before(self) -> str:
        """The text up to the cursor, with finished texts and names blanked out."""
        before = self.toPlainText().encode("utf-16-le", "surrogatepass")[: 2 * self.textCursor().position()]
        return _CLOSED.sub(" ", before.decode("utf-16-le", "surrogatepass"))

    def _begun(self) -> str:
        found = re.search(r'["\[].*\Z|(?<![\w.])[^\W\d]\w*\Z', self._code_before(), re.DOTALL)
        return found[0] if found and found[0][0] != '"' else ""

    def _matches(self) -> list[str]:
        if not (begun := self._begun()):
            return []
        letters = begun.removeprefix("[").casefold()
        columns = [name for name in self._columns if letters in name.casefold()]
        starting = [bracketed(name) for name in columns if name.casefold().startswith(letters)]
        functions = [f"{name}(" for name in self._functions if name.startswith(begun.upper())]
        return list(dict.fromkeys([*starting, *functions, *(map(bracketed, columns) if begun[0] == "[" else ())]))

    def _complete(self, text: str) -> None:
        cursor = self.textCursor()
        cursor.setPosition(cursor.position() - _units(self._begun()), QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(text)
        self.setTextCursor(cursor)
