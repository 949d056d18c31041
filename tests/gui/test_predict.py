"""The Predict tab, and the decision that it shares with the Results tab."""

import pandas as pd
import pytest
from PySide6.QtCore import Qt

from engine.study.choices import Choice, Scheme
from tests.gui.driver import accepting, choosing
from tests.support import SAMPLES, write_csv


@pytest.mark.slow
def test_choose_score_try_changes_keep_watch_and_pass_it_on(user, tmp_path):
    window, tab, houses = user.window, user.window.predict, pd.read_csv(SAMPLES / "sacramento.csv")
    houses = houses.sample(frac=1, random_state=0).assign(id=[f"house {row}" for row in range(len(houses))])
    user.open(write_csv(tmp_path / "old.csv", houses[:600]), "price")
    user.run(models=(Choice("ridge"),))
    user.pick(window.results.controls.candidate, "Baseline")
    window.tabs.setCurrentWidget(tab)
    user.answering(accepting)
    user.click("Choose the model…")
    user.wait(lambda: tab.work.model)
    assert "Ridge predicts price" in user.texts(tab)

    user.answering(choosing(write_csv(tmp_path / "new.csv", houses[600:].drop(columns="price"))))
    user.click("Score a file…")
    user.wait(lambda: tab.file.why.blocks)
    shown = tab.file.view.model()
    assert (shown.rowCount(), shown.header[:2], shown.text(0, 0)) == (332, ["rank", "predicted"], "1")
    assert shown.text(0, 4).startswith("sqft ")
    tab.file.view.horizontalHeader().setSortIndicator(1, Qt.SortOrder.AscendingOrder)
    user.settle()
    assert tab.file.view.model().text(0, 0) == "332"
    lowest = tab.file.why.blocks[0]
    user.click("Try changes to this row")
    user.settle()
    assert tab.row.page.blocks[0] == lowest
    tab.row.form.boxes["sqft"].setText("90000")
    user.settle()
    assert tab.row.page.blocks[0] != lowest and "beyond the training range" in user.texts(tab.row)
    tab.row.form.boxes["sqft"].setText("1,500")
    user.settle()
    assert "needs a number" in user.texts(tab.row)

    tab.views.setCurrentWidget(tab.watch)
    assert "has no outcomes" in user.texts(tab.watch)
    outcomes = houses[600:][["id", "price"]].eval("price = 1.3 * price")
    user.answering(choosing(write_csv(tmp_path / "sold.csv", outcomes)), accepting)
    user.click("Add outcomes…")
    user.wait(lambda: "worse than promised" in user.texts(tab.watch))
    for label, name, first in (("Save the check…", "check.pdf", [accepting]), ("Save a copy…", "copy.foldwise", [])):
        user.answering(*first, choosing(tmp_path / name))
        user.click(label)
        user.wait(lambda name=name: f"Saved {name}" in window.banner.text())

    user.run(models=(Choice("tree"),))
    user.session.save(tmp_path / "p.foldwise")
    user.settle()
    for name, verdicts in (("p.foldwise", ["worse"]), ("copy.foldwise", [])):
        user.open(tmp_path / name)
        assert (window.tabs.currentWidget() is tab) == (name == "copy.foldwise")
        window.tabs.setCurrentWidget(tab)
        user.wait(lambda: tab.work.model)
        assert (tab.work.model.name, [check.verdict for check in user.session.workspace.checks]) == ("Ridge", verdicts)
    assert user.session.data is None


@pytest.mark.slow
def test_the_cut_off_reaches_the_headline_and_stays_with_its_target(user):
    results, session = user.window.results, user.session
    user.open(SAMPLES / "churn.csv", "account_length")
    user.run(models=(Choice("baseline"),))  # Numbers have no page of decisions, so its tab must come back.
    user.pick(user.window.target, "churn")
    inputs = (("total_day_minutes",), ("international_plan",)), (("total_day_minutes",),)
    user.run(models=(Choice("logistic"),), scheme=Scheme("stratified", 3), input_sets=inputs)
    user.show_page("Decisions")
    controls = results.controls.decision
    controls.costs["miss"].setValue(9)
    user.click("Use the cheapest")
    user.pick(results.controls.groups, "state")
    user.settle()
    threshold = session.workspace.presentation.decision(session.study).threshold
    assert 0.05 < threshold < 0.3 and f"from a chance of {100 * threshold:g}%" in user.texts(results.answer)
    assert "No cut-off is cheaper" in user.texts(results.page) and "The cut-off by state" in user.texts(results.page)

    session.assign("international_plan", "predict")
    user.run()
    assert (controls.threshold.value(), controls.costs["miss"].value()) == (50, 1)
    session.assign("churn", "predict")
    assert session.study.input_sets == inputs


def test_a_column_of_predictions_is_judged_with_no_fitting(user, tmp_path):
    houses = pd.read_csv(SAMPLES / "sacramento.csv").eval("formula = 140 * sqft")
    user.open(write_csv(tmp_path / "t.csv", houses), "price")
    user.session.assign("formula", "given")
    user.window.method.question.answers["assess"].click()
    user.settle()
    assert user.window.method.forms["assess"].controls["given"].value == ("formula",)
    user.run()
    shown = user.texts(user.window.results.answer)
    assert "On these 932 rows, formula misses price" in shown and "cannot know" in shown
