"""The main window: three tabs, the column to predict and Run, the menus and the status bar."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer, QUrl
from PySide6.QtGui import QAction, QCloseEvent, QDesktopServices, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox, QTabWidget, QWidget

from engine import __version__
from engine.errors import UserError
from engine.log import log_path
from gui.data.tab import DataTab
from gui.files import Files
from gui.method.tab import MethodTab
from gui.results.tab import ResultsTab
from gui.session import Session
from gui.status import StatusBar
from gui.widgets.basics import button, captioned, column, panel, row
from gui.widgets.dialogs import message_box
from gui.widgets.notice import Notice
from gui.widgets.picker import Picker
from resources.samples_index import SAMPLES

_Key = QKeySequence.StandardKey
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


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.session = session = Session(self)
        self.files, self.banner, self.status = Files(self, session), Notice(dismissible=True), StatusBar(session.worker)
        self.data, self.method, self.results = DataTab(session), MethodTab(session), ResultsTab(session)
        self.target = Picker(
            "Column to predict",
            "The column whose values you want to predict.",
            lambda name: session.assign(name, "predict"),
            22,
        )
        self.target.setPlaceholderText("Choose…")
        self.run_button = button("Run", "Test the candidates (Ctrl+R).", self._run)
        self.run_button.setStyleSheet(_RUN_STYLE)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setStyleSheet(_TABS_STYLE)
        for tab, name in ((self.data, "Data"), (self.method, "Method"), (self.results, "Results")):
            self.tabs.addTab(tab, name)
        corner = row(captioned(self.target), self.run_button, spacing=12)
        corner.setContentsMargins(0, 2, 10, 3)
        self.tabs.setCornerWidget(panel(corner))
        layout = column(self.banner, self.tabs, spacing=0)
        layout.setStretch(1, 1)
        self.setCentralWidget(panel(layout))
        self.setStatusBar(self.status)
        self.setTabOrder(self.tabs.tabBar(), self.target)
        self.setTabOrder(self.target, self.run_button)
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize().boundedTo(QSize(1280, 800)))
        self._may_close = False
        self._build_menus()
        self._connect()
        self._show_state()

    def begin(self, file: Path | None = None, sample: str | None = None) -> None:
        """What can wait until the window is showing."""
        self.session.worker.start()
        self.files.load_settings()
        if self.files.offer_recovery():
            return
        if file:
            self.files.open(file)
        elif sample:
            self.files.open_sample(sample)

    def _connect(self) -> None:
        session, welcome = self.session, self.data.welcome
        session.study_changed.connect(self._show_state)
        session.worker.activity.connect(self._show_state)
        session.data_changed.connect(self._show_unread)
        session.runs_changed.connect(self._show_newest)
        session.failed.connect(self._show_failure)
        session.noted.connect(self._show_note)
        self.files.recent_changed.connect(self._show_recent)
        welcome.open_asked.connect(self.files.ask_and_open)
        welcome.paste_asked.connect(self.files.paste)
        welcome.file_chosen.connect(self.files.open)
        welcome.sample_chosen.connect(self.files.open_sample)

    def _build_menus(self) -> None:
        def add(menu: QMenu, text: str, act: Callable[[], object], *keys: _Key | str) -> QAction:
            action = menu.addAction(text)
            action.setShortcuts([QKeySequence(key) for key in keys])
            action.triggered.connect(lambda: act())
            return action

        file, edit, study, view, about = map(self.menuBar().addMenu, ("&File", "&Edit", "&Study", "&View", "&Help"))
        add(file, "&Open…", self.files.ask_and_open, _Key.Open)
        self._recent, samples = file.addMenu("Open &recent"), file.addMenu("Open a sa&mple")
        for name, sample in SAMPLES.items():
            add(samples, sample.title, partial(self.files.open_sample, name))
        file.addSeparator()
        self._needing_data = [
            add(file, "&Save project", self.files.save, _Key.Save),
            add(file, "Save project &as…", partial(self.files.save, ask=True), "Ctrl+Shift+S"),
        ]
        file.addSeparator()
        add(file, "&Quit", self.close, "Ctrl+Q")
        self._undo = add(edit, "&Undo", self.session.undo, _Key.Undo)
        add(edit, "&Paste cells as a table", self.files.paste, _Key.Paste)
        self._run_action = add(study, "&Run", self._run, "Ctrl+R", "F5")
        self._cancel = add(study, "&Cancel", self.session.worker.cancel, "Esc")
        self._needing_data.append(add(study, "Use &new data with this study…", self.files.swap_data))
        for position in range(self.tabs.count()):
            add(
                view,
                f"&{self.tabs.tabText(position)}",
                partial(self.tabs.setCurrentIndex, position),
                f"Ctrl+{position + 1}",
            )
        add(about, "&Guide", self.open_guide, "F1")
        add(about, "&About Foldwise", self._about)

    def _show_state(self) -> None:
        session = self.session
        data, workspace = session.data, session.workspace
        self.target.offer(data.rows.table.names if data else (), workspace.study.target)
        self.target.setEnabled(bool(data))
        for action in self._needing_data:
            action.setEnabled(bool(data))
        self.run_button.setEnabled(bool(data) and not session.is_running)
        self._run_action.setEnabled(self.run_button.isEnabled())
        self._undo.setEnabled(session.can_undo)
        self._cancel.setEnabled(not self.status.cancel.isHidden())
        name = Path(workspace.project).name if workspace.project else data.rows.table.source.name if data else ""
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – Foldwise" if name else "Foldwise[*]")
        self.setWindowModified(session.has_unsaved_work)

    def _run(self) -> None:
        self.banner.hide()
        if not self.session.workspace.study.target:
            self.banner.say("Choose the column to predict first.")
            self.target.setFocus()
        elif self.session.problem:
            self._show_failure(self.session.problem)
        else:
            self.session.run()
            if self.session.is_running:
                self.tabs.setCurrentWidget(self.results)

    def _show_unread(self) -> None:
        if self.session.unread:
            self.tabs.setCurrentWidget(self.data)

    def _show_newest(self) -> None:
        """A new run, a new file or a project has arrived."""
        if self.session.data and not self.session.answers:
            self.banner.hide()
        self.tabs.setCurrentWidget(self.results if self.session.answers else self.data)

    def _show_failure(self, error: UserError) -> None:
        self.banner.warn(error)
        if self.session.problem and str(error) == str(self.session.problem):
            self.tabs.setCurrentWidget(self.method)

    def _show_note(self, text: str, written: Path | None) -> None:
        # The folder and not the file for a script, which the system might run.
        shown = written.parent if written and written.suffix.lower() == ".py" else written
        opening = ("Open", "Open what was saved.", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(str(shown))))
        self.banner.say(text, "news", *[opening] * bool(written))

    def _show_recent(self, files: Sequence[str]) -> None:
        self.data.welcome.show_recent(files)
        self._recent.clear()
        self._recent.setEnabled(bool(files))
        for path in map(Path, files):
            self._recent.addAction(path.name.replace("&", "&&")).triggered.connect(
                lambda _=False, path=path: self.files.open(path)
            )

    def open_guide(self) -> QWidget:
        from gui.help import Guide

        guide = Guide(self)
        guide.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        guide.show()
        return guide

    def _about(self) -> None:
        text = (
            f"Foldwise {__version__} tells you how far a prediction can be "
            f"trusted.\n\nFaults are logged in {log_path()}."
        )
        message_box(self, text, QMessageBox.Icon.Information).exec()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
        QTimer.singleShot(0, self, lambda: self.files.open(path))  # A question asked now would freeze the file manager.

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._may_close or not self.session.has_unsaved_work:
            self.session.close()
            return
        event.ignore()
        self.files.after_saving_work(self._close_for_good)

    def _close_for_good(self) -> None:
        self._may_close = True
        QTimer.singleShot(0, self, self.close)
