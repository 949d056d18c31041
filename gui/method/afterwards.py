"""Asking which columns are known only once the target is."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from gui.widgets.basics import explained
from gui.widgets.dialogs import FormDialog


class AfterwardsDialog(FormDialog):
    def __init__(self, parent: QWidget, target: str, names: list[str], marked: tuple[str, ...]) -> None:
        introduction = (
            f'Tick what you will not know yet when you predict "{target}", such as the time of arrival when you '
            f"predict a delay. As inputs, such columns give a score that you can never have in use."
        )
        super().__init__(parent, "Known only afterwards", "Leave these out", introduction)
        self._names = names
        self.list = explained(QListWidget(), "Columns", "Ticked columns are left out, with whatever is made of them.")
        for name in names:
            item = QListWidgetItem(name, self.list)
            item.setCheckState(Qt.CheckState.Checked if name in marked else Qt.CheckState.Unchecked)
        self.form.addRow(self.list)

    def marked(self) -> list[str]:
        return [
            name
            for position, name in enumerate(self._names)
            if self.list.item(position).checkState() == Qt.CheckState.Checked
        ]
