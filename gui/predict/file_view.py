"""A scored file: its rows, ranked and with their reasons, and why the selected one got its prediction."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter, QStackedWidget

from engine.exports.formats import TABLE_FORMATS
from engine.findings.warning import StudyWarning
from engine.methods.declarations import Parameter
from engine.use.fields import Value
from gui.predict.model_work import ModelWork
from gui.predict.row_form import values_in
from gui.results.decision_controls import ACT_ON
from gui.widgets.basics import STRETCH, button, captioned, check_box, column, filling, panel, row
from gui.widgets.blocks_view import BlocksView
from gui.widgets.dialogs import ask_for_output
from gui.widgets.invitation import Invitation
from gui.widgets.notice import Action
from gui.widgets.number_box import NumberBox
from gui.widgets.table_views import RowsModel, TableView
from gui.worker.requests import jobs

if TYPE_CHECKING:
    from engine.tables.table import Table

_CUT_OFF = Parameter("cut_off", "Cut-off, %", "Rows with this chance or more are flagged.", 50, 0, 101)
_REASONS = 3
_TRYING = "Copy this row into the What if form."


class FileView(QStackedWidget):
    wanted = Signal()  # It has something to show.
    row_chosen = Signal(object)  # Its values.

    def __init__(self, work: ModelWork, ask_for_file: Callable[[], None]) -> None:
        super().__init__()
        self._work, self._ask_for_file = work, ask_for_file
        self._table: Table | None = None  # As it is sorted now.
        self.notes = BlocksView(self.remedy)
        self.why = BlocksView(lambda _: ("Try changes", _TRYING, self._try_changes))
        self.view = TableView("Scored rows", "Click a heading to sort, and a row to see why.")
        self.view.setSelectionBehavior(TableView.SelectionBehavior.SelectRows)
        self.view.doubleClicked.connect(self._try_changes)
        heading = self.view.horizontalHeader()
        heading.setSortIndicatorShown(True)
        heading.sortIndicatorChanged.connect(self._sort)
        self.cut_off, self.act_on = (
            NumberBox(_CUT_OFF, lambda value: work.decide(value / 100)),
            NumberBox(ACT_ON, lambda _: None),
        )
        acting = button("Flag that many", ACT_ON.advice, lambda: work.act_on(int(self.act_on.value())))
        self._deciding = panel(row(captioned(self.cut_off), captioned(self.act_on), acting))
        self.with_reasons = check_box("With reasons", "Save each row's three main reasons too.", lambda _: None)
        self.with_reasons.setChecked(True)
        tip = "Predict every row of a file. You can also drop one here."
        saving = button("Save the scored rows…", "Save every row, with its prediction and rank.", self.save)
        buttons = row(
            button("Score another file…", tip, ask_for_file), self._deciding, STRETCH, self.with_reasons, saving
        )
        trying = button("Try changes to this row", _TRYING, self._try_changes)
        splitter = QSplitter(childrenCollapsible=False)
        splitter.addWidget(self.view)
        splitter.addWidget(filling(self.why, row(trying, STRETCH), grows=self.why))
        splitter.setSizes([740, 500])
        layout = column(buttons, self.notes, splitter, margin=10)
        layout.setStretch(2, 1)
        words = "Its rows are scored, ranked and explained."
        self.addWidget(Invitation("drop", "Drop a file here", words, button("Score a file…", tip, ask_for_file)))
        self.addWidget(panel(layout))
        work.file_changed.connect(self._show_file)

    def save(self) -> None:
        scored, session = self._work.scored, self._work.session
        if scored and (
            path := ask_for_output(self, "scored rows", ".xlsx", TABLE_FORMATS, Path(scored.rows.table.source.path))
        ):
            session.export(
                jobs.write_scored(path, session.workspace, scored.table, _REASONS * self.with_reasons.isChecked())
            )

    def _show_file(self) -> None:
        scored, model = self._work.scored, self._work.model
        self.setCurrentIndex(int(scored is not None))
        if scored and model:
            self.notes.show_blocks(scored.notes)
            self._deciding.setVisible(model.study.positive is not None)
            self.cut_off.show_value(50 if (threshold := self._work.threshold) is None else round(100 * threshold, 9))
            self.view.horizontalHeader().setSortIndicator(0, Qt.SortOrder.AscendingOrder)
            self._sort(0, Qt.SortOrder.AscendingOrder)

    def remedy(self, warning: StudyWarning) -> Action:
        names = self._work.scored.rows.table.names if self._work.scored else []
        if (mark := warning.values.get("mark")) not in names:
            return "Use another file…", "Choose a later file, or a corrected one.", self._ask_for_file
        return "Show these rows", "Bring the marked rows to the top.", partial(self._show_first, names.index(str(mark)))

    def _show_first(self, marks: int) -> None:
        self.view.horizontalHeader().setSortIndicator(marks, Qt.SortOrder.AscendingOrder)
        self.wanted.emit()

    def _sort(self, position: int, order: Qt.SortOrder) -> None:
        if not self._work.scored:
            return
        table = self._work.scored.rows.table
        self._table = table.take(table.columns[position].order(order == Qt.SortOrder.DescendingOrder))
        self.view.show_model(RowsModel(self._table), widest=260)
        self.view.selectionModel().currentRowChanged.connect(self._explain)
        self.view.selectRow(0)

    def _values(self) -> dict[str, Value]:
        assert self._table and self._work.model
        return values_in(self._table, max(self.view.currentIndex().row(), 0), self._work.model.fields)

    def _explain(self) -> None:
        self._work.session.submit(
            jobs.show_row(self._work.session.workspace, self._values(), None), self.why.show_blocks
        )

    def _try_changes(self) -> None:
        self.row_chosen.emit(self._values())
