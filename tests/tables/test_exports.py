"""The layouts and formats that other programs export."""

import datetime as dt

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from odf import opendocument, table, text

from engine.base.errors import UserError
from engine.tables.reader import read_table, with_kinds
from tests.support import DATA, values_of

SALES = [
    (region, product, year, 10 + (7 * len(region) + 13 * len(product) + year) % 31)
    for region in ("East", "North", "Midlands")
    for product in ("Nuts", "Bolts", "Rivets")
    for year in (2023, 2024)
]


def lines(rows):
    return "\n".join(",".join(map(str, row)) for row in rows)


def rows_of(read, *names):
    return list(zip(*map(values_of(read).get, names)))


def total(*labels):
    return sum(row[3] for row in SALES if row[: len(labels)] == labels)


@pytest.mark.parametrize("heading", ["Row Labels", "Where"])
def test_a_compact_pivot_table_of_three_levels_is_flattened(read, heading):
    keys = dict.fromkeys(row[:depth] for row in SALES for depth in (1, 2, 3))
    flat = read(lines([(heading, "Sum"), *((key[-1], total(*key)) for key in keys), ("Grand Total", total())]))
    assert rows_of(flat, "Group 1", "Group 2", heading, "Sum") == SALES


def test_a_compact_pivot_table_of_averages_is_flattened(read):
    keys = dict.fromkeys(row[:depth] for row in SALES for depth in (1, 2))
    flat = read(lines([("Row Labels", "Mean"), *((key[-1], total(*key) / (10 - 4 * len(key))) for key in keys)]))
    assert rows_of(flat, "Group", "Row Labels") == [key for key in keys if len(key) == 2]


def test_tabular_and_outline_pivot_tables_give_each_row_its_labels(read):
    header = ("Region", "Product", "Year", "Sum")
    tabular = [(r * (y == 2023 and p == "Nuts"), p * (y == 2023), y, amount) for r, p, y, amount in SALES]
    keys = dict.fromkeys(row[:depth] for row in SALES for depth in (1, 2, 3))
    outline = [(*[""] * (len(key) - 1), key[-1], *[""] * (3 - len(key)), total(*key)) for key in keys]
    for rows in (tabular, outline):
        assert rows_of(read(lines([header, *rows])), *header) == SALES


@pytest.mark.parametrize("seed", range(30))
def test_an_ordinary_table_is_no_pivot_table_and_has_no_total(read, seed):
    random = np.random.default_rng(seed)
    size = int(random.integers(12, 40))
    remarks = ["late", *random.choice(["", "", "", "late", "lost"], size - 1)]
    claims = [*random.permutation([1, 1, *[0] * (size - 3)]), 2]
    branches, small = random.choice(["a", "b", "c"], size), random.integers(0, 3, size)
    for columns in ((remarks, branches, small), (branches, small), (small, claims, random.integers(20, 70, size))):
        found = read(lines([["p", "q", "r"][: len(columns)], *zip(*columns)]))
        assert (len(found), found.columns[0].missing) == (size, list(columns[0]).count(""))


def test_surveys_have_one_name_for_each_column():
    monkey = read_table(DATA / "exports" / "surveymonkey-two-header-rows.csv")
    assert monkey.names[3:7] == [
        "How old are you?",
        "Which plan are you on?",
        "Which channels do you use? Phone",
        "Which channels do you use? Email",
    ]
    assert read_table(DATA / "exports" / "qualtrics-three-header-rows.csv").column("Q1").kind == "number"


def test_qualtrics_without_its_import_ids(read):
    survey = read("StartDate,EndDate,Q1\nStart Date,End Date,Age?\n" + "2024-03-01,2024-03-02,34\n" * 3)
    assert (len(survey), survey.names) == (3, ["StartDate", "EndDate", "Q1"])


@pytest.mark.parametrize(
    "saved",
    [
        '"site" "dose"\n"1" "Old Mill" 7.5\n"2" "B" NA\n"3" "B" 2\n',
        '"site";"dose"\n"x";"Old Mill";7,5\n"y";"B";NA\n"z";"B";2\n',
        'site   dose\n"Old Mill"  7.5 \nB       NA\nB       2\n',
        "site\tdose\n1\tOld Mill\t7.5\n2\tB\tNA\n5\tB\t2\n",
    ],
)
def test_tables_from_r(read, saved):
    assert rows_of(read(saved, "r.txt"), "site", "dose") == [("Old Mill", 7.5), ("B", None), ("B", 2)]


def test_spaces_and_extra_cells_are_not_taken_for_r(read):
    assert read("net weight\n5 kg\n7 kg\n9 kg\n", "w.txt").names == ["net weight"]
    with pytest.raises(UserError, match="has 3 cells"):
        read("name,price\nAda,1,5\nBo,2,5\nCy,3,5\n")


@pytest.mark.parametrize("saved_as", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_web_page_or_text_named_as_a_workbook(read, saved_as):
    page = """<HTML><table><tr><td>Logo</table><table><tr><th>town<th>code<th>net<br>sum
    <tr><td rowspan=2>Köln &amp; Bonn<td>007<td>1.5<tr><td>012<td>&nbsp;<tr><td colspan=2>Ulm<td>3</table>"""
    tabs = "town\tcode\tnet sum\nKöln & Bonn\t007\t1.5\nKöln & Bonn\t012\t\nUlm\t\t3\n"
    for saved in (page, tabs):
        found = rows_of(read(saved, "t.xls", saved_as), "town", "code", "net sum")
        assert found == [("Köln & Bonn", "007", 1.5), ("Köln & Bonn", "012", None), ("Ulm", None, 3)]


def test_an_xml_spreadsheet_has_gaps_merges_and_types(read):
    def cell(value, kind="String", more=""):
        return f'<Cell {more}><Data ss:Type="{kind}">{value}</Data></Cell>'

    day, space = cell("2024-03-01T00:00:00.000", "DateTime"), "urn:schemas-microsoft-com:office:spreadsheet"
    rows = [
        cell("town") + cell("sum") + cell("day"),
        cell("Ulm", more='ss:MergeDown="1"') + cell("1.250", "Number") + day,
        cell("2", "Number", 'ss:Index="2"') + day,
        cell("Bonn") + day.replace("<Cell ", '<Cell ss:Index="3"'),
    ]
    saved = f'<?xml version="1.0"?><Workbook xmlns="{space}" xmlns:ss="{space}"><Worksheet ss:Name="S"><Table>'
    saved += "".join(f"<Row>{row}</Row>" for row in rows) + "</Table></Worksheet></Workbook>"
    expected = {"town": ["Ulm", "Ulm", "Bonn"], "sum": [1.25, 2, None], "day": ["2024-03-01"] * 3}
    assert values_of(read(saved, "t.xls")) == expected
    with pytest.raises(UserError, match="damaged"):
        read(saved[:-30], "t.xls")


def test_merged_cells_in_an_ods(tmp_path):
    document, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="S")
    for cells in (("n", "town"), ("1", "Ulm"), ("2", None), ("4", None), ("3", "Bonn")):
        sheet.addElement(row := table.TableRow())
        for value in cells:
            spans = {"numberrowsspanned": 3} if value == "Ulm" else {}
            row.addElement(cell := table.TableCell(valuetype="string", **spans) if value else table.CoveredTableCell())
            if value:
                cell.addElement(text.P(text=value))
    document.spreadsheet.addElement(sheet)
    document.save(path := tmp_path / "t.ods")
    assert values_of(read_table(path))["town"] == ["Ulm", "Ulm", "Ulm", "Bonn"]


DAYS = (dt.date(2020, 3, 26) - dt.date(1960, 1, 1)).days
SPSS_SECONDS = (dt.date(2020, 3, 26) - dt.date(1582, 10, 14)).days * 86_400


@pytest.mark.parametrize(
    ("suffix", "display", "stored", "expected"),
    [
        ("dta", "%tdnn/dd/CCYY", DAYS, "2020-03-26"),
        ("dta", "%tcDDmonCCYY_HH:MM:SS", (DAYS * 86_400 + 3600) * 1000, "2020-03-26T01:00:00"),
        ("dta", "%tm", 722, "2020-03-01"),
        ("dta", "%tq", 241, "2020-04-01"),
        ("dta", "%tw", 60 * 52 + 1, "2020-01-08"),
        ("dta", "%ty", 2020, 2020),
        ("xpt", "MONYY7", DAYS, "2020-03-26"),
        ("xpt", "WORDDATE18", DAYS, "2020-03-26"),
        ("xpt", "DATETIME20", DAYS * 86_400, "2020-03-26"),
        ("xpt", "DOLLAR8", DAYS, DAYS),
        ("sav", "MOYR8", SPSS_SECONDS, "2020-03-26"),
        ("sav", "QYR8", SPSS_SECONDS, "2020-03-26"),
        ("sav", "TIME8", 200_000, 200_000),
    ],
)
def test_the_date_formats_of_statistical_programs(tmp_path, suffix, display, stored, expected):
    write = getattr(pyreadstat, f"write_{suffix.replace('xpt', 'xport')}")
    frame = pd.DataFrame({"at": [float(stored), np.nan], "n": [1, 2]})
    write(frame, path := tmp_path / f"t.{suffix}", variable_format={"at": display})
    assert values_of(read_table(path))["at"] == [expected, None]


def test_labels_leave_a_scale_its_numbers_and_a_category_its_codes(tmp_path):
    frame = pd.DataFrame({"trust": [1, 1, 5, 5, 5, 3, 2, 4, 9], "mood": [1, 2, 3, 1, 2, 3, 1, 2, 8]})
    labels = {
        "trust": {1: "Low", 5: "High", 9: "Ei vastausta"},
        "mood": {1: "Sad", 2: "So-so", 3: "Glad", 8: "Refused"},
    }
    pyreadstat.write_sav(frame, path := tmp_path / "t.sav", variable_value_labels=labels)
    survey = read_table(path)
    assert values_of(survey)["trust"] == [1, 1, 5, 5, 5, 3, 2, 4, None]
    assert values_of(survey)["mood"][-2:] == ["So-so", "Refused"]
    assert values_of(with_kinds(survey, [("mood", "number")]))["mood"] == [1, 2, 3, 1, 2, 3, 1, 2, None]


def test_an_xpt_in_another_encoding_asks_for_it(tmp_path, read):
    pyreadstat.write_xport(pd.DataFrame({"town": ["K_ln", "Ulm"]}), path := tmp_path / "a.xpt")
    saved = path.read_bytes().replace(b"K_ln", "Köln".encode("cp1252"))
    with pytest.raises(UserError) as raised:
        read(saved, "t.xpt")
    assert raised.value.setting == "encoding"
    assert values_of(read(saved, "t.xpt", encoding="cp1252")) == {"town": ["Köln", "Ulm"]}


def test_parquet_keeps_local_times_and_durations(tmp_path):
    frame = pd.DataFrame({"at": pd.to_datetime(["2024-01-08 00:30"]).tz_localize("Europe/Berlin")})
    frame.assign(took=pd.to_timedelta(["55:33:20"])).to_parquet(path := tmp_path / "t.parquet")
    assert values_of(read_table(path)) == {"at": ["2024-01-08T00:30:00"], "took": [200_000]}
