import openpyxl
import pandas as pd
import pypdf
import pytest
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QCheckBox,
    QComboBox,
    QHeaderView,
    QLabel,
    QMessageBox,
    QScrollArea,
    QScrollBar,
    QTableView,
    QToolButton,
)

from engine.study.choices import Choice, Scheme
from tests.gui.driver import LEFT, accepting, choosing, point_on, pressing
from tests.support import DATA, SAMPLES, write_csv


def cells(view):
    model = view.model()
    return [
        [model.index(row, column).data() for column in range(model.columnCount())] for row in range(model.rowCount())
    ]


def canvases(widget):
    return {canvas.chart.title: canvas for canvas in widget.findChildren(FigureCanvasQTAgg) if canvas.isVisible()}


def tick(user, text, within=None):
    box = next(box for box in (within or user.window.frame).findChildren(QCheckBox) if box.text() == text)
    QTest.mouseClick(box, LEFT, pos=QPoint(6, box.height() // 2))


def choose_in_cell(user, row, column, choice):
    panel = user.window.data.columns
    QTest.mouseClick(
        panel.view.viewport(), LEFT, pos=panel.view.visualRect(panel.view.model().index(row, column)).center()
    )
    action = next(action for action in panel.menu.actions() if action.text() == choice)
    QTest.mouseClick(panel.menu, LEFT, pos=panel.menu.actionGeometry(action).center())
    user.settle()


def test_from_a_dropped_file_to_exports(user, tmp_path):
    window, dropped = user.window, QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(str(DATA / "rents.csv"))])
    for event in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(
            window.frame,
            event(QPointF(300, 300), Qt.DropAction.CopyAction, dropped, LEFT, Qt.KeyboardModifier.NoModifier),
        )
    user.wait(lambda: user.session.data)
    user.click("Run")
    assert "Choose the column" in window.banner.text()
    user.pick(window.target, "rent")
    user.settle()
    window.tabs.setCurrentWidget(window.method)
    user.unfold("More models, and their settings")
    for text in ("Least squares", "Ridge", "Automatic"):
        tick(user, text, window.method.models)
    user.pick(window.method.encoders.lines[0].picker, "Leave-one-out")
    user.pick(window.method.scheme.picker, "Leave-one-out test")
    user.run()

    assert window.tabs.currentWidget() is window.results
    table = cells(window.results.answer.findChild(QTableView))
    assert [table[0][:2], table[0][3:5], table[1][0]] == [["Least squares", "60.2"], ["105", "0.742"], "Baseline"]
    assert "Least squares misses rent by 60.2" in user.texts(window.results.answer)

    for label, answers, name in (
        ("Report…", [accepting], "r.pdf"),
        ("Encoded data…", [accepting], "e.xlsx"),
        ("Held-out predictions…", [], "p.csv"),
        ("Python script…", [], "s.py"),
    ):
        user.answering(*answers, choosing(tmp_path / name))
        user.click(label)
        user.settle()
        assert window.banner.text().startswith(f"Saved {name}.")
    assert "predictions of rent are off by 60.2" in pypdf.PdfReader(tmp_path / "r.pdf").pages[0].extract_text()
    assert [cell.value for cell in openpyxl.load_workbook(tmp_path / "e.xlsx").active[2]] == [
        "mill",
        42,
        610,
        pytest.approx((790 + 548 + 771 + 934) / 4),
    ]
    assert pd.read_csv(tmp_path / "p.csv").error.abs().mean() == pytest.approx(60.19784782)
    user.answering(
        accepting,
        choosing(write_csv(tmp_path / "new.csv", {"area": [50, 60], "district": ["mill", "moon"]})),
        choosing(tmp_path / "n.csv"),
    )
    user.click("Predict a new file…")
    user.wait(lambda: "Saved n.csv" in window.banner.text())
    window.tabs.setCurrentWidget(window.results)
    assert pd.read_csv(tmp_path / "n.csv").unseen_categories.tolist()[1] == "district"

    user.session.change(scheme=Scheme("kfold", 4))
    assert "Out of date" in window.results.stale.text()
    user.click("Run again")
    user.settle()
    assert (window.results.runs.count(), window.results.stale.text()) == (2, "")
    user.show_page("Folds")
    user.settle()
    assert "MAE on each split" in canvases(window.results)

    user.answering(choosing(tmp_path / "study"))
    window.files.save()
    user.settle()
    assert not window.frame.isWindowModified()
    user.open(SAMPLES / "mtcars.csv")
    user.open(tmp_path / "study.foldwise")
    assert (window.tabs.currentWidget(), window.results.runs.count(), window.results.stale.text()) == (
        window.results,
        2,
        "",
    )


@pytest.mark.slow
def test_charts_lead_to_rows_and_the_slider_moves_the_matrix(user):
    window, results = user.window, user.window.results
    window.files.open_sample("churn")
    user.settle()
    user.run(models=(Choice("logistic"),))
    user.show_page("Decisions")
    user.settle()
    results.controls.decision.threshold.setValue(20)
    user.settle()
    matrix = canvases(results)["Flagging from 20%"]
    QTest.mouseClick(matrix, LEFT, pos=point_on(matrix, 0, 1))
    user.settle()
    assert results.picked.view.model().rowCount() == matrix.chart.series[0].grid[1][0]

    QApplication.clipboard().clear()
    user.click("Copy rows")
    user.wait(lambda: QApplication.clipboard().text())
    header, first = (line.split("\t") for line in QApplication.clipboard().text().splitlines()[:2])
    copied, source = dict(zip(header, first)), pd.read_csv(SAMPLES / "churn.csv")
    assert (copied["churn"], float(copied["probability_yes"]) < 0.2) == ("yes", True)
    assert source.total_day_minutes[int(copied["Sheet row"]) - 2] == float(copied["total_day_minutes"])
    matrix.copy()
    assert QApplication.clipboard().image().width() > 500

    for label, title in (
        ("What drives it", "How much each input matters"),
        ("Learning curve", "Learning curve: Logistic regression"),
        ("Predictions", "Confusion matrix, flagging from 20%"),
    ):
        user.show_page(label)
        user.settle()
        assert title in canvases(results)

    controls = (QAbstractButton, QComboBox, QAbstractSpinBox, QAbstractSlider, QAbstractItemView)
    for control in (one for kind in controls for one in window.frame.centralWidget().findChildren(kind)):
        is_qts_own = (
            isinstance(control, QScrollBar | QHeaderView | QToolButton)
            or control.window() is not window.frame
            or control.inherits("QTableCornerButton")
        )
        assert is_qts_own or (control.toolTip() and control.accessibleName()), control
    assert all(
        label.textFormat() == Qt.TextFormat.PlainText
        for label in window.frame.findChildren(QLabel)
        if "churn" in label.text()
    )
    for tab in (window.data, window.method, results):
        window.tabs.setCurrentWidget(tab)
        user.settle()
        assert not any(area.horizontalScrollBar().maximum() for area in tab.findChildren(QScrollArea))
    assert (window.frame.width(), window.frame.height()) == (1280, 720)
    window.tabs.setCurrentWidget(window.data)
    window.frame.resize(960, 490)  # What a 1920 x 1080 screen leaves at 200%.
    user.settle()
    assert (window.frame.width(), window.frame.height()) == (960, 490)
    assert window.data.columns.view.columnWidth(0) > 90
    user.show_page("Decisions")
    for tab in (window.method, results):
        window.tabs.setCurrentWidget(tab)
        user.settle()
        assert not any(area.horizontalScrollBar().maximum() for area in tab.findChildren(QScrollArea))


def test_the_data_tab(user, tmp_path):
    window, data = user.window, user.window.data
    (tmp_path / "t.csv").write_text(
        "store_id;share;sales\n"
        + "".join(f"{row % 4};1,{row + 100};{row * row}\n" for row in range(12))
        + "Total;;506\n",
        encoding="utf-8",
    )
    user.open(tmp_path / "t.csv")
    assert "ambiguous" in data.question.text() and user.session.data is None
    user.pick(
        next(one for one in data.reading.findChildren(QComboBox) if one.accessibleName() == "Decimals"), "Comma: 1,5"
    )
    user.settle()
    assert (data.summary.text(), cells(data.rows)[0]) == ("t.csv: 12 rows, 3 columns", ["0", "1,100", "0"])

    user.click("Make it a category")
    user.settle()
    choose_in_cell(user, 2, 2, "predict")
    choose_in_cell(user, 0, 2, "group")
    assert [row[1:3] for row in cells(data.columns.view)] == [
        ["category ▾", "group ▾"],
        ["number ▾", "input ▾"],
        ["number ▾", "predict ▾"],
    ]
    assert user.session.preview.study.scheme == Scheme("group", 4, group="store_id")

    data.skipped.item(0).setCheckState(Qt.CheckState.Checked)
    user.wait(lambda: "13 rows" in data.summary.text())
    assert (user.session.study.target, cells(data.columns.view)[0][1]) == ("sales", "category ▾")
    user.settle()
    user.session.undo()
    user.settle()

    data.details.setCurrentWidget(data.steps)

    def keep_large(dialog):
        user.pick(dialog.column, "sales")
        dialog.condition.value.setCurrentText("16")
        user.previewed(dialog)
        user.click("Apply", dialog)

    def divide(dialog):
        user.pick(dialog.columns, "share")
        QTest.keyClicks(dialog.formula, "/[sales]")
        user.previewed(dialog)
        user.click("Apply", dialog)

    user.through("Keep or drop rows…", keep_large)
    user.through("Add a column…", divide)
    assert data.summary.text() == "t.csv: 8 rows of 12, 4 columns"
    assert cells(data.columns.view)[3] == ["new column", "number ▾", "ignore ▾", "", "0%", "8"]
    user.click("Remove step")
    user.settle()
    assert data.summary.text() == "t.csv: 8 rows of 12, 3 columns"

    user.session.change(scheme=Scheme("group", 9, group="store_id"))
    user.settle()
    user.click("Run")
    assert "9 folds need 9 groups" in window.method.problems["scheme"].text()
    assert (window.tabs.currentWidget(), user.session.answers) == (window.method, [])

    QApplication.clipboard().setText("a\t<b>b</b>\n1\tx\n2\ty\n")
    user.answering(pressing(QMessageBox.StandardButton.Discard))
    window.files.paste()
    user.settle()
    assert cells(data.rows) == [["1", "x"], ["2", "y"]]
    assert "&lt;b&gt;" in data.rows.model().headerData(1, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole)


@pytest.mark.slow
def test_input_sets_a_one_click_fix_and_next_months_file(user, tmp_path):
    window = user.window
    user.open(DATA / "routes.csv", "minutes")
    window.tabs.setCurrentWidget(window.method)
    user.settle()

    def interact(dialog):
        user.pick(dialog.second, "group")
        user.click("Add", dialog)
        dialog.accept()

    user.answering(interact)
    user.click("Compare another…")
    assert user.session.study.input_sets[1] == (("route",), ("group",), ("route", "group"))
    user.run(models=(Choice("tree"),), encoders=(Choice("loo"),), scheme=Scheme("kfold", 5))
    user.click("Add the safe encoder")
    user.settle()
    assert len(user.session.answers[1].candidates) == 5
    answer = user.session.answers[1]
    assert "cross-fitted" in {id: name for name, id in answer.candidates}[answer.best]

    user.answering(choosing(write_csv(tmp_path / "next.csv", pd.read_csv(DATA / "routes.csv")[:90].assign(driver=1))))
    window.files.swap_data()
    user.settle()
    assert window.banner.text().startswith('New columns, not used: "driver". Run will learn from these rows alone.')
    assert "Out of date" in window.results.stale.text()
