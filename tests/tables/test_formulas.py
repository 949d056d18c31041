import json
import random
from contextlib import suppress

import numpy as np
import pytest

from engine.base.errors import UserError
from engine.study.steps import Step
from engine.tables.formulas.functions import FUNCTIONS
from engine.tables.formulas.syntax import MOST_DEPTH, MOST_LETTERS, FormulaError
from engine.tables.reader import read_table
from engine.tables.steps import apply_steps
from engine.tables.steps.derived import by_formula
from tests.support import make_table, values_of, write_csv
from tests.tables.formula_cases import CASES, COLUMNS, RECORDED

GAPS = make_table({"x": [1, np.nan, 3], "y": [np.nan, np.nan, 5], "s": ["a", "", "b"], "odd] name": [1, 2, 3]})
# The row and the value where Foldwise departs: it rounds 1.005 * 100 as the 100.5 that it shows, and as Excel's
# manual has it, only the week of 1 January is the first, where LibreOffice also counts the end of December.
MEANT_OTHERWISE = {"ROUND([a]*100,0)": (4, 101), "WEEKNUM([d]-5)": (2, 53), "WEEKNUM([d]-5,2)": (2, 53)}


def computed(table, formula):
    return apply_steps(table, [Step(derivation=by_formula(table, "new", formula))])


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return read_table(write_csv(tmp_path_factory.mktemp("formulas") / "t.csv", COLUMNS))


@pytest.mark.parametrize("formula", CASES)
def test_it_gives_what_libreoffice_gives(table, formula):
    expected, column = json.loads(RECORDED.read_text(encoding="utf-8"))[formula], computed(table, formula).column("new")
    if formula in MEANT_OTHERWISE:
        row, value = MEANT_OTHERWISE[formula]
        expected[row] = value
    if column.levels is not None:
        spelt = ["" if one is None else str(one).upper() if isinstance(one, bool) else one for one in expected]
        assert column.cells.to_pylist() == spelt
    else:
        found = column.values / 86_400 + 25_569 if column.kind == "date" else column.values
        np.testing.assert_allclose(found, np.array(expected, float), rtol=1e-12, atol=1e-9)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("x + 1", [2, None, 4]),
        ("IF(x > 1, 1, 0)", [0, None, 1]),
        ("IF(ISBLANK(x), 0, x)", [1, 0, 3]),
        ("MAX(x, y)", [1, None, 5]),
        ('IF(s = "", 1, 0)', [0, 1, 0]),
        ("=ROUND(x / 3; 1)", [0.3, None, 1]),
        ("[odd]] name] * [@x]", [1, None, 9]),
    ],
)
def test_a_blank_is_unknown_and_not_zero(formula, expected):
    assert values_of(computed(GAPS, formula))["new"] == expected


AWKWARD = """start,end,length,day,at,region,g,a,b,big,twin
08:30:00,17:00:00,02:00:00,2024-01-02,2024-02-29 17:45,EU,12,1,2,400000000000001,400000000000002
23:05:00,06:35:00,26:00:30,2024-01-03,2024-02-29 09:05,US,abc,,0,400000000000003,400000000000003
06:30:00,07:00:00,00:01:30,2024-01-04,2024-02-29 00:00,,xyz,#N/A,,399999999999999,400000000000000
"""


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("HOUR(start)", [8, 23, 6]),
        ("MOD(end - start, 1) * 24", [8.5, 7.5, 0.5]),
        ("end - start", [30_600, -59_400, 1_800]),
        ("day + start", ["2024-01-02T08:30:00", "2024-01-03T23:05:00", "2024-01-04T06:30:00"]),
        ("DAY(length)", [0, 1, 0]),
        ('start > "9:00"', ["FALSE", "TRUE", "FALSE"]),
        ('TEXT(length, "hh:mm") & TEXT(length, " [h]")', ["02:00 2", "02:00 26", "00:01 0"]),
        ('TEXT(at, "yyyymmddhhmm")', ["202402291745", "202402290905", "202402290000"]),
        ('IFERROR(SWITCH(region, "EU", "home"), "abroad")', ["home", "abroad", "abroad"]),
        ('ISERROR(IFS(b > 1, "many"))', ["FALSE", "TRUE", "TRUE"]),
        ("IFERROR(a, 99)", [1, None, 99]),
        ("IFERROR(1 / b, -1)", [0.5, -1, -1]),
        ("MAX(b - 1, 0)", [1, 0, None]),
        ("SUM(b * 3, 1) + N(b)", [9, 1, 1]),
        ("IF(ISNUMBER(g), g, 0)", [12, 0, 0]),
        ("SUM(g, 1)", [13, 1, 1]),
        ("big = twin", ["FALSE", "TRUE", "FALSE"]),
        ("MOD(big, 10000)", [1, 3, 9_999]),
    ],
)
def test_it_gives_excels_answer(read, formula, expected):
    assert values_of(computed(read(AWKWARD), formula))["new"] == pytest.approx(expected, abs=1e-12)


def test_rows_that_a_blank_leaves_empty_are_counted():
    assert computed(GAPS, "x - y").notes == [
        '"new" is missing in 2 rows where a value that it needs is blank. If a blank means 0, write N([x]).'
    ]


@pytest.mark.parametrize(("formula", "expected"), [("IF(ISNUMBER(g), g, 0)", 0), ("IFERROR(g * 2, -1)", -1)])
def test_a_formula_over_mixed_cells_gives_numbers_for_a_later_file_that_has_none(read, formula, expected):
    step = Step(derivation=by_formula(read(AWKWARD), "new", formula))
    assert values_of(apply_steps(read("g,y\nabc,1\n"), [step], is_replay=True))["new"] == [expected]


def test_bands_keep_their_order():
    column = computed(make_table({"age": [70, 5, 18, 64.5, 100, np.nan]}), "BAND(age, 18, 65, 100)").column("new")
    assert column.is_ordered and column.order(is_falling=False).tolist() == [1, 2, 3, 0, 4, 5]
    assert column.value_at(2) == column.value_at(3) and column.distinct == 4


@pytest.mark.parametrize(
    ("formula", "at_fault", "words"),
    [
        ("x + [prise]", "[prise]", "no column"),
        ("x + ROUNND(x)", "ROUNND", "Did you mean ROUND"),
        ("IF(x > 1)", "IF", "is written IF("),
        ("x + (y * 2", "2", "not closed"),
        ('s = "EU', '"', "closing quote"),
        ("1 < x < 3", "1 < x < 3", "AND("),
        ("VLOOKUP(x, y, 2)", "VLOOKUP", "Join"),
        ("TODAY() - x", "TODAY", "each day"),
        ("__import__('os')", "'", "double quotes"),
    ],
)
def test_an_error_is_pointed_at(formula, at_fault, words):
    with pytest.raises(FormulaError) as caught:
        computed(GAPS, formula)
    assert formula[caught.value.start : caught.value.end] == at_fault and words in str(caught.value)


def test_the_limits_are_exact():
    assert values_of(computed(GAPS, "x" + "+1" * (MOST_LETTERS // 2 - 1)))["new"][0] == MOST_LETTERS // 2
    assert values_of(computed(GAPS, "ABS(" * MOST_DEPTH + "x" + ")" * MOST_DEPTH))["new"][0] == 1
    for formula in (
        "x" + " " * MOST_LETTERS,
        "ABS(" * (MOST_DEPTH + 1) + "x" + ")" * (MOST_DEPTH + 1),
        "-" * 5_000 + "x",
    ):
        with pytest.raises(FormulaError, match=r"past the limit|nested more than"):
            computed(GAPS, formula)


@pytest.mark.sampled(8)
@pytest.mark.parametrize("seed", range(8))
def test_any_text_gives_a_column_or_a_message(table, seed):
    """Well-formed formulas with any kinds of value, half of them then damaged."""
    chance = random.Random(seed)
    atoms = [
        "[a]",
        "b",
        "[s]",
        "[d]",
        "e",
        '"x"',
        '""',
        "0",
        "1",
        "-2",
        "2.5",
        "1e308",
        "TRUE",
        '"Y"',
        '"0.0"',
        '"7"',
        "1/0",
    ]

    def formula(depth):
        if not depth or chance.random() < 0.2:
            return chance.choice(atoms)
        if chance.random() < 0.4:
            return f"({formula(depth - 1)}{chance.choice([*'+-*/^&=<>', '<>', '>='])}{formula(depth - 1)})"
        function = chance.choice(list(FUNCTIONS.values()))
        count = chance.choice([count for count in range(5) if function.takes(count)])
        return f"{function.name}({','.join(formula(depth - 1) for _ in range(count))})"

    worked = 0
    for _ in range(500):
        text = formula(chance.choice([1, 2, 3]))
        if chance.random() < 0.3:
            at = chance.randrange(len(text))
            text = (
                text[:at]
                + chance.choice(['"', "[", "]", "(", ")", ",", ";", "%", "é", "\n", "\0", ""])
                + text[at + 1 :]
            )
        with suppress(UserError):
            column = computed(table, text).column("new")
            assert len(column.cells) == len(column.values) == len(table) and not np.isinf(column.values).any(), text
            worked += 1
    assert 125 < worked < 490


def test_random_arithmetic_agrees_with_python():
    chance, x = random.Random(1), np.array([1.5, -2, 7])

    def expression(depth):
        if not depth:
            return chance.choice(["x", "2", "0.5", "3"])
        text = f"{expression(depth - 1)} {chance.choice('+-*')} {expression(chance.randrange(depth))}"
        return f"({text})" if chance.random() < 0.4 else text

    for text in (f"x + {expression(4)}" for _ in range(200)):
        expected = eval(text, {"x": x})
        np.testing.assert_allclose(computed(make_table({"x": x}), text).column("new").values, expected, atol=1e-9)
