"""A page of blocks as widgets."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QWidget

from engine.findings.warning import StudyWarning
from engine.pages.blocks import Block, Chart, Listing, Text, rows_of_blocks
from gui.widgets.basics import STRETCH, Label, clear, column, panel, row
from gui.widgets.chart_slot import ChartSlot
from gui.widgets.notice import Notice
from gui.widgets.table_views import ListingModel, TableView

_MOST_ROWS_IN_VIEW = 14


class BlocksView(QWidget):
    picked = Signal(object)  # Rows chosen on a chart.
    key_chosen = Signal(int)  # That of a listing's row.
    fix_chosen = Signal(object)  # The warning whose button was pressed.

    def __init__(self, charts_across: int = 2) -> None:
        super().__init__()
        self._charts_across = charts_across
        self._layout = column()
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
                case Text(text, style):
                    label = Label(f"•  {text}" if style == "item" else text, style)
                    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
                    self._layout.addWidget(label)
                case StudyWarning() as warning:
                    self._add_warning(warning)
                case Listing() as listing:
                    self._add_listing(listing)
                case _:
                    self._add_charts([chart for chart in group if isinstance(chart, Chart)], slots)

    def _add_warning(self, warning: StudyWarning) -> None:
        self._layout.addWidget(notice := Notice())
        tip = "Change the study as this suggests, and run it again."
        fix = warning.action, tip, lambda: self.fix_chosen.emit(warning)
        notice.say(str(warning), "warning", fix if warning.fixed else None)

    def _add_listing(self, listing: Listing) -> None:
        if listing.title:
            self._layout.addWidget(Label(listing.title, "heading"))
        view = TableView(listing.title or "Table", "Hover over a heading for its meaning.")
        view.show_model(model := ListingModel(listing), widest=460)
        if listing.keys:
            view.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
            view.setSortingEnabled(True)
            view.activated.connect(lambda index: self.key_chosen.emit(model.key(index.row())))
        view.setFrameShape(QFrame.Shape.NoFrame)
        view.horizontalHeader().setStretchLastSection(not listing.is_numeric(len(listing.header) - 1))
        width = view.horizontalHeader().length()
        rows = min(len(listing.rows), _MOST_ROWS_IN_VIEW) * view.verticalHeader().defaultSectionSize()
        scroll_bar = view.horizontalScrollBar().sizeHint().height() if width > self.width() else 0
        view.setFixedHeight(view.horizontalHeader().sizeHint().height() + rows + scroll_bar + 2)
        if listing.is_numeric(len(listing.header) - 1):
            view.setMaximumWidth(width + view.verticalScrollBar().sizeHint().width())
        self._layout.addWidget(view)

    def _add_charts(self, charts: list[Chart], spare: list[ChartSlot]) -> None:
        lines = max(len(chart.y.names) for chart in charts)
        pair = row(spacing=24)
        for chart in charts:
            slot = spare.pop(0) if spare else ChartSlot(0, self.picked.emit)
            self._slots.append(slot)
            slot.setFixedHeight(max(280, 100 + 18 * min(lines, 30)))
            slot.show_chart(chart)
            caption = [Label(chart.caption, "quiet")] if chart.caption else []
            pair.addLayout(column(slot, *caption, STRETCH, spacing=0), 1)
        if len(charts) < self._charts_across and not charts[0].is_wide:
            pair.addStretch(1)
        self._layout.addWidget(panel(pair))
