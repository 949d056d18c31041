"""What an empty tab shows: what belongs here, and how to get it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QPushButton, QWidget

from gui.widgets.basics import STRETCH, Label, column, picture_of, row


class Invitation(QWidget):
    def __init__(self, icon: str, heading: str, text: str, *buttons: QPushButton) -> None:
        super().__init__()
        self.text = Label(text, "quiet")
        labels = picture_of(icon, 56), Label(heading, "lead"), self.text
        for label in labels:
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for one in buttons:
            one.setDefault(True)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)
        self.setLayout(column(STRETCH, *labels, row(STRETCH, *buttons, STRETCH, margin=8), STRETCH, margin=24))
