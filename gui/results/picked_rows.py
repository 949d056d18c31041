"""The rows behind whatever was selected on a chart."""

from PySide6.QtWidgets import QWidget

from engine.wording import counted
from gui.widgets.basics import STRETCH, Label, button, column, row
from gui.widgets.tables import RowsModel, TableView
from gui.worker.messages import Rows


class PickedRows(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title, self.view = (
            Label(style="heading", wrap=False),
            TableView("Selected rows", "Headed by their row numbers in your sheet."),
        )
        copying = button(
            "Copy rows",
            "Copy them all, with their row numbers, to paste into Excel.",
            lambda: self.view.copy(everything=True),
        )
        self.setLayout(
            column(
                row(self.title, STRETCH, copying, button("Close", "Hide these rows.", self.hide)),
                self.view,
                margin=6,
                spacing=4,
            )
        )
        self.hide()

    def show_rows(self, rows: Rows) -> None:
        self.title.setText(f"{counted(len(rows.table), 'selected row')}")
        self.view.show_model(RowsModel(rows.table))
        self.show()
