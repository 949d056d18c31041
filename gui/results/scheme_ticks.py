"""Ticking the schemes to set side by side."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from engine.methods.looks import SIDE_BY_SIDE
from engine.methods.splits.schemes import RANDOM_SCHEMES
from engine.planning.defaults import schemes_beside
from engine.study.choices import Study
from gui.session import Session
from gui.widgets.basics import STRETCH, check_box, row


class SchemeTicks(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._study = session, Study()
        self.ticks = {one.name: check_box(one.label, one.advice, self._tick) for one in RANDOM_SCHEMES}
        self.in_report = check_box("In the report", "Give the report a section with this page.", self._report)
        self.setLayout(row(*self.ticks.values(), STRETCH, self.in_report, spacing=14))
        session.presented.connect(lambda: self.show_study(self._study))

    def show_study(self, study: Study) -> None:
        self._study, presentation = study, self._session.workspace.presentation
        own, *others = schemes_beside(study, presentation.schemes)
        for name, tick in self.ticks.items():
            tick.setChecked(name in (own, *others))
            tick.setEnabled(name != own)
        self.in_report.setChecked(dict(presentation.sections).get(SIDE_BY_SIDE, False))

    def _tick(self, _: bool) -> None:
        ticked = tuple(name for name, tick in self.ticks.items() if tick.isChecked())
        self._session.present(replace(self._session.workspace.presentation, schemes=ticked))

    def _report(self, is_ticked: bool) -> None:
        self._session.present(self._session.workspace.presentation.ticking({SIDE_BY_SIDE: is_ticked}))
