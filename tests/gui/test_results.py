"""Finding one's way round the window: folded settings, pages, runs, warnings, the report's dialog and the manual."""

import re

import pypdf
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractSpinBox, QCheckBox, QPushButton, QTableView, QToolTip

from engine.charts.theme import DARK, LIGHT
from engine.study.choices import Choice, Scheme
from gui.help import JOBS, MANUAL
from gui.look import use_theme
from gui.widgets.notice import Notice
from gui.worker.client import Ticket
from gui.worker.requests import jobs
from tests.gui.driver import LEFT, accepting, choosing, point_on
from tests.gui.test_main_job import canvases, cells, tick
from tests.support import DATA


@pytest.fixture
def houses(user):
    user.window.files.open_sample("houses")
    user.settle()
    user.run(models=(Choice("knn"), Choice("ridge")))
    return user


def shown(widget, kind):
    return [one for one in widget.findChildren(kind) if one.isVisible()]


def test_method_opens_on_the_question_and_a_short_list(user):
    method = user.window.method
    user.open(DATA / "rents.csv", "rent")
    user.window.tabs.setCurrentWidget(method)
    user.settle()
    assert [box.text() for box in shown(method, QCheckBox)] == ["Ridge", "Automatic"]
    assert not shown(method, QAbstractSpinBox) and method.question.answers["alike"].isVisible()
    user.unfold("More models, and their settings")
    tick(user, "Decision tree", method.models)
    user.unfold("More models, and their settings")
    assert [box.text() for box in shown(method, QCheckBox)] == ["Ridge", "Decision tree", "Automatic"]
    user.session.change(scheme=Scheme("kfold", 900))
    user.settle()
    assert method.problems["scheme"].text() and method.scheme.isVisible()


@pytest.mark.slow
def test_the_winner_is_first_and_charts_fill_the_page_in_light_and_dark(houses, application):
    results = houses.window.results
    model = results.answer.findChild(QTableView).model()
    assert model.index(0, 0).data() == "Ridge" and model.index(0, 0).data(Qt.ItemDataRole.FontRole).bold()
    assert "misses price by $52,100" in houses.texts(results.answer)
    houses.show_page("Predictions")
    houses.settle()
    room, charts = results.scroll_area.viewport().size(), canvases(results).values()
    assert sum(one.width() * one.height() for one in charts) > 0.7 * room.width() * room.height()
    assert not results.answer.isVisible()
    try:
        use_theme(application, DARK)
        houses.settle()
        assert {one.grab().toImage().pixelColor(0, one.height() - 1).name() for one in charts} == {DARK.paper}
    finally:
        use_theme(application, LIGHT)


@pytest.mark.slow
def test_picked_rows_name_their_split_and_follow_the_candidate(houses):
    results = houses.window.results
    houses.show_page("Folds")
    houses.settle()
    chart = canvases(results)["MAE on each split"]
    ridge = chart.chart.series[0]
    QTest.mouseMove(chart, place := point_on(chart, ridge.x[2], ridge.y[2]))
    assert f"Ridge\nSplit: 3\nMAE ($): {ridge.y[2]:,.0f}" in QToolTip.text()
    QTest.mouseClick(chart, LEFT, pos=place)
    houses.settle()
    before = cells(results.picked.view)
    assert results.picked.title.text() == f"{len(before)} rows held out in split 3, as predicted by Ridge"
    houses.pick(results.controls.candidate, "Baseline")
    houses.settle()
    after = cells(results.picked.view)
    assert results.picked.title.text().endswith("split 3, as predicted by Baseline")
    assert [row[0] for row in after] == [row[0] for row in before] and len({row[1] for row in after}) == 1
    (table,) = shown(results.page, QTableView)
    QTest.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.model().index(6, 0)).center())
    houses.settle()
    assert results.picked.title.text().startswith(f"{cells(table)[6][2]} rows held out in split 7")


@pytest.mark.slow
def test_a_quick_page_does_not_wait_for_a_slow_one(houses):
    results = houses.window.results
    # Started beforehand, since on a slow machine that may take longer than the slow page does.
    houses.session.spare.submit(Ticket(jobs.show_preview(houses.session.workspace), lambda _: None, pytest.fail, ""))
    houses.run(models=(Choice("forest"),), scheme=Scheme("holdout"))
    houses.show_page("Schemes side by side")
    houses.pick(results.controls.candidate, "Baseline")
    houses.show_page("Folds")
    houses.wait(lambda: canvases(results))
    assert houses.session.worker.is_doing("show_page")
    houses.click("Cancel")
    houses.settle()
    assert list(canvases(results)) == ["Estimates with 95% intervals"]


@pytest.mark.slow
def test_runs_are_listed_and_two_stand_side_by_side(houses):
    results = houses.window.results
    houses.run(models=(Choice("tree"),), seed=1)
    assert re.match(
        r"Run 1 +· +sacramento.csv +· +\d{4}-\d\d-\d\d \d\d:\d\d +· +price +· +MAE \$52,100", results.runs.itemText(1)
    )
    houses.show_page("Runs")
    houses.settle()
    listed, beside = shown(results.page, QTableView)
    assert ["Recommended", "Ridge", "Decision tree"] in cells(beside) and "different rows or splits" in houses.texts(
        results.page
    )
    listed.activated.emit(listed.model().index(1, 0))
    houses.settle()
    assert results.answer.isVisible() and "Ridge misses price" in houses.texts(results.answer)


@pytest.mark.slow
def test_every_warning_has_a_button_that_leads_somewhere(user):
    window, results = user.window, user.window.results
    user.open(DATA / "rents.csv", "rent")
    user.run(models=tuple(map(Choice, ("linear", "ridge", "lasso", "tree", "knn"))))
    _verdict, _question, *warnings = shown(results.answer, Notice)
    buttons = [shown(notice, QPushButton) for notice in warnings]
    assert len(buttons) >= 3 and all(len(own) == 1 for own in buttons)
    user.click("Check it on new rows")
    assert window.tabs.currentWidget() is window.predict
    window.tabs.setCurrentWidget(results)
    user.click("See if more rows would help")
    user.settle()
    assert results.pages.name == "learning-curve" and "rows" in user.texts(results.page)


@pytest.mark.slow
def test_a_report_is_composed_beside_its_preview_and_holds_only_that(houses, tmp_path):
    Image.new("RGB", (200, 80), "purple").save(logo := tmp_path / "logo.png")
    houses.show_page("Encoding audit")
    houses.settle()

    def compose(dialog):
        houses.wait(lambda: dialog.preview.is_current)
        assert dialog.preview.pages > 3 and not dialog.sections["audit"].isChecked()
        houses.click("Summary only", dialog)
        houses.wait(lambda: dialog.preview.is_current)
        assert dialog.preview.pages == 1
        tick(houses, "Appendix: the method", dialog)
        dialog.labels.item(0, 1).setText("Sale price")
        dialog.tabs.setCurrentIndex(1)
        houses.answering(choosing(logo))
        houses.click("Choose…", dialog)
        houses.wait(lambda: dialog.presentation().logo and dialog.preview.is_current)
        assert dialog.preview.pages == 2
        houses.answering(choosing(tmp_path / "r.pdf"))
        dialog.accept()

    houses.through("Report…", compose)
    reader = pypdf.PdfReader(tmp_path / "r.pdf")
    assert [mark.title for mark in reader.outline] == ["Summary", "Appendix: the method"] and len(
        reader.pages[0].images
    ) == 1
    assert "predictions of Sale price are off by $52,100" in reader.pages[0].extract_text()
    assert "misses Sale price" in houses.texts(houses.window.results.answer)

    def as_a_deck(dialog):
        houses.pick(dialog.suffix, "PowerPoint deck")
        accepting(dialog)

    houses.through("Report…", as_a_deck, choosing(tmp_path / "r.pptx"))
    assert houses.window.banner.text() == "Saved r.pptx."


def test_help_has_a_page_with_pictures_for_each_job(user):
    user.window.tabs.setCurrentWidget(user.window.predict)
    manual = user.window.open_manual()
    assert manual.text.toPlainText().startswith("Predict, and keep watch")
    for job in JOBS:
        manual.show_page(job)
        links = re.findall(r"\]\(([^)]+)\)", (MANUAL / f"{job}.md").read_text(encoding="utf-8"))
        pictures = [manual.text.loadResource(2, link) for link in links if link.endswith(".png")]
        assert pictures and not any(picture.isNull() for picture in pictures)
        assert all((MANUAL / link).is_file() and "/" not in link for link in links)
