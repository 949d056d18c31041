"""What a report calls each column, and its unit."""

import re
from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from engine.study.presentation import Presentation
from gui.widgets.basics import explained

NAME, UNIT = 1, 2


class LabelTable(QTableWidget):
    def __init__(self, columns: Sequence[str], presentation: Presentation) -> None:
        super().__init__(len(columns), 3)
        explained(self, "Names and units", "Click a cell and type. A unit may be a currency, such as $ or EUR.")
        self._columns = columns
        self.setHorizontalHeaderLabels(["Column", "Shown as", "Unit"])
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setSectionResizeMode(UNIT, QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.setColumnWidth(UNIT, 64)
        self.verticalHeader().hide()
        self.setEditTriggers(QTableWidget.EditTrigger.AllEditTriggers)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        for place, label in enumerate(map(presentation.label, columns)):
            own = QTableWidgetItem(columns[place])
            own.setFlags(Qt.ItemFlag.NoItemFlags)
            for position, item in enumerate((own, QTableWidgetItem(label.name), QTableWidgetItem(label.unit))):
                self.setItem(place, position, item)

    def _text(self, place: int, position: int) -> str:
        return item.text().strip() if (item := self.item(place, position)) else ""

    def applied_to(self, presentation: Presentation) -> Presentation:
        for place, column in enumerate(self._columns):
            old, name, unit = presentation.label(column), self._text(place, NAME), self._text(place, UNIT)
            if (name, unit) != (old.name, old.unit):
                presentation = presentation.labelling(column, name=name, unit=unit)
        return presentation

    def tidy(self) -> None:
        """Sale_Price and SalePrice both become "Sale Price". A name that was typed stays."""
        with QSignalBlocker(self):
            for place, column in enumerate(self._columns):
                words = re.sub(r"_+|(?<=[a-z])(?=[A-Z])|(?<=\D)\.(?=\D)", " ", column).strip()
                if words != column and not self._text(place, NAME):
                    self.setItem(place, NAME, QTableWidgetItem(words))
        self.cellChanged.emit(0, NAME)
