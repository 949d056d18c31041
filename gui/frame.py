"""The window as it first appears. It needs almost nothing, so it shows while the rest is still loading."""

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QPaintEvent
from PySide6.QtWidgets import QMainWindow, QPushButton, QTabWidget, QWidget

from gui.data.welcome import Welcome
from gui.look import icon
from gui.widgets.basics import captioned, column, explained, panel, row
from gui.widgets.notice import Notice
from gui.widgets.picker import Picker

TAB_NAMES = ("Data", "Method", "Results", "Predict")
_USUAL_SIZE = QSize(1280, 800)
_BORDERS = QSize(16, 48)  # Enough for the title bar and the edges, which a size leaves out.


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
        self.run_button.setObjectName("run")
        self.tabs = QTabWidget()
        self.tabs.tabBar().setObjectName("main")
        for tab, name in zip((self.welcome, QWidget(), QWidget(), QWidget()), TAB_NAMES):
            self.tabs.addTab(tab, icon(name.lower()), name)
        self.beside_tabs = corner = row(captioned(self.target), self.run_button, spacing=12)
        corner.setContentsMargins(0, 0, 12, 5)
        self.tabs.setCornerWidget(panel(corner))
        layout = column(self.banner, self.tabs, spacing=0)
        layout.setStretch(1, 1)
        self.setCentralWidget(panel(layout))
        self.menus = [self.menuBar().addMenu(name) for name in ("&File", "&Edit", "&Study", "&View", "&Help")]
        # As tall as it will be with Cancel in it, so that nothing moves once the rest has loaded.
        self.statusBar().setMinimumHeight(QPushButton("Cancel").sizeHint().height() + 6)
        self.statusBar().setSizeGripEnabled(False)
        self.setTabOrder(self.tabs.tabBar(), self.target)
        self.setTabOrder(self.target, self.run_button)
        self.setAcceptDrops(True)
        self.setWindowTitle("Foldwise[*]")
        self.resize(self._room().boundedTo(_USUAL_SIZE))

    def _room(self) -> QSize:
        return self.screen().availableSize() - _BORDERS

    def show_on_screen(self) -> None:
        """Maximised on a small screen, where only the system knows just how much fits above the taskbar."""
        if self._room().boundedTo(_USUAL_SIZE) == _USUAL_SIZE:
            self.show()
        else:
            self.showMaximized()

    def install_tab(self, position: int, tab: QWidget) -> None:
        if self.tabs.count() == len(TAB_NAMES):  # Otherwise this tab has taken the welcome page out, into itself.
            self.tabs.removeTab(position)
        self.tabs.insertTab(position, tab, icon(TAB_NAMES[position].lower()), TAB_NAMES[position])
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
