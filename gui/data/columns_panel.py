"""The list of columns, where kinds, roles and encodings are changed, with a chart of the selected one."""

from collections.abc import Callable, Collection
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QModelIndex, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QMenu, QWidget

from engine.base.wording import name_key, percent
from engine.methods.inputs.encoders import ENCODERS
from engine.methods.options import ENCODER
from engine.pages.blocks import Chart
from engine.study.choices import Study
from gui.data.column_menus import add_encodings, add_kinds, add_roles
from gui.session import Session
from gui.widgets.basics import Label, check_box, column, row
from gui.widgets.chart_slot import ChartSlot
from gui.widgets.notice import Notice
from gui.widgets.table_views import DISPLAY, Index, TableView, TextModel
from gui.worker.requests import Request, jobs
from gui.workspace import roles_in

if TYPE_CHECKING:
    from engine.pages.data.profile import ColumnProfile

KIND, ROLE, ENCODING = 1, 2, 3
_UNUSED = ("ignore", "afterwards")
_HEADER = {
    "Column": "The column's name.",
    "Kind": "How its cells are read. Click to change it.",
    "Role": "What it is used for. Click to change it.",
    "Encoded by": "How its categories become numbers. Click to give it an encoding of its own.",
    "Missing": "The share of its cells that are empty or unreadable.",
    "Distinct": "How many different values it has.",
}


class ColumnsModel(TextModel):
    def __init__(self, profiles: "list[ColumnProfile]") -> None:
        super().__init__(list(_HEADER), len(profiles), [*[False] * 4, True, True], list(_HEADER.values()))
        self.profiles, self._roles = profiles, ["input"] * len(profiles)
        self._encodings = [""] * len(profiles)

    def show_study(self, study: Study, categories: Collection[str]) -> None:
        roles = roles_in(study)
        self._roles = [roles.get(profile.name, "ignore") for profile in self.profiles]
        self._encodings = [_encoding_words(study, one.name) if one.name in categories else "" for one in self.profiles]
        self.dataChanged.emit(self.index(0, 0), self.index(len(self.profiles) - 1, ENCODING))

    def text(self, row: int, column: int) -> str:
        described = self.profiles[row]
        missing = "<1%" if 0 < described.missing_share < 0.005 else percent(described.missing_share)
        chosen = described.kind, self._roles[row], self._encodings[row]
        return (described.name, *chosen, missing, f"{described.distinct:,}")[column]

    def is_faint(self, row: int, column: int) -> bool:
        return self._roles[row] in _UNUSED

    def is_bold(self, row: int) -> bool:
        return self._roles[row] == "predict"

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == DISPLAY and self.has_menu(index):
            return f"{self.text(index.row(), index.column())} ▾"
        return super().data(index, role)

    def has_menu(self, index: Index) -> bool:
        return index.column() in (KIND, ROLE, ENCODING) and bool(self.text(index.row(), index.column()))


def _encoding_words(study: Study, name: str) -> str:
    encoders = {study.encoder_for((name,), encoder) for encoder in study.encoders}
    return f"{len(encoders)} compared" if len(encoders) > 1 else ENCODERS[encoders.pop().name].label.split()[0].lower()


class _ColumnsView(TableView):
    def __init__(self, on_open: Callable[[QModelIndex], None]) -> None:
        super().__init__("Columns", "Click a kind, a role or an encoding to change it.")
        self._on_open = on_open
        self.setSelectionBehavior(TableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.clicked.connect(on_open)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_F2):
            self._on_open(self.currentIndex())
        else:
            super().keyPressEvent(event)


class ColumnsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._model = session, ColumnsModel([])
        self.view, self._hint, self.chart = _ColumnsView(self._open_menu), Notice(), ChartSlot(130)
        self.menu = QMenu(self)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0") * 80)  # Or the names would give way first.
        self.summary = Label()
        self._charted: Request | None = None
        tip = "Chart the target's average along this column, in place of the column's own values."
        self.against_target = check_box("Against the target", tip, lambda _: self._show_selected())
        about = row(self.summary, self.against_target)
        about.setStretch(0, 1)
        layout = column(self.view, self._hint, about, self.chart, spacing=4)
        layout.setStretch(0, 3)
        layout.setStretchFactor(self.chart, 2)
        self.setLayout(layout)

    def show_profiles(self, profiles: "list[ColumnProfile]") -> None:
        if profiles is self._model.profiles:
            return
        selected = self.view.currentIndex().row()
        self._model = ColumnsModel(profiles)
        self.view.show_model(self._model)
        for position, longest in ((KIND, "category ▾"), (ROLE, "afterwards ▾"), (ENCODING, "leave-one-out ▾")):
            self.view.setColumnWidth(position, self.fontMetrics().horizontalAdvance(longest) + 26)
        self.view.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.view.selectionModel().currentRowChanged.connect(lambda: self._show_selected())
        offered = next((row for row, described in enumerate(profiles) if described.looks_like_codes), 0)
        self.view.selectRow(selected if 0 <= selected < len(profiles) else offered)

    def show_study(self, study: Study) -> None:
        categories = set(self._session.categories) if self._session.question.has(ENCODER) else set()
        self._model.show_study(study, categories)
        self.view.setColumnHidden(ENCODING, not categories)
        self._show_selected()

    def _show_selected(self) -> None:
        if not self._model.profiles:
            return
        profile, study = self._model.profiles[max(self.view.currentIndex().row(), 0)], self._session.study
        self.summary.setText(profile.summary)
        self._show_chart(profile, study)
        reason = study.barred_inputs.get(name_key(profile.name), profile.left_out_because)
        if profile.looks_like_codes:
            make = partial(self._session.change_kind, profile.name, "category")
            change = "Make it a category", "Read each code as a label, not as an amount.", make
            self._hint.say(f'"{profile.name}" looks like codes, not amounts.', "news", change)
        else:
            is_left_out = reason and roles_in(study).get(profile.name, "ignore") in _UNUSED
            self._hint.say(f'"{profile.name}" is left out: {reason}.' if is_left_out else "", "news")

    def _show_chart(self, profile: "ColumnProfile", study: Study) -> None:
        data = self._session.data
        self.against_target.setEnabled(study.target not in ("", profile.name) and profile.kind != "text")
        if not (data and self.against_target.isEnabled() and self.against_target.isChecked()):
            self._charted = None
            self.chart.show_chart(profile.chart)
        elif (request := jobs.show_against_target(data.rows.path.name, study, profile.name)) != self._charted:
            self._charted = request

            def show(chart: Chart) -> None:
                if request == self._charted:
                    self.chart.show_chart(chart)

            self._session.submit(request, show, on_error=lambda _: show(profile.chart))

    def _open_menu(self, index: QModelIndex) -> None:
        if not (index.isValid() and self._model.has_menu(index)):
            return
        profile = self._model.profiles[index.row()]
        self.menu.clear()
        if index.column() == KIND:
            add_kinds(self.menu, self._session, profile)
        elif index.column() == ROLE:
            add_roles(self.menu, self._session, profile.name)
        else:
            add_encodings(self.menu, self._session, profile.name)
        self.menu.popup(self.view.viewport().mapToGlobal(self.view.visualRect(index).bottomLeft() + QPoint(0, 1)))
