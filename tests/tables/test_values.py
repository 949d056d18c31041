import numpy as np
import pyarrow as pa
import pytest

from engine.base.errors import UserError
from engine.tables.reader import with_kinds
from engine.tables.roles import looks_like_codes, reason_to_leave_out
from engine.tables.values.numbers import read_numbers, read_plain_numbers
from tests.support import values_of


@pytest.fixture
def column(read):
    def read_column(cells, separator=";", name="value", **options):
        lines = [f'{"ab"[row % 2]}{separator}"{cell}"' for row, cell in enumerate(cells)]
        return read("\n".join([f"key{separator}{name}", *lines]), **options).columns[1]

    return read_column


def shown(column):
    return [column.value_at(row) for row in range(len(column.values))]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,5", "1,250", "-3"], [1.5, 1.25, -3]),
        (["1.234,5", "1.250", "7"], [1234.5, 1250, 7]),
        (["1,234.5", "1,250", "7"], [1234.5, 1250, 7]),
        (["1\xa0234,5", "12 000", "1'000"], [1234.5, 12000, 1000]),
        (["12,34,567", "1,000", "5"], [1234567, 1000, 5]),
        (["$5.50", "($2.25)", "-$1", "$-3"], [5.5, -2.25, -1, -3]),
        (["5,5 €", "2 €", "7,25-"], [5.5, 2, -7.25]),
        (["EUR 5", "EUR 7", "EUR 9"], [5, 7, 9]),
        (["12%", "−3 %", "0.5"], [0.12, -0.03, 0.5]),
        (["5 kg", "7.5 kg", "9kg"], [5, 7.5, 9]),
        (["50 m²", "75 m²", "90 m²"], [50, 75, 90]),
        (["1e3", "2.5E-1", "+4", ".5"], [1000, 0.25, 4, 0.5]),
        (["１２", " 7 ", "8"], [12, 7, 8]),
        (["1", "#DIV/0!", "inf", "NA", "2", "-", "#WERT!"], [1, None, None, None, 2, None, None]),
    ],
)
def test_numbers(column, cells, expected):
    read = column(cells)
    assert (read.kind, shown(read)) == ("number", expected)


@pytest.mark.parametrize(
    "cells",
    [
        ["01067", "10115", "04109"],
        ["9007199254740993", "9007199254740992", "1"],
        ["z95838", "z95823", "z95815"],
        ["1st", "2nd", "3rd"],
        ["1. Yes", "1. Yes", "1. Yes", "1. Yes", "2. No"],
        ["5 kg", "7 lb", "9 oz"],
        ["$5", "€7", "£9"],
        ["NA", "ZA", "BW"],
        ["None", "Cover", "Express"],
        ["1.2.10", "1.3.11", "2.1.12"],
    ],
)
def test_labels_keep_their_spelling(column, cells):
    read = column(cells)
    assert (read.kind, shown(read)) == ("category", cells)


def test_na_among_answers_is_missing_and_listed(column):
    read = column(["yes", "NA", "no", "yes"])
    assert shown(read) == ["yes", None, "no", "yes"]
    assert 'row 3 "NA"' in read.notes[0]


def test_spellings_of_a_label_are_one_and_the_user_is_told(column):
    read = column(["Café", "café ", "Cafe\u0301", "Café", "true", "12", "12.0", "x"])
    assert shown(read) == ["Café"] * 4 + ["true", "12", "12", "x"]
    assert '"café "' in read.notes[0]
    assert shown(column(["true", "False", "TRUE"])) == ["TRUE", "FALSE", "TRUE"]


def test_a_label_with_a_final_stop_is_pointed_out(column):
    read = column(["mill", "Mill.", "park", "St.", "mill"])
    assert read.distinct == 4 and '"Mill." differs' in read.notes[0]


def test_stray_words_are_listed_by_cell_even_among_many_markers(column):
    read = column(["NA"] * 50 + list(range(40)) + ["about 7", "3", "4"])
    assert (read.kind, read.missing) == ("number", 51)
    assert 'row 92 "about 7"' in read.notes[0]


def test_a_half_numeric_column_is_never_silently_a_category(column):
    cells = ["1", "2", "few", "3", "many", "some", "4", "few", "1", "many"]
    assert "mixes numbers" in column(cells).notes[-1]
    assert shown(column(cells, kinds=(("value", "number"),)))[:4] == [1, 2, None, 3]


@pytest.mark.parametrize(
    ("cells", "point", "comma"), [(["1,250", "2,500"], 1250, 1.25), (["1.250", "610"], 1.25, 1250)]
)
def test_an_ambiguous_mark_is_asked_about(column, cells, point, comma):
    with pytest.raises(UserError, match="row 2 is ambiguous") as raised:
        column(cells)
    assert raised.value.setting == "decimal"
    assert [column(cells, decimal=mark).values[0] for mark in ".,"] == [point, comma]


def test_one_column_settles_another(read):
    table = read("a;b;c;d\n1,250;0,5;01/02/2024;13/02/2024\n2,500;1,5;03/04/2024;14/02/2024\n")
    assert (table.column("a").values[0], table.column("c").value_at(0)) == (1.25, "2024-02-01")


def test_a_late_thousands_point_is_not_taken_for_a_decimal(column):
    assert column([*range(300), "1.130", "2,5"]).values[-2] == 1130


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["2024-03-02", "2024/3/5"], "2024-03-02"),
        (["02/03/2024", "25/03/2024"], "2024-03-02"),
        (["3/2/24", "3/25/24"], "2024-03-02"),
        (["02.03.2024", "05.03.2024"], "2024-03-02"),
        (["2 Mar 2024", "5 März 2024"], "2024-03-02"),
        (["02-Mar-24", "05-Mar-99"], "2024-03-02"),
        (["Saturday, March 2nd, 2024", "Mar 5, 2024"], "2024-03-02"),
        (["2024年3月2日", "2024年3月5日"], "2024-03-02"),
        (["March 2024", "2024-04"], "2024-03-01"),
        (["3/2/2024 1:30 PM", "3/25/2024 12:05 AM"], "2024-03-02T13:30:00"),
        (["2024-03-02T10:00:00+02:00", "2024-03-02T10:00:00Z"], "2024-03-02T10:00:00"),
    ],
)
def test_dates(column, cells, expected):
    read = column(cells)
    assert (read.kind, read.missing, read.value_at(0)) == ("date", 0, expected)


def test_an_ambiguous_or_mixed_date_order_is_asked_about(column):
    for cells, cause in ((["01/02/2024", "03/04/2024"], "ambiguous"), (["13/02/2024", "02/13/2024"], "mixes")):
        with pytest.raises(UserError, match=cause) as raised:
            column(cells)
        assert raised.value.setting == "date_order"
    assert column(["01/02/2024", "03/04/2024"], date_order="mdy").value_at(0) == "2024-01-02"


def test_a_kind_can_be_changed_without_the_file(read):
    table = read("day,store\n20240131,12\n20240201,9\n20240202,12.0\n")
    changed = with_kinds(table, [("DAY", "date"), ("store", "category")])
    assert values_of(changed) == {"day": ["2024-01-31", "2024-02-01", "2024-02-02"], "store": ["12", "9", "12"]}
    assert changed.column("store").labels == ["9", "12"]


def test_roles(column):
    many = range(1, 31)
    assert "numbers the rows" in reason_to_leave_out(column(many))
    assert "numbers the rows" in reason_to_leave_out(column([7 * row for row in many], name="CustomerID"))
    assert "same value" in reason_to_leave_out(column(["x"] * 5))
    assert "free text" in reason_to_leave_out(column([f"remark {row} here" for row in many]))
    assert reason_to_leave_out(column([7 * row for row in many], name="area")) is None
    assert reason_to_leave_out(column(["x", "", "x", ""])) is None
    assert looks_like_codes(column([row % 5 + 100 for row in many], name="store_id"))
    assert not looks_like_codes(column([row % 5 + 100 for row in many], name="rooms"))


@pytest.mark.parametrize("mark", ".,")
def test_the_fast_path_for_numbers_equals_the_plain_one(mark):
    random = np.random.default_rng(0)
    texts = [
        f"{value:.{random.integers(1, 17)}g}".replace(".", mark)
        for value in random.normal(size=500) * 10.0 ** random.integers(-9, 9, 500)
    ]
    cells = pa.array([*texts, ""])
    np.testing.assert_array_equal(read_plain_numbers(pa.chunked_array([cells]), mark), read_numbers(cells).values(mark))


@pytest.mark.parametrize(
    ("name", "first", "step", "is_noted"),
    [
        ("sold", 45_294, 9, True),
        ("birth_date", 20_001, 700, True),
        ("salary", 40_000, 500, False),
        ("n", 9_001, 9, False),
    ],
)
def test_dates_that_lost_their_format_are_pointed_out(column, name, first, step, is_noted):
    read = column(range(first, first + 10 * step, step), name=name)
    assert read.kind == "number" and any("day numbers" in note for note in read.notes) == is_noted


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("lap (mm:ss)", ["8:37", "12:05"], [517, 725]),
        ("hours", ["37:30", "8:15"], [135_000, 29_700]),
        ("value", ["59:10", "1:02:03"], [3550, 3723]),
        ("value", ["1:23.5", "1:24.25"], [83.5, 84.25]),
        ("value", ["8:37", "12:05"], ["8:37", "12:05"]),
        ("value", ["22:07", "38:31:00"], ["22:07", "38:31:00"]),
        ("value", ["Jan-05", "Jan-30"], ["Jan-05", "Jan-30"]),
        ("value", ["3,5", "4,5", "2,5", "4"], [3.5, 4.5, 2.5, 4]),
        ("value", ["1953-05-02", "1970-01-01", "1991-03-04"], ["1953-05-02", "1970-01-01", "1991-03-04"]),
        ("value", ["1753-01-01", "1753-02-01", "1753-03-01"], ["1753-01-01", "1753-02-01", "1753-03-01"]),
        ("value", ["2023-05-02", "1970-01-01", "2024-03-04"], ["2023-05-02", None, "2024-03-04"]),
    ],
)
def test_what_could_be_read_two_ways(column, name, cells, expected):
    read = column(cells, name=name)
    assert shown(read) == expected
    assert read.kind != "category" or "kept as categories, because" in read.notes[-1]


def test_no_note_calls_a_measurement_an_id_or_a_tick_box_constant(column):
    for name in ("price_index", "key rate", "no_claims", "row width"):
        assert reason_to_leave_out(column([7 * row for row in range(30)], name=name)) is None
    assert reason_to_leave_out(column(["1", "", "", "1"])) is None
    assert "apart from blanks" in reason_to_leave_out(column(["0.4", "", "", "0.4"]))
