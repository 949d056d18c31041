import random

import pytest

from engine.base.errors import UserError
from tests.support import values_of

HEADER = "town,area,rent\n"
BODY = "mill,42,610\npark,55,905\ndock,38,480\nmill,61,790\npark,47,842\ndock,70,735\n"


@pytest.mark.parametrize(
    ("text", "skipped"),
    [
        ("Rents, by town\n\n" + HEADER + BODY, [1]),
        ("Report:,Rents\nExported:,2024-01-05\nRows:,6\n\n" + HEADER + BODY, [1, 2, 3]),
        ("Year,2024\nRows,6\nVersion,2\n\n" + HEADER + BODY, [1, 2, 3]),
        (",Size,\n" + HEADER + BODY, [1]),
        (HEADER + BODY + "Total,313,4362\n\n* Rents exclude heating\nTotal,626,8724\n", [8, 10, 11]),
        ("Details,,Values,\n" + "".join(f",{line}\n" for line in (HEADER + BODY).splitlines()), [1]),
        (HEADER + ",-,-\n" + BODY, [2]),
        (HEADER + "-----,----,----\n" + BODY, [2]),
        (HEADER + "Where is the flat?,How large is it?,What is the rent?\n" + BODY, [2]),
        ("Place,Size,Money\n" + HEADER + BODY, [1]),
        (HEADER + ",m²,EUR\n" + BODY, [2]),
        (HEADER + "(text),(sq ft),(per month)\n" + BODY, [2]),
        (HEADER + BODY + "Total,313,4362\n", [8]),
        (HEADER + BODY + ",313,4362\n", [8]),
        (HEADER + BODY + "Total,310,4300\n", [8]),
        (HEADER + BODY + "Total,52.17,727\n", [8]),
        (HEADER + BODY + "Grand Total,50,700\n", [8]),
        (HEADER + BODY + "\nTotal,50,700\n", [9]),
        (HEADER + BODY + "Max,70,905\nMin,38,480\n", [8, 9]),
        (HEADER + BODY + "Gesamt,,4362\n", [8]),
        (HEADER + BODY + "All towns,313,4362\n", [8]),
        (HEADER + BODY + "Total,313,4362\nAverage,52.2,727\n", [8, 9]),
        (HEADER + "Total,313,4362\n" + BODY, [2]),
        (HEADER + BODY + "\nTotal,313,4362\n\nSource: the council\n", [9, 11]),
        (HEADER + BODY + "* Rents exclude heating,,\n", [8]),
        (
            HEADER + BODY[:36] + "Subtotal,135,1995\n" + BODY[36:] + "Subtotal,178,2367\nGrand total,313,4362\n",
            [5, 9, 10],
        ),
        (HEADER + BODY[:36] + HEADER + BODY[36:], [5]),
        (HEADER + BODY[:36] + "\n  \n,,\n" + BODY[36:] + ",,\n", []),
        ("\n\n" + "".join(f",,{line},\n" for line in (HEADER + BODY).splitlines()), []),
        (" town ,area\t,\xa0rent\n" + BODY, []),
    ],
)
def test_what_surrounds_a_table_is_skipped_and_listed(read, text, skipped):
    table = read(text)
    assert values_of(table) == values_of(read(HEADER + BODY))
    assert [row.row for row in table.source.skipped] == skipped
    assert all(any(f"Row {row} was skipped" in note for note in table.notes) for row in skipped)


@pytest.mark.parametrize(
    "last",
    [
        "Total,50,700\nTotal,52,710\n",
        "hill,,\n",
        "mill,,\n",
        ",50,700\n",
        "hill,pending,700\n",
        "Max,50,700\n",
        "Max,38,905\n",
        "Total,50,700\n",
        "Total,90,1200\n",
        "Average,70,735\n",
        "Total Fitness,50,700\n",
    ],
)
def test_real_rows_at_the_bottom_are_kept(read, last):
    assert len(read(HEADER + BODY + last)) == 6 + last.count("\n")


@pytest.mark.parametrize("first", ["hill,pending,700", "hill,,", "hill,n/a,n/a", "mill,unknown,unknown"])
def test_an_odd_first_row_is_no_header(read, first):
    table = read(f"{HEADER}{first}\n{BODY}")
    assert (table.names, len(table)) == (["town", "area", "rent"], 7)


@pytest.mark.parametrize(
    "cells",
    [
        ",TRUE,FALSE,2014-12-23,5,6,cabbage",
        ",2016-05-23,2016-04-28,TRUE,cabbage,4.3,39448",
        ",cabbage,TRUE,1.3,2016-09-24,36",
    ],
)
def test_a_column_of_every_type_keeps_its_header(read, cells):
    table = read(
        "mixed,remark\n" + "".join(f"{cell},case {'abcdefg'[row]}\n" for row, cell in enumerate(cells.split(",")))
    )
    assert (table.names, len(table)) == (["mixed", "remark"], cells.count(",") + 1)


def test_a_total_does_not_decide_a_kind(read):
    table = read("id,rent\n1,10\n2,20\n3,35\n4,15\nTotal,80\n")
    assert (len(table), table.column("id").notes) == (4, ())


def test_a_skipped_row_can_be_brought_back(read):
    table = read(HEADER + BODY + "Total,313,4362\n", keep_rows=(8,))
    assert (table.sheet_rows[-1], table.source.skipped) == (8, ())


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (",area,area\n", ["Column A", "area", "area (2)"]),
        ("town,2023,2024\n", ["town", "2023", "2024"]),
        ("town,0.5,10\n", ["town", "0.5", "10"]),
        ("town,Flat,\n,area,rent\n", ["town", "Flat area", "Flat rent"]),
        (",2023,2024\ntown,rent,rent\n", ["town", "2023 rent", "2024 rent"]),
        ("mill,area,rent\n", ["mill", "area", "rent"]),
        ("", ["Column A", "Column B", "Column C"]),
    ],
)
def test_headers(read, header, names):
    table = read(header + BODY)
    assert (table.names, len(table)) == (names, 6)


def test_the_header_row_can_be_set(read):
    assert "No header" in read(BODY).notes[0]
    assert read(BODY, header_row=1).names == ["mill", "42", "610"]
    assert len(read(HEADER + BODY, header_row=0)) == 7
    with pytest.raises(UserError, match="row 99"):
        read(BODY, header_row=99)


def test_a_table_of_words_alone(read):
    assert read("Survey\n\nplan,left\nbasic,yes\nplus,no\nbasic,no\n").names == ["plan", "left"]


def test_names_match_whatever_their_case_or_form(read):
    assert read("Größe,Café\n1,2\n3,5\n").column(" CAFE\u0301").name == "Café"
    with pytest.raises(UserError, match='Did you mean "rent"'):
        read(HEADER + BODY).column("rnet")


@pytest.mark.parametrize("numbers", [[1, 0, 0, 1] * 3, [2, 1, 1] * 4, [9, 2, 3, 4, 11, 5, 6, 0, 9, 2, 3, 4]])
@pytest.mark.parametrize("names", ["abcd" * 3, "abcdefghijka"])
def test_labels_beside_numbers_that_happen_to_add_up_are_no_pivot_table(read, names, numbers):
    table = read("label,y\n" + "".join(f"{name},{number}\n" for name, number in zip(names, numbers)))
    assert table.column("y").values.tolist() == numbers


def test_a_last_row_that_is_only_called_total_is_kept_with_a_note(read):
    table = read("brand,year,price\nAster,2024,1.69\nBrio,2024,1.71\nCorso,2024,1.66\nTotal,2024,1.69\n")
    assert len(table) == 4 and 'Row 5 is called "Total"' in table.notes[0]
    assert len(read("brand,year,price\nAster,2024,1.69\nTotal,2024,1.74\nBrio,2024,1.71\n")) == 3


@pytest.mark.parametrize("seed", range(3))
def test_no_row_is_lost_from_labels_beside_ticks_or_small_numbers(read, seed):
    chance = random.Random(seed)
    names = ["Ann", "Bob", "Max", "Min", "Total", "Sum", "Count", "Average", "Eve", "Gus", "Ivy", "Kim", "Lee", "Sue"]
    remarks = [f"{words} {end}" for words in ("came very late", "note: call", "too dear (really)") for end in names]
    for _ in range(20):
        labels = chance.sample(chance.choice([names, remarks]), 12)
        columns = [chance.choices(chance.choice(["01", ["1", ""], "00112"]), k=12) for _ in range(chance.randint(1, 2))]
        text = "".join(",".join(row) + "\n" for row in zip(["label", *labels], *(["y", *one] for one in columns)))
        assert len(read(text)) == 12, text
