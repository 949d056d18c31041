"""The planner's own figures: from a file, through the project, to next month's verdict."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

from engine.base.errors import UserError
from engine.pages.focus import Focus
from engine.questions.forecast.override_files import overridden_by
from engine.questions.forecast.tables import forecast_table
from tests.forecasts.series import shops
from tests.support import make_table, run_of, run_study, study_of, values_of, write_csv

ASK = "--target y --time date --series product,region --horizon 6 --backtests 3 --model theta --totals"
KEYS = ["product", "region", "date"]


@pytest.fixture(scope="module")
def focus():
    table = make_table(shops())
    study = study_of(
        "forecast", "y", "theta", time="date", series=("product", "region"), horizon=6, folds=3, totals=True
    )
    found = run_of(table, run_study(table, study))
    return Focus(found, found.result.recommended)


def with_rows(focus, tmp_path, *rows):
    (path := tmp_path / "o.csv").write_text("\n".join(["date,product,region,override,reason", *rows]), encoding="utf-8")
    changed = Focus(focus.run, focus.outcome, overridden_by(focus, path))
    return pd.DataFrame(values_of(forecast_table(changed))).set_index(KEYS).sort_index()


def test_a_figure_changes_its_totals_and_nothing_else(focus, tmp_path):
    made = with_rows(focus, tmp_path, "2020-03-01,Nuts,north,1000,Fair", "2020-04-01,nuts,north,,")
    gains = (made.final - made.predicted)[made.final != made.predicted]
    assert {index[:2] for index in gains.index} == {(a, b) for a in ("nuts", "Total") for b in ("north", "Total")}
    np.testing.assert_allclose(gains, 1_000 - made.predicted["nuts", "north", "2020-03-01"])
    assert made.reason.dropna().tolist() == ["Fair"]


def test_a_name_that_a_saved_csv_guarded_is_still_known(focus, tmp_path):
    made = with_rows(focus, tmp_path, "2020-03-01,'=pins,north,5,'-20% for the strike")
    assert made.loc[("=pins", "north", "2020-03-01"), ["final", "reason"]].tolist() == [5, "-20% for the strike"]


def test_a_total_is_shared_in_proportion_over_what_was_not_typed(focus, tmp_path):
    made = with_rows(focus, tmp_path, "Mar 2020,nuts,north,0,", "Mar 2020,Total,Total,9000,").xs("2020-03-01", level=2)
    others = made.drop("Total", level=0).drop("Total", level=1).drop(("nuts", "north"))
    assert (made.final["Total", "Total"], made.final["nuts", "north"]) == (pytest.approx(9_000), 0)
    np.testing.assert_allclose(others.final, others.predicted * 9_000 / others.predicted.sum())


def test_totals_that_cross_and_a_quarter_are_all_met(focus, tmp_path):
    given = {("nuts", "Total"): 700, ("bolts", "Total"): 2_000, ("=pins", "Total"): 4_000, ("Total", "north"): 2_500}
    rows = [f"2020-02-01,{product},{region},{value}," for (product, region), value in given.items()]
    final = with_rows(focus, tmp_path, *rows, "Q2 2020,Total,Total,30000,").final
    assert {key: final[(*key, "2020-02-01")] for key in given} == pytest.approx(given)
    assert final["Total", "Total"]["2020-04-01":"2020-06-01"].sum() == pytest.approx(30_000)


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (["2020-03-01,screws,north,5,"], 'row 2: there is no series "screws, north"'),
        (["2021-03-01,nuts,north,5,"], "Mar 2021 is not in the forecast"),
        (["2019-12-01,nuts,north,5,"], "Dec 2019 is not in the forecast"),
        (["soon,nuts,north,5,"], '"soon" names no month'),
        (["2020-03-01,nuts,north,+10%,"], "is no figure"),
        (["2020-03-01,nuts,north,5,", "2020-03-01,nuts,north,6,"], "another figure for the same"),
        (["2020-03-01,nuts,north,900,", "2020-03-01,nuts,Total,100,"], "cannot be met"),
    ],
)
def test_what_cannot_be_followed_is_refused(focus, tmp_path, rows, words):
    with pytest.raises(UserError, match=words):
        with_rows(focus, tmp_path, *rows)


@pytest.mark.parametrize(("miss", "verdict"), [(1, "helped"), (500, "hurt")])
def test_next_months_file_says_whether_the_changes_in_the_workbook_helped(foldwise, tmp_path, miss, verdict):
    project, plan, out = (tmp_path / name for name in ("p.foldwise", "plan.xlsx", "out.csv"))
    first, later = write_csv(tmp_path / "t.csv", shops()), write_csv(tmp_path / "later.csv", shops(50))
    assert foldwise("forecast", first, ASK, "--save", project, "--plan", plan).status == 0
    actual, book = shops(50)["y"][49::50].sum(), openpyxl.load_workbook(plan)
    february, march = [row for row in book.active.rows if row[1].value == row[2].value == "Total"][:2]
    february[6].value, february[7].value, march[6].value = actual + miss, "Fair", 7_777
    book.save(plan)
    assert foldwise("run", project, "--overrides", plan, "--save", project).status == 0

    forecast = foldwise("run", project, "--data", later, "--json --output", out).json["forecast"]
    model = abs(february[3].value - actual)
    expected = {"count": 1, "nearer": int(miss < model), "error": miss, "model_error": pytest.approx(model)}
    assert forecast["overrides"] == expected | {"verdict": verdict}
    assert f'Your change to Feb 2020 of "Total, Total" {verdict}' in forecast["hindsight"]
    assert pd.read_csv(out).set_index(KEYS).final["Total", "Total", "2020-03-01"] == pytest.approx(7_777)


def test_months_as_columns_go_in_come_out_and_come_back_with_a_change(foldwise, tmp_path):
    def wide(months):
        frame = pd.DataFrame(shops(months)).pivot(index=KEYS[:2], columns="date", values="y")
        frame.rename(columns=lambda day: f"{day:%b-%y}").to_csv(path := tmp_path / f"{months}.csv")
        return path

    project, across, out = (tmp_path / name for name in ("p.foldwise", "across.xlsx", "out.csv"))
    steps = "--unpivot Jan-16:Jan-20 --names-to date --values-to y"
    document = foldwise("forecast", wide(49), steps, ASK, "--json --save", project, "--across", across).json
    plain = foldwise("forecast", write_csv(tmp_path / "t.csv", shops()), ASK, "--json").json
    assert document["candidates"] == plain["candidates"]
    book = openpyxl.load_workbook(across)
    assert [cell.value for cell in book.active[1]][:4] == ["product", "region", "Feb 2020", "Mar 2020"]
    book.active["D3"] = 4_321
    book.save(across)
    assert "You made 1 change" in foldwise("run", project, "--overrides", across, "--output", out).out
    assert pd.read_csv(out).final[7] == 4_321
    assert foldwise("run", project, "--data", wide(50), "--json").json["rows"] == 300
