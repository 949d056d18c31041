"""The rows behind whatever was selected on a chart."""

from PySide6.QtWidgets import QWidget

from gui.widgets.basics import Label, button, column, row
from gui.widgets.table_views import RowsModel, TableView
from gui.worker.replies import Picked


class PickedRows(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title = Label(style="heading")
        self.view = TableView("Selected rows", "Headed by their row numbers in your sheet.")
        tip = "Copy them all, with their row numbers, to paste into Excel."
        copying = button("Copy rows", tip, lambda: self.view.copy(everything=True))
        heading = row(self.title, copying, button("Close", "Hide these rows.", self.hide))
        heading.setStretch(0, 1)
        self.setLayout(column(heading, self.view, margin=6, spacing=4))
        self.hide()

    def show_rows(self, picked: Picked) -> None:
        self.title.setText(picked.title)
        self.view.show_model(RowsModel(picked.rows.table))
        self.show()
