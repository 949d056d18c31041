"""The rows, to sort, filter and search as in Excel. What it shows never changes the study."""

import threading
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from engine.base.errors import UserError
from engine.base.wording import counted, listed
from engine.study.steps import Step
from gui.data.column_menus import add_kinds, add_roles
from gui.session import Session
from gui.steps.condition_form import ConditionForm
from gui.steps.formula_dialog import FormulaDialog
from gui.steps.steps_panel import StepsPanel
from gui.steps.summary_dialog import SummaryDialog
from gui.widgets.basics import button, column, explained, row
from gui.widgets.dialogs import FormDialog
from gui.widgets.notice import Notice
from gui.widgets.table_views import DISPLAY, Index, RowsModel, TableView

if TYPE_CHECKING:
    import numpy as np

    from engine.tables.table import Table
    from engine.tables.views import View

_FOUND = QColor(240, 200, 0, 90)


class _GridModel(RowsModel):
    def __init__(self, table: "Table", rows: "np.ndarray | None", view: "View") -> None:
        super().__init__(table, rows)
        self._view = view

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == Qt.ItemDataRole.BackgroundRole and (sought := self._view.sought.casefold()):
            return _FOUND if sought in self.text(index.row(), index.column()).casefold() else None
        return super().data(index, role)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if role != DISPLAY or orientation != Qt.Orientation.Horizontal:
            return super().headerData(section, orientation, role)
        name, view = self.header[section], self._view
        order = (" ↓" if view.is_falling else " ↑") * (name == view.sorted_by)
        return f"{name}{order} {'▼' if any(one.column == name for one in view.filters) else '▾'}"


class Grid(QWidget):
    column_chosen = Signal(int)
    _arranged = Signal(object, object, object)  # The table and the view, with their rows or a UserError.

    def __init__(self, session: Session, steps: StepsPanel) -> None:
        super().__init__()
        self._session, self._steps = session, steps
        self._table: Table | None = None
        self._wanted: View | None = None
        self._shown: View | None = None
        tip = "The cells as your file has them, beside their row numbers there. Faint cells count as missing."
        self.rows, self.state, self.menu = (
            TableView("Rows", f"{tip} Click a heading for its menu."),
            Notice(),
            QMenu(self),
        )
        self.find_box = explained(
            QLineEdit(placeholderText="Find…", clearButtonEnabled=True),
            "Find",
            "Show only the rows that hold this text (Ctrl+F).",
        )
        self.find_box.setMaximumWidth(220)
        self._typing = QTimer(self, singleShot=True, interval=200)
        self._typing.timeout.connect(lambda: self._arrange(sought=self.find_box.text().strip()))
        self.find_box.textChanged.connect(lambda: self._typing.start())
        self._clear = button("Show all", "Clear the filters, the search and the order.", self._show_all)
        self._clear.hide()
        heading = self.rows.horizontalHeader()
        heading.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        heading.customContextMenuRequested.connect(lambda point: self.open_menu(heading.logicalIndexAt(point)))
        heading.sectionClicked.connect(self.open_menu)
        self.rows.clicked.connect(lambda index: self.column_chosen.emit(index.column()))
        self._arranged.connect(self._show_arranged)
        state = row(self.state, self._clear)
        state.setStretch(0, 1)
        self.setLayout(column(state, self.rows, spacing=4))

    @property
    def is_waiting(self) -> bool:
        return self._typing.isActive() or self._wanted != self._shown

    def show_table(self, table: "Table") -> None:
        from engine.tables.views import View  # Loaded by now, but not when the window starts.

        self._table, self._wanted = table, View()
        self.find_box.clear()
        self._typing.stop()
        self._show_arranged(table, self._wanted, None, keeps_widths=False)

    def start_finding(self) -> None:
        self.find_box.setFocus()
        self.find_box.selectAll()

    def open_menu(self, position: int) -> None:
        if position < 0 or not self._table:
            return
        self.column_chosen.emit(position)
        name, menu, heading = self._table.names[position], self.menu, self.rows.horizontalHeader()
        menu.clear()
        menu.addAction("Sort from low to high", partial(self._arrange, sorted_by=name, is_falling=False))
        menu.addAction("Sort from high to low", partial(self._arrange, sorted_by=name, is_falling=True))
        menu.addAction("Filter…", partial(self._ask_filter, position))
        menu.addSeparator()
        menu.addAction("Predict this column", partial(self._session.assign, name, "predict"))
        add_roles(menu.addMenu("Role"), self._session, name)
        add_kinds(menu.addMenu("Kind"), self._session, self._session.profiles[position])
        menu.addSeparator()
        menu.addAction("Add a column from it…", partial(self._steps.add, FormulaDialog, name))
        menu.addAction("Summarise by it…", partial(self._steps.add, SummaryDialog, name))
        menu.popup(
            heading.viewport().mapToGlobal(QPoint(max(heading.sectionViewportPosition(position), 0), heading.height()))
        )

    def _ask_filter(self, position: int) -> None:
        assert self._wanted
        profile, filters = self._session.profiles[position], self._wanted.filters
        dialog = FormDialog(self, f"Filter by {profile.name}", "Filter", "Show only the rows where it:")
        form = ConditionForm(lambda: None)
        dialog.form.addRow(form)
        form.offer(profile, next((one for one in filters if one.column == profile.name), None))
        if dialog.ask():
            others = (one for one in filters if one.column != profile.name)
            self._arrange(filters=(*others, *filter(None, [form.condition()])))

    def _show_all(self) -> None:
        self.find_box.clear()
        self._arrange(filters=(), sought="", sorted_by=None)

    def _arrange(self, **changes: Any) -> None:
        """Off the interface thread, since a million rows take a while."""
        from engine.tables.views import rows_in_view

        if not (table := self._table) or not self._wanted:
            return
        self._wanted = view = replace(self._wanted, **changes)

        def work() -> None:
            with suppress(RuntimeError):  # The window may be gone.
                try:
                    self._arranged.emit(table, view, rows_in_view(table, view))
                except UserError as error:
                    self._arranged.emit(table, view, error)

        threading.Thread(target=work, daemon=True).start()

    def _show_arranged(self, table: "Table", view: "View", rows: Any, keeps_widths: bool = True) -> None:
        if table is not self._table or view != self._wanted:
            return
        if isinstance(rows, UserError):
            self._wanted = self._shown
            self._session.failed.emit(rows)
            return
        self._shown, model, across = view, _GridModel(table, rows, view), self.rows.horizontalScrollBar().value()
        widths = [self.rows.columnWidth(position) for position in range(len(table.columns))] if keeps_widths else []
        self.rows.show_model(model)
        for position, width in enumerate(widths[:300]):
            self.rows.setColumnWidth(position, max(width, self.rows.columnWidth(position)))
        self.rows.horizontalScrollBar().setValue(across if keeps_widths else 0)
        conditions = [str(one).removeprefix("Keep rows where ") for one in view.filters]
        conditions += [f'a cell holds "{view.sought}"'] * bool(view.sought)
        words = f"Showing the {counted(model.rowCount(), 'row')} where {listed(conditions)}. "
        words += f"The study uses all {len(table):,}."
        keeping = "Keep only these", "Make the filters steps, so that the study uses only these rows.", self._keep_only
        self.state.say(words if conditions else "", "news", keeping if view.filters and not view.sought else None)
        self._clear.setVisible(bool(conditions or view.sorted_by))

    def _keep_only(self) -> None:
        assert self._shown
        steps = (Step(filter=condition) for condition in self._shown.filters)
        self._session.change(steps=(*self._session.workspace.study.steps, *steps))
