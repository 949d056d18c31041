"""The rows behind whatever was selected on a chart."""

from PySide6.QtWidgets import QWidget

from engine.wording import counted
from gui.widgets.basics import STRETCH, Label, button, column, row
from gui.widgets.table_views import RowsModel, TableView
from gui.worker.replies import Rows


class PickedRows(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title = Label(style="heading", wrap=False)
        self.view = TableView("Selected rows", "Headed by their row numbers in your sheet.")
        tip = "Copy them all, with their row numbers, to paste into Excel."
        copying = button("Copy rows", tip, lambda: self.view.copy(everything=True))
        heading = row(self.title, STRETCH, copying, button("Close", "Hide these rows.", self.hide))
        self.setLayout(column(heading, self.view, margin=6, spacing=4))
        self.hide()

    def show_rows(self, rows: Rows) -> None:
        self.title.setText(f"{counted(len(rows.table), 'selected row')}")
        self.view.show_model(RowsModel(rows.table))
        self.show()
