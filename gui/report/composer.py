"""The dialog in which a report is put together, beside its preview."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import shiboken6
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QPlainTextEdit, QTabWidget, QWidget

from engine.base.errors import UserError
from engine.exports.formats import PAGE_FORMATS
from engine.pages.page import Page, ticked
from engine.study.choices import Study
from engine.study.presentation import Presentation
from gui.report.label_table import LabelTable
from gui.report.proof_view import ProofView
from gui.session import Session
from gui.widgets.basics import STRETCH, Label, button, check_box, column, explained, panel, row, scrolling
from gui.widgets.dialogs import FormDialog, ask_for_picture
from gui.widgets.notice import Notice
from gui.widgets.picker import Picker
from gui.worker.replies import Proofs
from gui.worker.requests import Request, jobs


@dataclass(frozen=True)
class Subject:
    """What is being reported on."""

    study: Study
    sections: Sequence[Page]
    title: str  # With a place for the target.
    # It is also given the pixels across, and the candidate's id.
    proof: Callable[[Presentation, int, str], Request[Proofs]]
    has_rows: bool = True
    candidates: Sequence[tuple[str, str]] = ()  # Names and ids, the recommended first.


class Composer(FormDialog):
    def __init__(self, parent: QWidget, session: Session, subject: Subject, settings: Presentation) -> None:
        super().__init__(parent, "Save a report", "Save…")
        self._session, self._subject, self._settings, study = session, subject, settings, subject.study
        self.preview = ProofView(
            session, lambda pixels: subject.proof(self.presentation(), pixels, self.candidate.value)
        )
        tip = "The first page says so if this is not the recommended candidate."
        self.candidate = Picker("About", tip, self._follow).offer(subject.candidates, None)
        self.candidate.setCurrentIndex(0)
        forms = [(name, suffix) for suffix, name in PAGE_FORMATS.items()]
        self.suffix = Picker("Form", "For print, for a browser, for a meeting or for Excel.").offer(forms, ".pdf")
        columns = [*study.outcome_columns, *study.input_columns, *study.required_columns]
        self.labels = LabelTable(list(dict.fromkeys(columns)), settings)
        self.labels.cellChanged.connect(self._follow)
        self.tabs = explained(QTabWidget(), "Parts", "What the report holds, its heading, and its words.")
        for part, name in (
            (self._contents(), "Contents"),
            (self._heading(), "Heading"),
            (self._names(), "Names and units"),
        ):
            self.tabs.addTab(part, name)
        form = QFormLayout()
        for picker in (self.suffix, self.candidate):
            form.addRow(picker.accessibleName(), picker)
        form.setRowVisible(self.candidate, bool(subject.candidates[1:]))
        side = panel(column(form, self.tabs, spacing=12))
        side.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 50)
        self.body.addLayout(row(side, self.preview, spacing=16))
        self.enlarge(1120, 780)
        self.suffix.setFocus()
        self._follow()

    def _contents(self) -> QWidget:
        chosen, self.sections = ticked(self._subject.sections, self._settings), dict[str, QCheckBox]()
        for section in self._subject.sections:
            slow = " It fits more models, which takes time." * (not section.is_usual)
            self.sections[section.name] = check_box(section.label, section.advice + slow, self._follow)
            self.sections[section.name].setChecked(section in chosen)
        tip = "Untick to leave out predictions, scatter plots, the worst rows and tiny categories."
        self.row_level = check_box("Include single rows", tip, self._follow)
        self.row_level.setChecked(self._settings.row_level)
        alone = button("Summary only", "One page, for a reader in a hurry.", self._tick_the_first)
        privacy = [Label("Privacy", "heading"), self.row_level] if self._subject.has_rows else []
        return scrolling(column(*self.sections.values(), row(alone, STRETCH), *privacy, STRETCH, margin=12, spacing=7))

    def _heading(self) -> QWidget:
        settings, form = self._settings, QFormLayout()
        self.title = explained(QLineEdit(settings.title), "Title", "The report's heading.")
        self.author = explained(QLineEdit(settings.author), "Author", "Your name, under the heading.")
        self.note = explained(QPlainTextEdit(tabChangesFocus=True), "Note", "A few words for your readers.")
        self.note.setPlainText(settings.note)
        self.note.setFixedHeight(110)
        for field in (self.title, self.author, self.note):
            field.textChanged.connect(self._follow)
            form.addRow(field.accessibleName(), field)
        self._no_logo = button("Remove", "Take the logo off the report.", lambda: self._use_logo(b""))
        form.addRow(
            "Logo",
            row(button("Choose…", "A picture for the report's heading.", self._ask_for_logo), self._no_logo, STRETCH),
        )
        self._logo_problem = Notice()
        return scrolling(column(form, self._logo_problem, STRETCH, margin=12))

    def _names(self) -> QWidget:
        hint = Label("A unit that your file shows, such as $, is used unless you give another.", "quiet")
        tidying = button("Tidy the names", "Put spaces between their words.", self.labels.tidy)
        return panel(column(self.labels, hint, row(tidying, STRETCH)))

    def presentation(self) -> Presentation:
        before = [section.name for section in ticked(self._subject.sections, self._settings)]
        ticks = {name: box.isChecked() for name, box in self.sections.items()}
        is_changed = before != [name for name, is_ticked in ticks.items() if is_ticked]
        title, author, note = self.title.text(), self.author.text(), self.note.toPlainText()
        settings = replace(self._settings, title=title, author=author, note=note, row_level=self.row_level.isChecked())
        return self.labels.applied_to(settings.ticking(ticks) if is_changed else settings)

    def _follow(self, *_: object) -> None:
        if not any(box.isChecked() for box in self.sections.values()):
            next(iter(self.sections.values())).setChecked(True)
        self.title.setPlaceholderText(self.presentation().titled(self._subject.title, self._subject.study))
        self._no_logo.setEnabled(bool(self._settings.logo))
        self.preview.refresh()

    def _tick_the_first(self) -> None:
        for box in self.sections.values():
            box.setChecked(False)
        self._follow()

    def _ask_for_logo(self) -> None:
        def failed(error: UserError) -> None:
            if shiboken6.isValid(self):
                self._logo_problem.warn(error)

        if path := ask_for_picture(self, "Choose the logo", self._session.suggested_path.parent):
            self._session.show(jobs.read_logo(path), self._use_logo, failed)

    def _use_logo(self, logo: bytes) -> None:
        if shiboken6.isValid(self):
            self._settings = replace(self._settings, logo=logo)
            self._logo_problem.say("")
            self._follow()
