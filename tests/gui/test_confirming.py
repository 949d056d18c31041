"""The question that the data cannot answer, by mouse."""

import pytest
from PySide6.QtCore import Qt

from engine.study.choices import Choice, Scheme
from engine.tables.options import NewFile
from gui.widgets.notice import Verdict
from tests.findings.test_rests_on import CARDS
from tests.support import write_csv


@pytest.fixture
def cards(user, tmp_path):
    user.open(write_csv(tmp_path / "cards.csv", CARDS), "y")
    user.run(models=(Choice("logistic"),), scheme=Scheme("stratified", 3))
    return user


def verdict(user):
    (shown,) = [one for one in user.window.results.answer.findChildren(Verdict) if one.isVisible()]
    return shown.title.text()


@pytest.mark.slow
def test_yes_earns_the_verdict_without_a_new_run_and_the_project_keeps_it(cards, tmp_path):
    assert verdict(cards) == "Rely on it with care." and "Will you know them" in cards.texts(
        cards.window.results.answer
    )
    cards.click("Yes")
    cards.settle()
    assert verdict(cards) == "You can rely on these figures."
    assert len(cards.session.answers) == 1 and not cards.window.results.stale.text()
    cards.session.save(tmp_path / "p.foldwise")
    cards.settle()
    cards.click("Change my answer")
    cards.settle()
    assert verdict(cards) == "Rely on it with care."
    cards.session.open(NewFile(tmp_path / "p.foldwise"))
    cards.settle()
    cards.window.tabs.setCurrentWidget(cards.window.results)
    assert verdict(cards) == "You can rely on these figures."


@pytest.mark.slow
def test_no_leaves_them_out_and_runs_again_and_so_can_only_some(cards):
    def only_share(dialog):
        dialog.list.findItems("share", Qt.MatchFlag.MatchExactly)[0].setCheckState(Qt.CheckState.Checked)
        dialog.accept()

    cards.through("Only some…", only_share)
    assert cards.session.answers[-1].run.study.afterwards == ("share",)
    assert cards.session.workspace.presentation.beforehand == (("y", "spent"),)
    cards.click("Change my answer")
    cards.settle()
    cards.click("No, leave it out")
    cards.settle()
    assert cards.session.answers[-1].run.study.input_columns == ["income", "age", "noise"]
