"""The guide that Help opens. It ships with Foldwise and needs no network."""

from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from gui.widgets.basics import column, explained
from resources import FOLDER


class Guide(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Choosing a scheme, a model and an encoder")
        self.resize(760, 620)
        self.text = explained(QTextBrowser(), "Guide", "A short guide.")
        self.text.document().setDocumentMargin(18)
        self.text.setMarkdown((FOLDER / "guide.md").read_text(encoding="utf-8"))
        self.setLayout(column(self.text))
