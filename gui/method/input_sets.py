"""The sets of input columns to compare, interactions included."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QWidget

from engine.base.wording import counted, listed, name_key, quoted
from engine.methods.options import METRIC
from engine.questions import question_of
from engine.study.choices import Sources, Study
from gui.session import Session
from gui.widgets.basics import STRETCH, Label, button, column, explained, row
from gui.widgets.dialogs import FormDialog
from gui.widgets.picker import Picker
from gui.widgets.tick_list import TickList
from gui.workspace import with_afterwards


class InputsDialog(FormDialog):
    def __init__(self, parent: QWidget, names: list[str], chosen: tuple[Sources, ...]) -> None:
        super().__init__(parent, "Choose the inputs", "Use these")
        self.list = TickList("Inputs", "Tick the columns to predict from.")
        for sources in dict.fromkeys([*((name,) for name in names), *chosen]):
            self.list.add(" × ".join(sources), sources, sources in chosen)
        self.list.itemChanged.connect(lambda: self.accept_button.setEnabled(bool(self.list.ticked())))
        self.first = Picker("First column", "A column of the interaction.").offer(names, names[0])
        self.second = Picker("Second column", "A column of the interaction.").offer(names, names[0])
        tick_all = button("Tick all", "Use every column.", lambda: self._tick_all(True))
        tick_none = button("Tick none", "Start from no column.", lambda: self._tick_all(False))
        adding = button("Add", "Let the effect of one column depend on the other.", self.add_interaction)
        self.form.addRow(self.list)
        self.form.addRow(row(tick_all, tick_none, STRETCH))
        self.form.addRow("Interaction", row(self.first, Label("×", wrap=False), self.second, adding))

    def _tick_all(self, is_ticked: bool) -> None:
        self.list.tick_all(is_ticked)
        self.accept_button.setEnabled(is_ticked)

    def add_interaction(self) -> None:
        if (sources := (self.first.value, self.second.value)) not in self.list.values:
            self.list.add(" × ".join(sources), sources, is_ticked=True)
            self.list.scrollToBottom()
            self.accept_button.setEnabled(True)


class AfterwardsDialog(FormDialog):
    def __init__(self, parent: QWidget, study: Study, names: list[str], marked: tuple[str, ...]) -> None:
        introduction = question_of(study).timing.ticking.format(study.foreseen)
        super().__init__(parent, "Known only afterwards", "Leave these out", introduction)
        self.list = TickList("Columns", "Ticked columns are left out, with whatever is made of them.")
        for name in names:
            self.list.add(name, name, name in marked)
        self.form.addRow(self.list)


class InputSets(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.list = explained(QListWidget(), "Sets of inputs", "Each set is tried with every model and encoder.")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemDoubleClicked.connect(lambda: self._ask(is_new=False))
        self._remove = button("Remove", "Remove the selected set.", self._remove_set)
        editing = button("Edit…", "Change the selected set, or add an interaction.", lambda: self._ask(is_new=False))
        tip = "Add a second set of inputs, to see whether it does better."
        self._adding = button("Compare another…", tip, lambda: self._ask(is_new=True))
        tip = "Leave out the columns that you will not have yet when you predict."
        marking = button("Known only afterwards…", tip, self._ask_what_is_known)
        self._afterwards = Label(style="quiet")
        buttons = row(editing, self._adding, self._remove, STRETCH)
        self.setLayout(column(self.list, buttons, self._afterwards, row(marking, STRETCH), spacing=4))

    def show_study(self, study: Study) -> None:
        selected = self.list.currentRow()
        self.list.clear()
        for inputs in study.input_sets:
            self.list.addItem(f"{counted(len(inputs), 'input')}: {listed(map(' × '.join, inputs), 12)}")
        self.list.setCurrentRow(min(max(selected, 0), len(study.input_sets) - 1))
        self.list.setFixedHeight(min(max(self.list.count(), 1), 4) * (self.fontMetrics().height() + 4) + 6)
        self._remove.setVisible(len(study.input_sets) > 1)
        left_out = f"Left out as known only afterwards: {quoted(study.afterwards, 6)}."
        self._afterwards.setText(left_out if study.afterwards else question_of(study).timing.question)
        self._adding.setVisible(question_of(study).has(METRIC))  # Otherwise there is nothing to compare them by.

    def _ask_what_is_known(self) -> None:
        study = self._session.study
        names = list(dict.fromkeys([*study.afterwards, *study.input_columns]))
        if (dialog := AfterwardsDialog(self, study, names, study.afterwards)).ask():
            self._session.edit(with_afterwards(self._session.workspace.study, dialog.list.ticked()))

    def _ask(self, is_new: bool) -> None:
        study, position = self._session.study, self.list.currentRow()
        refused = {name_key(study.target), *study.barred_inputs}
        names = [profile.name for profile in self._session.profiles if name_key(profile.name) not in refused]
        if names and (dialog := InputsDialog(self, names, study.input_sets[position])).ask():
            sets = list(study.input_sets)
            sets[slice(len(sets), None) if is_new else slice(position, position + 1)] = [dialog.list.ticked()]
            self._session.change(input_sets=tuple(sets))

    def _remove_set(self) -> None:
        sets, position = self._session.study.input_sets, self.list.currentRow()
        self._session.change(input_sets=sets[:position] + sets[position + 1 :])
