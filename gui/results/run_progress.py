"""What Results shows while a run is under way."""

from PySide6.QtWidgets import QWidget

from gui.session import Session
from gui.widgets.basics import Label, column, filling
from gui.widgets.blocks_view import BlocksView
from gui.widgets.chart_slot import ChartSlot


class RunProgress(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._cost, self.so_far, self.live = session, Label("", "quiet"), BlocksView(), ChartSlot(260)
        running = Label("Running. Each candidate appears here as it finishes, and Cancel keeps those.", "lead")
        self.setLayout(column(filling(running, self._cost, self.so_far, self.live, grows=self.live)))
        session.worker.activity.connect(self._show_state)
        session.worker.status.connect(lambda status: self.live.show_chart(status.chart) if status.chart else None)
        session.worker.early.connect(lambda early: self.so_far.show_blocks(early.blocks))

    def _show_state(self) -> None:
        self._cost.setText(self._session.preview.cost if self._session.preview else "")
        if not self._session.is_running:
            self.live.show_chart(None)
            self.so_far.show_blocks([])
