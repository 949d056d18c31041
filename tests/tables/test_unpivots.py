"""Turning columns into rows, against pandas."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from engine.study.steps import Step
from engine.tables.reader import read_table
from engine.tables.steps import apply_steps
from engine.tables.steps.unpivots import offered_unpivot
from tests.support import values_of, write_csv

MONTHS = pd.date_range("2023-01-01", periods=14, freq="MS")


def sheet(headings):
    cells = np.random.default_rng(0).integers(100, 999, (3, len(headings))).astype(float)
    cells[1, 2] = np.nan
    return pd.DataFrame(cells, pd.Index(["nuts", "bolts", "pins"], name="product"), list(headings)).reset_index()


def turned(path):
    table = read_table(path)
    return apply_steps(table, [Step(unpivot=offered_unpivot(table))])


@pytest.mark.parametrize("form", ["%Y-%m", "%b-%y", "%B %Y", "%d/%m/%Y", "%m/%d/%Y", None])
def test_dated_columns_become_the_rows_that_pandas_makes(tmp_path, form):
    frame = sheet(MONTHS)
    if form:
        path = write_csv(tmp_path / "t.csv", sheet(MONTHS.strftime(form)))
    else:
        book = openpyxl.Workbook()
        for row in (frame.columns, *frame.replace(np.nan, None).to_numpy()):
            book.active.append(list(row))
        book.save(path := tmp_path / "t.xlsx")
    theirs = frame.melt("product", var_name="month", ignore_index=False).sort_index(kind="stable")
    made = turned(path)
    assert values_of(made)["month" if made.has("month") else "period"] == [f"{day:%F}" for day in theirs.month]
    assert (values_of(made)["product"], made.sheet_rows[13:15].tolist()) == (theirs["product"].tolist(), [2, 3])
    np.testing.assert_array_equal(made.column("value").values, theirs.value)


@pytest.mark.parametrize(
    ("headings", "offered"),
    [
        (["2021", "2022", "2023", "price"], 3),
        (["Jan", "Feb", "Mar", "Apr", "Total"], 4),
        (["Nov 2023", "Dec 2023", "2023", "Jan 2024"], 3),
        (["202311", "202312", "202401", "202402"], 4),
        (["45231", "45261", "45292", "45323"], 4),
        (["2009/10", "2010/11", "2011/12", "2012/13"], 4),
        (["height", "width", "May", "depth"], 0),
    ],
)
def test_only_periods_of_one_kind_are_offered(tmp_path, headings, offered):
    found = offered_unpivot(read_table(write_csv(tmp_path / "t.csv", sheet(headings))))
    assert len(found.columns if found else ()) == offered


def test_columns_are_named_in_a_list_or_a_run_and_mixed_ones_lose_no_cell(foldwise, tmp_path):
    path = write_csv(tmp_path / "t.csv", pd.read_csv(io.StringIO("id,a,b:c,d,name\n1,5,x,v,p\n2,6,y,w,q")))
    for flags in ("--unpivot a:d", "--unpivot a,b:c,d"):
        columns = foldwise("inspect", path, flags, "--names-to key --json").json["columns"]
        assert [one["name"] for one in columns] == ["id", "name", "key", "value"]
        assert (columns[2]["first"][:3], columns[3]["first"][:3]) == (["a", "b:c", "d"], ["5", "x", "v"])
    assert 'cannot be called "name"' in foldwise("inspect", path, "--unpivot a:d").err
    assert 'no column "z"' in foldwise("inspect", path, "--unpivot a:z").err


def test_a_model_predicts_a_later_sheet_in_either_shape(foldwise, tmp_path):
    frame, project, out = sheet(MONTHS.strftime("%Y-%m")), tmp_path / "p.foldwise", tmp_path / "o.csv"
    flags = "--unpivot 2023-01:2024-02 --target value --features product --model ridge --scheme kfold --save"
    wide = write_csv(tmp_path / "t.csv", frame)
    assert foldwise("validate", wide, flags, project).status == 0
    for path, rows in ((wide, 42), (write_csv(tmp_path / "long.csv", {"product": ["nuts"], "x": [1]}), 1)):
        assert foldwise("predict", project, path, "--output", out).status == 0
        assert pd.read_csv(out).predicted.count() == rows


def test_a_forecast_of_such_a_sheet_says_what_to_do(foldwise, tmp_path):
    path = write_csv(tmp_path / "t.csv", sheet(MONTHS.strftime("%Y-%m")))
    assert (
        '--unpivot "2023-01:2024-02"' in foldwise("forecast", path, "--target 2024-02 --time product --horizon 1").err
    )
