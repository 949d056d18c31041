"""A list of pages down the side, under headings."""

from collections.abc import Iterable

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from gui.look import icon
from gui.widgets.basics import explained, plain_tip

_NAME = Qt.ItemDataRole.UserRole


class PageList(QListWidget):
    chosen = Signal(str)  # By the user, and also when it was chosen already.

    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        explained(self, name, tip)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("Schemes side by side") + 66)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setIconSize(QSize(15, 15))
        self.currentRowChanged.connect(lambda: self.chosen.emit(self.name))

    @property
    def name(self) -> str:
        return self.currentItem().data(_NAME) if self.currentItem() else ""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        is_again = self.itemAt(event.position().toPoint()) is self.currentItem()
        super().mousePressEvent(event)
        if is_again:
            self.chosen.emit(self.name)

    def add_group(self, heading: str, picture: str, pages: Iterable[tuple[str, str, str]]) -> None:
        """Each page is a name, a label and a tip."""
        item, font = QListWidgetItem(icon(picture), heading), self.font()
        font.setBold(True)
        item.setFont(font)
        item.setFlags(Qt.ItemFlag.NoItemFlags)
        item.setSizeHint(QSize(0, self.fontMetrics().height() + 14))
        self.addItem(item)
        blank = QPixmap(self.iconSize())
        blank.fill(Qt.GlobalColor.transparent)
        for name, label, tip in pages:
            item = QListWidgetItem(blank, label)  # So that it lines up with its heading.
            item.setData(_NAME, name)
            item.setToolTip(plain_tip(tip))
            self.addItem(item)

    def clear(self) -> None:
        with QSignalBlocker(self):
            super().clear()

    def show_page(self, name: str) -> None:
        """Or the first, if there is none of that name. It reports no choice."""
        pages = [item for item in map(self.item, range(self.count())) if item.data(_NAME)]
        with QSignalBlocker(self):
            self.setCurrentItem(next((item for item in pages if item.data(_NAME) == name), pages[0]))
