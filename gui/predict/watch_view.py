"""Keep watch: whether the model still holds on the scored file, and its checks over time."""

import dataclasses
from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QDate, QSignalBlocker, Qt
from PySide6.QtWidgets import QDateEdit, QWidget

from engine.exports.formats import PAGE_FORMATS
from engine.findings.warning import StudyWarning
from engine.pages.blocks import Text
from engine.pages.catalogue import CHECK_SECTIONS, check_title
from engine.tables.options import NewFile
from gui.new_file import choose_new_file
from gui.predict.model_work import ModelWork
from gui.report.composer import Composer, Subject
from gui.widgets.basics import STRETCH, button, captioned, column, explained, filling, panel, row
from gui.widgets.blocks_view import BlocksView
from gui.widgets.dialogs import FormDialog, ask_for_output
from gui.widgets.notice import Action
from gui.widgets.picker import Picker
from gui.worker.requests import CheckFileToScore, ProofCheck, ShowHistory, WriteCheck

_INVITATION = (
    "Check a later file: whether its inputs have shifted and, if it has outcomes, whether the model still holds."
)


class WatchView(QWidget):
    def __init__(
        self, work: ModelWork, ask_for_file: Callable[[], None], remedy_for: Callable[[StudyWarning], Action]
    ) -> None:
        super().__init__()
        self._work = work
        self.page, self.history = BlocksView(remedy_for), BlocksView()
        self.date = explained(QDateEdit(), "Date", "Where this check goes on the chart.")
        self.date.setCalendarPopup(True)
        self.date.setDisplayFormat("yyyy-MM-dd")
        self.date.setKeyboardTracking(False)
        self.date.dateChanged.connect(self._move_check)
        adding = button("Add outcomes…", "Look up what happened in another file, by an id.", self._ask_for_outcomes)
        saving = button("Save the check…", "Save it as a PDF, web page, deck or workbook.", self._save)
        self._of_file = panel(row(adding, captioned(self.date), saving))
        buttons = row(button("Check a file…", _INVITATION, ask_for_file), self._of_file, STRETCH, margin=10)
        self.setLayout(column(buttons, filling(self.page, self.history, grows=self.history), spacing=0))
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
        """The title and the note are the study's, so a check has its own, which are not kept."""
        work, session, kept = self._work, self._work.session, self._work.session.workspace.presentation
        assert work.scored and work.model
        proof = partial(ProofCheck, scoring=work.scoring)
        subject = Subject(
            work.model.study,
            list(CHECK_SECTIONS),
            check_title,
            lambda settings, pixels, _: proof(settings, pixels),
            has_rows=False,
        )
        if not (dialog := Composer(self, session, subject, dataclasses.replace(kept, title="", note=""))).ask():
            return
        settings, suffix, source = dialog.presentation(), dialog.suffix.value, Path(work.scored.rows.table.source.path)
        session.present(dataclasses.replace(settings, title=kept.title, note=kept.note))
        if path := ask_for_output(self, "check", suffix, {suffix: PAGE_FORMATS[suffix]}, source):
            session.export(WriteCheck(path, work.scoring, settings))
