"""Comparing encodings by mouse, and seeing and saving them."""

import csv
import io

import pandas as pd
import pypdf
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QTableView

from engine.study.choices import Choice
from tests.gui.driver import LEFT, choosing
from tests.gui.test_main_job import cells, choose_in_cell, tick
from tests.support import DATA, SAMPLES, write_csv


def from_menu(user, text, *labels, within=None):
    menu = user.button(text, within).menu()
    menu.aboutToShow.emit()
    for label in labels:
        action = next(action for action in menu.actions() if action.text() == label)
        menu = action.menu()
    action.trigger()


@pytest.mark.slow
def test_three_encodings_under_three_schemes_take_ten_actions_and_one_run(user, tmp_path):
    window = user.window
    user.open(SAMPLES / "sacramento.csv")
    user.pick(window.target, "price")
    user.settle()
    window.tabs.setCurrentWidget(window.method)
    tick(user, "Automatic", window.method.models)
    user.pick(window.method.encoders.lines[0].picker, "One-hot")
    from_menu(user, "Compare with", "Leave-one-out")
    from_menu(user, "Compare with", "Leave-one-out with noise")
    user.run()
    user.show_page("Schemes side by side")
    user.settle()
    QApplication.clipboard().clear()
    user.click("Copy")
    user.wait(QApplication.clipboard().text)

    header, *rows = csv.reader(io.StringIO(QApplication.clipboard().text()), delimiter="\t")
    assert header == ["Candidate", "K-fold (yours)", "Holdout", "Leave-one-out test"] and len(user.session.answers) == 1
    names = ["one-hot encoding", "leave-one-out encoding", "leave-one-out encoding (noise 0.05)"]
    assert [row[0] for row in rows[:6:2]] == [f"Ridge with {name}" for name in names]
    shown = cells(window.results.page.findChild(QTableView))
    assert [f"{round(float(cell), -2):,.0f}" for cell in rows[0][1:]] == shown[0][1:] != rows[0][1:]

    for text in ("Leave-one-out test", "In the report"):
        tick(user, text, window.results.controls)
    user.show_page("Predictions")
    user.pick(window.results.controls.candidate, f"Ridge with {names[2]}")
    for name, about in (("usual.pdf", None), ("chosen.pdf", f"Ridge with {names[1]}")):

        def compose(dialog, about=about):
            if about:
                user.pick(dialog.candidate, about)
            dialog.accept()

        user.through("Report…", compose, choosing(tmp_path / name))
    usual, chosen = (
        [" ".join(page.extract_text().split()) for page in pypdf.PdfReader(tmp_path / name).pages]
        for name in ("usual.pdf", "chosen.pdf")
    )
    assert f"off by {shown[0][1]}" in usual[0] and "author chose" not in usual[0]
    assert f'about "Ridge with {names[1]}"' in chosen[0] and f"off by {shown[2][1]}" in chosen[0]
    assert f"{shown[0][1]} {shown[0][2]} 95% interval" in " ".join(usual)


def test_a_column_gets_its_own_encoder_on_either_tab_and_loses_it_with_its_kind(user):
    window = user.window
    user.open(SAMPLES / "sacramento.csv", "price")
    choose_in_cell(user, 1, 3, "leave-one-out")
    window.tabs.setCurrentWidget(window.method)
    from_menu(user, "For one column", "type", "One-hot")
    window.method.encoders.lines[0].settings["loo"].boxes["smoothing"].setValue(5)
    user.settle()
    own = {"zip": Choice("loo", (("smoothing", 5),)), "type": Choice("onehot")}
    assert dict(user.session.preview.study.column_encoders) == own
    window.tabs.setCurrentWidget(window.data)
    assert [row[3] for row in cells(window.data.columns.view)[:3]] == ["tailored ▾", "leave-one-out ▾", ""]
    choose_in_cell(user, 1, 1, "text")
    assert list(dict(user.session.study.column_encoders)) == ["type"] and not user.session.problem


def test_one_model_is_tested_twice_and_the_names_show_the_difference(user):
    user.open(DATA / "rents.csv", "rent")
    user.window.tabs.setCurrentWidget(user.window.method)
    tick(user, "Automatic", user.window.method.models)
    user.unfold("More models, and their settings")
    user.click("Add with other settings")
    user.run()
    assert {name for name, _ in user.session.answers[0].models} == {"Ridge", "Ridge (penalty 0.01)"}


def test_the_encoding_is_seen_before_any_run_and_what_is_saved_is_what_was_seen(user, tmp_path):
    user.open(DATA / "rents.csv", "rent")
    user.window.tabs.setCurrentWidget(user.window.method)
    seen = {}

    def look(dialog):
        user.pick(dialog.encoders.lines[0].picker, "Leave-one-out")
        user.settle()
        assert "(3,653 − 610) ÷ (5 − 1) = 760.75" in user.texts(dialog.arithmetic)
        assert [cell for cell in cells(dialog.levels) if cell[0] == "mill"] == [["mill", "5", "730.6", "730.6"]]
        dialog.encoders.lines[0].settings["loo"].boxes["sigma"].setValue(0.1)
        user.settle()
        QTest.mouseClick(
            dialog.rows.viewport(), LEFT, pos=dialog.rows.visualRect(dialog.rows.model().index(2, 3)).center()
        )
        user.settle()
        assert user.texts(dialog.arithmetic).startswith("Row 4 ") and "noise 0.1" in dialog.contents.text()
        seen["codes"] = [float(row[3]) for row in cells(dialog.rows)]
        dialog.accept()

    user.through("See the encoding…", look, choosing(tmp_path / "e.csv"))
    assert pd.read_csv(tmp_path / "e.csv").district_loo.tolist() == pytest.approx(seen["codes"])
    assert user.session.study.encoders == (Choice("auto"),)


def test_a_new_file_is_previewed_with_the_codes_of_this_table(user, tmp_path):
    user.open(DATA / "rents.csv", "rent")
    user.run(models=(Choice("ridge"),), encoders=(Choice("loo"),))
    new = write_csv(tmp_path / "new.csv", {"area": [50, 60], "district": ["mill", "moon"]})

    def look(dialog):
        user.answering(choosing(new))
        user.pick(dialog.source, "A new file, with the same codes…")
        user.wait(lambda: dialog.asked.new)
        user.settle()
        assert cells(dialog.rows)[0] == ["50", "mill", "730.6"]
        user.answering(choosing(tmp_path / "e.csv"))
        dialog.accept()

    user.through("Encoded data…", look)
    assert pd.read_csv(tmp_path / "e.csv").district_loo[0] == pytest.approx(730.6)
