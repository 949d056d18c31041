"""The controls above a page: whose page it is, and whatever that page lets the user vary."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.pages.page import Page
from engine.questions.question import Export, Question
from gui.results.decision_controls import DecisionControls
from gui.results.scheme_ticks import SchemeTicks
from gui.session import Session
from gui.widgets.basics import STRETCH, Label, button, captioned, column, row
from gui.widgets.picker import Picker
from gui.worker.replies import Answer


class PageControls(QWidget):
    changed = Signal()
    table_asked = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.candidate = Picker("Candidate", "The candidate that this page is about.", self._announce, 17)
        self.charted_metric = Picker("Metric", "The metric to show.", self._announce)
        self.against = Picker("Against", "The candidate to compare it with.", self._announce, 17)
        self.column = Picker(
            "Errors by",
            "Any column, input or not: the errors along it, and actual against expected.",
            self._announce,
            17,
        )
        tip = "Any column, input or not, whose groups are set side by side."
        self.groups = Picker("Groups of", tip, self._announce, 12)
        self.series = Picker("Series", "The series to show. The largest come first.", self._announce, 17)
        self.beside = Picker("Beside", "The run to set this one beside.", self._announce, 10)
        self._title = Label(style="heading", wrap=False)
        self.schemes = SchemeTicks(session)
        for picker in (self.candidate, self.against, self.series):  # As wide as their names, where there is room.
            picker.setSizeAdjustPolicy(Picker.SizeAdjustPolicy.AdjustToContents)
            picker.setMinimumWidth(130)
            picker.setMaximumWidth(340)
        self.decision = DecisionControls(session, lambda: self.candidate.value)
        self._table: Export | None = None
        self._saving = button("Save…", "Save this page's table, for Excel.", lambda: self.table_asked.emit(self._table))
        self._pickers = {"series": self.series, "metric": self.charted_metric, "against": self.against}
        self._pickers |= {
            "column": self.column,
            "groups": self.groups,
            "beside": self.beside,
            "candidate": self.candidate,
        }
        self._controls: dict[str, QWidget] = {name: captioned(picker) for name, picker in self._pickers.items()}
        heading = row(self._title, STRETCH, self._saving, *self._controls.values(), spacing=16)
        self._controls |= {"decision": self.decision, "schemes": self.schemes}
        self.setLayout(column(heading, self.decision, self.schemes))

    def show_answer(self, answer: Answer) -> None:
        self.candidate.offer(answer.candidates, answer.best)
        self.charted_metric.offer(answer.metrics, answer.metric)
        self.against.offer([("The best of the others", None), *answer.rivals], None)
        self.column.offer([("The most telling inputs", None), *answer.columns], None)
        self.groups.offer([("No column", None), *answer.columns], None)
        self.series.offer(answer.series, answer.series[0][1] if answer.series else None)
        self.decision.show_answer(answer)
        self.schemes.show_study(answer.run.study)

    def varied(self, page: Page) -> dict[str, Any]:
        column = (self.groups if "groups" in page.controls else self.column).value
        return {"column": column, "metric": self.charted_metric.value, "series": self.series.value}

    def show_page(self, page: Page, question: Question) -> None:
        self._title.setText(page.label)
        for name, control in self._controls.items():
            control.setVisible(name in page.controls and (name not in self._pickers or self._pickers[name].count() > 0))
        self._table = next((table for table in question.tables if table.page == page.name), None)
        self._saving.setText(self._table.label if self._table else "")
        self._saving.setVisible(bool(self._table))

    def _announce(self, _: object) -> None:
        self.changed.emit()
