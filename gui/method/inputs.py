"""The sets of input columns to compare, interactions included."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from engine.study import Feature, Study
from engine.wording import counted, listed, name_key, quoted
from gui.method.afterwards import AfterwardsDialog
from gui.session import Session
from gui.widgets.basics import STRETCH, Label, button, column, explained, row
from gui.widgets.dialogs import FormDialog
from gui.widgets.picker import Picker
from gui.workspace import with_afterwards


class InputsDialog(FormDialog):
    def __init__(self, parent: QWidget, names: list[str], chosen: tuple[Feature, ...]) -> None:
        super().__init__(parent, "Choose the inputs", "Use these")
        self._features: list[Feature] = []
        self.list = explained(QListWidget(), "Inputs", "Tick the columns to predict from.")
        for feature in dict.fromkeys([*((name,) for name in names), *chosen]):
            self._offer(feature, feature in chosen)
        self.list.itemChanged.connect(lambda: self.accept_button.setEnabled(bool(self.features())))
        self.first, self.second = (
            Picker(name, "A column of the interaction.").offer(names, names[0])
            for name in ("First column", "Second column")
        )
        ticks = [
            button("Tick all", "Use every column.", lambda: self._tick_all(True)),
            button("Tick none", "Start from no column.", lambda: self._tick_all(False)),
        ]
        adding = button("Add", "Let the effect of one column depend on the other.", self.add_interaction)
        self.form.addRow(self.list)
        self.form.addRow(row(*ticks, STRETCH))
        self.form.addRow("Interaction", row(self.first, Label("×", wrap=False), self.second, adding))

    def _offer(self, feature: Feature, is_ticked: bool) -> None:
        item = QListWidgetItem(" × ".join(feature))
        item.setCheckState(Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked)
        self._features.append(feature)
        self.list.addItem(item)

    def _tick_all(self, is_ticked: bool) -> None:
        with QSignalBlocker(self.list):
            for position in range(self.list.count()):
                self.list.item(position).setCheckState(Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked)
        self.accept_button.setEnabled(is_ticked)

    def add_interaction(self) -> None:
        if (feature := (self.first.value, self.second.value)) not in self._features:
            self._offer(feature, True)
            self.list.scrollToBottom()
            self.accept_button.setEnabled(True)

    def features(self) -> tuple[Feature, ...]:
        return tuple(
            one
            for position, one in enumerate(self._features)
            if self.list.item(position).checkState() == Qt.CheckState.Checked
        )


class InputSets(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.list = explained(QListWidget(), "Sets of inputs", "Each set is tried with every model and encoder.")
        self.list.setFixedHeight(4 * self.fontMetrics().height() + 4)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemDoubleClicked.connect(lambda: self._ask(is_new=False))
        self._remove = button("Remove", "Remove the selected set.", self._remove_set)
        editing = button("Edit…", "Change the selected set, or add an interaction.", lambda: self._ask(is_new=False))
        adding = button(
            "Compare another…",
            "Add a second set of inputs, to see whether it does better.",
            lambda: self._ask(is_new=True),
        )
        marking = button(
            "Known only afterwards…",
            "Leave out the columns that you will not have yet when you predict.",
            self._ask_what_is_known,
        )
        self._afterwards = Label(style="quiet")
        buttons = row(editing, adding, self._remove, STRETCH)
        self.setLayout(column(self.list, buttons, self._afterwards, row(marking, STRETCH), spacing=4))

    def show_study(self, study: Study) -> None:
        selected = self.list.currentRow()
        self.list.clear()
        self.list.addItems(
            [f"{counted(len(one), 'input')}: {listed(map(' × '.join, one), 12)}" for one in study.feature_sets]
        )
        self.list.setCurrentRow(min(max(selected, 0), len(study.feature_sets) - 1))
        self._remove.setEnabled(len(study.feature_sets) > 1)
        self._afterwards.setText(
            f"Left out as known only afterwards: {quoted(study.afterwards, 6)}."
            if study.afterwards
            else "Will you know every input at the time of predicting?"
        )

    def _ask_what_is_known(self) -> None:
        study = self._session.study
        names = list(dict.fromkeys([*study.afterwards, *study.input_columns]))
        if (dialog := AfterwardsDialog(self, study.target, names, study.afterwards)).ask():
            self._session.edit(with_afterwards(self._session.workspace.study, dialog.marked()))

    def _ask(self, is_new: bool) -> None:
        study, position = self._session.study, self.list.currentRow()
        refused = {name_key(study.target), *study.barred_inputs}
        names = [
            one.name
            for one in (self._session.data.profiles if self._session.data else [])
            if name_key(one.name) not in refused
        ]
        if names and (dialog := InputsDialog(self, names, study.feature_sets[position])).ask():
            sets = list(study.feature_sets)
            sets[slice(len(sets), None) if is_new else slice(position, position + 1)] = [dialog.features()]
            self._session.change(feature_sets=tuple(sets))

    def _remove_set(self) -> None:
        sets, position = self._session.study.feature_sets, self.list.currentRow()
        self._session.change(feature_sets=sets[:position] + sets[position + 1 :])
