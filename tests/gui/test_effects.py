"""Whether it worked, by mouse."""

import pandas as pd
from PySide6.QtTest import QTest

from engine.study.choices import Choice
from engine.tables.options import NewFile
from gui.widgets.tick_list import TickList
from tests.effects import LAUNCH, ROWS, campaign, shops
from tests.gui.driver import choosing
from tests.support import write_csv


def fits_a_small_screen(user):
    return user.frame.minimumSizeHint().width() <= 960 and user.frame.minimumSizeHint().height() <= 490


def test_what_drives_it_leads_to_the_effect_which_asks_about_its_inputs(user, tmp_path):
    user.open(write_csv(tmp_path / "t.csv", campaign(effect=lambda rows: 2 + 2 * rows.z)), "y")
    user.run(models=(Choice("ridge"),))
    user.show_page("What drives it")
    user.settle()
    assert "This shows what goes with y" in user.texts(user.window.results)
    user.click("Did it work: some rows got it…")
    user.settle()
    form = user.window.method.forms[ROWS]
    assert "which rows got it" in user.texts(form)
    user.pick(form.controls["treatment"], "called")
    user.settle()
    form.controls["cost"].setValue(2)
    user.settle()
    assert form.controls["treated"].value == ("1",) and user.session.study.input_columns == ["x", "z", "kind"]
    user.run()
    assert "Were they all settled before the treatment?" in user.texts(user.window.results) and fits_a_small_screen(
        user
    )
    user.click("Yes")
    user.settle()
    assert "confirmed as settled" in user.texts(user.window.results)
    assert not user.session.workspace.presentation.confirms(user.session.answers[0].run.study, ["x"])
    for label, words in (
        ("Who gains most", "beat chance"),
        ("The groups", "both sides"),
        ("Details", "doubly"),
        ("Runs", "Run 1"),
    ):
        user.show_page(label)
        user.settle()
        assert words in user.texts(user.window.results) and not user.window.banner.isVisible()
    user.through("Each row's gain…", choosing(tmp_path / "gains.csv"))
    assert set(pd.read_csv(tmp_path / "gains.csv").worth_treating) == {"yes", "no"}
    assert not user.session.answers[-1].models


def test_a_column_that_seemed_to_come_afterwards_is_no_doubt_once_the_user_says_that_it_did(user, tmp_path):
    frame = campaign(lean=0).rename(columns={"called": "treated"}).eval("minutes = treated * (5 + z)")
    user.open(write_csv(tmp_path / "t.csv", frame), "y")
    user.click("Did it work…")
    user.settle()
    user.window.method.forms[ROWS].controls["randomised"].click()
    user.settle()
    user.run()
    user.click("It came afterwards")
    user.settle()
    assert len(user.session.answers) == 2 and "Only treated rows vary" not in user.texts(user.window.results.answer)
    user.show_page("Runs")
    user.settle()
    assert "Run 1 beside Run 2" in user.texts(user.window.results) and not user.window.banner.isVisible()


def test_a_launch_in_several_shops(user, tmp_path):
    user.open(write_csv(tmp_path / "t.csv", shops(6, effect=30)), "y")
    user.window.tabs.setCurrentWidget(user.window.method)
    user.window.method.question.answers[LAUNCH].click()
    user.settle()
    form = user.window.method.forms[LAUNCH]
    assert "It runs from Jan 2020 to Dec 2023" in user.texts(form)
    QTest.keyClicks(form.controls["since"], "Jul 2023\r")
    user.settle()

    def tick(dialog):
        dialog.findChild(TickList).tick_only(["s0", "s1"])
        dialog.accept()

    user.answering(tick)
    user.pick(form.controls["treated"], "Several…")
    user.settle()
    user.run()
    assert 'y in "s0" and "s1" ran' in user.texts(user.window.results) and fits_a_small_screen(user)
    user.show_page("Placebo tests")
    user.settle()
    assert "none found a gap as large" in user.texts(user.window.results)


def test_the_rows_left_untouched_on_the_screen_are_those_that_are_saved(user, tmp_path):
    frame = campaign(2_000)
    user.open(write_csv(tmp_path / "t.csv", frame[["x", "z", "called"]][:1_000]), "called")
    user.run(models=(Choice("logistic"),))
    predict = user.window.predict
    user.window.tabs.setCurrentWidget(predict)
    predict.work.choose(0, "1", lambda: predict.work.score(NewFile(write_csv(tmp_path / "new.csv", frame[1_000:]))))
    user.wait(lambda: predict.work.scored)
    user.settle()
    predict.file.holds_back.click()
    user.settle()
    shown = predict.work.scored.rows.table
    assert "untouched, at random" in user.texts(predict.file) and fits_a_small_screen(user)
    user.through("Save the scored rows…", choosing(tmp_path / "scored.csv"))
    saved = pd.read_csv(tmp_path / "scored.csv")
    on_screen = shown.column("rank").values[shown.column("action").values == 0]
    assert len(on_screen) > 30 and sorted(on_screen) == sorted(saved["rank"][saved.action == "leave untouched"])
    predict.work.score(NewFile(tmp_path / "scored.csv"))
    user.settle()
    assert "is not clear" in user.texts(predict.watch)
