"""Saying by mouse what will be predicted and what is known only afterwards, and comparing two candidates."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from engine.study.choices import Choice, Scheme
from engine.study.steps import Filter, Step
from tests.gui.driver import LEFT
from tests.support import DATA, SAMPLES, write_csv

RIDGE = (Choice("ridge"),)


def answer(user, key):
    user.window.tabs.setCurrentWidget(user.window.method)
    button = user.window.method.question.answers[key]
    QTest.mouseClick(button, LEFT, pos=QPoint(6, button.height() // 2))
    user.settle()


def marked(user):
    return [key for key, button in user.window.method.question.answers.items() if button.isChecked()]


def said(user):
    return user.texts(user.window.results.answer)


def test_the_question_stays_open_until_it_is_answered(user):
    user.open(DATA / "chicks.csv", "weight")
    question = user.window.method.question
    assert marked(user) == [] and 'Each "Chick" has several rows' in user.texts(question)
    user.run(models=RIDGE)
    assert "holds only for ones already seen" in said(user)

    answer(user, "group")
    assert marked(user) == ["group"] and user.session.study.scheme.group == "Chick"
    assert user.session.study.input_columns == ["Time", "Diet"]
    user.run()
    assert 'For rows of a new "Chick"' in said(user)

    answer(user, "alike")
    assert marked(user) == ["alike"] and "several rows" not in user.texts(question)
    assert "Chick" in user.session.study.input_columns
    user.run()
    assert 'of a "Chick" already seen' in said(user) and "holds only" not in said(user)


def test_later_dates_keep_the_date_as_an_input(user, tmp_path):
    random = np.random.default_rng(0)
    days = np.datetime64("2024-01-01") + random.integers(400, size=200)
    user.open(write_csv(tmp_path / "t.csv", {"date": days, "x": random.random(200), "y": random.random(200)}), "y")
    assert marked(user) == ["alike"]
    answer(user, "time")
    assert (user.session.study.scheme.time, user.session.study.input_columns) == ("date", ["date", "x"])
    user.run(models=RIDGE)
    assert "In past tests on later dates" in said(user)


def test_a_column_is_left_out_as_known_only_afterwards(user):
    def tick_the_first(dialog):
        dialog.list.item(0).setCheckState(Qt.CheckState.Checked)
        dialog.accept()

    user.open(DATA / "chicks.csv", "weight")
    user.window.tabs.setCurrentWidget(user.window.method)
    user.answering(tick_the_first)
    user.click("Known only afterwards…")
    user.settle()
    assert (user.session.study.afterwards, user.session.study.input_columns) == (("Time",), ["Chick", "Diet"])


@pytest.mark.slow
def test_a_filter_on_the_target_is_removed_from_its_warning(user):
    user.open(SAMPLES / "sacramento.csv", "price")
    user.session.change(steps=(Step(filter=Filter("price", "<", "300000")),))
    user.settle()
    user.run(models=RIDGE)
    assert "For the rows that were kept" in said(user)
    user.click("Remove that step")
    user.settle()
    assert user.session.study.steps == () and "For new rows like these" in said(user)


def test_any_two_candidates_are_compared(user):
    user.open(SAMPLES / "mtcars.csv", "mpg")
    user.run(models=(Choice("ridge"), Choice("linear"), Choice("knn")), scheme=Scheme("kfold", 4))
    user.show_page("Compare")
    controls = user.window.results.controls
    user.pick(controls.candidate, "Least squares")
    user.pick(controls.against, "Nearest neighbours")
    user.settle()
    assert "Between Least squares and Nearest neighbours, it is too uncertain to tell" in user.texts(
        user.window.results
    )
