"""What the dialogs for steps share: a form over a preview that follows every change."""

import re
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, QTimer
from PySide6.QtWidgets import QPlainTextEdit, QTabWidget, QWidget

from engine.base.errors import UserError
from engine.pages.blocks import Listing
from engine.study.choices import Study
from engine.study.steps import Step
from gui.session import Session
from gui.widgets.basics import explained
from gui.widgets.dialogs import FormDialog
from gui.widgets.notice import Notice
from gui.widgets.table_views import ListingModel, TableView
from gui.worker.requests import Request, jobs
from gui.workspace import with_step

if TYPE_CHECKING:
    from engine.pages.data.profile import ColumnProfile
    from engine.pages.data.step_preview import StepPreview

_PAUSE = 150  # Milliseconds after a change.
_NO_ROWS = Listing("", [], [])


class PreviewDialog(FormDialog):
    """It can be accepted only once the preview shows what the form says."""

    def __init__(self, parent: QWidget, session: Session, title: str, introduction: str) -> None:
        super().__init__(parent, title, "Apply", introduction)
        self.session, self._asked = session, 0
        self.preview: StepPreview | None = None
        self.words = explained(QPlainTextEdit(readOnly=True), "What it would do", "What the step would do.")
        self.words.setFixedHeight(4 * self.fontMetrics().lineSpacing())
        self.words.setFrameShape(QPlainTextEdit.Shape.NoFrame)
        self.words.viewport().setAutoFillBackground(False)
        self.problem, self._tabs = Notice(), QTabWidget(documentMode=True, tabBarAutoHide=True)
        self.rows = TableView("Preview", "The first rows, as they would be.")
        self.unmatched = TableView("Rows with no match", "The first rows that found nothing in the other table.")
        self._tabs.addTab(self.rows, "Preview")
        self._tabs.setMinimumHeight(130)
        for part in (self.problem, self.words, self._tabs):
            self.body.addWidget(part)
        self.body.setStretchFactor(self._tabs, 1)
        self.resize(self.screen().availableSize().boundedTo(QSize(820, 620)))
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE)
        self._timer.timeout.connect(self._ask)
        self.finished.connect(self._stop)
        self.changed()

    def request(self) -> "Request[StepPreview] | str":
        """Or what the user must do first."""
        raise NotImplementedError

    def apply(self) -> None:
        raise NotImplementedError

    def follow(self, preview: "StepPreview") -> None:
        """For a form that fills itself in from the preview."""

    def fail(self, error: UserError) -> None:
        self._show_nothing("")
        self.problem.say(str(error), "error")

    def changed(self, *_: object) -> None:
        self._asked += 1
        self.accept_button.setEnabled(False)
        self._timer.start()

    @property
    def is_waiting(self) -> bool:
        return self._timer.isActive() or self.session.worker.is_doing()

    def _stop(self) -> None:
        self._asked += 1
        self._timer.stop()

    def _ask(self) -> None:
        asked, request = self._asked, self.request()
        if isinstance(request, str):
            self._show_nothing(request)
            return
        self.session.submit(
            request,
            lambda preview: self._show(preview) if asked == self._asked else None,
            on_error=lambda error: self.fail(error) if asked == self._asked else None,
        )

    def _show_nothing(self, words: str) -> None:
        self.problem.say("")
        self.words.setPlainText(words)
        self._show_rows(None, None)

    def _show(self, preview: "StepPreview") -> None:
        self.preview = preview
        self.problem.say(_without_flags(preview.problem) or preview.caution, "error" if preview.problem else "warning")
        self.words.setPlainText("\n".join(preview.words))
        self._show_rows(preview.rows, preview.unmatched)
        self.accept_button.setEnabled(preview.problem is None)
        self.follow(preview)

    def _show_rows(self, rows: Listing | None, unmatched: Listing | None) -> None:
        self.rows.show_model(ListingModel(rows or _NO_ROWS))
        self._tabs.removeTab(1)
        if unmatched:
            self.unmatched.show_model(ListingModel(unmatched))
            self._tabs.addTab(self.unmatched, unmatched.title)


def _without_flags(problem: UserError | None) -> str:
    return re.sub(r" \(--[a-z-]+\)", "", str(problem)) if problem else ""


class StepDialog(PreviewDialog):
    """For the step at this position, which may be a new last one. The profiles are of the columns before it."""

    title_words = introduction = ""

    def __init__(self, parent: QWidget, session: Session, profiles: "list[ColumnProfile]", position: int) -> None:
        super().__init__(parent, session, self.title_words, self.introduction)
        self.position, self.profiles = position, {profile.name: profile for profile in profiles}
        self.old = next(iter(session.workspace.study.steps[position : position + 1]), Step())
        self.build()

    def build(self) -> None:
        raise NotImplementedError

    def draft(self) -> Step | str:
        """Or what the user must do first."""
        raise NotImplementedError

    def start_from(self, column: str) -> None:
        """For a dialog that is opened from a column's heading."""

    def request(self) -> "Request[StepPreview] | str":
        return (
            draft
            if isinstance(draft := self.draft(), str)
            else jobs.show_step(self.session.workspace, self.position, draft)
        )

    def apply(self) -> None:
        self.session.edit(self.study())

    def study(self) -> Study:
        assert self.preview and self.preview.step
        return with_step(self.session.workspace.study, self.preview.step, self.position, self.preview.inputs)
