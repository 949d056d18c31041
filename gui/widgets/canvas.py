"""A chart on an embedded matplotlib canvas. Import it only once there is a chart to show."""

from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import replace

import shiboken6
from matplotlib.axes import Axes
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QGuiApplication, QImage, QMouseEvent, QPalette, QWheelEvent
from PySide6.QtWidgets import QMessageBox, QRubberBand, QSizePolicy

from engine.charts.drawing import draw, picture, save_chart
from engine.charts.theme import DARK, LIGHT
from engine.errors import UserError
from engine.pages.blocks import Chart
from gui.settings import load_settings
from gui.widgets.basics import explained
from gui.widgets.dialogs import ask_where_to_save, message_box

_CLICK_REACH = 5  # Pixels.

# A page of charts takes too long to draw in one go, so canvases take turns, a step at each turn of the event loop.
_waiting: OrderedDict["ChartCanvas", Iterator[None]] = OrderedDict()


def _take_turn() -> None:
    canvas, steps = next(iter(_waiting.items()))
    is_over = True
    try:
        is_over = not shiboken6.isValid(canvas) or next(steps, "done") == "done"
    finally:
        if is_over:
            del _waiting[canvas]
        if _waiting:
            QTimer.singleShot(1, _take_turn)


def is_drawing() -> bool:
    return bool(_waiting)


class ChartCanvas(FigureCanvasQTAgg):
    picked = Signal(object)  # Positions among the tested rows.

    def __init__(self, chart: Chart) -> None:
        self.chart, self._pressed, self._drawn_for = chart, QPoint(), QSize()
        self._axes: Axes | None = None
        super().__init__(Figure(dpi=100))
        self.setPalette(QPalette())  # matplotlib makes it white, and so deaf to the system's colours.
        self._band = QRubberBand(QRubberBand.Shape.Rectangle, self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent, False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for label, act in (("Copy chart", self.copy), ("Save chart as…", self._ask_and_save)):
            action = QAction(label, self)
            action.triggered.connect(act)
            self.addAction(action)
        self.show_chart(chart)

    def show_chart(self, chart: Chart) -> None:
        self.chart, self._axes = chart, None
        picking = "Click, or drag a box, to see the rows. " if chart.has_rows else ""
        explained(self, chart.title, f"{picking}Right-click to copy or save the chart.")
        self.setCursor(Qt.CursorShape.CrossCursor if chart.has_rows else Qt.CursorShape.ArrowCursor)
        self.draw_idle()

    def draw_idle(self) -> None:
        if not _waiting:
            QTimer.singleShot(1, _take_turn)
        _waiting[self] = self._drawing_steps()

    def _drawing_steps(self) -> Iterator[None]:
        if not self.isVisible() or min(self.width(), self.height()) < 80:
            return  # Being shown or resized asks again.
        yield  # What showed it may have taken a while itself.
        if self._axes is None or self._drawn_for != self.size():
            paper = self.palette().color(QPalette.ColorRole.Base)
            theme = replace(DARK if paper.lightness() < 128 else LIGHT, paper=paper.name())
            self._axes, self._drawn_for = draw(self.chart, self.figure, theme), self.size()
            yield
        self.draw()

    def showEvent(self, event: QEvent) -> None:
        super().showEvent(event)
        self.draw_idle()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.show_chart(self.chart)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # The page scrolls.

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.chart.has_rows and event.button() == Qt.MouseButton.LeftButton:
            self._pressed = event.position().toPoint()
            self._band.setGeometry(QRect(self._pressed, self._pressed))
            self._band.show()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._band.isVisible():
            self._band.setGeometry(QRect(self._pressed, event.position().toPoint()).normalized())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._band.isVisible() or self._axes is None:
            return
        self._band.hide()
        released = event.position().toPoint()
        corners = self._pressed, released, self._pressed + QPoint(_CLICK_REACH, _CLICK_REACH)
        start, end, near = self._axes.transData.inverted().transform(list(map(self.mouseEventCoords, corners)))
        slack = abs(near - start) if (released - self._pressed).manhattanLength() < _CLICK_REACH else (0, 0)
        self.picked.emit(self.chart.rows_in((start[0], end[0]), (start[1], end[1]), (slack[0], slack[1])))

    def copy(self) -> None:
        QGuiApplication.clipboard().setImage(QImage.fromData(picture(self.chart, "png")))

    def _ask_and_save(self) -> None:
        formats = {".png": "PNG picture", ".svg": "SVG drawing"}
        settings, _ = load_settings()
        if path := ask_where_to_save(self, "Save the chart", settings.folder / "chart.png", formats):
            try:
                save_chart(self.chart, path)
            except UserError as error:
                message_box(self, str(error), QMessageBox.Icon.Warning).exec()
