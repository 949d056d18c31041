import numpy as np
import openpyxl
import pandas as pd
import pypdf
import pytest

from tests.support import daily_sales, write_csv

ASK = "--target y --time date --horizon 7 --series shop --backtests 3"


@pytest.fixture
def sales(tmp_path):
    """200 days of two shops, and a plan for the next week."""
    frame = pd.DataFrame(daily_sales(214, shops=2)).replace("shop 1", "=<b>$1$")
    day = (frame.date - frame.date.min()).dt.days
    write_csv(tmp_path / "t.csv", frame[day < 200].sample(frac=1, random_state=0))
    write_csv(tmp_path / "later.csv", frame[day < 207])
    for name, first in (("plan", 200), ("later plan", 207)):
        write_csv(tmp_path / f"{name}.csv", frame[(day >= first) & (day < first + 7)].drop(columns="y"))
    return frame[(day >= 200) & (day < 207)]


@pytest.mark.slow
def test_a_forecast_its_reports_and_next_weeks_file(foldwise, tmp_path, sales):
    outputs = [f"--report={tmp_path / name}" for name in ("r.html", "r.pdf", "r.xlsx")]
    project, plan = tmp_path / "p.foldwise", tmp_path / "plan.csv"
    flags = "--future", plan, "--output", tmp_path / "o.xlsx", outputs, "--predictions", tmp_path / "b.csv"
    document = foldwise("forecast", tmp_path / "t.csv", ASK, *flags, "--json --save", project).json
    made = pd.read_excel(tmp_path / "o.xlsx", engine="openpyxl")
    assert list(made) == ["date", "shop", "predicted", "predicted_low", "predicted_high"]
    both = made.merge(sales, on=["date", "shop"])
    assert len(both) == len(made) == 14 and np.abs(both.predicted / both.y - 1).mean() < 0.05

    assert [one["model"] for one in document["naive"]] == ["last", "seasonal"]
    assert (document["rows"], document["comparison"]["metric"], document["forecast"]["period"]) == (400, "mase", "day")
    backtests = pd.read_csv(tmp_path / "b.csv")
    errors = (backtests["Combination: predicted"] - backtests.y).abs()
    assert document["candidates"][-1]["metrics"]["mae"]["estimate"] == pytest.approx(errors.mean())
    assert document["forecast"]["by_distance"][4]["mae"] == pytest.approx(
        errors.groupby(backtests.ahead).mean().tolist()
    )

    assert "=&lt;b&gt;$1$" in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "The forecast of y" in pypdf.PdfReader(tmp_path / "r.pdf").pages[0].extract_text()
    workbook = openpyxl.load_workbook(tmp_path / "r.xlsx")
    assert [row[2] for row in workbook["Forecast"].values][1:] == pytest.approx(made.predicted.tolist())
    assert (workbook["Series"]["A2"].value, workbook["Series"]["A2"].data_type) == ("=<b>$1$", "s")

    assert foldwise("run", project, "--json").json == document
    stale = foldwise("run", project, "--data", tmp_path / "later.csv")
    assert stale.status == 2 and 'gives no "price" for 14 days' in stale.err
    newer = "--data", tmp_path / "later.csv", "--future", tmp_path / "later plan.csv"
    later = foldwise("run", project, *newer, "--json --output", tmp_path / "o.csv").json
    assert pd.read_csv(tmp_path / "o.csv", parse_dates=["date"]).date.min() == made.date.max() + pd.Timedelta(days=1)
    assert f"on 14 values: it missed by {(both.predicted - both.y).abs().mean():.2f}" in later["forecast"]["hindsight"]
    refused = foldwise("predict", project, plan, "--output", tmp_path / "x.csv")
    assert refused.status == 2 and "no model to keep" in refused.err


def test_the_naive_forecast_can_be_asked_for(foldwise, tmp_path, sales):
    finished = foldwise(
        "forecast", tmp_path / "t.csv", ASK, "--model ets --candidate seasonal --output", tmp_path / "o.parquet"
    )
    last_week = pd.read_csv(tmp_path / "t.csv").sort_values(["shop", "date"]).groupby("shop").tail(7)
    assert 'backtests, "Same as last week" had' in finished.out
    assert sorted(pd.read_parquet(tmp_path / "o.parquet").predicted) == pytest.approx(sorted(last_week.y))


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--target y --time date --horizon 7", '--series "shop"'),
        ("--target shop --time date --horizon 7", "needs numbers"),
        ("--target y --time shop --horizon 7", "no order in time"),
        (f"{ASK} --horizon 150", "at least 252 days"),
        (f"{ASK} --horizon 99999", "from 1 to 10000"),
        (f"{ASK} --model ridge", "Ridge cannot forecast"),
        (f"{ASK} --features price", 'gives no "price"'),
        (f"{ASK} --features y", "cannot be an input"),
        (f"{ASK} --country Atlantis", "no holidays"),
        (f"{ASK} --country DE-XX", 'no region "XX"'),
        (f"{ASK} --report r.py", ".html"),
    ],
)
def test_mistakes_are_named(foldwise, tmp_path, sales, flags, words):
    finished = foldwise("forecast", tmp_path / "t.csv", flags)
    assert finished.status == 2 and words in finished.err, finished.err


def test_gaps_repeats_and_an_unfinished_month_are_warned_of(foldwise, tmp_path):
    frame = pd.DataFrame(daily_sales(800)).drop(columns="price")
    write_csv(tmp_path / "t.csv", pd.concat([frame.drop([50, 51]), frame[90:91].assign(y=1)]))

    def codes(flags):
        document = foldwise(
            "forecast", tmp_path / "t.csv", "--target y --time date --horizon 1 --model ets --json", flags
        ).json
        return {warning["code"] for warning in document["warnings"]}

    assert codes("--backtests 9") >= {"gaps", "repeated-dates"}
    assert codes("--period month") >= {"partial-totals", "unfinished-period"}


@pytest.mark.parametrize(
    "steps",
    [
        "--time date --summarise-by date:month --measures y:sum",
        "--time month --derive month=EOMONTH(date,0) --summarise-by month --measures y:sum",
    ],
)
def test_a_summary_passes_on_that_its_last_month_is_unfinished(foldwise, tmp_path, steps):
    path = write_csv(tmp_path / "t.csv", pd.DataFrame(daily_sales(724))[28:])  # To 28 December.
    document = foldwise("forecast", path, steps, ["--target", "y (sum)"], "--horizon 1 --model theta --json").json
    assert document["rows"] == 22 and "Dec 2022, is unfinished" in document["warnings"][0]["message"]


def test_the_present_month_needs_less_proof_to_be_left_out(foldwise, tmp_path):
    values = np.random.default_rng(0).normal(100, 3, 30) * np.append(np.ones(29), 0.85)
    for back, rows in ((0, 29), (1, 30)):
        months = pd.period_range(end=pd.Period.now("M") - back, periods=30).astype(str)
        path = write_csv(tmp_path / "t.csv", {"month": months, "y": values})
        assert (
            foldwise("forecast", path, "--target y --time month --horizon 1 --model theta --json").json["rows"] == rows
        )


def test_a_forecast_saved_within_its_last_month_opens_again(foldwise, tmp_path):
    months, project = pd.period_range(end=pd.Period.now("M"), periods=30).astype(str), tmp_path / "p.foldwise"
    path = write_csv(tmp_path / "t.csv", {"month": months, "y": np.random.default_rng(0).normal(100, 3, 30)})
    first = foldwise("forecast", path, "--target y --time month --horizon 1 --model theta --json --save", project).json
    assert foldwise("run", project, "--json").json["candidates"] == first["candidates"]


def test_a_year_and_a_month_in_two_columns_serve_for_the_plan_and_the_overrides_too(foldwise, tmp_path):
    frame = pd.DataFrame({"year": np.repeat([2021, 2022, 2023, 2024], 12), "month": np.tile(np.arange(1, 13), 4)})
    frame = frame.assign(price=np.random.default_rng(0).choice([8, 10], 48)).eval("y = 200 - 10 * price")
    files = {"t": frame[:46], "plan": frame[46:].drop(columns="y"), "own": frame[47:].assign(override=5)}
    history, plan, own = (write_csv(tmp_path / f"{name}.csv", rows) for name, rows in files.items())
    flags = "--target y --time year,month --horizon 2 --model theta --future", plan, "--overrides", own
    assert foldwise("forecast", history, *flags, "--output", tmp_path / "o.csv").status == 0
    made = pd.read_csv(tmp_path / "o.csv")
    assert (made.year.tolist(), made.month.tolist(), made.final[1]) == ([2024, 2024], [11, 12], 5)
    np.testing.assert_allclose(made.predicted, frame.y[46:], rtol=0.02)


def test_fiscal_years_are_not_read_as_months(foldwise, tmp_path):
    path = write_csv(
        tmp_path / "t.csv", {"fy": [f"{year}-{year - 1999:02}" for year in range(2000, 2012)], "y": range(12)}
    )
    assert foldwise("inspect", path, "--json").json["columns"][0]["kind"] == "category"
    assert foldwise("forecast", path, "--target y --time fy --horizon 2 --json").json["forecast"]["period"] == "year"
