"""How the window meets the system: its screen, its folders and its double-clicks."""

from pathlib import Path
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QSize
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QMessageBox

from engine.pages.blocks import Axis, Chart, Series
from gui import about
from gui.frame import Frame
from gui.open_requests import OpenRequests
from gui.settings import Settings
from gui.widgets import canvas, dialogs
from resources import LICENCES


# The room above the taskbar: 1366 by 768, 1080p at 150%, 1080p at 125%, and 1080p.
@pytest.mark.parametrize(
    ("room", "is_maximised"), [((1366, 728), True), ((1280, 672), True), ((1536, 816), True), ((1920, 1032), False)]
)
def test_the_window_and_its_title_bar_fit_the_screen(qtbot, application, monkeypatch, room, is_maximised):
    screen = type("Screen", (), {"availableSize": lambda _: QSize(*room)})()
    monkeypatch.setattr(Frame, "screen", lambda _: screen)
    qtbot.addWidget(frame := Frame())
    assert frame.height() + 31 <= room[1] and frame.width() <= room[0]
    frame.show_on_screen()
    assert frame.isMaximized() == is_maximised


def test_a_double_click_on_macos_is_kept_until_the_window_is_ready(application):
    requests, opened = OpenRequests(application), []
    application.sendEvent(application, QFileOpenEvent("early.foldwise"))
    assert requests.deliver_to(opened.append) == Path("early.foldwise")
    application.sendEvent(application, QFileOpenEvent("later.foldwise"))
    application.removeEventFilter(requests)
    assert opened == [Path("later.foldwise")]


def test_a_chart_is_saved_beside_the_last_file_and_not_in_the_programs_folder(
    qtbot, application, monkeypatch, tmp_path
):
    Settings().with_recent(tmp_path / "t.csv").save()
    monkeypatch.setattr(canvas, "ask_where_to_save", lambda _parent, _title, suggestion, _formats: suggestion)
    qtbot.addWidget(chart := canvas.ChartCanvas(Chart("Line", Axis(), Axis(), [Series("line", [0, 1], [0, 1])])))
    chart.actions()[1].trigger()
    assert (tmp_path / "chart.png").exists()


@pytest.mark.parametrize(
    ("given", "existing", "answer", "expected"),
    [
        ("a.csv.xlsx", None, None, "a.csv"),
        ("a.2024.xlsx", None, None, "a.2024.xlsx"),
        ("a.csv.xlsx", "a.csv.xlsx", None, "a.csv.xlsx"),
        ("a.csv.xlsx", "a.csv", "Yes", "a.csv"),
        ("a.csv.xlsx", "a.csv", "No", None),
    ],
)
def test_a_typed_format_outranks_the_one_that_windows_adds(
    application, monkeypatch, tmp_path, given, existing, answer, expected
):
    if existing:
        (tmp_path / existing).touch()
    monkeypatch.setattr(dialogs, "_chosen", lambda _: [tmp_path / given])
    monkeypatch.setattr(QMessageBox, "exec", lambda _: QMessageBox.StandardButton[answer])
    chosen = dialogs.ask_where_to_save(None, "Save", tmp_path / "a.xlsx", {".xlsx": "Excel", ".csv": "CSV"})
    assert chosen == (expected and tmp_path / expected)


def test_about_names_qt_and_opens_the_licences_beside_the_program(user, tmp_path, monkeypatch):
    (licences := tmp_path / LICENCES).touch()
    opened, texts = [], []
    monkeypatch.setattr(about, "sys", SimpleNamespace(frozen=True, executable=str(tmp_path / "foldwise")))
    monkeypatch.setattr(about, "QDesktopServices", SimpleNamespace(openUrl=opened.append))
    user.answering(lambda box: (texts.append(box.text()), user.click("Licences", box)))
    about.show_about(user.frame)
    assert "Lesser General Public" in texts[0] and [Path(url.toLocalFile()) for url in opened] == [licences]
