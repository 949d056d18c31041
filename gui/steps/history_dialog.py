"""The dialog that turns a ledger into a question about its customers."""

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize

from engine.methods.declarations import Parameter
from engine.study.choices import Study
from engine.study.history import MOST_AHEAD, NEXT_ANY, NEXT_COUNT, NEXT_SUM, History
from engine.study.steps import Step
from gui.steps.previewing import StepDialog
from gui.widgets.basics import STRETCH, Label, row
from gui.widgets.chart_slot import ChartSlot
from gui.widgets.number_box import NumberBox
from gui.widgets.picker import Picker

if TYPE_CHECKING:
    from engine.pages.data.step_preview import StepPreview

_AHEAD = Parameter("ahead", "Days ahead", "How many days the question looks ahead.", 90, 1, MOST_AHEAD, whole=True)
_QUESTIONS = [("come back?", NEXT_ANY), ("come back, and how often?", NEXT_COUNT)]


class HistoryDialog(StepDialog):
    title_words = "Who will come back?"
    introduction = "Foldwise goes back to several past dates, and notes what was known of each customer then and "
    introduction += "what they did next."

    def build(self) -> None:
        old = self.old.history or (self.session.data and self.session.data.history) or History("", "", 90)
        dates = [name for name, profile in self.profiles.items() if profile.kind == "date" or name == old.date]
        others = [name for name in self.profiles if name not in dates]
        self.customer = Picker("Customer", "The column that says whose each transaction is.", self.changed, 24)
        self.date = Picker("Date", "The column that says when it took place.", self.changed, 24)
        self.customer.offer(others, old.customer)
        self.date.offer(dates or others, old.date or next(iter(dates), None))
        self.ahead = NumberBox(_AHEAD, self.changed, letters=8)
        self.ahead.show_value(old.ahead)
        self.question = Picker("Question", "What to predict of each customer.", letters=36)
        self._offer_questions(old)
        self.question.show_value(self.session.workspace.study.target if self.old.history else NEXT_ANY)
        self.form.addRow("Customer", row(self.customer, Label("Date", wrap=False), self.date, STRETCH))
        sentence = row(self.ahead, Label("days, will each customer", wrap=False), self.question, STRETCH)
        self.form.addRow("In the next", sentence)
        self.picture = ChartSlot(170)
        self.body.insertWidget(self.body.indexOf(self.words), self.picture)
        self.resize(self.screen().availableSize().boundedTo(QSize(860, 700)))

    def draft(self) -> Step | str:
        if not self.customer.value or not self.date.value:
            return "Choose the columns of the customer and of the date."
        return Step(history=History(self.customer.value, self.date.value, int(self.ahead.value())))

    def follow(self, preview: "StepPreview") -> None:
        self.picture.show_chart(preview.picture)
        if preview.step and preview.step.history:
            self._offer_questions(preview.step.history)

    def study(self) -> Study:
        study = super().study()
        if not (target := self.question.value) or target == study.target:
            return study
        return replace(study, target=target, task=None, positive=None, metric=None, models=())

    def _offer_questions(self, history: History) -> None:
        asked = [
            *_QUESTIONS,
            *((f"come back, and for how much? ({name})", NEXT_SUM + name) for name in history.amounts),
        ]
        self.question.offer(asked, self.question.value)
        if self.question.value is None and not self.old.history:
            self.question.show_value(NEXT_ANY)
