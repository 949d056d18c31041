import pandas as pd
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from gui.widgets.table_views import TableView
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
    assert results.page.blocks[0].title == "y: shop 2" and user.session.answers[0].run.study.input_columns == ["price"]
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
