"""Help, About: the version, the notice that Qt's licence asks for, and the way to all the others."""

import sys
from pathlib import Path

from PySide6.QtCore import QUrl, qVersion
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QMessageBox, QWidget

from engine import __version__
from engine.system.log import log_path
from gui.widgets.dialogs import message_box
from resources import FOLDER, LICENCES


def licences_file() -> Path:
    """A build has it beside the program, or on macOS beside the bundle. From source there are only Qt's notices."""
    beside = Path(sys.executable).parents[:4] if getattr(sys, "frozen", False) else ()
    return next(
        (folder / LICENCES for folder in beside if (folder / LICENCES).is_file()), FOLDER / "frozen" / "notices"
    )


def show_about(parent: QWidget) -> None:
    text = f"Foldwise {__version__} tells you how far a prediction can be trusted."
    text += f"\n\nIt uses Qt {qVersion()} and PySide6, © The Qt Company Ltd. and others, under the GNU Lesser General "
    text += "Public License, version 3. The licences say how to get their source."
    box = message_box(parent, f"{text}\n\nFaults are logged in {log_path()}.", QMessageBox.Icon.Information)
    licences = box.addButton("Licences", QMessageBox.ButtonRole.ActionRole)
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Ok))
    box.exec()
    if box.clickedButton() is licences:
        QDesktopServices.openUrl(QUrl.fromLocalFile(licences_file()))
