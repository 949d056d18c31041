"""The Predict tab, and the decision that it shares with the Results tab."""

import pandas as pd
import pytest
from PySide6.QtCore import Qt

from engine.projects.archive import open_project
from engine.study.choices import Choice, Scheme
from tests.gui.driver import accepting, choosing
from tests.support import DATA, SAMPLES, mixed_columns, write_csv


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


@pytest.mark.slow
def test_the_window_does_not_save_over_a_check_that_a_command_saved_meanwhile(user, foldwise, tmp_path):
    source, project = write_csv(tmp_path / "t.csv", mixed_columns(120)), tmp_path / "p.foldwise"
    foldwise("validate", source, "--target y --model ridge --scheme holdout --save", project)
    user.open(project)
    for seed in (1, 2):  # The second is asked for before the first is done.
        user.session.change(seed=seed)
        user.session.save(project)
    user.settle()
    assert open_project(project).study.seed == 2
    assert foldwise("monitor", project, source, "--save", project).status == 0
    user.session.change(seed=3)
    user.session.save(project)
    user.settle()
    assert "another window or command" in user.window.banner.text() and user.session.has_unsaved_work
    assert len(open_project(project).checks) == 1


@pytest.mark.slow
def test_a_copy_of_a_model_asks_for_the_sheet_that_it_joins(user, foldwise, tmp_path):
    rows = write_csv(tmp_path / "t.csv", mixed_columns(120))
    with pd.ExcelWriter(book := tmp_path / "book.xlsx") as sheets:
        for name, sizes in (("old", [9, 9, 1]), ("new", [1, 2, 4])):
            pd.DataFrame({"small": ["c0", "c1", "c2"], "size": sizes}).to_excel(sheets, sheet_name=name, index=False)
    flags = "--join-sheet new --on small --target y --features x,size --model ridge --scheme holdout --save-model"
    foldwise("validate", rows, "--join", book, flags, tmp_path / "m.foldwise")
    user.open(tmp_path / "m.foldwise")
    user.wait(lambda: user.window.predict.work.model)

    def give(dialog):
        assert not dialog.accept_button.isEnabled()
        user.answering(choosing(book))
        user.click("Choose the file…", dialog)
        user.click("Continue", dialog)

    user.through("Score a file…", choosing(rows), give)
    user.wait(lambda: user.window.predict.file.why.blocks)
    shown = user.window.predict.file.view.model()
    assert {shown.text(row, shown.header.index("size")) for row in range(120)} == {"1", "2", "4"}


@pytest.mark.slow
def test_steps_of_an_earlier_release_move_to_todays_rules_and_say_so(user):
    user.open(DATA / "format-2-times.foldwise")
    steps, (run,) = user.session.workspace.study.steps, user.session.workspace.runs
    assert steps[2].derivation.text == "(length*86400)/60" and user.session.is_out_of_date(run)
    assert "another table than they did" in user.window.banner.text()
    user.open(DATA / "format-2-steps.foldwise")
    assert not user.session.is_out_of_date(user.session.workspace.runs[-1]) and not user.session.has_unsaved_work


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
