import pandas as pd
import pytest

from engine.questions import QUESTIONS
from engine.study.choices import Choice
from tests.gui.driver import choosing
from tests.questions.toy import TOY
from tests.support import mixed_columns, write_csv


@pytest.fixture
def worker_modules(monkeypatch):
    monkeypatch.setitem(QUESTIONS._methods, TOY.name, TOY)
    return ["tests.questions.registration"]


def test_a_question_of_one_folder_has_its_form_its_pages_and_its_exports(user, tmp_path):
    window, columns = user.window, mixed_columns(120)
    user.open(write_csv(tmp_path / "t.csv", columns), "y")
    window.tabs.setCurrentWidget(window.method)
    window.method.question.answers["large"].click()
    user.settle()
    form = window.method.forms["large"]
    assert form.isVisible() and form.problem.text() == "Choose the size."
    user.pick(form.controls["size"], "t")
    form.controls["least"].setValue(18)
    user.run(models=(Choice("ridge"),))
    user.show_page("Set aside")
    user.settle()
    small = int((columns["t"] < 18).sum())
    assert user.texts(window.results.page) == f"{small} rows are small."
    user.through("The large rows…", choosing(tmp_path / "o.csv"))
    assert len(pd.read_csv(tmp_path / "o.csv")) == 120 - small
