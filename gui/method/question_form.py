"""The form of the roles and settings that a question declares."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLayout, QLineEdit, QWidget

from engine.base.wording import listed
from engine.methods.options import Option
from engine.questions.question import Question
from engine.study.choices import Study
from gui.session import Session
from gui.widgets.basics import Label, check_box, column, explained, row
from gui.widgets.dialogs import ask_for_table
from gui.widgets.fold import Fold
from gui.widgets.notice import Notice
from gui.widgets.number_box import NumberBox
from gui.widgets.picker import Picker

if TYPE_CHECKING:
    from engine.pages.data.preview import Preview


class QuestionForm(QWidget):
    def __init__(self, session: Session, question: Question) -> None:
        super().__init__()
        self._session, self._options, self.problem = session, (*question.roles, *question.settings), Notice()
        self.controls = {option.name: self._control(option) for option in self._options}
        self._units, self._number_rows = dict[str, Label](), dict[str, QLayout]()
        self._usual, self._finer = QFormLayout(), QFormLayout()
        self._usual.setContentsMargins(0, 0, 0, 0)
        for option, control in zip(self._options, self.controls.values()):
            form = self._finer if option.is_finer else self._usual
            if option.kind == "number":
                self._units[option.name] = Label(wrap=False)
                self._number_rows[option.name] = row(control, self._units[option.name])
                form.addRow(option.label, self._number_rows[option.name])
            else:
                form.addRow("" if option.kind == "tick" else option.label, control)
        self.fold = Fold("More settings", "Those that seldom need changing.", self._finer)
        self.setLayout(column(Label(question.heading, "heading"), self.problem, self._usual, self.fold))
        self.fold.setVisible(self._finer.rowCount() > 0)

    def _control(self, option: Option) -> QWidget:
        edit = partial(self._edit, option)
        if option.number:
            return NumberBox(option.number, edit)
        if option.kind == "tick":
            return check_box(option.label, option.advice, lambda is_on: edit(is_on or None))
        if option.kind == "text":
            box = explained(QLineEdit(), option.label, option.advice)
            box.editingFinished.connect(lambda: box.isModified() and edit(box.text().strip() or None))
            return box
        return Picker(option.label, option.advice, edit)

    def show_study(self, study: Study, preview: "Preview | None") -> None:
        for option, control in zip(self._options, self.controls.values()):
            value = option.of(study)
            if isinstance(control, Picker):
                choices = preview.choices.get(option.name) if preview else None
                control.offer(
                    choices or self._choices(option, study), () if value is None and option.kind == "columns" else value
                )
                if option.values_of:
                    self._usual.setRowVisible(control, control.count() > 1)
            elif isinstance(control, QLineEdit) and not control.hasFocus():
                control.setText(value or "")
            elif isinstance(control, QCheckBox):
                control.setChecked(bool(value))
            elif isinstance(control, NumberBox):
                self._units[option.name].setText(preview.units.get(option.name, "") if preview else "")
                if option.is_finer:  # A plan leaves it open only where it does not apply.
                    self._finer.setRowVisible(self._number_rows[option.name], value is not None)
                control.show_value(control.value() if value is None else value)

    def _choices(self, option: Option, study: Study) -> list[tuple[str, Any]]:
        session, value = self._session, option.of(study)
        names = [one.name for one in session.profiles if one.kind in option.holds and one.name != study.target]
        if option.kind == "file":
            file = session.data.rows.table.companion if session.data and value else None
            return [(option.blank, False), *([(file.source.name, True)] if file else []), ("Choose a file…", "new")]
        if option.kind == "columns":
            keys = dict.fromkeys([value or (), *((name,) for name in names)])
            return [(option.blank, ()), *((" and ".join(key), key) for key in keys if key)]
        if option.kind == "texts":  # They are given on a chart, and can only be cleared here.
            return [(option.blank, None), *([(listed(value, 3), value)] if value else [])]
        if option.values_of:
            (name,) = dict(study.roles).get(option.values_of, ("",))
            labels = next((one.states for one in session.profiles if one.name == name), [])
            return [(option.blank, None), *zip(labels, labels)]
        own = zip(names, names) if option.kind == "column" else option.choices
        return [*[(option.blank, None)] * (not option.is_required), *own]

    def _edit(self, option: Option, value: Any) -> None:
        """Of the draft, so that what was left open is chosen afresh."""
        session = self._session
        study = option.set(session.workspace.study, value)
        for follower in (one for one in self._options if one.values_of == option.name):
            study = follower.set(study, None)
        if option.kind != "file":
            session.edit(study)
        elif not value:
            session.edit(replace(study, input_sets=()))
        elif value == "new" and (
            path := ask_for_table(self, f"Choose the file: {option.label.lower()}", session.suggested_path.parent)
        ):
            session.attach(path, replace(study, input_sets=()))
        self.show_study(session.study, session.preview)
