import os
from functools import partial

import pytest
from PySide6.QtCore import Qt

from gui.look import apply_look
from gui.worker import client
from tests.gui import forking
from tests.gui.driver import Driver


@pytest.fixture(scope="session")
def application(qapp):
    qapp.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    apply_look(qapp)
    return qapp


@pytest.fixture
def worker_modules():
    """Those that a test wants imported in its workers."""
    return []


@pytest.fixture
def start(qtbot, application, request, monkeypatch, worker_modules):
    """A test that is marked slow gets a worker that starts just as a user's does."""
    drivers = []
    if not request.node.get_closest_marker("slow"):
        monkeypatch.setattr(client, "SPAWN", forking.context() if forking.CAN_FORK else client.SPAWN)
        monkeypatch.setattr(client, "serve", partial(forking.serve, dict(os.environ), worker_modules))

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
