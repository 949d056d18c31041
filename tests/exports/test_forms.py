"""What each form of report promises, beyond its figures."""

import io
import itertools
import re

import numpy as np
import openpyxl
import pandas as pd
import pptx
import pypdf
import pypdfium2
import pytest
from category_encoders import LeaveOneOutEncoder
from PIL import Image

from engine.charts.sketches import Outline, Words, sketch
from engine.exports.pdf.document import pdf_of
from engine.exports.pdf.paper import Paper, Style
from engine.pages.blocks import Axis, Chart, Listing, Report, Section, Series, Text
from engine.projects.archive import open_project
from tests.support import daily_sales, mixed_columns, write_csv

JARGON = r"RMSE|MAE|MASE|R²|AUC|Brier|[Dd]eviance|encod|one-hot|leave-one-out|fold|split|backtest|candidate|--"
QUICK = "--target y --features x,z,small,many --folds 3 --repeats 1"


def pages_of(source):
    return [" ".join(page.extract_text().split()) for page in pypdf.PdfReader(source).pages]


@pytest.fixture
def table(tmp_path):
    columns = mixed_columns(300)
    rare = np.where(columns["y"] > np.quantile(columns["y"], 0.9), "yes", "no")
    more = {"kind": mixed_columns(300, classes=3)["y"], "rare": rare, "count": np.round(np.exp(columns["x"]))}
    return write_csv(
        tmp_path / "t.csv", columns | more | {"vendor": columns["y"] + columns["x"], "score": 9 * columns["x"]}
    )


@pytest.mark.parametrize(
    "commands",
    [
        [f"validate t.csv {QUICK} --model tree --model ridge --encoder loo --encoder onehot --encoder target"],
        ["validate t.csv --target kind --features x,small --model logistic --scheme loo"],
        ["validate t.csv --target rare --features x,small --model logistic --miss-cost 9 --cheapest"],
        ["validate t.csv --target count --features x,small --model poisson --time t --weight g --no-row-data"],
        ["validate t.csv --target y --features x --model ridge --candidate baseline"],
        ["assess t.csv --target y --predicted vendor"],
        ["assess t.csv --target rare --predicted score"],
        ["forecast s.csv --target y --time date --series shop --horizon 7 --model theta"],
        [f"validate t.csv {QUICK} --model ridge --save p.foldwise", "monitor p.foldwise t.csv"],
        ["validate t.csv --target kind --features x --model logistic --save p.foldwise", "monitor p.foldwise t.csv"],
        [f"validate t.csv {QUICK} --model ridge --save p.foldwise", "monitor p.foldwise n.csv"],
    ],
)
@pytest.mark.sampled(4)
def test_the_summary_is_one_page_that_stands_alone_in_plain_words(foldwise, table, tmp_path, monkeypatch, commands):
    monkeypatch.chdir(tmp_path)
    write_csv(tmp_path / "s.csv", daily_sales(120, shops=2))
    write_csv(tmp_path / "n.csv", pd.read_csv(table).drop(columns="y").eval("x = x + 1"))
    for command in commands:
        finished = foldwise(
            command, "--sections summary --report r.pdf --report r.pptx --report r.xlsx" * (command == commands[-1])
        )
        assert finished.status == 0, finished.err
    (text,) = pages_of("r.pdf")
    assert re.search(r"\d+ [A-Z][a-z]+ 20\d\d · [tsn]\.csv", text) and "%" in text
    assert re.search("rely on|Rely on|plan with|go on using", text) and re.search(
        "What drives it|Where it misses", text
    )
    assert not re.findall(JARGON, re.sub(r'"Ridge with [^"]*"', "", text))  # A name must tell it from the others.
    assert set(openpyxl.load_workbook("r.xlsx").sheetnames) == {"Summary", "Chart data"}
    assert 3 <= len(pptx.Presentation("r.pptx").slides) <= 5


def test_a_report_holds_what_was_chosen_and_the_project_remembers_it(foldwise, table, tmp_path):
    Image.new("RGB", (3000, 600), "purple").save(logo := tmp_path / "logo.jpg")
    project, pdf = tmp_path / "p.foldwise", tmp_path / "r.pdf"
    flags = "--model ridge --audit --sections errors,fold-curve,method --unit y=$ --display-name"
    assert not foldwise("validate", table, QUICK, flags, ["y=net = gross"], "--logo", logo, "--save", project).status
    logo.unlink()
    assert not foldwise("run", project, "--report", pdf).status
    reader = pypdf.PdfReader(pdf)
    assert [mark.title for mark in reader.outline] == ["Where it goes wrong", "Number of folds", "Appendix: the method"]
    assert "How well can net = gross be predicted?" in pages_of(pdf)[0] and "Actual net = gross ($)" in " ".join(
        pages_of(pdf)
    )
    assert [image.image.size for page in reader.pages for image in page.images] == [
        (900, 180)
    ]  # The charts are vectors.
    assert all(f"Page {number}" in text for number, text in enumerate(pages_of(pdf), 1))
    assert open_project(project).presentation.label("Y").unit == "$"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--sections summary,decisions", 'no section "decisions". It can have summary, predictions'),
        ("--unit price=$", "names no column"),
        ("--logo t.csv", '"t.csv" cannot be the logo: it is not a picture'),
        ("--logo gone.png", '"gone.png" cannot be the logo'),
    ],
)
def test_a_wrong_choice_is_refused_before_the_run(foldwise, table, monkeypatch, flags, message):
    monkeypatch.chdir(table.parent)
    finished = foldwise("validate t.csv", QUICK, flags, "--report r.pdf")
    assert (finished.status, finished.out) == (2, "") and message in finished.err


@pytest.mark.parametrize("seed", range(5))
def test_a_pdf_breaks_no_word(seed):
    random = np.random.default_rng(seed)

    def phrase(most):
        return " ".join(
            "".join(random.choice(list("abmW_-1"), random.integers(2, 19))) for _ in range(random.integers(1, most))
        )

    rows = [[phrase(most) for most in (2, 3, 2, 30, 2)] for _ in range(40)]
    blocks = [Text(phrase(200), "item", phrase(20)), Listing("", ["a"] * 5, rows)]
    written = set(" ".join([str(blocks[0]), *itertools.chain(*rows)]).split())
    found = " ".join(pages_of(io.BytesIO(pdf_of(Report("T", "", "", "", [Section("data", "S", blocks)])))))
    assert written <= set(found.split())


@pytest.mark.parametrize("seed", range(12))
def test_no_labels_of_a_chart_touch_or_leave_it(seed):
    random = np.random.default_rng(seed)
    style, log_from = [("number", None), ("date", None), ("share", None), ("number", 1.0)][seed % 4]
    low = {"date": 19_000, "share": 0}.get(style, 10 ** random.uniform(0, 9))
    x = (
        low + random.uniform(size=20) ** 3 * {"share": 1, "date": 10 ** random.uniform(0, 4)}.get(style, 50 * low)
    ).tolist()
    names = [f"{'A long name ' * (seed % 5)}{number}" for number in range(20)]
    chart = Chart(
        "T" * 90, Axis("Across", style=style, log_from=log_from), Axis(names=names), [Series("points", x, range(20))]
    )
    drawn = sketch(chart, random.uniform(270, 600), 370)
    boxes = [
        (one.x, one.x + one.width, one.y - 0.75 * one.size, one.y) for one in drawn.shapes if isinstance(one, Words)
    ]
    assert len(boxes) >= 23 and all(left >= -1 and right <= drawn.width + 1 for left, right, _, _ in boxes)
    for one, other in itertools.combinations(boxes, 2):
        assert one[1] + 2 < other[0] or other[1] + 2 < one[0] or one[3] < other[2] or other[3] < one[2]


def test_a_letter_that_no_font_has_moves_none_of_those_after_it():
    def places(word):
        paper = Paper(set(word))
        paper.add_page()
        paper.put(f"The {word} lines are straight, to the end.", Style(12), 50, 50)
        letters = pypdfium2.PdfDocument(bytes(paper.output()))[0].get_textpage()
        return [letters.get_charbox(at) for at in range(letters.count_chars())]

    assert places("\U00016fe4" * 3) == places("\ufffd" * 3)


def test_a_gap_in_a_line_stays_a_gap():
    chart = Chart("", Axis(), Axis(), [Series("curve", [0, 1, 1, 2, 3], [0, 1, np.nan, 1, 0], colour=1)])
    (line,) = [one for one in sketch(chart, 300, 200).shapes if isinstance(one, Outline) and one.stroke == "#e69f00"]
    assert list(map(len, line.parts)) == [2, 2]


def test_a_decks_charts_can_be_edited_and_hold_names_as_text(foldwise, tmp_path):
    names = ["=1+1", "<r>x</r>", "https://example.invalid", "a&b {0} %s \x07"]
    columns = mixed_columns(200)
    columns |= {"small": np.array(names)[np.arange(200) % 4], "=SUM(A1)": columns["x"]}
    flags = "--target y --features =SUM(A1),small --model ridge --folds 3 --repeats 1 --json --report"
    document = foldwise("validate", write_csv(tmp_path / "t.csv", columns), flags, tmp_path / "r.pptx").json
    deck = pptx.Presentation(tmp_path / "r.pptx")
    slides = deck.slides
    assert deck.element.sldSz.get("type") is None
    charts = {shape.name: shape.chart for slide in slides for shape in slide.shapes if shape.has_chart}
    assert len(slides) <= 10 and len(charts) >= 5 and all(slide.shapes.title.text for slide in slides)
    assert sorted(charts["Predicted against actual"].plots[0].series[0].values)[100] == pytest.approx(
        np.median(columns["y"]), rel=0.05
    )
    importance = charts["How much each input matters"].plots[0]
    assert dict(zip(importance.categories, importance.series[0].values)) == pytest.approx(
        {one["column"]: one["mean"] for one in document["explanation"]["importance"]}
    )
    books = (openpyxl.load_workbook(io.BytesIO(one.part.chart_workbook.xlsx_part.blob)) for one in charts.values())
    cells = [cell for book in books for row in book.active for cell in row]
    assert "f" not in {cell.data_type for cell in cells} and not any(cell.hyperlink for cell in cells)
    assert {"=SUM(A1)", "=1+1 (50)", "<r>x</r> (50)"} <= {cell.value for cell in cells}
    for shape in (shape for slide in slides for shape in slide.shapes):
        assert shape.top + shape.height <= 540 * 12_700, shape.name


def test_the_encoded_workbook_has_the_codes_that_new_rows_get_and_says_what_they_are_safe_for(foldwise, tmp_path):
    frame = pd.DataFrame(mixed_columns())[["small", "y"]].replace("c0", "=1+1")
    source, book = write_csv(tmp_path / "t.csv", frame), tmp_path / "e.xlsx"
    assert not foldwise("encode", source, "--target y --columns small --output", book).status
    sheets = pd.read_excel(book, None, engine="openpyxl")
    codes, peer = sheets["Codes"], LeaveOneOutEncoder().fit(frame[["small"]].astype(object), frame.y)
    assert list(sheets) == ["Data", "Codes", "Safe use"] and set(codes["Encoded column"]) == {
        sheets["Data"].columns[-1]
    }
    assert dict(zip(codes.Category, codes.Rows)) == {**frame.small.value_counts(), "(any other)": 0}
    assert codes.Code.tolist() == pytest.approx(
        peer.transform(pd.DataFrame({"small": codes.Category}, dtype=object)).small.tolist()
    )
    assert "safe for fitting a linear model" in sheets["Safe use"].iloc[1, 0]

    assert not foldwise("encode", source, "--target y --columns small --encoder onehot --output", book).status
    sheets = pd.read_excel(book, None, engine="openpyxl")
    for _, label, _, column, code in sheets["Codes"][:-1].itertuples(index=False):
        assert sheets["Data"][column].tolist() == (code * (frame.small == label)).tolist()
