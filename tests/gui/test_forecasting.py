import pandas as pd
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

from gui.widgets.canvas import ChartCanvas, is_drawing
from gui.widgets.table_views import TableView
from tests.forecasts.series import shops
from tests.gui.driver import LEFT, choosing
from tests.support import daily_sales, write_csv


@pytest.mark.slow
def test_a_forecast_by_mouse_from_the_table_to_next_weeks_file(user, tmp_path):
    window, frame = user.window, pd.DataFrame(daily_sales(135, shops=3))
    form, results, day = window.method.forms["forecast"], window.results, (frame.date - frame.date.min()).dt.days
    user.open(write_csv(tmp_path / "t.csv", frame[day < 121].drop(index=40)), "y")
    user.click("Forecast…")
    user.settle()
    assert (form.controls["time"].value, form.controls["series"].value, form.controls["horizon"].value()) == (
        "date",
        ("shop",),
        28,
    )
    form.controls["horizon"].setValue(7)
    user.answering(choosing(write_csv(tmp_path / "plan.csv", frame.drop(columns="y"))))
    user.pick(form.controls["future"], "Choose a file…")
    user.settle()
    user.click("Run")
    user.settle()
    assert "y is forecast 7 days ahead (2021-05-05 to 2021-05-11) for each of 3 series" in user.texts(results.answer)
    assert results.page.blocks[0].title == "y: Total" and user.session.answers[0].run.study.input_columns == ["price"]
    assert [line.label for line in results.page.blocks[0].series] == ["History", "Past tests", "Forecast"]
    assert user.button("Count them as zeros")

    user.show_page("Series")
    user.settle()
    (view,) = [one for one in results.page.findChildren(TableView) if one.isVisible()]
    header = view.horizontalHeader()
    QTest.mouseClick(header.viewport(), LEFT, pos=QPoint(header.sectionPosition(2) + 20, 5))
    assert [view.model().text(row, 0) for row in range(3)] == ["shop 0", "shop 1", "shop 2"]
    for click in (QTest.mouseClick, QTest.mouseDClick):
        click(view.viewport(), LEFT, pos=view.visualRect(view.model().index(0, 0)).center())
    user.settle()
    assert results.page.blocks[0].title == "y: shop 0"
    for label, title in (("Backtests", "Error by distance ahead"), ("Trend and season", "The trend of y: shop 0")):
        user.show_page(label)
        user.settle()
        assert results.page.blocks[0].title == title

    user.through("The forecast…", choosing(tmp_path / "o.csv"))
    assert len(pd.read_csv(tmp_path / "o.csv")) == 21
    user.session.save(tmp_path / "p.foldwise")
    user.settle()
    user.open(tmp_path / "p.foldwise")
    user.through("Use newer data…", choosing(write_csv(tmp_path / "later.csv", frame[day < 128])))
    user.click("Run")
    user.settle()
    assert "can now be checked on 21 values" in user.texts(results.answer)

    window.tabs.setCurrentWidget(window.method)
    window.method.question.answers["time"].click()
    user.settle()
    assert (user.session.problem, user.session.study.task, form.isVisible()) == (None, "regression", False)


def test_the_daily_sample_opens_as_a_forecast(user):
    user.click("Daily births")
    user.settle()
    controls = user.window.method.forms["forecast"].controls
    assert (controls["horizon"].value(), controls["country"].currentText()) == (28, "United States")


@pytest.mark.slow
def test_a_planner_by_mouse_from_months_as_columns_to_the_verdict_on_a_change(user, qtbot, tmp_path):
    def wide(months):
        frame = pd.DataFrame(shops(months)).pivot(index=["product", "region"], columns="date", values="y")
        frame.iloc[0, 40] *= 9
        frame.rename(columns=lambda day: f"{day:%b %Y}").to_csv(path := tmp_path / f"{months}.csv")
        return path

    def run():
        user.click("Run")
        user.settle()

    results = user.window.results
    user.open(wide(49))
    for label in ("Turn them into rows", "Forecast…"):
        user.click(label)
        user.settle()
    run()
    assert "The total of all the series for Q2 2020 is" in user.texts(results.answer)
    assert 'a one-off spike (May 2019) in "north, =pins"' in user.texts(results.answer)

    def fill_in(dialog):
        QTest.keyClicks(dialog.figure, "999")
        QTest.keyClicks(dialog.reason, "Fair")
        dialog.accept_button.click()

    view = next(one for one in results.page.findChildren(TableView) if one.isVisible())
    QTest.mouseClick(view.viewport(), LEFT, pos=view.visualRect(view.model().index(0, 1)).center())
    user.answering(fill_in)
    QTest.keyClicks(view, "9")
    qtbot.waitUntil(lambda: "You made 1 change" in user.texts(results.answer))
    user.settle()
    assert list(map(str, results.page.blocks[2].rows[0][4:])) == ["9,999", "Fair"]

    user.show_page("Shocks")
    user.pick(results.controls.series, "north, =pins")
    user.settle()
    (canvas,) = [one for one in results.page.findChildren(ChartCanvas) if one.isVisible()]
    qtbot.waitUntil(lambda: not is_drawing())
    mark = canvas.chart.series[-1]
    x, y = canvas.figure.axes[0].transData.transform((mark.x[0], mark.y[0])) / canvas.device_pixel_ratio
    QTest.mouseClick(canvas, LEFT, pos=QPoint(round(x), canvas.height() - round(y)))
    menu = canvas.findChild(QMenu)
    assert [one.text() for one in menu.actions()] == ["This was real: learn from it as it is", "Ignore this stretch"]
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(menu.actions()[0]).center())
    user.settle()
    assert len(user.session.answers) == 2 and "one-off spike" not in user.texts(results.answer)

    user.through("Use newer data…", choosing(wide(50)))
    run()
    assert 'Your change to Feb 2020 of "Total, Total" hurt' in user.texts(results.answer)
