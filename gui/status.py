"""The status bar: what is under way, how long is left, and Cancel."""

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from engine.base.progress import Countdown
from engine.base.wording import duration
from gui.widgets.basics import Label, button, explained
from gui.worker.client import Worker
from gui.worker.replies import Status


class StatusDisplay(QObject):
    def __init__(self, status_bar: QStatusBar, worker: Worker) -> None:
        super().__init__(status_bar)
        self.label = Label(wrap=False)
        self.bar = explained(QProgressBar(textVisible=False), "Progress", "How far the work has come.")
        self.bar.setFixedSize(220, 6)
        self.cancel = button("Cancel", "Stop. Your data, settings and finished candidates stay.", worker.cancel)
        status_bar.setContentsMargins(8, 0, 0, 0)
        status_bar.addWidget(self.label, 1)
        status_bar.addPermanentWidget(self.bar)
        status_bar.addPermanentWidget(self.cancel)
        self._activity, self._stage, self._countdown = "none yet", "", Countdown()
        self._ticking = QTimer(self, interval=250)
        self._ticking.timeout.connect(self._show_time)
        worker.activity.connect(self._show_activity)
        worker.status.connect(self._show_status)
        self._show_activity("")

    def _show_activity(self, activity: str) -> None:
        if activity != self._activity:
            self._activity = activity
            self._countdown.note(0, 1)
            self._ticking.stop()
            self.label.setText(f"{activity}…" if activity else "Ready")
            self.bar.setRange(0, 0)
            self.bar.setVisible(bool(activity))
            self.cancel.setVisible(bool(activity))

    def _show_status(self, status: Status) -> None:
        if not self._activity:
            return
        self._countdown.note(status.done, status.total)
        if status.done:
            self._stage = f"{status.stage}: {status.done / status.total:.0%} done"
            self.bar.setRange(0, 1000)
            self.bar.setValue(round(1000 * status.done / status.total))
        else:
            self._stage = f"{status.stage}…"
            self.bar.setRange(0, 0)
        self._ticking.start()
        self._show_time()

    def _show_time(self) -> None:
        left = self._countdown.seconds_left()
        self.label.setText(self._stage if left is None else f"{self._stage}, about {duration(left)} left")
