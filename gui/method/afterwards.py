"""Asking which columns are known only once the target is."""

from PySide6.QtWidgets import QWidget

from gui.widgets.dialogs import FormDialog
from gui.widgets.tick_list import TickList


class AfterwardsDialog(FormDialog):
    def __init__(self, parent: QWidget, target: str, names: list[str], marked: tuple[str, ...]) -> None:
        introduction = (
            f'Tick what you will not know yet when you predict "{target}", such as the time of arrival when you '
            f"predict a delay. As inputs, such columns give a score that you can never have in use."
        )
        super().__init__(parent, "Known only afterwards", "Leave these out", introduction)
        self.list = TickList("Columns", "Ticked columns are left out, with whatever is made of them.")
        for name in names:
            self.list.add(name, name, name in marked)
        self.form.addRow(self.list)
