import csv
import datetime as dt
import io

import numpy as np
import pytest

from engine.base.errors import UserError
from engine.tables import limits
from engine.tables.formats.delimited import read_even_lines, read_uneven_lines
from tests.support import values_of

WORDS = ["Köln", "São Paulo", 'pipe 12"', "a, b; c", "two\nlines", "None", "x|y", "O'Hare"]


@pytest.mark.parametrize("seed", range(120))
@pytest.mark.sampled(8)
def test_any_spelling_of_a_table_reads_back_the_same(read, seed):
    random = np.random.default_rng(seed)

    def pick(*choices):
        return choices[random.integers(len(choices))]

    rows = int(random.integers(14, 40))
    expected = {
        "Größe": [pick(*WORDS) for _ in range(rows)],
        "amount": [round(float(value), 2) for value in random.normal(0, 5000, rows)],
        "count": [None if random.random() < 0.1 else float(random.integers(2000)) for _ in range(rows)],
        "day": [str(dt.date(2024, 1, 5) + dt.timedelta(3 * row)) for row in range(rows)],
        "code": [f"0{random.integers(5)}7" for _ in range(rows)],
    }
    separator, mark = pick((",", "."), (";", ","), (";", "."), ("\t", "."), ("\t", ","), ("|", "."), (",", ","))
    thousands, unit = pick("", "", ",."[mark == ","], "\xa0"), pick("{}", "{}", "€{}", "{} kg")
    date_form, gap = pick("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y"), pick("", "NA", "#N/A")

    def number(value, decimals):
        return gap if value is None else f"{value:,.{decimals}f}".translate({ord(","): thousands, ord("."): mark})

    spelt = {
        "amount": [unit.format(number(value, 2)) for value in expected["amount"]],
        "count": [number(value, 0) for value in expected["count"]],
        "day": [dt.date.fromisoformat(day).strftime(date_form) for day in expected["day"]],
    }
    names = list(random.permutation(list(expected)))
    lines = [names, *map(list, zip(*((expected | spelt)[name] for name in names)))]
    total = [number(sum(expected["amount"]), 2) if name == "amount" else "Total" * (name == "Größe") for name in names]
    lines = pick([], [["Sales report"], []]) + lines + pick([], [total], [[], ["Source: our own records"]])
    text, ending = io.StringIO(), pick([], [], [""])
    style = {
        "delimiter": separator,
        "lineterminator": pick("\n", "\r\n", "\r"),
        "quoting": pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL),
    }
    if style["lineterminator"] == "\r":  # Python would then leave a cell's own line break unquoted.
        style["quoting"] = csv.QUOTE_ALL
    csv.writer(text, **style).writerows(line + ending for line in lines)
    preface = pick("", "", "", f"sep={separator}\r\n")
    assert (
        values_of(read(preface + text.getvalue(), saved_as=pick("utf-8", "utf-8-sig", "utf-16", "cp1252"))) == expected
    )


@pytest.mark.parametrize("seed", range(20))
def test_the_fast_parser_equals_the_plain_one(seed):
    random = np.random.default_rng(seed)
    cells = ["", "a", '12" pipe', '"q,""r"', '"two\nlines"', " pad ", '"Big" Joe']
    text = "".join("\n" if random.random() < 0.1 else ",".join(random.choice(cells, 3)) + "\r\n" for _ in range(30))
    fast, plain = read_even_lines(text.encode(), ",", 3, True), read_uneven_lines("t", text, ",")
    assert [column.to_pylist() for column in fast.columns] == [column.to_pylist() for column in plain.columns]


def test_inch_marks_and_quotes_after_a_space(read):
    assert values_of(read('part,size\n12" pipe,3\n6" pipe,4\n'))["part"] == ['12" pipe', '6" pipe']
    assert values_of(read('size, part\n3, "a, b"\n4, "c"\n'))["part"] == ["a, b", "c"]


def test_a_lone_column_of_decimal_commas(read):
    assert values_of(read("weight\n1,5\n2,25\n3\n")) == {"weight": [1.5, 2.25, 3]}


def test_an_encoding_can_be_named(read):
    text = "город;n\nМосква;1\nТверь;2\n"
    assert "cp1252" in read(text, saved_as="cp1251").notes[0]
    assert read(text, saved_as="cp1251", encoding="cp1251").names[0] == "город"


def test_an_open_quote_that_an_inch_mark_closes_is_pointed_out(read):
    assert "stray quote" in read('n,part\n1,a\n2,"no lid\n3,b\n4,pipe 12"\n5,c\n').notes[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (" \n\n", "is empty"),
        ("a,b\n", "no rows of data"),
        ('a,b\n1,x\n2,"open\n3,"y"\n', "line 3"),
        ("a,b,c\n1,x,5\n2,Smith, John,6\n3,y,7\n", "Row 3 .* has 4 cells"),
        ("a,b,c\n1,x,5\n2,Smith, John,\n3,y,7\n", "Row 3 .* has 4 cells"),
        (b"PK\x03\x04rest", "misnamed"),
        (b"%PDF-1.7", "a PDF"),
        (bytes(range(4)) * 100, "not readable as text"),
    ],
)
def test_bad_files_are_refused_with_the_cause(read, content, cause):
    with pytest.raises(UserError, match=cause):
        read(content)


def test_short_rows_are_filled_and_listed(read):
    table = read("a,b,c\n1,x,5\n2,y\n3,x,7\n")
    assert values_of(table)["c"] == [5, None, 7]
    assert table.notes == ["Rows that end early were filled with missing values: 3."]


def test_one_bad_byte_does_not_turn_a_marked_file_into_another_encoding(read):
    with pytest.raises(UserError, match="marked as utf-8, but part of it is not"):
        read("café,n\nZoë,1\n".encode("utf-8-sig") + "Noël,2\n".encode("cp1252"))


def test_limits(read, monkeypatch):
    with pytest.raises(UserError, match="10,001 columns, past the limit of 10,000"):
        read(",".join(["a"] * 10_001) + "\n" + ",".join(["1"] * 10_001))
    with pytest.raises(UserError, match="20,000,001 rows"):
        read("a\n" + "1\n" * 20_000_001)
    monkeypatch.setattr(limits, "MOST_BYTES", 3)
    with pytest.raises(UserError, match="past the limit"):
        read("a\n1\n2\n")
