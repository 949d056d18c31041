import datetime as dt
import shutil
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from engine.base.errors import UserError
from engine.projects.table_storage import map_snapshot, write_snapshot
from engine.tables.options import ReadOptions
from engine.tables.reader import read_table
from tests.files import PLAIN_ROWS, WRITERS, write_xlsb, write_xlsx
from tests.support import DATA, values_of


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_gives_the_same_table(tmp_path, suffix):
    WRITERS[suffix](path := tmp_path / f"table{suffix}", PLAIN_ROWS)
    assert values_of(read_table(path)) == {name: list(cells) for name, *cells in zip(*PLAIN_ROWS)}


@pytest.mark.parametrize("suffix", [".xlsx", ".xls", ".xlsb", ".ods", ".parquet", ".sav", ".dta", ".xpt"])
def test_a_damaged_file_says_so(tmp_path, suffix):
    WRITERS[suffix](path := tmp_path / f"table{suffix}", PLAIN_ROWS)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 3])
    with pytest.raises(UserError, match="damaged"):
        read_table(path)


def test_misnamed_and_protected_workbooks_say_so(read):
    with pytest.raises(UserError, match="misnamed"):
        read("a,b\n1,2\n", "table.xlsx")
    with pytest.raises(UserError, match="password"):
        read(b"\xd0\xcf\x11\xe0" + bytes(600) + "EncryptedPackage".encode("utf-16-le"), "table.xlsx")


@pytest.mark.parametrize(("suffix", "write"), [(".sav", pyreadstat.write_sav), (".dta", pyreadstat.write_dta)])
def test_value_labels(tmp_path, suffix, write):
    frame = pd.DataFrame({"sex": [1, 2, 1, 2, 1], "age": [30, 99, 41, 52, 28], "born": [dt.date(1990, 1, 2)] * 5})
    write(
        frame,
        path := tmp_path / f"survey{suffix}",
        variable_value_labels={"sex": {1: "man", 2: "woman"}, "age": {99: "Refused"}},
    )
    table = read_table(path)
    assert values_of(table) == {
        "sex": ["man", "woman", "man", "woman", "man"],
        "age": [30, None, 41, 52, 28],
        "born": ["1990-01-02"] * 5,
    }
    assert "Refused" in table.notes[0]


@pytest.mark.parametrize(
    ("catalogue", "plans"),
    [("survey", ["Basic", "Premium"]), ("formats", ["Basic", "Premium"]), ("unrelated", [1, 2])],
)
def test_sas_labels_come_from_the_catalogue_beside_the_file(tmp_path, catalogue, plans):
    shutil.copy(DATA / "survey.sas7bdat", tmp_path)
    shutil.copy(DATA / "survey.sas7bcat", tmp_path / f"{catalogue}.sas7bcat")
    values = values_of(read_table(tmp_path / "survey.sas7bdat"))
    assert (values["plan"], values["spend"]) == (plans * 2, [10.5, 11.5, 12.5, 13.5])


def test_parquet_types(tmp_path):
    frame = pd.DataFrame(
        {
            "id": [2**60 + 1, 2**60],
            "ok": [True, None],
            "at": pd.to_datetime(["2024-01-02 03:04", None]),
            "n": [0.125, None],
        }
    )
    frame.to_parquet(path := tmp_path / "t.parquet")
    assert values_of(read_table(path)) == {
        "id": [str(2**60 + 1), str(2**60)],
        "ok": ["TRUE", None],
        "at": ["2024-01-02T03:04:00", None],
        "n": [0.125, None],
    }


def test_the_first_visible_sheet_with_a_table_is_read(tmp_path):
    book = openpyxl.Workbook()
    for line in (["Read me"], ["Author", "Finance"], ["Status", "Draft"]):
        book.active.append(line)
    for name in ("Hidden", "Sales", "Later"):
        sheet = book.create_sheet(name)
        for row in PLAIN_ROWS:
            sheet.append(row)
    book["Hidden"].sheet_state = "hidden"
    book.save(path := tmp_path / "t.xlsx")
    assert read_table(path).source.decided.sheet == "Sales"
    assert read_table(path, ReadOptions(sheet="later")).source.decided.sheet == "Later"
    with pytest.raises(UserError, match=r'no sheet "Costs".*"Sales"'):
        read_table(path, ReadOptions(sheet="Costs"))


def test_hidden_rows_and_zero_padded_codes(tmp_path):
    def dress(book, sheet):
        sheet.set_row(3, options={"hidden": True})
        sheet.write_column(0, 3, ["ZIP", *[1067, 10115] * 6], book.add_format({"num_format": "00000"}))

    table = read_table(write_xlsx(tmp_path / "t.xlsx", PLAIN_ROWS, dress))
    assert (len(table), table.column("zip").labels) == (12, ["01067", "10115"])
    assert "hidden or filtered out in Excel were read: 4." in table.notes[0]


def test_stored_numbers_are_never_ambiguous_and_serial_numbers_join_dates(tmp_path):
    rows = [["n", "day"], [1.125, dt.date(2019, 1, 14)], ["2,5", 39690], [3, dt.date(2001, 8, 15)], [4.375, 11037]]
    table = read_table(write_xlsx(tmp_path / "t.xlsx", rows))
    assert values_of(table) == {
        "n": [1.125, 2.5, 3, 4.375],
        "day": ["2019-01-14", "2008-08-30", "2001-08-15", "1930-03-20"],
    }
    assert "mixed" in table.notes[0]


def test_a_two_row_header_of_merged_cells(tmp_path):
    def dress(book, sheet):
        sheet.merge_range(0, 0, 1, 0, "town")
        sheet.merge_range(0, 1, 0, 2, "Flat")
        sheet.merge_range(0, 3, 0, 4, "House")

    rows = [[], [None, "area", "rent", "area", "rent"], *(["ab"[row % 2], row, 5, 7, row] for row in range(6))]
    table = read_table(write_xlsx(tmp_path / "t.xlsx", rows, dress))
    assert (table.names, len(table)) == (["town", "Flat area", "Flat rent", "House area", "House rent"], 6)


def test_formulas_without_stored_values_are_named(tmp_path, foldwise):
    book = openpyxl.Workbook()
    for row in (["a", "twice"], [1, "=A2*2"], [2, "=A3*2"], [4, "=A4*2"]):
        book.active.append(row)
    book.save(path := tmp_path / "t.xlsx")
    assert "3 formulas with no stored value" in read_table(path).notes[0]
    assert "formulas" in foldwise("validate", path, "--target twice").err


def test_a_far_stray_cell_is_refused_with_its_cause(tmp_path):
    with pytest.raises(UserError, match=r"stray cell.*XFD1048576"):
        read_table(write_xlsx(tmp_path / "t.xlsx", PLAIN_ROWS, lambda _, sheet: sheet.write(1_048_575, 16_383, "x")))
    write_xlsb(tmp_path / "t.xlsb", PLAIN_ROWS, stray=(1_048_575, 16_383))
    with pytest.raises(UserError, match="stray cell"):
        read_table(tmp_path / "t.xlsb")


def test_a_far_cell_that_is_only_formatted_does_no_harm(tmp_path):
    path = write_xlsx(
        tmp_path / "t.xlsx",
        PLAIN_ROWS,
        lambda book, sheet: sheet.write_blank(1_048_575, 16_383, None, book.add_format({"bold": 1})),
    )
    assert len(read_table(path)) == 12


def test_a_workbook_that_unpacks_hugely_is_refused(tmp_path):
    with zipfile.ZipFile(path := write_xlsx(tmp_path / "t.xlsx", PLAIN_ROWS), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(110_000_000))
    with pytest.raises(UserError, match="unpacks to 110 MB"):
        read_table(path)


@pytest.mark.parametrize("name", ["codes.csv", "merged-labels.xlsx", "report-layout.xlsx"])
def test_a_snapshot_is_the_same_table(tmp_path, name):
    table = read_table(DATA / name)
    write_snapshot(table, tmp_path / "t.table")
    mapped = map_snapshot(tmp_path / "t.table")
    assert (values_of(mapped), mapped.source, mapped.notes) == (values_of(table), table.source, table.notes)


def test_stata_single_precision_numbers_read_as_stata_shows_them(tmp_path):
    frame = pd.DataFrame({"width": np.array([5.1, 0.2, np.nan], np.float32), "exact": [0.1 + 0.2, 1e300, 2.0]})
    frame.to_stata(tmp_path / "t.dta", write_index=False)
    assert values_of(read_table(tmp_path / "t.dta")) == {"width": [5.1, 0.2, None], "exact": [0.1 + 0.2, 1e300, 2.0]}
