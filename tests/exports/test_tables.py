import csv
import datetime as dt

import numpy as np
import openpyxl
import pandas as pd
import pytest

from engine.base.errors import UserError
from engine.exports.tables.files import write_table
from engine.tables.reader import read_table
from tests.support import DATA, make_table, mixed_columns, values_of, write_csv

AWKWARD = ["=1+1", "+cmd|x", "@SUM(A1)", "-5", "<r>x</r>", "http://example.org", "007", "_x000D_", "-"]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet"])
@pytest.mark.parametrize(
    "name",
    [
        "codes.csv",
        "decimal-comma.csv",
        "formatted-numbers.csv",
        "stray-words.csv",
        "day-first.csv",
        "merged-labels.xlsx",
        "report-layout.xlsx",
    ],
)
def test_an_export_reads_back_as_the_same_table(tmp_path, name, suffix):
    table = read_table(DATA / name)
    write_table(table, tmp_path / f"out{suffix}")
    assert values_of(read_table(tmp_path / f"out{suffix}")) == values_of(table)


def test_a_german_file_comes_back_for_a_german_excel(foldwise, tmp_path):
    foldwise("encode", DATA / "decimal-comma.csv", "--target Umsatz --columns filiale --output", tmp_path / "out.csv")
    original, written = (
        (DATA / "decimal-comma.csv").read_text("cp1252").splitlines(),
        (tmp_path / "out.csv").read_text("utf-8").splitlines(),
    )
    assert [line.rpartition(";")[0] for line in written] == ["\ufeff" + original[0], *original[1:]]
    assert written[1].rpartition(";")[2].count(",") == 1 and "." not in written[1].rpartition(";")[2]


def test_text_never_becomes_a_formula(tmp_path):
    table = read_table(write_csv(tmp_path / "in.csv", {"=name": AWKWARD, "n": range(9)}))
    write_table(table, tmp_path / "out.xlsx")
    assert {cell.data_type for cell in openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]} == {"s"}
    assert read_table(tmp_path / "out.xlsx").columns[0].cells.to_pylist() == AWKWARD
    assert "4 cells" in write_table(table, tmp_path / "out.csv")[0]
    with (tmp_path / "out.csv").open(encoding="utf-8") as file:
        assert [row[0] for row in csv.reader(file)] == ["'=name", *(f"'{text}" for text in AWKWARD[:3]), *AWKWARD[3:]]


def test_a_workbook_keeps_its_types(tmp_path):
    write_table(read_table(DATA / "merged-labels.xlsx"), tmp_path / "out.xlsx")
    assert [cell.value for cell in openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]] == [
        "Upper",
        dt.datetime(2023, 4, 3),
        3.5,
    ]


def test_too_much_for_a_worksheet_is_refused_before_anything_is_written(tmp_path):
    for columns in ({"x": np.zeros(1_048_576)}, {"x": ["a" * 32_768]}):
        with pytest.raises(UserError, match=r"\.csv or \.parquet"):
            write_table(make_table(columns), tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


def test_the_source_is_never_overwritten(foldwise, tmp_path):
    path = write_csv(tmp_path / "t.csv", mixed_columns())
    before = path.read_bytes()
    assert (
        "never overwritten"
        in foldwise("encode", path, "--target y --columns many --output", tmp_path / "." / "t.csv").err
    )
    assert "never overwritten" in foldwise("validate", path, "--target y --predictions", path).err
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("encoder", "classes", "added"),
    [
        ("loo", 3, ["small_loo_class0", "small_loo_class1", "small_loo_class2"]),
        ("onehot", 0, ["small_onehot_c0", "small_onehot_c1", "small_onehot_c2"]),
        ("target", 2, ["small_target"]),
        ("target --with-folds", 0, ["small_target", "fold"]),
        ("frequency", 0, ["small_frequency"]),
    ],
)
def test_the_names_of_encoded_columns(foldwise, tmp_path, encoder, classes, added):
    columns = mixed_columns(classes=classes)
    finished = foldwise(
        "encode",
        write_csv(tmp_path / "t.csv", columns),
        "--target y --columns small --encoder",
        encoder,
        "--output",
        tmp_path / "out.csv",
    )
    assert list(pd.read_csv(tmp_path / "out.csv")) == [*columns, *added]
    assert "safe for" in finished.err


def test_cross_fitted_codes_come_from_the_other_folds(foldwise, tmp_path):
    foldwise(
        "encode",
        write_csv(tmp_path / "t.csv", mixed_columns()),
        "--target y --columns small --encoder target:smoothing=1 --with-folds --output",
        tmp_path / "out.csv",
    )
    frame = pd.read_csv(tmp_path / "out.csv")
    row, others = frame.iloc[0], frame[frame.fold != frame.fold[0]]
    alike = others.y[others.small == row.small]
    assert row.small_target == pytest.approx((alike.sum() + frame.y.mean()) / (len(alike) + 1))


def test_a_code_that_lost_its_leading_zero_still_matches(foldwise, tmp_path):
    new = write_csv(tmp_path / "new.csv", {"postcode": [1067, 10115], "n": [1, 2]})
    foldwise(
        "encode",
        DATA / "codes.csv",
        "--target weight --columns postcode --apply-to",
        new,
        "--output",
        tmp_path / "out.csv",
    )
    assert pd.read_csv(tmp_path / "out.csv").postcode_loo.tolist() == pytest.approx([3.25, 15.5 / 3])
