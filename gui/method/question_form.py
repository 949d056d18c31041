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
from gui.widgets.dialogs import FormDialog, ask_for_table
from gui.widgets.fold import Fold
from gui.widgets.notice import Notice
from gui.widgets.number_box import NumberBox
from gui.widgets.picker import Picker
from gui.widgets.tick_list import TickList

if TYPE_CHECKING:
    from engine.pages.data.preview import Preview

_SEVERAL = object()
_MOST_LABELS = 5_000


class QuestionForm(QWidget):
    def __init__(self, session: Session, question: Question) -> None:
        super().__init__()
        self._session, self._options, self.problem = session, (*question.roles, *question.settings), Notice()
        self.controls = {option.name: self._control(option) for option in self._options}
        self._units, self._number_rows = dict[str, Label](), dict[str, QLayout]()
        self._known_labels: dict[tuple[str, ...], list[str]] = {}
        session.data_changed.connect(self._known_labels.clear)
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
                    (self._finer if option.is_finer else self._usual).setRowVisible(control, control.count() > 1)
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
        if option.values_of and option.kind == "texts":
            labels = self._labels(option, study)
            keys = dict.fromkeys([*((label,) for label in labels), *filter(None, [value])])
            several = [("Several…", _SEVERAL)] * (len(labels) > 2)
            return [(option.blank, None), *several, *((listed(key, 3), key) for key in keys)]
        if option.kind == "texts":  # They are given on a chart, and can only be cleared here.
            return [(option.blank, None), *([(listed(value, 3), value)] if value else [])]
        if option.values_of:
            return [(option.blank, None), *((label, label) for label in self._labels(option, study))]
        own = zip(names, names) if option.kind == "column" else option.choices
        return [*[(option.blank, None)] * (not option.is_required), *own]

    def _labels(self, option: Option, study: Study) -> list[str]:
        """The values of the role that it picks among. They are wanted most when the study cannot yet be planned."""
        names, data = dict(study.roles).get(option.values_of, ()), self._session.data
        if not names or not data or not all(map(data.rows.table.has, names)):
            return []
        from engine.tables.groups import combinations_of  # Deferred, for the window's start-up.

        if names not in self._known_labels:  # They take a pass over the table, and the form is shown at every edit.
            self._known_labels[names] = combinations_of(list(map(data.rows.table.column, names)), _MOST_LABELS)
        return self._known_labels[names]

    def _ask_for_several(self, option: Option) -> tuple[str, ...] | None:
        study, dialog = self._session.study, FormDialog(self, option.label, "Use these", option.advice)
        dialog.form.addRow(ticks := TickList(option.label, option.advice))
        for label in self._labels(option, study):
            ticks.add(label, label, label in (option.of(study) or ()))
        return (ticks.ticked() if dialog.ask() else option.of(self._session.workspace.study)) or None

    def _edit(self, option: Option, value: Any) -> None:
        """Of the draft, so that what was left open is chosen afresh."""
        session, value = self._session, self._ask_for_several(option) if value is _SEVERAL else value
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
