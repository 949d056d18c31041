"""A place for a chart, which loads matplotlib's canvas only when it is given one."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from engine.pages.blocks import Chart
from gui.widgets.basics import column

if TYPE_CHECKING:
    from gui.widgets.canvas import ChartCanvas


class ChartSlot(QWidget):
    def __init__(self, height: int, on_pick: Callable[[object], None] | None = None) -> None:
        super().__init__()
        self._layout, self._on_pick = column(), on_pick
        self._canvas: ChartCanvas | None = None
        self.setLayout(self._layout)
        self.setMinimumHeight(height)

    def show_chart(self, chart: Chart | None) -> None:
        if chart and self._canvas is None:
            from gui.widgets.canvas import ChartCanvas

            self._canvas = ChartCanvas(chart)
            if self._on_pick:
                self._canvas.picked.connect(self._on_pick)
            self._layout.addWidget(self._canvas)
        elif chart and self._canvas and chart is not self._canvas.chart:
            self._canvas.show_chart(chart)
        if self._canvas:
            self._canvas.setVisible(chart is not None)
