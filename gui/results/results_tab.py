"""The Results tab: the answer first, and every other page one click away."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QSplitter, QStackedWidget

from engine.base.errors import UserError
from engine.findings.warning import StudyWarning
from engine.pages.blocks import Block, Figure, Reply, Text
from engine.pages.page import ERRS, GOOD, SURE, WHY
from engine.questions import question_of
from engine.study.presentation import Override, Presentation
from gui.results.confirming import replies_to
from gui.results.export_bar import ExportBar
from gui.results.overriding import OverrideDialog
from gui.results.page_controls import PageControls
from gui.results.picked_rows import PickedRows
from gui.results.remedies import offered_for, way_out
from gui.results.run_list import run_choices, run_name, runs_listing
from gui.results.run_progress import RunProgress
from gui.session import Session
from gui.widgets.basics import column, filling, panel, row
from gui.widgets.blocks_view import BlocksView
from gui.widgets.invitation import Invitation
from gui.widgets.notice import Action, Notice
from gui.widgets.page_list import PageList
from gui.widgets.picker import Picker
from gui.worker.replies import Answer, Picked
from gui.worker.requests import Request, jobs
from gui.workspace import KeptRun

_ICONS = {GOOD: "good", ERRS: "errs", WHY: "why", SURE: "sure"}


class ResultsTab(QStackedWidget):
    place_asked = Signal(str)  # One of those in `remedies` that is no page.

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._answer: Answer | None = None
        self._asked = self._asked_for_rows = 0  # They number the requests, so that a late reply is known for one.
        self._waiting_for = ""
        self._picked: np.ndarray | int | None = None  # Positions among the tested rows, or a split.
        self.runs = Picker("Run", "Earlier runs stay here for comparison.", self._show_run, letters=30)
        self.answer = BlocksView(self._remedy, lambda asked: replies_to(asked, self, session, self._focus()[0].study))
        self.stale, self.page, self.picked = Notice(), BlocksView(way_from=self._way_from), PickedRows()
        self.pages = PageList("Pages", "Closer looks at this result.")
        self.controls, self.exports = PageControls(session), ExportBar(session, self._focus)
        self.scroll_area = filling(self.runs, self.stale, self.controls, self.answer, self.page, grows=self.page)
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        splitter.addWidget(self.scroll_area)
        splitter.addWidget(self.picked)
        splitter.setSizes([420, 200])
        layout = column(row(self.pages, splitter, spacing=0), self.exports, spacing=0)
        layout.setStretch(0, 1)
        self._empty = Invitation(
            "results", "No answer yet", "Open a table, choose the column to predict, and press Run."
        )
        self.progress, self._finished = RunProgress(session), panel(layout)
        for page_widget in (self._empty, self.progress, self._finished):
            self.addWidget(page_widget)

        session.runs_changed.connect(self._show_runs)
        session.study_changed.connect(self._show_staleness)
        session.worker.activity.connect(self._show_state)
        session.worker.dropped.connect(self._show_dropped)
        session.presented.connect(self._ask_for_answer)
        for changed in (session.presented, self.controls.changed):
            changed.connect(self._ask_for_page)
            changed.connect(self._ask_for_rows)
        self.pages.chosen.connect(self.show_page)
        self.controls.table_asked.connect(self.exports.save_table)
        self.page.picked.connect(self._show_picked)
        self.page.split_picked.connect(lambda candidate, split: self._show_picked(split, candidate))
        self.page.replied.connect(self._reply)
        self.page.override_asked.connect(self._ask_for_override)
        self.exports.overrides_chosen.connect(self._override)
        self.page.key_chosen.connect(self._follow_row)
        self.page.key_clicked.connect(lambda key: self._follow_row(key) if self.pages.name == "folds" else None)
        self._show_runs()

    def _focus(self) -> tuple[KeptRun, str]:
        assert self._answer
        return self._answer.run, self.controls.candidate.value

    def _show_state(self) -> None:
        idle = self._finished if self._session.answers else self._empty
        self.setCurrentWidget(self.progress if self._session.is_running else idle)

    def _show_runs(self) -> None:
        """A new run opens on its answer."""
        answers = self._session.answers
        self.runs.offer(run_choices(answers), len(answers) - 1)
        self.runs.setVisible(len(answers) > 1)
        self._show_state()
        self._answer = None
        if answers:
            self._show_run(len(answers) - 1, stays=False)

    def _show_run(self, position: int, stays: bool = True) -> None:
        self._answer = answer = self._session.answers[position]
        self.runs.show_value(position)
        self.answer.show_blocks(answer.blocks)
        self.controls.show_answer(answer)
        others = [(run_name(at), at) for at in reversed(range(len(self._session.answers))) if at != position]
        self.controls.beside.offer(others, position - 1 if position else len(others))
        self.exports.show_answer(answer)
        shown = answer.pages.get(self.pages.name)
        page = shown.name if stays and shown and not shown.is_slow else next(iter(answer.pages))
        self.pages.clear()
        for group, own in groupby(answer.pages.values(), lambda one: one.group):
            self.pages.add_group(group, _ICONS[group], ((one.name, one.label, one.advice) for one in own))
        self._show_staleness()
        if self._session.workspace.presentation != answer.presentation:
            self._ask_for_answer()
        self._waiting_for = ""
        self.show_page(page)

    def show_page(self, name: str) -> None:
        if name == self._waiting_for:
            return
        self.pages.show_page(name)
        self._show_picked(None)
        self.scroll_area.verticalScrollBar().setValue(0)
        self._ask_for_page(is_new_page=True)

    def _ask_for_answer(self) -> None:
        if answer := self._answer:
            presentation = self._session.workspace.presentation

            def done(blocks: list[Block]) -> None:
                if answer is self._answer and presentation == self._session.workspace.presentation:
                    self.answer.show_blocks(blocks)

            self._session.show(jobs.show_answer(answer.run, presentation), done)

    def _show_staleness(self) -> None:
        is_stale = self._answer is not None and self._session.is_out_of_date(self._answer.run)
        if is_stale != bool(self.stale.text()):
            again = ("Run again", "Run with the current data and settings.", self._session.run)
            stale = "Out of date: the data or the settings have changed since this run."
            self.stale.say(stale if is_stale else "", "news", again)

    def _ask_for_page(self, is_new_page: bool = False) -> None:
        if not self._answer:
            return
        page, controls, session = self._answer.pages[self.pages.name], self.controls, self._session
        controls.show_page(page, question_of(self._answer.run.study))
        self.answer.setVisible(page.opens)
        self._asked, self._waiting_for = self._asked + 1, page.name
        if is_new_page or page.is_slow:
            self.page.show_blocks([Text(f"{page.advice} Working on it…", "quiet")])
        done = partial(self._show_blocks, self._asked)

        def failed(error: UserError) -> None:
            done([Text(str(error))])

        about = *self._focus(), session.workspace.presentation, controls.against.value
        request = jobs.show_page(page.name, *about, **controls.varied(page))
        if page.name == "runs":
            self._ask_for_runs(done)
        elif page.is_slow:
            session.submit(request, done, page.label, on_error=failed)
        else:
            session.show(request, done, failed)

    def _ask_for_runs(self, done: Callable[[list[Block]], None]) -> None:
        answers, other = self._session.answers, self.controls.beside.value
        listing = runs_listing(answers, self.runs.value)
        if other is None:
            done([listing, Text("Change a setting or the data and run again, to see two runs side by side.", "quiet")])
            return
        pair = {run_name(at): answers[at].run for at in sorted((self.runs.value, other))}
        opening = listing, Text(" beside ".join(pair), "heading")
        self._session.show(
            jobs.show_runs(pair, self._session.workspace.presentation), lambda blocks: done([*opening, *blocks])
        )

    def _show_blocks(self, asked: int, blocks: list[Block]) -> None:
        if asked == self._asked:
            self._waiting_for = ""
            self.page.show_blocks(blocks)

    def _show_dropped(self, request: Request) -> None:
        if request.job == "show_page" and request.arguments[0] == self._waiting_for:
            self._show_blocks(self._asked, [Text("Cancelled. Click this page's name to start it again.", "quiet")])

    def _follow_row(self, key: int) -> None:
        if self.pages.name == "runs":
            self._show_run(key, stays=False)
        elif self.pages.name == "folds":
            self._show_picked(key)
        elif self._answer:
            self.controls.series.show_value(key)
            stays = "series" in self._answer.pages[self.pages.name].controls
            self.show_page(self.pages.name if stays else next(iter(self._answer.pages)))

    def _reply(self, reply: Reply) -> None:
        draft = self._session.workspace.study
        if option := next((one for one in self._session.question.options if one.name == reply.option), None):
            entries = [one for one in option.of(draft) or () if one != reply.entry]
            entries += [reply.entry] * (not reply.is_withdrawal)
            self._session.edit(option.set(draft, tuple(entries) or None), then=self._session.run)

    def _may_be_overridden(self) -> bool:
        """Whoever has seen newer data could pass hindsight off as a plan."""
        if not (is_latest := self._focus()[0].table == self._session.answers[-1].run.table):
            self._session.failed.emit(UserError("This run is of earlier data.", "Make your changes in the latest run."))
        return is_latest

    def _ask_for_override(self, figure: Figure, typed: str) -> None:
        def ask() -> None:
            if (dialog := OverrideDialog(self, figure, typed)).ask():
                self._override(dialog.override)

        QTimer.singleShot(0, self, ask)  # The table that asks may be gone by the time that the dialog closes.

    def _override(self, given: Override | Path) -> None:
        def done(changed: Presentation) -> None:
            self._session.present(replace(self._session.workspace.presentation, overrides=changed.overrides))
            if isinstance(given, Path):
                self.show_page("changes")

        if self._may_be_overridden():
            self._session.show(jobs.override(*self._focus(), self._session.workspace.presentation, given), done)

    def _show_picked(self, picked: np.ndarray | int | None, candidate: str = "") -> None:
        self._picked = None if isinstance(picked, np.ndarray) and not len(picked) else picked
        self._ask_for_rows(is_new=True, candidate=candidate)

    def _ask_for_rows(self, is_new: bool = False, candidate: str = "") -> None:
        """The same rows follow a change of candidate or cut-off."""
        self._asked_for_rows = asked = self._asked_for_rows + 1

        def done(picked: Picked) -> None:
            if asked == self._asked_for_rows:
                self.picked.show_rows(picked)

        if not self._answer or self._picked is None or (self.picked.isHidden() and not is_new):
            self.picked.hide()
            return
        about = self._answer.run, candidate or self.controls.candidate.value, self._session.workspace.presentation
        if isinstance(self._picked, int):
            self._session.submit(jobs.show_split(*about, self._picked), done, "Finding that split's rows")
        else:
            self._session.show(jobs.show_rows(*about, self._picked), done)

    def _remedy(self, warning: StudyWarning) -> Action:
        if warning.fixed:
            return warning.action, "Change the study as this suggests, and run it again.", partial(self._fix, warning)
        assert self._answer
        label, place = way_out(warning, self._answer)
        if place in self._answer.pages:
            return label, self._answer.pages[place].advice, partial(self.show_page, place)
        return label, "Go to where this can be dealt with.", partial(self.place_asked.emit, place)

    def _way_from(self, code: str) -> Action | None:
        if not (asked := offered_for(code)):
            return None
        return f"{asked.label}…", asked.advice, partial(self.place_asked.emit, asked.name)

    def _fix(self, warning: StudyWarning) -> None:
        """Only what the warning changes is applied, so that edits made since the run stay."""
        ran = self._focus()[0].study
        changes = {name: value for name, value in vars(warning.fixed).items() if value != getattr(ran, name)}
        self._session.edit(replace(self._session.workspace.study, **changes), then=self._session.run)
