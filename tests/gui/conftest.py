import pytest
from PySide6.QtCore import Qt

from gui.look import apply_look
from tests.gui.driver import Driver


@pytest.fixture(scope="session")
def application(qapp):
    qapp.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    apply_look(qapp)
    return qapp


@pytest.fixture
def start(qtbot, application):
    drivers = []

    def open_window(before_beginning=lambda _: None):
        drivers.append(driver := Driver((1280, 720)))
        before_beginning(driver)
        driver.window.begin()
        return driver

    yield open_window
    for driver in drivers:
        driver.close()


@pytest.fixture
def user(start):
    return start()
