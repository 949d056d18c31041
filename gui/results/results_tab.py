"""The Results tab: the verdict first, and everything else one click away."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabBar

from engine.errors import UserError
from engine.findings.warning import StudyWarning
from engine.methods.schemes import describe_scheme
from engine.pages.blocks import Block, Text
from engine.pages.catalogue import PAGES
from engine.wording import shortened
from gui.results.export_bar import ExportBar
from gui.results.page_controls import PageControls
from gui.results.picked_rows import PickedRows
from gui.session import Session
from gui.widgets.basics import STRETCH, Label, column, explained, invitation, panel, plain_tip, row, scrolling
from gui.widgets.blocks_view import BlocksView
from gui.widgets.chart_slot import ChartSlot
from gui.widgets.notice import Notice
from gui.widgets.picker import Picker
from gui.worker.replies import Answer, Status
from gui.worker.requests import Request, ShowAnswer, ShowPage, ShowRows
from gui.workspace import KeptRun


class ResultsTab(QStackedWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._answer: Answer | None = None
        self._asked = 0  # Numbers the requests for pages, so that a late reply is known for one.
        self.runs = Picker("Run", "Earlier runs stay here for comparison.", self._show_run, letters=90)
        self.stale, self.answer, self.page, self.picked = Notice(), BlocksView(), BlocksView(), PickedRows()
        self.pages = explained(QTabBar(expanding=False, drawBase=True), "Pages", "Closer looks at this result.")
        for page in PAGES:
            self.pages.setTabToolTip(self.pages.addTab(page.label), plain_tip(page.advice))
        self.controls = PageControls(session)
        self.exports = ExportBar(session, self._focus)
        strut = panel(column())  # Keeps a short page from scrolling the tabs away from under the mouse.
        strut.setFixedSize(0, 290)
        self._runs_row = panel(row(self.runs, STRETCH))
        page_row = row(column(self.page, STRETCH), strut, spacing=0)
        parts = self._runs_row, self.stale, self.answer, self.pages, self.controls, page_row
        self.scroll_area = scrolling(column(*parts, STRETCH, margin=12))
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        splitter.addWidget(self.scroll_area)
        splitter.addWidget(self.picked)
        splitter.setSizes([420, 200])
        layout = column(splitter, self.exports, spacing=0)
        layout.setStretch(0, 1)
        self.live, self._cost = ChartSlot(340), Label("", "quiet")
        self._empty, self._finished = invitation("Press Run, and the answer appears here."), panel(layout)
        running = Label("Running. Each candidate appears here as it finishes, and Cancel keeps those.", "lead")
        self.so_far = BlocksView()
        self._running = scrolling(column(running, self._cost, self.so_far, self.live, STRETCH, margin=12))
        for page_widget in (self._empty, self._running, self._finished):
            self.addWidget(page_widget)

        session.runs_changed.connect(self._show_runs)
        session.study_changed.connect(self._show_staleness)
        session.worker.activity.connect(self._show_state)
        session.worker.status.connect(self._show_status)
        session.worker.early.connect(lambda early: self.so_far.show_blocks(early.blocks))
        session.worker.dropped.connect(self._show_dropped)
        self.pages.currentChanged.connect(lambda: self._ask_for_page(is_new_page=True))
        self.pages.tabBarClicked.connect(self._ask_again)
        session.decided.connect(self._ask_for_answer)
        session.decided.connect(self._ask_for_page)
        self.controls.changed.connect(self._ask_for_page)
        self.controls.relativities_asked.connect(self.exports.save_relativities)
        self.page.picked.connect(self._show_picked)
        self.page.key_chosen.connect(self._show_series)
        self.answer.fix_chosen.connect(self._fix)
        self._show_runs()

    def _focus(self) -> tuple[KeptRun, str]:
        assert self._answer
        return self._answer.run, self.controls.candidate.value

    def _show_state(self) -> None:
        is_running, preview = self._session.is_running, self._session.preview
        self._cost.setText(preview.cost if preview else "")
        if not is_running:
            self.live.show_chart(None)
            self.so_far.show_blocks([])
        idle = self._finished if self._session.answers else self._empty
        self.setCurrentWidget(self._running if is_running else idle)

    def _show_status(self, status: Status) -> None:
        if status.chart:
            self.live.show_chart(status.chart)

    def _show_runs(self) -> None:
        answers = self._session.answers
        labels = [
            f"Run {number}: {shortened(answer.run.study.target, 24)}, {answer.label}, "
            f"{describe_scheme(answer.run.study.scheme)}"
            for number, answer in enumerate(answers, 1)
        ]
        self.runs.offer(list(zip(labels, range(len(labels))))[::-1], len(labels) - 1)
        self._runs_row.setVisible(len(labels) > 1)
        self._show_state()
        self._answer = None
        if answers:
            self._show_run(-1)

    def _show_run(self, position: int) -> None:
        answer = self._session.answers[position]
        self._answer = None  # No page is asked for until the controls match.
        self.answer.show_blocks(answer.blocks)
        self.controls.show_answer(answer)
        self.exports.show_study(answer.run.study)
        before = self.pages.currentIndex()
        for position, page in enumerate(PAGES):
            # A call that changes nothing makes Qt forget to lay out the tabs that did change.
            if self.pages.isTabVisible(position) != (suits := page.suits(answer.run.study)):
                self.pages.setTabVisible(position, suits)
        if PAGES[self._page_name].is_slow or not self.pages.isTabVisible(before):
            self.pages.setCurrentIndex(next(filter(self.pages.isTabVisible, range(self.pages.count()))))
        self._answer = answer
        self.picked.hide()
        self.scroll_area.verticalScrollBar().setValue(0)
        self._show_staleness()
        if self._session.workspace.presentation.decision(answer.run.study).threshold != 0.5:
            self._ask_for_answer()
        self._ask_for_page(is_new_page=True)

    def _ask_for_answer(self) -> None:
        """At the cut-off."""
        if answer := self._answer:
            request = ShowAnswer(answer.run, self._session.workspace.presentation)
            self._session.submit(
                request, lambda blocks: self.answer.show_blocks(blocks) if answer is self._answer else None
            )

    def _show_staleness(self) -> None:
        is_stale = self._answer is not None and self._session.is_out_of_date(self._answer.run)
        if is_stale != bool(self.stale.text()):
            again = ("Run again", "Run with the current data and settings.", self._session.run)
            stale = "Out of date: the data or the settings have changed since this run."
            self.stale.say(stale if is_stale else "", "news", again)

    @property
    def _page_name(self) -> str:
        return PAGES.names[self.pages.currentIndex()]

    def _ask_for_page(self, is_new_page: bool = False) -> None:
        if not self._answer:
            return
        page, controls = PAGES[self._page_name], self.controls
        controls.show_page(page.name)
        self._asked = asked = self._asked + 1
        if is_new_page or page.is_slow:
            self.page.show_blocks([Text(f"{page.advice} Working on it…", "quiet")])

        def done(blocks: list[Block]) -> None:
            if asked == self._asked:
                self.page.show_blocks(blocks)

        def failed(error: UserError) -> None:
            done([Text(str(error))])

        presentation = self._session.workspace.presentation
        along, metric, against = controls.column_for(page.name), controls.charted_metric.value, controls.against.value
        request = ShowPage(*self._focus(), page.name, presentation, along, metric, against, controls.series.value)
        self._session.submit(request, done, page.label if page.is_slow else "", on_error=failed)

    def _ask_again(self, position: int) -> None:
        is_unfinished = len(self.page.blocks) == 1 and not self._session.worker.is_doing(ShowPage)
        if position == self.pages.currentIndex() and is_unfinished:
            self._ask_for_page()

    def _show_dropped(self, request: Request) -> None:
        if isinstance(request, ShowPage) and not self._session.worker.is_doing(ShowPage):
            self.page.show_blocks([Text("Cancelled. Click this page's name to start it again.", "quiet")])

    def _show_series(self, series: int) -> None:
        self.controls.series.show_value(series)
        self.pages.setCurrentIndex(PAGES.names.index("forecast"))

    def _show_picked(self, positions: np.ndarray) -> None:
        if len(positions):
            self._session.submit(
                ShowRows(*self._focus(), self._session.workspace.presentation, positions), self.picked.show_rows
            )
        else:
            self.picked.hide()

    def _fix(self, warning: StudyWarning) -> None:
        """Only what the warning changes is applied, so that edits made since the run stay."""
        ran = self._focus()[0].study
        changes = {name: value for name, value in vars(warning.fixed).items() if value != getattr(ran, name)}
        self._session.edit(replace(self._session.workspace.study, **changes), then=self._session.run)
