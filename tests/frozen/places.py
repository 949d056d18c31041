"""Prints where the window's controls are on this display, for a test that has only the mouse."""

import json
import sys
from pathlib import Path

from PySide6.QtWidgets import QApplication

from engine.study.choices import Choice
from gui.look import apply_look
from tests.gui.driver import Driver


def main():
    application = QApplication([])
    apply_look(application)
    user, places = Driver(), {}
    window = user.window
    user.frame.show_on_screen()
    window.begin()

    def note(name, widget):
        application.processEvents()
        places[name] = (widget.mapTo(user.frame, widget.rect().center()) * widget.devicePixelRatio()).toTuple()

    user.settle()
    note("Open a file…", user.button("Open a file…"))
    user.open(Path(sys.argv[1]), "y")
    note("target", window.target)
    note("Run", window.run_button)
    user.session.change(models=(Choice("ridge"),))
    user.click("Run")
    note("Cancel", window.status.cancel)
    user.settle()
    for text in ("Report…", "Encoded data…", "Held-out predictions…", "Python script…", "Predict a new file…"):
        note(text, user.button(text))
    window.session.close()
    print(json.dumps(places))


if __name__ == "__main__":
    main()
