"""The window as it first appears. It needs almost nothing, so it shows while the rest is still loading."""

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QPaintEvent
from PySide6.QtWidgets import QMainWindow, QPushButton, QTabWidget, QWidget

from gui.data.welcome import Welcome
from gui.widgets.basics import captioned, column, explained, panel, row
from gui.widgets.notice import Notice
from gui.widgets.picker import Picker

TAB_NAMES = ("Data", "Method", "Results", "Predict")
_TABS_STYLE = """
QTabBar::tab { padding: 10px 28px; border: none; border-bottom: 3px solid transparent; font-weight: bold; }
QTabBar::tab:selected { border-bottom-color: #1a86c7; }
QTabBar::tab:hover, QTabBar::tab:selected:focus { background: rgba(128, 128, 128, 35); }
"""
_RUN_STYLE = """
QPushButton { background: #0072b2; color: white; font-weight: bold; border-radius: 4px; padding: 6px 30px; }
QPushButton:hover, QPushButton:focus { background: #005c91; }
QPushButton:disabled { background: rgba(128, 128, 128, 70); color: palette(placeholder-text); }
"""


class Frame(QMainWindow):
    first_painted = Signal()
    files_dropped = Signal(object)  # Their names.
    closing = Signal(object)  # The event, which a receiver may ignore.

    def __init__(self) -> None:
        super().__init__()
        self.welcome, self.banner, self._is_painted = Welcome(), Notice(dismissible=True), False
        self.target = Picker("Column to predict", "The column whose values you want to predict.", letters=22)
        self.target.setPlaceholderText("Choose…")
        self.run_button = explained(QPushButton("Run"), "Run", "Test the candidates (Ctrl+R).")
        self.run_button.setStyleSheet(_RUN_STYLE)
        tip = "Forecast this column's next periods: choose the date and how far ahead."
        self.forecast_button = explained(QPushButton("Forecast…"), "Forecast", tip)
        self.forecast_button.hide()
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setStyleSheet(_TABS_STYLE)
        for tab, name in zip((self.welcome, QWidget(), QWidget(), QWidget()), TAB_NAMES):
            self.tabs.addTab(tab, name)
        corner = row(self.forecast_button, captioned(self.target), self.run_button, spacing=12)
        corner.setContentsMargins(0, 2, 10, 3)
        self.tabs.setCornerWidget(panel(corner))
        layout = column(self.banner, self.tabs, spacing=0)
        layout.setStretch(1, 1)
        self.setCentralWidget(panel(layout))
        self.menus = [self.menuBar().addMenu(name) for name in ("&File", "&Edit", "&Study", "&View", "&Help")]
        # As tall as it will be with Cancel in it, so that nothing moves once the rest has loaded.
        self.statusBar().setMinimumHeight(QPushButton("Cancel").sizeHint().height() + 6)
        self.setTabOrder(self.tabs.tabBar(), self.target)
        self.setTabOrder(self.target, self.run_button)
        self.setAcceptDrops(True)
        self.setWindowTitle("Foldwise[*]")
        self.resize(self.screen().availableSize().boundedTo(QSize(1280, 800)))

    def install_tab(self, position: int, tab: QWidget) -> None:
        if self.tabs.count() == len(TAB_NAMES):  # Otherwise this tab has taken the welcome page out, into itself.
            self.tabs.removeTab(position)
        self.tabs.insertTab(position, tab, TAB_NAMES[position])
        self.tabs.setCurrentIndex(0)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._is_painted:
            self._is_painted = True
            self.first_painted.emit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.files_dropped.emit([url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closing.emit(event)
