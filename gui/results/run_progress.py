"""What Results shows while a run is under way."""

from PySide6.QtWidgets import QWidget

from gui.session import Session
from gui.widgets.basics import Label, column, filling
from gui.widgets.blocks_view import BlocksView
from gui.widgets.chart_slot import ChartSlot
from gui.worker.replies import EarlyAnswer, Status


class RunProgress(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._cost, self.so_far, self.live = session, Label("", "quiet"), BlocksView(), ChartSlot(260)
        running = Label(
            "Running. The figures sharpen as splits finish, and Cancel keeps each finished candidate.", "quiet"
        )
        self.figures = Label("", "lead")
        self.setLayout(column(filling(self.figures, self.so_far, running, self._cost, self.live, grows=self.live)))
        session.worker.activity.connect(self._show_state)
        session.worker.status.connect(self._show_status)
        session.worker.early.connect(self._show_early)

    def _show_status(self, status: Status) -> None:
        if status.chart:
            self.live.show_chart(status.chart)
        if status.figures:
            self._show_figures(status.figures)

    def _show_early(self, early: EarlyAnswer) -> None:
        self._show_figures("")
        self.so_far.show_blocks(early.blocks)

    def _show_figures(self, words: str) -> None:
        self.figures.setText(words)
        self.figures.setVisible(bool(words))

    def _show_state(self) -> None:
        self._cost.setText(self._session.preview.cost if self._session.preview else "")
        if not self._session.is_running:
            self.live.show_chart(None)
            self.so_far.show_blocks([])
            self._show_figures("")
