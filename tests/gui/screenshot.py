"""Draws the README's picture from the real window: python resources/tasks.py screenshot"""

import os
import tempfile
from pathlib import Path

from PySide6.QtWidgets import QApplication

from gui.platform_check import has_display
from tests.gui.driver import Driver

PICTURE = Path(__file__).parent.parent.parent / "docs" / "screenshot.png"


def main():
    if not has_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application = QApplication([])
    application.setStyle("Fusion")
    with tempfile.TemporaryDirectory() as home:
        os.environ["FOLDWISE_HOME"] = home
        user = Driver((1200, 720))
        user.window.begin(sample="houses")
        user.settle()
        user.run()
        user.settle()
        assert user.frame.grab().save(str(PICTURE))
        user.close()


if __name__ == "__main__":
    main()
