"""A page of blocks as widgets."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QModelIndex, Qt, Signal, SignalInstance
from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from engine.findings.warning import StudyWarning
from engine.pages.blocks import Ask, Block, Callout, Chart, Listing, Text, charts_in, rows_of_blocks
from gui.widgets.basics import STRETCH, Label, button, clear, column, link, panel, row
from gui.widgets.chart_slot import ChartSlot
from gui.widgets.notice import Action, Notice, Verdict
from gui.widgets.table_views import ListingModel, TableView

_MOST_ROWS_WHOLE, _ROWS_IN_VIEW = 24, 14
_LEAST_HEIGHT = 290


class BlocksView(QWidget):
    picked = Signal(object)  # Rows chosen on a chart.
    split_picked = Signal(str, int)
    key_chosen = Signal(int)  # That of a listing's row.
    key_clicked = Signal(int)
    replied = Signal(object)  # What the user said of part of a chart.
    override_asked = Signal(object, str)  # The figure of a listing's row, and what was typed over it.

    def __init__(
        self,
        remedy_for: Callable[[StudyWarning], Action | None] = lambda _: None,
        replies_to: Callable[[Ask], Sequence[Action]] = lambda _: (),
        way_from: Callable[[str], Action | None] = lambda _: None,
    ) -> None:
        """Its charts take whatever height is left over."""
        super().__init__()
        self._remedy_for, self._replies_to, self._way_from = remedy_for, replies_to, way_from
        self._layout = column(spacing=10)
        self.setLayout(self._layout)
        self.blocks: Sequence[Block] = ()
        self._slots: list[ChartSlot] = []

    def show_blocks(self, blocks: Sequence[Block]) -> None:
        # The same page with other figures, as when a slider moves, keeps its canvases and so does not flicker.
        slots = self._slots if list(map(type, blocks)) == list(map(type, self.blocks)) else []
        self._slots = []
        self.blocks = blocks
        clear(self._layout)
        for group in rows_of_blocks(blocks):
            match group[0]:
                case Text() as text:
                    label = Label("•  " * (text.style == "item") + str(text), text.style)
                    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
                    self._layout.addWidget(label)
                    if text.code and (way := self._way_from(text.code)):
                        self._layout.addWidget(panel(row(button(*way), STRETCH)))
                case StudyWarning() as warning:
                    self._layout.addWidget(notice := Notice())
                    notice.say(str(warning), "warning", self._remedy_for(warning))
                case Callout() as callout:
                    self._layout.addWidget(verdict := Verdict(callout))
                    verdict.show()
                case Ask() as ask:
                    self._layout.addWidget(notice := Notice())
                    notice.say(ask.text, "news" if ask.is_confirmed else "question", *self._replies_to(ask))
                case Listing() as listing:
                    self._add_listing(listing)
                case _:
                    self._add_charts(charts_in(group), slots)
        self._layout.addStretch(0)

    def _add_listing(self, listing: Listing) -> None:
        view = TableView(listing.title or "Table", "Hover over a heading for its meaning.")
        view.show_model(model := ListingModel(listing), widest=1_000)
        if listing.title:
            copying = link("Copy", "Copy this table, to paste into Excel.", lambda: view.copy(everything=True))
            view.copied.connect(lambda: copying.setText("Copied"))
            self._layout.addWidget(panel(heading := row(Label(listing.title, "heading"), copying)))
            heading.setStretch(0, 1)

        def choose(signal: SignalInstance, index: QModelIndex) -> None:
            if index.row() < len(listing.keys):
                signal.emit(model.key(index.row()))

        if listing.keys:
            view.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
            view.setSortingEnabled(listing.is_sortable)
            view.activated.connect(lambda index: choose(self.key_chosen, index))
            view.clicked.connect(lambda index: choose(self.key_clicked, index))
        if listing.figures:
            view.activated.connect(lambda index: self.override_asked.emit(listing.figures[index.row()], ""))
            view.typed.connect(lambda row, text: self.override_asked.emit(listing.figures[row], text))
        view.setFrameShape(QFrame.Shape.NoFrame)
        view.fit_to_page(len(listing.rows) if len(listing.rows) <= _MOST_ROWS_WHOLE else _ROWS_IN_VIEW)
        self._layout.addWidget(view)

    def _add_charts(self, charts: list[Chart], spare: list[ChartSlot]) -> None:
        lines, is_whole_page = round(max(chart.lines for chart in charts)), len(charts) == len(self.blocks)
        legend = max(18 * _legend_lines(chart) for chart in charts)
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(24)
        grid.setVerticalSpacing(0)
        grid.setRowStretch(0, 1)
        for place, chart in enumerate(charts):
            slot = spare.pop(0) if spare else self._new_slot()
            self._slots.append(slot)
            slot.setMinimumHeight(max(200 if is_whole_page else _LEAST_HEIGHT, 100 + 18 * min(lines, 30)) + legend)
            slot.show_chart(chart)
            caption = Label(chart.caption, "quiet")
            caption.setAlignment(Qt.AlignmentFlag.AlignTop)
            grid.addWidget(slot, 0, place)
            grid.addWidget(caption, 1, place)
            grid.setColumnStretch(place, 1)
        self._layout.addWidget(panel(grid), 1)

    def _new_slot(self) -> ChartSlot:
        slot = ChartSlot(0)
        slot.picked.connect(self.picked)
        slot.split_picked.connect(self.split_picked)
        slot.replied.connect(self.replied)
        return slot


def _legend_lines(chart: Chart) -> int:
    """Beyond the one that any chart has room for. About so many letters fit on a line."""
    return min(sum(len(series.label) for series in chart.series) // (120 if chart.is_wide else 36), 12)
