"""The Method tab: the question, the scheme, the models and the encodings. Finer settings are folded away."""

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFormLayout, QStackedWidget, QWidget

from engine.methods.models.catalogue import MODELS, blend_like, deviance_power
from engine.methods.options import ENCODER, INPUTS, METRIC, MODEL, POSITIVE, SCHEME, SEEDS, TASK, TUNE
from engine.methods.scoring.metrics import METRICS
from engine.methods.splits.schemes import SCHEME_PARAMETERS, describe_scheme
from engine.questions import QUESTIONS
from engine.questions.question import Question
from engine.study.choices import Choice, Scheme, Study
from gui.encoding.dialog import see_encoding
from gui.encoding.encoder_lines import Encodings
from gui.method.checklist import Checklist
from gui.method.input_sets import InputSets
from gui.method.question import QuestionChoice
from gui.method.question_form import QuestionForm
from gui.method.scheme_form import SchemeForm
from gui.session import Session
from gui.widgets.basics import STRETCH, Label, button, check_box, column, filling, panel, row
from gui.widgets.chart_slot import ChartSlot
from gui.widgets.fold import Fold
from gui.widgets.invitation import Invitation
from gui.widgets.notice import Notice
from gui.widgets.number_box import NumberBox
from gui.widgets.picker import Picker

if TYPE_CHECKING:
    from engine.pages.data.preview import Preview

# The section beside which a problem with each setting is shown, unless that is the target's.
_SECTIONS = dict.fromkeys(("scheme", "group", "time", "fold_column", *SCHEME_PARAMETERS), "scheme")
_SECTIONS |= {"features": "features", "encoder": "encoder"}


def _headed(heading: str, *parts: QWidget) -> tuple[QWidget, ...]:
    (label := Label(heading, "heading")).setContentsMargins(0, 5, 0, 0)
    return label, *parts


class MethodTab(QStackedWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.question, self.scheme, self.inputs = QuestionChoice(session), SchemeForm(session), InputSets(session)
        self.models = Checklist(MODELS, self._choose_models)
        tip = "Each category's code, the arithmetic of one row, and the encoded table, which you can save."
        self._seeing = button("See the encoding…", tip, self._see_encoding)
        self.encoders = Encodings(self._choose_encoders, self._seeing, may_compare=True)
        self._task = Picker(TASK.label, TASK.advice, self._choose_task)
        self._positive = Picker(POSITIVE.label, POSITIVE.advice, lambda label: session.change(positive=label))
        self._metric = Picker(METRIC.label, METRIC.advice, lambda name: session.change(metric=name))
        self._seed = NumberBox(SEEDS, lambda seed: session.change(seed=seed))
        self._tune = check_box(TUNE.label, TUNE.advice, lambda on: session.change(tune=on))
        self._picture, self._test = ChartSlot(190), Label()
        self.forms = {one.name: QuestionForm(session, one) for one in QUESTIONS if one.roles or one.settings}
        self._known = Label()
        self.cost, self.advice, self._encoder_advice = Notice(), Notice(), Label(style="quiet")
        self.family = Notice()
        self.problems = {section: Notice() for section in ("target", "scheme", "features", "encoder")}
        self._target_form = QFormLayout()
        for control in (self._task, self._positive, self._metric, self._seed):
            self._target_form.addRow(control.accessibleName(), control)

        self.folds = {
            "scheme": Fold("Test settings", "The scheme's folds, repeats or column.", self.scheme),
            "models": Fold("More models, and their settings", "Show every model that suits the target."),
            "target": Fold("What to measure", "The kind of target, the metric and the seed.", self._target_form),
        }
        self.folds["models"].toggled.connect(self._show)
        about_the_test = self._test, self.problems["scheme"], self.advice, self.folds["scheme"]
        testing = panel(column(*_headed("How it is tested", panel(row(self.scheme.picker, STRETCH)), *about_the_test)))
        about_the_encoding = self.problems["encoder"], self.encoders, self._encoder_advice
        encoding = panel(column(*_headed("Encoding of categories", *about_the_encoding)))
        heading = row(Label(MODEL.label, "heading", wrap=False), STRETCH, self.folds["models"])
        models = panel(column(heading, self.family, self.models, self._tune, spacing=10))
        inputs = panel(column(*_headed(INPUTS.label, self.problems["features"], self.inputs, self._known), spacing=10))
        self._parts = (SCHEME, testing), (MODEL, models), (ENCODER, encoding), (INPUTS, inputs)
        asking = _headed("What will you predict?", self.question)
        first = column(*asking, *self.forms.values(), testing, self._picture, spacing=10)
        first.setStretchFactor(self._picture, 1)
        self._picture.setMaximumHeight(360)
        first.addStretch(0)
        second = column(models, encoding, inputs, self.problems["target"], self.folds["target"], STRETCH, spacing=10)
        columns = panel(sides := row(first, second, spacing=36))
        for position in range(2):
            sides.setStretch(position, 1)
        words = "Open a table and choose the column to predict. Good settings are then filled in here."
        self.addWidget(Invitation("method", "Nothing to set up yet", words))
        self.addWidget(panel(column(filling(columns, grows=columns), row(self.cost, margin=8), spacing=0)))
        self._shown_problem: object = None
        session.study_changed.connect(self._show)
        self._show()

    def _choose_models(self, models: tuple[Choice, ...]) -> None:
        study = replace(self._session.workspace.study, models=models)
        has_no_metric = study.metric and METRICS[study.metric].needs_family and not deviance_power(study)
        self._session.edit(replace(study, metric=None) if has_no_metric else study)

    def _choose_encoders(self, study: Study) -> None:
        self._session.change(encoders=study.encoders, column_encoders=study.column_encoders)

    def _see_encoding(self) -> None:
        """Of several, one that uses the target has most to show."""
        session, study = self._session, self._session.study
        encoder = next((one for one in study.encoders if one.name in ("loo", "target")), study.encoders[0])
        is_linear = any(MODELS[model.name].is_linear for model in study.models[:1])
        see_encoding(self, session, session.workspace.table, replace(study, encoders=(encoder,)), is_linear)

    def _choose_task(self, task: str) -> None:
        if task != self._session.study.task:
            self._session.change(task=task, positive=None, metric=None, models=(), log_target=False)

    def _show(self) -> None:
        session = self._session
        study, preview, problem = session.study, session.preview, session.problem
        self.setCurrentIndex(bool(study.target))
        self.question.show_study(study)
        self._show_parts(question := session.question, study)
        task = question.task_of(study)
        # The baseline always runs, so it is not a choice.
        offered = [model.name for model in MODELS if task.predicts in model.estimators and not model.is_constant]
        is_full, usual = self.folds["models"].button.isChecked(), [model.name for model in task.default_models()]
        self.models.show_choices(study.models, offered if is_full else usual, with_settings=is_full)
        self._show_encoders(study)
        self._task.offer(TASK.choices, study.task)
        self._positive.offer(preview.classes if preview else (), study.positive)
        self._target_form.setRowVisible(self._positive, task.has_class_of_interest)
        ranking = (metric for metric in task.metrics(deviance_power(study)) if metric.direction)
        self._metric.offer([(metric.label, metric.name) for metric in ranking], study.metric)
        self._seed.show_value(study.seed)
        self._tune.setChecked(study.tune)
        self._tune.setVisible((is_full or study.tune) and question.has(TUNE))
        where, form = problem and _SECTIONS.get(problem.setting, "target"), self.forms.get(question.name)
        for section, notice in self.problems.items():
            notice.say(str(problem) if section == where and not form else "", "error")
        if form:
            form.problem.say(str(problem or ""), "error")
        if problem is not self._shown_problem and where:
            self._shown_problem = problem
            if fold := form.fold if form else self.folds.get(where):
                fold.unfold()
        self._show_preview()

    def unfold(self) -> None:
        for fold in (*self.folds.values(), *(form.fold for form in self.forms.values())):
            fold.unfold()

    def _show_encoders(self, study: Study) -> None:
        categories, preview = self._session.categories, self._session.preview
        self.encoders.show_study(study, categories)
        self._seeing.setEnabled(bool(categories))
        chosen = preview.encodings if preview and not self._session.problem else ""
        words = f"Foldwise chooses this. {chosen}" if chosen else ""
        self._encoder_advice.setText(words or "No input is a category." * (not categories))
        self._encoder_advice.setVisible(bool(self._encoder_advice.text()))

    def _show_parts(self, question: Question, study: Study) -> None:
        preview = self._session.preview
        for option, part in self._parts:
            part.setVisible(question.has(option))
        for name, form in self.forms.items():
            form.setVisible(name == question.name)
            if name == question.name:
                form.show_study(study, preview)
        self._target_form.setRowVisible(self._task, question.has(TASK))
        self._target_form.setRowVisible(self._metric, question.has(METRIC))
        if question.has(SCHEME):
            self.scheme.show_scheme(study.scheme)
        self.inputs.setVisible(question.lists_inputs)
        self.inputs.show_study(study)
        self._known.setText(preview.inputs if preview else "")
        self._known.setVisible(not question.lists_inputs)

    def _show_preview(self) -> None:
        session = self._session
        preview = None if session.problem else session.preview
        self._picture.show_chart(preview.picture if preview else None)
        self._test.setText(f"By {describe_scheme(preview.study.scheme)}." if preview else "")
        self._show_family(preview)
        if not preview:
            self.cost.say("" if session.problem else "Looking at the table…", "news")
            self.advice.say("")
            return
        self._show_advice(preview)
        if scheme := preview.cheaper:
            switch = ("Use the quicker scheme", "Switch to it.", lambda: session.use_scheme(scheme))
            self.cost.say(preview.cost, "warning", switch)
        else:
            self.cost.say(preview.cost, "news")

    def _show_family(self, preview: "Preview | None") -> None:
        if not (preview and (family := preview.advice.family)):
            self.family.say("")
            return
        models = family.model, blend_like(family.model)
        use = "Use it", "Test it, and the automatic model with the same loss.", lambda: self._choose_models(models)
        self.family.say(family.reason, "news", None if preview.study.models == models else use)

    def _show_advice(self, preview: "Preview") -> None:
        if preview.study.scheme.name == preview.advice.scheme.name:
            self._test.setText(f"{self._test.text()} {preview.advice.scheme_reason}")
        follow = "Use it", "Go back to the recommended scheme.", lambda: self._session.use_scheme(Scheme())
        self.advice.say(preview.advice.objection_to(preview.study.scheme), "news", follow)
