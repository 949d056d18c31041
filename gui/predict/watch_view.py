"""Keep watch: whether the model still holds on the scored file, and its checks over time."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QDate, QSignalBlocker, Qt
from PySide6.QtWidgets import QDateEdit, QWidget

from engine.exports.formats import PAGE_FORMATS
from engine.pages.blocks import Text
from engine.tables.options import NewFile
from gui.new_file import choose_new_file
from gui.predict.model_work import ModelWork
from gui.widgets.basics import STRETCH, button, captioned, column, explained, panel, row, scrolling
from gui.widgets.blocks_view import BlocksView
from gui.widgets.dialogs import FormDialog, ask_for_output
from gui.widgets.picker import Picker
from gui.worker.requests import CheckFileToScore, ShowHistory, WriteCheck

_INVITATION = (
    "Check a later file: whether its inputs have shifted and, if it has outcomes, whether the model still holds."
)


class WatchView(QWidget):
    def __init__(self, work: ModelWork, ask_for_file: Callable[[], None]) -> None:
        super().__init__()
        self._work = work
        self.page, self.history = BlocksView(), BlocksView()
        self.date = explained(QDateEdit(), "Date", "Where this check goes on the chart.")
        self.date.setCalendarPopup(True)
        self.date.setDisplayFormat("yyyy-MM-dd")
        self.date.setKeyboardTracking(False)
        self.date.dateChanged.connect(self._move_check)
        adding = button("Add outcomes…", "Look up what happened in another file, by an id.", self._ask_for_outcomes)
        saving = button("Save the check…", "Save it as a web page, PDF or workbook.", self._save)
        self._of_file = panel(row(adding, captioned(self.date), saving))
        buttons = row(button("Check a file…", _INVITATION, ask_for_file), self._of_file, STRETCH, margin=10)
        self.setLayout(column(buttons, scrolling(column(self.page, self.history, STRETCH, margin=12)), spacing=0))
        work.file_changed.connect(self._show_check)

    def _show_check(self) -> None:
        scored, session = self._work.scored, self._work.session
        self._of_file.setVisible(scored is not None)
        self.page.show_blocks(scored.watch if scored else [Text(_INVITATION)])
        if scored and scored.check:
            with QSignalBlocker(self.date):
                self.date.setDate(QDate.fromString(scored.check.date, Qt.DateFormat.ISODate))
        if self._work.model and session.workspace.checks:
            session.submit(ShowHistory(session.workspace), self.history.show_blocks)
        else:
            self.history.show_blocks([])

    def _move_check(self, day: QDate) -> None:
        self._work.score_with(replace(self._work.scoring, date=day.toString(Qt.DateFormat.ISODate)))

    def _ask_for_outcomes(self) -> None:
        checking = partial(CheckFileToScore, self._work.session.workspace, holds_outcomes=True)
        choose_new_file(self, self._work.session, checking, self._ask_for_id, "Choose the file of outcomes")

    def _ask_for_id(self, outcomes: NewFile, columns: list[str]) -> None:
        assert self._work.scored
        table = self._work.scored.rows.table
        shared = sorted(filter(table.has, columns), key=lambda name: -table.column(name).distinct)
        dialog = FormDialog(self, "Match the rows", "Check", "Choose the column that names each row in both files.")
        dialog.add(key := Picker("Id", "Both files must have it.", letters=24).offer(shared, next(iter(shared), None)))
        dialog.accept_button.setEnabled(bool(shared))
        if dialog.ask():
            self._work.score_with(replace(self._work.scoring, outcomes=(outcomes, key.value)))

    def _save(self) -> None:
        assert self._work.scored
        if path := ask_for_output(self, "check", ".html", PAGE_FORMATS, Path(self._work.scored.rows.table.source.path)):
            self._work.session.export(WriteCheck(path, self._work.scoring))
