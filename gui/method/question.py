"""The question that comes before any scheme: what the user will predict. The answer sets the scheme."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QRadioButton, QWidget

from engine.base.wording import shortened
from engine.methods.splits.schemes import SCHEMES
from engine.study.choices import FORECAST, ROW_ORDER, Scheme, Study
from gui.session import Session
from gui.widgets.basics import column, explained
from gui.widgets.notice import Notice
from gui.workspace import as_forecast

if TYPE_CHECKING:
    from engine.planning.advice import Advice

_TIPS = {
    "alike": "Rows are held out at random.",
    "group": "Whole groups are held out, and the column that names them is no input.",
    "time": "Each test trains on the past and predicts what came next.",
    FORECAST: "The series is carried forward from its own past, after trying the same from earlier dates.",
}


class Question(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.answers = {key: explained(QRadioButton(), "What you will predict", tip) for key, tip in _TIPS.items()}
        for key, answer in self.answers.items():
            answer.setAutoExclusive(False)  # Until the user has said, none is marked.
            answer.clicked.connect(partial(self._choose, key))
        self.doubt = Notice()
        self.setLayout(column(*self.answers.values(), self.doubt, spacing=6))

    def show_study(self, study: Study) -> None:
        advice = self._advice
        subjects = study.scheme.group or (advice and advice.subjects)
        time = study.scheme.time or (advice and advice.time)
        labels = {"alike": "More rows like these", "group": "New customers, stores or other groups"}
        labels["time"] = f'Rows that come later in "{shortened(time, 24)}"' if time else "Rows with later dates"
        if time == ROW_ORDER:
            labels["time"] = "Rows that come after the last one"
        labels[FORECAST] = "The next periods: a forecast"
        if subjects:
            name = shortened(subjects, 24)
            labels |= {"alike": f'More rows of a known "{name}"', "group": f'Rows of a new "{name}"'}
        is_shuffled = SCHEMES[study.scheme.name or "kfold"].is_random
        is_open = bool(is_shuffled and subjects and not study.same_subjects)
        chosen = "alike" if is_shuffled else study.scheme.name
        for key, answer in self.answers.items():
            answer.setText(labels[key].replace("&", "&&"))
            answer.setAccessibleName(labels[key])
            answer.setChecked(key == chosen and not is_open)
            answer.setEnabled(advice is not None or key == FORECAST or study.scheme.is_forecast)
        doubt = f'Each "{subjects}" has several rows that are alike, so new ones are harder to predict than known ones.'
        self.doubt.say(f"{doubt} Until you choose, the test is for known ones." if is_open else "")

    @property
    def _advice(self) -> "Advice | None":
        return self._session.preview.advice if self._session.preview else None

    def _choose(self, key: str, _: bool = False) -> None:
        session, advice = self._session, self._advice
        draft, scheme = session.workspace.study, session.study.scheme
        if key == FORECAST:
            draft = as_forecast(draft)
        elif not advice:
            draft = draft.with_scheme(Scheme())
        elif key == "alike":
            is_shuffled = SCHEMES[scheme.name or "kfold"].is_random
            draft = replace(draft if is_shuffled else draft.with_scheme(advice.shuffled), same_subjects=True)
        elif key != scheme.name:
            draft = draft.with_scheme(Scheme(key).setting(key, advice.subjects if key == "group" else advice.time))
        session.edit(draft)
        self.show_study(session.study)  # A click on the marked answer changes nothing, but has unmarked it.
