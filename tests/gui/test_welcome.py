import pytest
from PySide6.QtWidgets import QPushButton

from gui.frame import Frame
from gui.settings import Settings
from gui.window import MainWindow


@pytest.mark.slow
@pytest.mark.parametrize("recent", [(), ("houses.xlsx", "sales.csv")])
def test_no_button_moves_while_the_window_loads(qtbot, qapp, tmp_path, recent):
    """A click made during loading is delivered afterwards, to whatever is then in that place."""
    qapp.setStyle("Fusion")
    Settings(recent_files=tuple(str(tmp_path / name) for name in recent)).save()
    frame = Frame()
    frame.resize(1280, 720)
    with qtbot.waitSignal(frame.first_painted):
        frame.show()
    buttons = frame.welcome.findChildren(QPushButton)

    def places():
        return [one.mapTo(frame, one.rect().center()).toTuple() for one in buttons]

    at_first = places()
    window = MainWindow(frame)
    try:
        window.begin()
        once_filled = places()
        qtbot.wait(50)
        assert at_first and at_first == once_filled == places()
        offered = [one.text() for one in frame.welcome.findChildren(QPushButton) if one.isVisible()]
        assert tuple(offered[len(buttons) :]) == recent
        frame.resize(960, 490)  # What a 1920 x 1080 screen leaves at 200%.
        qtbot.wait(50)
        assert frame.height() == 490
    finally:
        window.session.close()
        frame.hide()
        frame.deleteLater()
