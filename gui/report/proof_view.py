"""The pages of a report as it stands, drawn afresh whenever it changes."""

from collections.abc import Callable

import shiboken6
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QLabel, QScrollArea, QWidget

from engine.base.errors import UserError
from engine.base.wording import counted
from gui.session import Session
from gui.widgets.basics import Label, button, clear, column, explained, panel, row
from gui.worker.replies import Proofs, Status
from gui.worker.requests import Request

_PAUSE = 350  # Milliseconds without an edit.
_MARGIN = 14


class ProofView(QWidget):
    def __init__(self, session: Session, asking: Callable[[int], Request[Proofs]]) -> None:
        """`asking` gives the request for pages of so many pixels across."""
        super().__init__()
        self._session, self._asking, self._asked = session, asking, 0
        self.status, self._pages = Label(style="quiet"), column(margin=_MARGIN, spacing=_MARGIN)
        self._stop = button("Stop", "Stop working on the preview.", session.worker.cancel)
        desk = panel(self._pages)
        desk.setObjectName("desk")
        self._area = explained(QScrollArea(widgetResizable=True), "Preview", "The report as a PDF.")
        self._area.setWidget(desk)
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        foot = row(self.status, self._stop)
        foot.setStretch(0, 1)
        self.status.setMinimumHeight(self._stop.sizeHint().height())
        self.setLayout(column(self._area, foot, spacing=4))
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._ask)
        self.is_current, self.pages = False, 0
        session.worker.status.connect(self._show_status)
        session.worker.dropped.connect(self._show_dropped)

    def refresh(self) -> None:
        self._asked, self.is_current = self._asked + 1, False
        self._timer.start(_PAUSE if self.pages else 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def _ask(self) -> None:
        asked, ratio = self._asked, self.devicePixelRatioF()

        def is_wanted() -> bool:
            return shiboken6.isValid(self) and asked == self._asked

        self._say("Drawing the preview…", is_working=True)
        self._session.submit(
            self._asking(round(ratio * (self._area.viewport().width() - 2 * _MARGIN))),
            lambda proofs: self._show(proofs, ratio) if is_wanted() else None,
            "Preparing the report",
            lambda error: self._fail(error) if is_wanted() else None,
        )

    def _show(self, proofs: Proofs, ratio: float) -> None:
        place = self._area.verticalScrollBar().value()
        clear(self._pages)
        for picture in proofs.pictures:
            page, pixels = QLabel(), QPixmap()
            pixels.loadFromData(picture)
            pixels.setDevicePixelRatio(ratio)
            page.setPixmap(pixels)
            self._pages.addWidget(page)
        self._pages.addStretch(1)
        QTimer.singleShot(0, self, lambda: self._area.verticalScrollBar().setValue(place))
        self.is_current, self.pages = True, proofs.pages
        first = f"The first {len(proofs.pictures)} of " * (len(proofs.pictures) < proofs.pages)
        self._say(f"{first}{counted(proofs.pages, 'page')}, as a PDF. A deck has one slide for each later section.")

    def _fail(self, error: UserError) -> None:
        clear(self._pages)
        self._say(str(error))

    def _say(self, text: str, is_working: bool = False) -> None:
        self.status.setText(text)
        self._stop.setVisible(is_working)

    def _show_status(self, status: Status) -> None:
        if not self.is_current:
            self._say(f"{status.stage}: {status.done / max(status.total, 1):.0%} done", is_working=True)

    def _show_dropped(self, request: Request) -> None:
        if request.job.startswith("show_proof"):
            self._say("Stopped. The preview is out of date until you change something.")
