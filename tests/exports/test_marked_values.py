"""A marked value is planted in every source, and nothing that is meant for others may hold it."""

import io
import zipfile

import numpy as np
import pandas as pd
import pyarrow.parquet
import pypdf
import pytest

from engine.projects.archive import open_project
from engine.use.what_if import fields_of

MARK, ROWS = "zqmark", 240
STEPS = "--on email --derive domain=RIGHT(email,5) --drop-duplicates --target y --scheme kfold --folds 3"


def contents(data, name):
    """All the text that can be got out of a file."""
    if zipfile.is_zipfile(io.BytesIO(data)):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return " ".join(contents(archive.read(member), member) for member in archive.namelist())
    if name.endswith(".parquet"):
        table = pyarrow.parquet.read_table(io.BytesIO(data))
        return f"{table.to_pydict()} {table.schema.metadata}".lower()
    if name.endswith(".pdf"):
        return " ".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(data)).pages).lower()
    return data.decode("utf-8", "replace").lower()


def marks_in(path):
    text = contents(path.read_bytes(), path.name)
    return sorted({text[at : at + 24] for at in range(len(text)) if text.startswith(MARK, at)})


@pytest.fixture
def files(tmp_path):
    (folder := tmp_path / f"{MARK}-folder").mkdir()
    random = np.random.default_rng(0)
    people = pd.DataFrame(
        {"email": [f"{MARK}{n}@x.org" for n in range(400)], "salary": random.normal(50, 9, 400).round()}
    )
    people["team"], people["boss"] = random.choice(["north", "south"], 400), [f"{MARK} boss {n}" for n in range(400)]
    people.loc[0, "team"] = f"{MARK}-lone-team"
    people.to_csv(folder / "people.csv", index=False)
    for at, name in enumerate(("first", "second", "later")):
        own = people[at * ROWS // 2 : (at + 1) * ROWS // 2].reset_index()
        rows = pd.DataFrame({"email": own.email, "x": random.normal(size=len(own)).round(2).astype(object)})
        rows["city"], rows["remark"] = (
            random.choice(["Ayr", "Bath", "Cork"], len(own)),
            [f"{MARK} said {n}" for n in own["index"]],
        )
        rows["y"] = (own.salary + 5 * rows.x.astype(float) + random.normal(size=len(own))).round(2)
        rows.loc[3, "city"], rows.loc[4, "x"], rows.loc[5, "email"] = (
            f"{MARK}-{name}-city",
            f"{MARK}-stray",
            f"{MARK}-{name}",
        )
        rows["secret plan"] = 1
        text = f"Made by {MARK}\n\n{rows.to_csv(index=False)}\nSource: {MARK}\n"
        (folder / f"{name}.csv").write_text(text, encoding="utf-8")
    return folder


def study(files, features, model="ridge"):
    sources = [files / "first.csv", "--stack", files / "second.csv", "--join", files / "people.csv"]
    return ["validate", *sources, STEPS, f"--features {features} --model {model}"]


@pytest.mark.parametrize(
    ("features", "model"),
    [
        ("x,salary,city,team,domain,x:city", "ridge"),
        pytest.param("x,salary,city,team,remark,boss", "blend", marks=pytest.mark.slow),
    ],
)
def test_a_copy_of_a_model_holds_no_marked_value_and_predicts_the_same(foldwise, files, tmp_path, features, model):
    whole, copy = tmp_path / "whole.foldwise", tmp_path / "copy.foldwise"
    assert (
        'does not hold "people.csv"'
        in foldwise(*study(files, features, model), "--save", whole, "--save-model", copy).err
    )
    assert marks_in(whole) and marks_in(copy) == [] and "secret plan" not in contents(copy.read_bytes(), copy.name)
    assert next(one for one in fields_of(open_project(copy).model.card) if one.name == "city").labels == (
        "Ayr",
        "Bath",
        "Cork",
    )

    for new in (files / "first.csv", files / "later.csv"):
        asked = [new, "--reasons 2 --output", out := tmp_path / "out.csv"]
        assert 'does not hold "people.csv"' in foldwise("predict", copy, *asked).err
        assert foldwise("predict", whole, *asked).status == 0
        expected = pd.read_csv(out)
        assert foldwise("predict", copy, *asked, "--join", files / "people.csv").status == 0
        pd.testing.assert_frame_equal(
            pd.read_csv(out).filter(regex="^(predicted|unseen|reason)"),
            expected.filter(regex="^(predicted|unseen|reason)"),
        )
    checks = [foldwise("monitor", one, new, "--join", files / "people.csv", "--json").json for one in (whole, copy)]
    assert checks[0]["metrics"] == checks[1]["metrics"]


@pytest.mark.slow
def test_no_report_without_row_data_holds_a_marked_value(foldwise, files, tmp_path):
    reports = [tmp_path / f"report.{form}" for form in ("html", "pdf", "pptx", "xlsx", "py")]
    checks = [tmp_path / f"check.{form}" for form in ("html", "pdf", "pptx", "xlsx")]
    flags = [word for path in reports for word in ("--report", path)]
    project, closer = tmp_path / "p.foldwise", "--explain --audit"
    assert (
        foldwise(*study(files, "x,salary,city,team,domain"), closer, "--no-row-data --save", project, *flags).status
        == 0
    )
    flags = [word for path in checks for word in ("--report", path)]
    assert foldwise("monitor", project, files / "later.csv", "--no-row-data", *flags).status == 0
    assessing = "--target y --predicted x --no-row-data --report", tmp_path / "assessed.html"
    assert foldwise("assess", files / "first.csv", *assessing).status == 0
    written = [path for path in tmp_path.iterdir() if path.is_file() and path != project]
    assert len(written) == 10 and {path.name: marks for path in written if (marks := marks_in(path))} == {}
