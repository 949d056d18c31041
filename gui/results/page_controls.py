"""The controls above a page: whose page it is, and whatever that page lets the user vary."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QSlider, QWidget

from engine.methods.declarations import Parameter
from gui.session import Session
from gui.widgets.basics import STRETCH, Label, captioned, explained, panel, row
from gui.widgets.number_box import NumberBox
from gui.widgets.picker import Picker
from gui.worker.replies import Answer

_MISS = Parameter(
    "miss_cost", "Cost of a miss", "What it costs to overlook a row of the class of interest.", 1, 0, 1e12
)
_FALSE_ALARM = Parameter(
    "false_alarm_cost", "Cost of a false alarm", "What it costs to flag a row wrongly.", 1, 0, 1e12
)


class PageControls(QWidget):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.candidate = Picker("Candidate", "The candidate that the pages and exports are about.", self._announce, 22)
        self.charted_metric = Picker("Metric", "The metric to chart.", self._announce)
        self.against = Picker("Against", "The candidate to compare it with.", self._announce, 22)
        self.column = Picker("Errors by", "The column to show the errors along.", self._announce, 22)
        slider = QSlider(Qt.Orientation.Horizontal)
        self.threshold = explained(slider, "Threshold", "Rows with at least this chance are flagged.")
        self.threshold.setRange(0, 100)
        self.threshold.setFixedWidth(180)
        self.threshold.valueChanged.connect(lambda value: self._present(threshold=value / 100))
        self._percent = Label(wrap=False)
        self._percent.setFixedWidth(self.fontMetrics().horizontalAdvance("100% "))
        self.miss = NumberBox(_MISS, lambda cost: self._present(miss_cost=cost))
        self.false_alarm = NumberBox(_FALSE_ALARM, lambda cost: self._present(false_alarm_cost=cost))
        decisions = row(captioned(self.threshold), self._percent, captioned(self.miss), captioned(self.false_alarm))
        self._by_page = {
            "folds": captioned(self.charted_metric),
            "compare": captioned(self.against),
            "errors": captioned(self.column),
            "decisions": panel(decisions),
        }
        self.setLayout(row(captioned(self.candidate), *self._by_page.values(), STRETCH, spacing=20))

    def show_answer(self, answer: Answer) -> None:
        study, settings = answer.run.study, self._session.workspace.presentation
        self.candidate.offer(answer.candidates, answer.best)
        self.charted_metric.offer(answer.metrics, answer.metric)
        self.against.offer([("The best of the others", None), *answer.rivals], None)
        self.column.offer([("The most telling inputs", None), *study.input_columns], None)
        with QSignalBlocker(self.threshold):
            self.threshold.setValue(round(100 * settings.threshold))
        self._percent.setText(f"{settings.threshold:.0%}")
        self.miss.show_value(settings.miss_cost)
        self.false_alarm.show_value(settings.false_alarm_cost)

    def show_page(self, name: str) -> None:
        for page, controls in self._by_page.items():
            controls.setVisible(page == name)

    def _announce(self, _: object) -> None:
        self.changed.emit()

    def _present(self, **changes: Any) -> None:
        self._session.present(replace(self._session.workspace.presentation, **changes))
        self._percent.setText(f"{self.threshold.value()}%")
        self.changed.emit()
