"""Driving the real window, with its real worker, as a user would."""

import sys
import time

from PySide6.QtCore import QEvent, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit, QPushButton, QToolButton

from gui.frame import Frame
from gui.window import MainWindow

LEFT = Qt.MouseButton.LeftButton


class Driver:
    def __init__(self, size=None):
        self.frame = Frame()
        if size:
            self.frame.resize(*size)
        self.frame.show()
        self.window = MainWindow(self.frame)
        self.session = self.window.session

    def close(self):
        self.session.close()
        self.frame.hide()
        self.frame.deleteLater()

    def wait(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, f"Still waiting. {self.window.banner.text()}"
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            time.sleep(0.002)

    def settle(self):
        def is_still():
            canvas = sys.modules.get("gui.widgets.canvas")
            return (
                not self.session.worker.is_doing()
                and not self.session.spare.is_doing()
                and not (canvas and canvas.is_drawing())
            )

        for _ in range(3):  # A reply lays widgets out, which asks for drawing in turn.
            QApplication.processEvents()
            self.wait(is_still)

    def button(self, text, within=None):
        (found,) = [
            one for one in (within or self.frame).findChildren(QPushButton) if one.text() == text and one.isVisible()
        ]
        return found

    def click(self, text, within=None):
        QTest.mouseClick(self.button(text, within), LEFT)

    def pick(self, picker, label):
        position = picker.findText(label)
        assert position >= 0, label
        picker.setCurrentIndex(position)
        picker.activated.emit(position)

    def open(self, path, target=None):
        self.window.files.open(path)
        self.settle()
        if target:
            self.pick(self.window.target, target)
            self.settle()

    def run(self, **changes):
        self.session.change(**changes)
        self.click("Run")
        self.settle()

    def previewed(self, dialog):
        self.wait(lambda: not dialog.is_waiting)

    def through(self, text, *answers):
        """Press this button, and answer the dialogs that follow. One that is left open by a failure is closed."""
        failures, left = [], list(answers)

        def guarded(dialog):
            try:
                left.pop(0)(dialog)
            except BaseException as failure:
                failures.append(failure)
                dialog.reject()

        self.answering(*[guarded] * len(answers))
        self.click(text)
        self.wait(lambda: failures or not (left or QApplication.activeModalWidget()))
        self.settle()
        if failures:
            raise failures[0]

    def show_page(self, label):
        pages = self.window.results.pages
        (item,) = pages.findItems(label, Qt.MatchFlag.MatchExactly)
        pages.scrollToItem(item)
        QTest.mouseClick(pages.viewport(), LEFT, pos=pages.visualItemRect(item).center())

    def unfold(self, title):
        (fold,) = [one for one in self.frame.findChildren(QToolButton) if one.text() == title and one.isVisible()]
        QTest.mouseClick(fold, LEFT)

    def texts(self, widget):
        return " ".join(label.text() for label in widget.findChildren(QLabel) if label.isVisibleTo(widget))

    def answering(self, *answers):
        """Give each of the next modal dialogs, in turn, to one of these functions."""
        pending, timer = list(answers), QTimer(self.window, interval=10)

        def answer():
            if dialog := QApplication.activeModalWidget():
                act = pending.pop(0)
                if not pending:
                    timer.stop()
                act(dialog)

        timer.timeout.connect(answer)
        timer.start()


def choosing(path):
    def choose(dialog):
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    return choose


def accepting(dialog):
    dialog.accept()


def pressing(standard_button):
    return lambda box: box.button(standard_button).click()


def point_on(canvas, x, y):
    across, up = canvas.figure.axes[0].transData.transform((x, y)) / canvas.device_pixel_ratio
    return QPoint(round(across), round(canvas.height() - up))
