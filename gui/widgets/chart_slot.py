"""A place for a chart, which loads matplotlib's canvas only when it is given one."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.pages.blocks import Chart
from gui.widgets.basics import column

if TYPE_CHECKING:
    from gui.widgets.canvas import ChartCanvas


class ChartSlot(QWidget):
    picked = Signal(object)
    split_picked = Signal(str, int)
    replied = Signal(object)

    def __init__(self, height: int) -> None:
        super().__init__()
        self._layout = column()
        self._canvas: ChartCanvas | None = None
        self.setLayout(self._layout)
        self.setMinimumHeight(height)

    def show_chart(self, chart: Chart | None) -> None:
        if chart and self._canvas is None:
            from gui.widgets.canvas import ChartCanvas

            self._canvas = ChartCanvas(chart)
            self._canvas.picked.connect(self.picked)
            self._canvas.split_picked.connect(self.split_picked)
            self._canvas.replied.connect(self.replied)
            self._layout.addWidget(self._canvas)
        elif chart and self._canvas and chart is not self._canvas.chart:
            self._canvas.show_chart(chart)
        if self._canvas:
            self._canvas.setVisible(chart is not None)
