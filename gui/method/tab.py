"""The Method tab: the scheme, the models and the encoders, with a preview of what they will do."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFormLayout, QStackedWidget, QWidget

from engine.methods.declarations import Parameter
from engine.methods.encoders import ENCODERS
from engine.methods.metrics import metrics_for
from engine.methods.models import MODELS
from engine.methods.schemes import SCHEMES, describe_scheme
from engine.study import MOST_SEED, Scheme
from gui.method.checklist import Checklist
from gui.method.inputs import InputSets
from gui.method.question import Question
from gui.method.scheme import SchemeForm
from gui.session import Session
from gui.widgets.basics import STRETCH, Label, check_box, column, invitation, row, scrolling
from gui.widgets.chart_slot import ChartSlot
from gui.widgets.notice import Notice
from gui.widgets.number_box import NumberBox
from gui.widgets.picker import Picker
from gui.widgets.tables import ListingModel, TableView

if TYPE_CHECKING:
    from engine.content.preview import Preview

_SEED = Parameter(
    "seed", "Seed", "The same seed always gives the same splits and the same result.", 0, 0, MOST_SEED, True
)
_TASKS = [("A number (regression)", "regression"), ("A class (classification)", "classification")]
_SCHEME_SETTINGS = {
    "scheme",
    *(method.column for method in SCHEMES),
    *(one.name for method in SCHEMES for one in method.parameters),
} - {""}


class MethodTab(QStackedWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.question, self.scheme, self.inputs = Question(session), SchemeForm(session), InputSets(session)
        self.models = Checklist(MODELS, lambda models: session.change(models=models))
        self.encoders = Checklist(ENCODERS, lambda encoders: session.change(encoders=encoders))
        self._task = Picker("Predict", "Whether the target is an amount or a label.", self._choose_task)
        self._positive = Picker(
            "Class of interest",
            "The class that recall and precision are about.",
            lambda label: session.change(positive=label),
        )
        self._metric = Picker(
            "Rank by", "The metric that candidates are compared on.", lambda name: session.change(metric=name)
        )
        self._seed = NumberBox(_SEED, lambda seed: session.change(seed=seed))
        self._tune = check_box(
            "Tune the main settings inside each split",
            "Tries several values of each setting that you left alone. Slower.",
            lambda on: session.change(tune=on),
        )
        self._picture, self._codes = (
            ChartSlot(205),
            TableView("Encoded values", "The code that a new row gets in each column's largest categories."),
        )
        self._codes.setMinimumHeight(150)
        self.cost, self.advice, self._encoder_advice = Notice(), Notice(), Label(style="quiet")
        self.problems = {section: Notice() for section in ("target", "scheme", "features")}
        self._target_form = QFormLayout()
        for control in (self._task, self._positive, self._metric, self._seed):
            self._target_form.addRow(control.accessibleName(), control)

        first = column(
            Label("What will you predict?", "heading"),
            self.question,
            Label("How to test", "heading"),
            self.scheme,
            self.problems["scheme"],
            self.advice,
            self._picture,
            STRETCH,
        )
        second = column(
            Label("Models", "heading"),
            self.models,
            self._tune,
            Label("What to measure", "heading"),
            self.problems["target"],
            self._target_form,
            STRETCH,
        )
        third = column(
            Label("Inputs", "heading"),
            self.problems["features"],
            self.inputs,
            Label("Encoders for categories", "heading"),
            self._encoder_advice,
            self.encoders,
            self._codes,
            STRETCH,
        )
        third.setStretchFactor(self._codes, 100)
        columns = row(first, second, third, spacing=24)
        for position in range(3):
            columns.setStretch(position, 1)
        self._form: QWidget = scrolling(column(self.cost, columns, margin=12))
        self.addWidget(
            invitation("Open a table and choose the column to predict. Good settings are then filled in here.")
        )
        self.addWidget(self._form)
        self._shown_codes: object = None
        session.study_changed.connect(self._show)
        self._show()

    def _choose_task(self, task: str) -> None:
        if task != self._session.study.task:
            self._session.change(task=task, positive=None, metric=None, models=(), log_target=False)

    def _show(self) -> None:
        session = self._session
        study, preview, problem = session.study, session.preview, session.problem
        self.setCurrentIndex(bool(study.target))
        self.question.show_study(study)
        self.scheme.show_scheme(study.scheme)
        self.inputs.show_study(study)
        # The baseline always runs, so it is not a choice.
        offered = [
            model.name
            for model in MODELS
            if (study.task or "regression") in model.estimators and model.name != "baseline"
        ]
        self.models.show_choices(study.models, offered)
        self.encoders.show_choices(study.encoders, ENCODERS.names)
        self._task.offer(_TASKS, study.task)
        self._positive.offer(preview.classes if preview else (), study.positive)
        self._target_form.setRowVisible(self._positive, study.task == "classification")
        self._metric.offer(
            [(metric.label, metric.name) for metric in metrics_for(study.task) if metric.direction], study.metric
        )
        self._seed.show_value(study.seed)
        self._tune.setChecked(study.tune)
        where = problem and (
            "scheme"
            if problem.setting in _SCHEME_SETTINGS
            else "features"
            if problem.setting == "features"
            else "target"
        )
        for section, notice in self.problems.items():
            notice.say(str(problem) if section == where else "", "error")
        self._show_preview()

    def _show_preview(self) -> None:
        session = self._session
        preview = None if session.problem else session.preview
        self._picture.show_chart(preview.picture if preview else None)
        self._codes.setVisible(bool(preview and preview.codes.rows))
        if not preview:
            self.cost.say("" if session.problem else "Looking at the table…", "news")
            self.advice.say("")
            return
        if preview.codes is not self._shown_codes:
            self._shown_codes = preview.codes
            self._codes.show_model(ListingModel(preview.codes), widest=110)
            self._codes.setColumnHidden(len(preview.codes.header) - 1, not preview.classes[2:])  # It names the class.
            self._codes.horizontalHeader().setStretchLastSection(True)
        self._encoder_advice.setText(preview.advice.encoder_reason)
        self._show_advice(preview)
        if cheaper := preview.cheaper:
            switch = ("Use the quicker scheme", "Switch to it.", lambda: session.change(scheme=cheaper))
            self.cost.say(
                f"{preview.cost} With {describe_scheme(cheaper)}, it would be {preview.cheaper_cost}.",
                "warning",
                switch,
            )
        else:
            self.cost.say(preview.cost, "news")

    def _show_advice(self, preview: "Preview") -> None:
        used, advised = preview.study.scheme.name, preview.advice.scheme.name
        if used == advised:
            self.advice.say(preview.advice.scheme_reason, "news")
        elif used in ("group", "time") and advised != "time":  # The user has asked another question.
            self.advice.say("")
        else:
            follow = ("Use it", "Go back to the recommended scheme.", lambda: self._session.use_scheme(Scheme()))
            self.advice.say(preview.advice.scheme_reason, "news", follow)
