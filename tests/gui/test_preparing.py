"""Stacking, joining, formulas, summaries and the grid, by mouse."""

import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from engine.study.choices import Choice
from gui.widgets.canvas import ChartCanvas
from gui.widgets.tick_list import TickList
from tests.commands.test_preparing import CUSTOMERS, files, orders  # noqa: F401
from tests.gui.driver import LEFT, accepting, choosing
from tests.support import DATA, values_of, write_csv


def shown(user):
    return user.session.data.rows.table


def steps(user):
    listed = user.window.data.steps.list
    return [listed.item(position).text() for position in range(listed.count())]


def choose_in(menu, *path):
    for text in path:
        action = next(action for action in menu.actions() if action.text().startswith(text))
        menu = action.menu() or menu
    action.trigger()


def heading_menu(user, name, *path):
    grid = user.window.data.grid
    heading = grid.rows.horizontalHeader()
    QTest.mouseClick(
        heading.viewport(), LEFT, pos=QPoint(heading.sectionViewportPosition(shown(user).names.index(name)) + 20, 8)
    )
    assert grid.menu.isVisible()
    grid.menu.hide()
    choose_in(grid.menu, *path)
    user.wait(lambda: not grid.is_waiting)
    user.settle()


@pytest.mark.slow
def test_from_monthly_files_to_predictions(user, files, tmp_path):  # noqa: F811
    user.frame.files_dropped.emit([str(files["m2"]), str(files["m1"])])
    user.wait(lambda: user.session.data)
    assert user.window.data.summary.text() == "m1.csv and 1 more: 120 rows, 7 columns"
    write_csv(files["customers"], CUSTOMERS[:-1])

    def join(dialog):
        user.previewed(dialog)
        lacking = (pd.concat([orders(1), orders(2)]).customer == 29).sum()
        assert dialog.keys.pairs == (("customer", "id"),) and dialog.unmatched.model().rowCount() == lacking > 0
        assert dialog.words.toPlainText().startswith(f"{120 - lacking} of 120 rows")
        user.click("Apply", dialog)

    user.through("Join…", choosing(files["customers"]), join)

    def formula(dialog):
        QTest.keyClicks(dialog.name, "net")
        QTest.keyClicks(dialog.formula, "IF(AND(un")
        QTest.keyClick(dialog.formula.completer.popup(), Qt.Key.Key_Return)
        assert dialog.formula.toPlainText() == "IF(AND([unit price]" and dialog.hint.text().startswith("AND(")
        QTest.keyClicks(dialog.formula, '>10, regoin="EU"), qty*1.2, 0)')
        user.previewed(dialog)
        assert dialog.formula.extraSelections()[0].cursor.selectedText() == "regoin"
        assert 'Did you mean "region"' in dialog.problem.text() and not dialog.accept_button.isEnabled()
        dialog.formula.setPlainText(dialog.formula.toPlainText().replace("regoin", "region"))
        user.previewed(dialog)
        assert dialog.rows.model().header[-1] == "net" and not dialog.formula.extraSelections()
        user.click("Apply", dialog)

    user.through("Add a column…", formula)
    assert [step.split()[0] for step in steps(user)] == ["Stack", "Join", "Add"]
    user.pick(user.window.target, "spend")
    user.run(models=(Choice("linear"),))

    def newer(dialog):
        user.answering(choosing(write_csv(tmp_path / "newer.csv", CUSTOMERS)))
        user.click("Choose a newer file…", dialog)
        user.answering(choosing(tmp_path / "out.csv"))
        dialog.accept()

    user.answering(accepting, choosing(files["m3"]), newer)
    user.click("Predict a new file…")
    user.wait(lambda: "Saved" in user.window.banner.text())
    out = pd.read_csv(tmp_path / "out.csv")
    assert (
        out["size"].tolist() == CUSTOMERS["size"][orders(3).customer].tolist() and out.predicted.corr(out.spend) > 0.99
    )

    user.session.save(project := tmp_path / "p.foldwise")
    user.settle()
    before = values_of(shown(user))
    for path in files.values():
        path.unlink()
    user.open(project)
    assert values_of(shown(user)) == before


@pytest.mark.slow
def test_a_step_is_edited_moved_and_undone(user, files):  # noqa: F811
    user.open(files["m1"], "spend")
    user.window.data.details.setCurrentIndex(2)

    def keep(value):
        def fill(dialog):
            if dialog.column.value != "qty":
                user.pick(dialog.column, "qty")
            dialog.condition.value.setCurrentText(value)
            user.previewed(dialog)
            assert dialog.words.toPlainText().startswith(f"{(orders(1).qty >= int(value)).sum()} of the 60 rows")
            user.click("Apply", dialog)

        return fill

    def summarise(dialog):
        user.pick(dialog.groups.pickers[0][0], "customer")
        user.previewed(dialog)
        user.click("Apply", dialog)

    user.through("Keep or drop rows…", keep("5"))
    user.through("Edit…", keep("3"))
    user.through("Remove copies…", lambda dialog: (user.previewed(dialog), user.click("Apply", dialog)))
    user.click("Earlier")
    user.settle()
    assert steps(user) == ["Remove copies", "Keep rows where qty >= 3"]
    user.through("Summarise…", summarise)
    assert user.session.study.target == "spend (mean)" and not user.button("Earlier").isEnabled()
    assert shown(user).column("spend (mean)").values == pytest.approx(
        orders(1).query("qty >= 3").groupby("customer").spend.mean()
    )
    for _ in range(4):
        user.session.undo()
        user.settle()
    assert steps(user) == ["Keep rows where qty >= 5"] and user.session.study.target == "spend"


@pytest.mark.slow
def test_the_sheets_of_a_workbook_are_stacked(user, tmp_path):
    with pd.ExcelWriter(book := tmp_path / "year.xlsx") as writer:
        for month in (1, 2, 3):
            orders(month).drop(columns=["qty"] * (month == 3)).to_excel(writer, sheet_name=f"M{month}", index=False)
    user.open(book)

    def stack(dialog):
        user.previewed(dialog)
        user.click("Tick all", dialog)
        user.previewed(dialog)
        assert 'Absent from "year.xlsx (M3)"' in dialog.words.toPlainText()
        user.click("Apply", dialog)

    user.through("Stack…", stack)
    assert len(shown(user)) == 180
    user.session.undo()
    user.settle()
    assert len(shown(user)) == 60


def test_the_button_on_the_warning_removes_the_copies(user, tmp_path):
    user.open(write_csv(tmp_path / "t.csv", pd.concat([orders(1), orders(1)])), "spend")
    user.run(models=(Choice("ridge"),))
    user.click("Remove the copies")
    user.wait(lambda: len(user.session.answers) == 2)
    assert len(shown(user)) == 60 and "exact copy" not in user.texts(user.window.results.answer)


def test_the_grid_sorts_filters_and_finds(user):
    user.open(DATA / "insurance.csv", "Claims")
    data, frame = user.window.data, pd.read_csv(DATA / "insurance.csv")

    def cells(position):
        return [data.rows.model().text(row, position) for row in range(data.rows.model().rowCount())]

    heading_menu(user, "Age", "Sort from low")
    assert list(dict.fromkeys(cells(2))) == ["<25", "25-29", "30-35", ">35"]

    def tick(dialog):
        dialog.findChild(TickList).tick_only([">2l"])
        dialog.accept()

    user.answering(tick)
    heading_menu(user, "Group", "Filter")
    assert set(cells(1)) == {">2l"} and len(shown(user)) == 64 and "The study uses all 64" in data.grid.state.text()
    QTest.keyClicks(data.grid.find_box, "25-")
    user.wait(lambda: not data.grid.is_waiting)
    assert list(map(int, cells(3))) == frame.query("Group == '>2l' and Age == '25-29'").Holders.tolist()
    data.grid.find_box.clear()
    user.wait(lambda: not data.grid.is_waiting)
    user.settle()
    user.click("Keep only these")
    user.settle()
    assert len(shown(user)) == 16 and not data.grid.state.text()


@pytest.mark.slow
def test_an_exposure_is_a_role_and_the_relativities_go_to_excel(user, tmp_path):
    user.open(DATA / "insurance.csv", "Claims")
    heading_menu(user, "Holders", "Role", "exposure")
    columns, frame = user.window.data.columns, pd.read_csv(DATA / "insurance.csv")
    assert columns.summary.text() == "From 3 to 3,582; mean 364.984, median 136."
    columns.view.selectRow(2)
    QTest.mouseClick(columns.against_target, LEFT, pos=QPoint(8, columns.against_target.height() // 2))
    user.settle()
    sums = frame.groupby("Age", sort=False)[["Claims", "Holders"]].sum()
    assert columns.chart.findChild(ChartCanvas).chart.series[0].x == pytest.approx(
        (sums.Claims / sums.Holders).tolist()
    )
    assert (
        user.session.study.models[0] == Choice("poisson")
        and "Poisson is recommended" in user.window.method.family.text()
    )
    user.run(models=(Choice("poisson"),))
    user.show_page("Relativities")
    user.settle()
    user.answering(choosing(tmp_path / "r.xlsx"))
    user.click("Save the relativities…")
    user.settle()
    assert pd.read_excel(tmp_path / "r.xlsx", engine="calamine").set_index("category").relativity[
        ">2l"
    ] == pytest.approx(1.4950, abs=1e-3)
