"""What every question must do: run, report, save, reopen and run again."""

import openpyxl
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from engine import workflow
from engine.commands.documents import result_document
from engine.pages.blocks import Text
from engine.pages.focus import Focus
from engine.projects.archive import open_project
from engine.questions import QUESTIONS, question_of
from tests.effects import shops
from tests.questions.toy import TOY
from tests.support import daily_sales, mixed_columns, page, write_csv

ROWS = mixed_columns(120)
CASES = {
    "": (ROWS, "--model ridge --features x,z,small --folds 3"),
    "assess": (ROWS | {"guess": 21 + 2 * ROWS["x"]}, "--predicted guess --group g"),
    "forecast": (daily_sales(90, shops=2), "--time date --series shop --horizon 7 --backtests 3 --model ets"),
    "lasting": (ROWS | {"over": ROWS["f"] > 0}, "--event over --within 21 --model cox --features x,z,small --folds 3"),
    "treatment-effect": (ROWS | {"got": ROWS["f"] > 1}, "--treatment got --features x,z,small --linear --cost 1"),
    "launch-effect": (shops(4, 30), "--series shop --since 2023-07-01 --treated s0"),
    TOY.name: (ROWS, "--model ridge --size t --least 18"),
}


@pytest.mark.parametrize("question", [*QUESTIONS, TOY], ids=lambda question: question.name or question.command)
def test_a_question_runs_reports_saves_reopens_and_runs_again(foldwise, tmp_path, question):
    (columns, flags), project = CASES[question.name], tmp_path / "p.foldwise"
    outputs = [word for suffix in question.formats for word in ("--report", tmp_path / f"r{suffix}")]
    outputs += [word for table in question.tables for word in (f"--{table.name}", tmp_path / f"{table.name}.csv")]
    source = write_csv(tmp_path / "t.csv", columns)
    first = foldwise(question.command, source, "--target y --json --save", project, flags, *outputs).json
    metrics = first["candidates"][0]["metrics"] if question.stages.is_scored else {}
    rows = pd.read_csv(tmp_path / ("predictions.csv" if metrics else "output.csv"))
    figure = metrics["mae" if "mae" in metrics else "brier"]["estimate"] if metrics else first["effect"]["estimate"]

    if not metrics:
        assert rows.gain.mean() == pytest.approx(figure)
    elif "mae" in metrics:
        assert (rows.predicted - rows.y).abs().mean() == pytest.approx(figure, rel=0.1)
    else:
        parts = first["duration"]["by_risk"]
        assert rows.probability_within.sum() == pytest.approx(sum(one["rows"] * one["predicted"] for one in parts))
    assert all((tmp_path / f"r{suffix}").stat().st_size > 1_000 for suffix in question.formats)
    assert openpyxl.load_workbook(tmp_path / "r.xlsx").sheetnames[0] == "Summary"

    source.unlink()
    (run,) = (opened := open_project(project)).runs
    focus = Focus(run, run.result.recommended, opened.presentation)
    assert type(run) is question.stages.run and question_of(opened.study) is question
    assert result_document(focus) == first
    web = BeautifulSoup((tmp_path / "r.html").read_text(encoding="utf-8"), "lxml")
    assert web.h1.text == question.title.format("y")
    assert {section.title for section in workflow.report(focus).sections[1:]} <= {one.text for one in web("h2")}
    assert figure in [row[1].value for row in page(focus, "details")[0].rows]

    key = "candidates" if metrics else "effect"
    assert foldwise("run", project, "--json").json[key] == first[key]
    if "brier" not in metrics:  # `test_lasting.py` has a duration's later file.
        later = write_csv(tmp_path / "later.csv", pd.DataFrame(columns).assign(y=2 * columns["y"]))
        found = first, foldwise("run", project, "--data", later, "--json").json
        before, again = ((one["baseline"]["metrics"]["mae"] if metrics else one["effect"])["estimate"] for one in found)
        assert again == pytest.approx(2 * before)


def test_the_toy_has_its_own_check_page_and_record(foldwise, tmp_path):
    source, project = write_csv(tmp_path / "t.csv", ROWS), tmp_path / "p.foldwise"
    found = foldwise("large", source, "--target y --json --save", project, CASES[TOY.name][1]).json
    (run,), small = open_project(project).runs, int((ROWS["t"] < 18).sum())
    assert (found["rows"], [one["code"] for one in found["warnings"]]) == (120 - small, ["mostly-small"])
    assert page(Focus(run, run.result.recommended), "aside") == [Text(f"{small} rows are small.")]


def test_a_project_of_an_unknown_question_asks_for_an_update(foldwise, tmp_path, monkeypatch):
    project = tmp_path / "p.foldwise"
    assert not foldwise(
        "large", write_csv(tmp_path / "t.csv", ROWS), "--target y --save", project, CASES[TOY.name][1]
    ).status
    monkeypatch.delitem(QUESTIONS._methods, TOY.name)
    assert "Update Foldwise" in foldwise("run", project).err


@pytest.mark.parametrize(("name", "flag"), [("forecast", "--explain"), ("", "--output o.csv")])
def test_a_rerun_refuses_another_questions_flag(foldwise, tmp_path, name, flag):
    (columns, flags), project, command = CASES[name], tmp_path / "p.foldwise", QUESTIONS[name].command
    assert not foldwise(command, write_csv(tmp_path / "t.csv", columns), "--target y --save", project, flags).status
    finished = foldwise("run", project, flag)
    assert finished.status == 2 and flag.split()[0] in finished.err
