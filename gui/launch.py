"""Opening the window, or saying why it cannot open."""

import sys
from collections.abc import Sequence
from pathlib import Path

from engine.commands import run_sample
from engine.commands.parser import COMMANDS, window_parser
from engine.errors import UserError
from engine.log import record_fault
from engine.wording import listed
from gui.platform_check import has_display, missing_libraries_message


def launch(arguments: Sequence[str]) -> int:
    flags = window_parser().parse_args(arguments)
    if not has_display():
        if flags.sample:
            return run_sample(flags.sample)
        raise UserError("There is no display to open the window on.", f"These commands need none: {listed(COMMANDS)}.")
    if message := missing_libraries_message():
        raise UserError(message)
    return _run_window(flags.file, flags.sample)


def _run_window(file: Path | None, sample: str | None) -> int:
    import signal

    from PySide6.QtCore import QTimer
    from PySide6.QtGui import QIcon
    from PySide6.QtWidgets import QApplication

    from gui.window import MainWindow
    from resources import FOLDER

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would swallow Ctrl-C; unsaved work is recovered next time.
    application = QApplication(sys.argv[:1])
    application.setApplicationName("Foldwise")
    application.setDesktopFileName("foldwise")
    application.setStyle("Fusion")  # The one style that follows light and dark on every system.
    application.setWindowIcon(QIcon(str(FOLDER / "icons" / "foldwise.png")))
    window = MainWindow()
    sys.excepthook = lambda _, error, __: window.banner.warn(record_fault(error))
    application.aboutToQuit.connect(window.session.close)
    window.show()
    QTimer.singleShot(30, lambda: window.begin(file, sample))  # After the first paint.
    return application.exec()
