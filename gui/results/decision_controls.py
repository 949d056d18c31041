"""Setting the cut-off: by hand, by cost, or by how many rows can be acted on."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QWidget

from engine.methods.declarations import Parameter
from gui.session import Session
from gui.widgets.basics import STRETCH, Label, button, captioned, column, explained, row
from gui.widgets.number_box import NumberBox
from gui.widgets.picker import Picker
from gui.worker.replies import Answer
from gui.worker.requests import jobs

ACT_ON = Parameter("act_on", "I can act on", "How many of these rows may be flagged.", 200, 1, 1e8, whole=True)
_MISTAKES = {
    "miss": ("Cost of a miss", "What it costs to overlook a row of the class of interest."),
    "false_alarm": ("Cost of a false alarm", "What it costs to flag a row wrongly, such as the gain forgone."),
}


class DecisionControls(QWidget):
    def __init__(self, session: Session, candidate: Callable[[], str]) -> None:
        super().__init__()
        self._session, self._candidate = session, candidate
        self._answer: Answer | None = None
        self.threshold = explained(
            QSlider(Qt.Orientation.Horizontal), "Cut-off", "Rows with this chance or more are flagged."
        )
        self.threshold.setRange(0, 100)
        self.threshold.setFixedWidth(130)
        self.threshold.valueChanged.connect(lambda value: self._decide("threshold", value / 100))
        self._percent = Label(wrap=False)
        self._percent.setMinimumWidth(self.fontMetrics().horizontalAdvance("10.000% "))
        cheapest = button(
            "Use the cheapest", "Set the cut-off that costs least on these rows.", partial(self._find, None)
        )
        self.act_on = NumberBox(ACT_ON, lambda _: None)
        acting = button("Flag that many", ACT_ON.advice, lambda: self._find(int(self.act_on.value())))
        self.costs, self.cost_columns, prices = dict[str, NumberBox](), dict[str, Picker](), list[QWidget]()
        for key, words in _MISTAKES.items():
            self.costs[key] = NumberBox(Parameter(key, *words, 1, 0, 1e12), partial(self._decide, f"{key}_cost"))
            tip = "A column, if the cost differs from row to row."
            self.cost_columns[key] = Picker("times", tip, partial(self._decide, f"{key}_column"), 10)
            self.cost_columns[key].setMinimumWidth(80)
            prices += [captioned(self.costs[key]), captioned(self.cost_columns[key])]
        ways = row(
            captioned(self.threshold), self._percent, cheapest, captioned(self.act_on), acting, STRETCH, spacing=12
        )
        self.setLayout(column(row(*prices, STRETCH, spacing=12), ways))
        session.presented.connect(self._show_decision)

    def show_answer(self, answer: Answer) -> None:
        self._answer = answer
        self._show_decision()

    def _show_decision(self) -> None:
        if not self._answer:
            return
        decision = self._session.workspace.presentation.decision(self._answer.run.study)
        cut_off = self._answer.usual_cut_off if decision.threshold is None else decision.threshold
        with QSignalBlocker(self.threshold):
            self.threshold.setValue(50 if cut_off is None else round(100 * cut_off))
        self._percent.setText("not set" if cut_off is None else f"{100 * cut_off:g}%")
        for key in _MISTAKES:
            self.costs[key].show_value(getattr(decision, f"{key}_cost"))
            self.cost_columns[key].offer(
                [("1 for every row", None), *self._answer.numbers], getattr(decision, f"{key}_column")
            )

    def _decide(self, key: str, value: Any) -> None:
        if self._answer:
            self._session.decide(self._answer.run.study, **{key: value})

    def _find(self, most_rows: int | None) -> None:
        if answer := self._answer:
            request = jobs.find_cut_off(answer.run, self._candidate(), self._session.workspace.presentation, most_rows)
            self._session.submit(request, lambda found: self._session.decide(answer.run.study, threshold=found))
