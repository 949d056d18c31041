"""What the user will predict. The usual question has three answers, which set its scheme."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QRadioButton, QWidget

from engine.base.wording import shortened
from engine.methods.splits.schemes import SCHEMES
from engine.questions import QUESTIONS, USUAL
from engine.study.choices import ROW_ORDER, Scheme, Study
from gui.session import Session
from gui.widgets.basics import column, explained
from gui.widgets.notice import Notice

_TIPS = {
    "alike": USUAL.advice,
    "group": "Whole groups are held out, and the column that names them is no input.",
    "time": "Each test trains on the past and predicts what came next.",
}


def _is_shuffled(study: Study) -> bool:
    return not study.question and SCHEMES[study.scheme.name or "kfold"].is_random


class QuestionChoice(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        tips = _TIPS | {one.name: one.advice for one in QUESTIONS if one is not USUAL}
        self.answers = {key: explained(QRadioButton(), "What you will predict", tip) for key, tip in tips.items()}
        for key, answer in self.answers.items():
            answer.setAutoExclusive(False)  # Until the user has said, none is marked.
            answer.clicked.connect(partial(self._choose, key))
        self.doubt = Notice()
        self.setLayout(column(*self.answers.values(), self.doubt, spacing=6))

    def show_study(self, study: Study) -> None:
        advice = self._session.advice
        subjects = study.scheme.group or (advice and advice.subjects)
        time = study.scheme.time or (advice and advice.time)
        labels = {one.name: one.label for one in QUESTIONS} | {
            "alike": USUAL.label,
            "group": "New customers, stores or other groups",
        }
        labels["time"] = f'Rows that come later in "{shortened(time, 24)}"' if time else "Rows with later dates"
        if time == ROW_ORDER:
            labels["time"] = "Rows that come after the last one"
        if subjects:
            name = shortened(subjects, 24)
            labels |= {"alike": f'More rows of a known "{name}"', "group": f'Rows of a new "{name}"'}
        is_shuffled = _is_shuffled(study)
        is_open = bool(is_shuffled and subjects and not study.same_subjects)
        chosen = "alike" if is_shuffled else study.question or study.scheme.name
        for key, answer in self.answers.items():
            answer.setText(labels[key].replace("&", "&&"))
            answer.setAccessibleName(labels[key])
            answer.setChecked(key == chosen and not is_open)
            answer.setEnabled(advice is not None or key not in _TIPS or bool(study.question))
        doubt = f'Each "{subjects}" has several rows that are alike, so new ones are harder to predict than known ones.'
        self.doubt.say(f"{doubt} Until you choose, the test is for known ones." if is_open else "")

    def _choose(self, key: str, _: bool = False) -> None:
        session, advice = self._session, self._session.advice
        question = USUAL if key in _TIPS else QUESTIONS[key]
        draft, shown = question.instead_of(session.question, session.workspace.study, advice), session.study
        if key in _TIPS and not advice:
            draft = draft.with_scheme(Scheme())
        elif advice and key == "alike":
            draft = replace(draft if _is_shuffled(shown) else draft.with_scheme(advice.shuffled), same_subjects=True)
        elif advice and key in _TIPS and key != shown.scheme.name:
            draft = draft.with_scheme(Scheme(key).setting(key, advice.subjects if key == "group" else advice.time))
        session.edit(draft)
        self.show_study(session.study)  # A click on the marked answer changes nothing, but has unmarked it.
