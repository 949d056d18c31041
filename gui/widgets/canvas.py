"""A chart on an embedded matplotlib canvas. Import it only once there is a chart to show."""

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import shiboken6
from matplotlib.axes import Axes
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QGuiApplication, QHelpEvent, QImage, QMouseEvent, QPalette, QWheelEvent
from PySide6.QtWidgets import QMenu, QMessageBox, QRubberBand, QSizePolicy, QToolTip

from engine.base.errors import UserError
from engine.charts.drawing import draw, picture, save_chart
from engine.charts.theme import DARK, LIGHT
from engine.charts.values import Value, values_of
from engine.pages.blocks import Chart, Reply
from gui.settings import load_settings
from gui.widgets.basics import explained, plain_tip
from gui.widgets.dialogs import ask_where_to_save, message_box

_CLICK_REACH, _HOVER_REACH = 5, 14  # Pixels.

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
    split_picked = Signal(str, int)  # A candidate's id, and the split.
    replied = Signal(object)

    def __init__(self, chart: Chart) -> None:
        self.chart, self._pressed, self._drawn_for = chart, QPoint(), QSize()
        self._axes: Axes | None = None
        self._values: list[Value] | None = None  # Worked out when the pointer first comes.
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
        self.chart, self._axes, self._values = chart, None, None
        picking = "Click, or drag a box, to see the rows. " if chart.has_rows else ""
        picking += "Click a split's dot to see the rows that it held out. " * chart.has_splits
        picking += "Click a mark, or drag across a stretch, to say what it was. " * bool(chart.stretches)
        explained(self, chart.title, f"{picking}Right-click to copy or save the chart.")
        self._show_cursor(None)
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
        if (self.chart.has_rows or self.chart.stretches) and event.button() == Qt.MouseButton.LeftButton:
            self._pressed = event.position().toPoint()
            self._band.setGeometry(QRect(self._pressed, self._pressed))
            self._band.show()

    def event(self, event: QEvent) -> bool:
        is_over_a_point = isinstance(event, QHelpEvent) and self._value_near(event.pos())
        return bool(is_over_a_point) or super().event(event)  # Its value is showing, and the chart's tip must wait.

    def _value_near(self, place: QPoint) -> Value | None:
        """A mark comes before the line that it lies on."""
        if self._values is None:
            self._values = values_of(self.chart)
        if self._axes is None or not self._values:
            return None
        places = self._axes.transData.transform([(value.x, value.y) for value in self._values])
        distances = np.hypot(*(places - self.mouseEventCoords(place)).T) / self.device_pixel_ratio
        distances -= _HOVER_REACH * (distances <= _HOVER_REACH) * np.array([bool(one.replies) for one in self._values])
        return self._values[nearest] if distances[nearest := int(distances.argmin())] <= _HOVER_REACH else None

    def _show_cursor(self, value: Value | None) -> None:
        usual = Qt.CursorShape.CrossCursor if self.chart.has_rows else Qt.CursorShape.ArrowCursor
        self.setCursor(Qt.CursorShape.PointingHandCursor if value and (value.split or value.replies) else usual)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._band.isVisible():
            self._band.setGeometry(QRect(self._pressed, event.position().toPoint()).normalized())
            return
        self._show_cursor(value := self._value_near(event.position().toPoint()))
        QToolTip.showText(event.globalPosition().toPoint(), plain_tip(value.text, wraps=False) if value else "", self)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        value = self._value_near(event.position().toPoint()) if self.chart.has_splits else None
        if value and value.split and event.button() == Qt.MouseButton.LeftButton:
            self.split_picked.emit(*value.split)
        if not self._band.isVisible() or self._axes is None:
            return
        self._band.hide()
        released = event.position().toPoint()
        corners = self._pressed, released, self._pressed + QPoint(_CLICK_REACH, _CLICK_REACH)
        start, end, near = self._axes.transData.inverted().transform(list(map(self.mouseEventCoords, corners)))
        is_click = (released - self._pressed).manhattanLength() < _CLICK_REACH
        if not self.chart.stretches:
            slack = abs(near - start) if is_click else (0, 0)
            self.picked.emit(self.chart.rows_in((start[0], end[0]), (start[1], end[1]), (slack[0], slack[1])))
        elif (value := self._value_near(released) if is_click else None) and value.replies:
            self._offer(value.replies, released)
        elif (value or not is_click) and (reply := self.chart.stretches.reply_to(start[0], end[0])):
            self._offer([reply], released)

    def _offer(self, replies: Sequence[Reply], place: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for reply in replies:
            menu.addAction(reply.label.replace("&", "&&"), partial(self.replied.emit, reply))
        menu.popup(self.mapToGlobal(place))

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
