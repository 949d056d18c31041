import pytest
from PySide6.QtCore import Qt

from gui.window import MainWindow
from tests.gui.driver import Driver


@pytest.fixture
def start(qtbot, qapp):
    qapp.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    qapp.setStyle("Fusion")
    windows = []

    def open_window(before_beginning=lambda _: None):
        windows.append(window := MainWindow())
        window.resize(1280, 720)
        window.show()
        driver = Driver(window)
        before_beginning(driver)
        window.begin()
        return driver

    yield open_window
    for window in windows:
        window.session.close()
        window.hide()
        window.deleteLater()


@pytest.fixture
def user(start):
    return start()
