"""The controls above a page: whose page it is, and whatever that page lets the user vary."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.methods.looks import SIDE_BY_SIDE
from engine.pages.catalogue import PAGES
from gui.results.decision_controls import DecisionControls
from gui.results.scheme_ticks import SchemeTicks
from gui.session import Session
from gui.widgets.basics import STRETCH, Label, button, captioned, column, row
from gui.widgets.picker import Picker
from gui.worker.replies import Answer


class PageControls(QWidget):
    changed = Signal()
    relativities_asked = Signal()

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
        tip = "Any column, input or not: how the cut-off treats each of its groups."
        self.groups = Picker("Groups of", tip, self._announce, 12)
        self.series = Picker("Series", "The series to show. The largest come first.", self._announce, 17)
        self.beside = Picker("Beside", "The run to set this one beside.", self._announce, 10)
        self._title = Label(style="heading", wrap=False)
        self._candidate = captioned(self.candidate)
        self._series, self._metric = captioned(self.series), captioned(self.charted_metric)
        self.schemes = SchemeTicks(session)
        for picker in (self.candidate, self.against, self.series):  # As wide as their names, where there is room.
            picker.setSizeAdjustPolicy(Picker.SizeAdjustPolicy.AdjustToContents)
            picker.setMinimumWidth(130)
            picker.setMaximumWidth(340)
        self.decision = DecisionControls(session, lambda: self.candidate.value)
        tip = "Save the table of relativities, for Excel."
        self._by_page = {
            "relativities": button("Save the relativities…", tip, self.relativities_asked.emit),
            "compare": captioned(self.against),
            "errors": captioned(self.column),
            "decisions": captioned(self.groups),
            "runs": captioned(self.beside),
        }
        pickers = self._series, self._metric, *self._by_page.values(), self._candidate
        self.setLayout(column(row(self._title, STRETCH, *pickers, spacing=16), self.decision, self.schemes))

    def show_answer(self, answer: Answer) -> None:
        self.candidate.offer(answer.candidates, answer.best)
        self.charted_metric.offer(answer.metrics, answer.metric)
        self.against.offer([("The best of the others", None), *answer.rivals], None)
        self.column.offer([("The most telling inputs", None), *answer.columns], None)
        self.groups.offer([("No column", None), *answer.columns], None)
        self.series.offer(answer.series, answer.series[0][1] if answer.series else None)
        self.decision.show_answer(answer)
        self.schemes.show_study(answer.run.study)

    def column_for(self, page: str) -> str | None:
        return (self.groups if page == "decisions" else self.column).value

    def show_page(self, name: str) -> None:
        self._title.setText(PAGES[name].label)
        self._candidate.setVisible(name not in ("runs", SIDE_BY_SIDE))
        self._metric.setVisible(name in ("folds", SIDE_BY_SIDE))
        self.schemes.setVisible(name == SIDE_BY_SIDE)
        self.decision.setVisible(name == "decisions")
        self._series.setVisible(self.series.count() > 1 and name in ("forecast", "backtests", "components"))
        for page, controls in self._by_page.items():
            controls.setVisible(page == name and (name != "runs" or self.beside.count() > 0))

    def _announce(self, _: object) -> None:
        self.changed.emit()
