"""No rule of reading makes two different keys equal, and careless spellings of one still meet."""

import random
import string

import pytest

from engine.base.errors import UserError
from engine.study.steps import Copies, Step
from engine.tables.options import NewFile, Sheet
from engine.tables.reader import read_stack
from engine.tables.steps import apply_steps
from engine.tables.steps.summaries import summary_of
from tests.support import values_of
from tests.tables.test_steps import join


def mixed_case_ids(chance):
    stems = ["".join(chance.choices(string.ascii_lowercase, k=6)) for _ in range(chance.randint(1, 9))]
    return [f"{stem[:at]}{stem[at].upper()}{stem[at + 1 :]}" for stem in stems for at in (2, 4)]


def some(chance):
    return chance.sample(range(1, 60), chance.randint(2, 12))


FAMILIES = {
    "ids in mixed case": mixed_case_ids,
    "short codes in either case": lambda chance: [f"{letter}{n}" for n in some(chance) for letter in "aA"],
    "tasks": lambda chance: [f"{whole}.{part}" for whole in (1, 2) for part in range(1, chance.randint(11, 22))],
    "a few versions": lambda chance: [f"{n}.{part}" for n in some(chance) for part in ("1", "10")],
    "diagnoses": lambda chance: [f"{n}{end}" for n in some(chance) for end in ("", ".0", ".00", ".5")],
    "flats": lambda chance: [f"{n}{letter}" for n in some(chance) for letter in chance.sample("ABCD", 2)],
    "flats with and without a letter": lambda chance: [f"{n}{end}" for n in some(chance) for end in ("", "A")],
    "leading zeros": lambda chance: [f"{zeros}{n}" for n in some(chance) for zeros in ("", "0", "00")],
    "long numbers": lambda chance: [f"9007199254740{n:05}" for n in some(chance)],
    "like powers of ten": lambda chance: [key for n in some(chance) for key in (f"{n}E2", f"{n}00")],
    "like scales": lambda chance: [key for n in some(chance) for key in (f"{n}K", f"{n}000")],
    "signs": lambda chance: [key for n in some(chance) for key in (f"+{n}", f"{n}", f"{n}-", f"-{n}")],
    "words among numbers": lambda chance: [*map(str, range(100, 140)), "XA", "XB"],
}


def lines(rows, heading):
    return heading + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.sampled(4)
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("family", FAMILIES)
def test_different_keys_stay_different(read, tmp_path, family, seed):
    chance = random.Random(seed)
    keys = FAMILIES[family](chance)
    chance.shuffle(keys)
    worth, rows = {key: 1_000 + at for at, key in enumerate(keys)}, [*keys, *chance.choices(keys, k=len(keys))]
    table = read(lines(((key, 1) for key in rows), "unit,n"))

    summary = apply_steps(table, [Step(summary=summary_of(table, [("unit", None)], [("sum", "n")]))])
    counts = dict(zip(summary.column("unit").cells.to_pylist(), summary.column("n (sum)").values))
    assert counts == {key: rows.count(key) for key in keys}
    assert apply_steps(table, [Step(copies=Copies())]).column("unit").cells.to_pylist() == keys

    for listed in (keys, keys[: len(keys) // 2 + 1]):
        lookup = read(lines(((key, worth[key]) for key in listed), "unit,worth"), "lookup.csv")
        assert values_of(join(table, lookup, "unit"))["worth"] == [
            worth[key] if key in listed else None for key in rows
        ]

    read(lines(((key, 1) for key in keys[:2]), "unit,n"), "first.csv")
    stack = read_stack(NewFile(tmp_path / "first.csv", stacked=(Sheet(tmp_path / "table.csv"),)))
    assert len(apply_steps(stack, [Step(copies=Copies())])) == len(keys)


@pytest.mark.parametrize(
    ("mine", "theirs"),
    [("12A 14A", "12B 14B"), ("12A 14A", "12 14"), ("12kg 14kg", "12lb 14lb"), ("aBcDe xYzWv", "AbCdE XyZwV")],
)
def test_keys_that_are_alike_only_as_they_were_read_do_not_match(read, mine, theirs):
    table, lookup = (
        read(lines(((key, 5) for key in keys.split()), f"k,{name}")) for keys, name in ((mine, "y"), (theirs, "v"))
    )
    with pytest.raises(UserError, match="No row"):
        join(table, lookup, "k")


@pytest.mark.parametrize(
    ("mine", "theirs", "expected"),
    [
        ("c1 C1 C2", "C1 C2", [0, 0, 1]),
        ("7 007 12", "007 012", [0, 0, 1]),
        ("12.0 14.0", "14 12", [1, 0]),
        ("1.50 2.25", "2.25 1.5", [1, 0]),
        ("1.10 1.2", "1.1 1.2", [None, 1]),
        ("Paris paris ROME", "Rome PARIS", [1, 1, 0]),
        ("us US", "US us", [1, 0]),
    ],
)
def test_another_spelling_matches_unless_a_file_keeps_it_apart(read, mine, theirs, expected):
    table = read(lines(((key, "x") for key in mine.split()), "k,y"), header_row=1)
    lookup = read(lines(((key, at) for at, key in enumerate(theirs.split())), "k,v"), header_row=1)
    assert values_of(join(table, lookup, "k"))["v"] == expected


@pytest.mark.parametrize(
    ("cells", "kind", "distinct"),
    [
        ("1.5 1.50 2.25 3", "number", 3),
        ("Paris paris PARIS McDonald MCDONALD", "category", 2),
        ("4WD " * 9 + "4wd FWD", "category", 2),
        ("1.1 1.9 1.10 1.11", "category", 4),
    ],
)
def test_prices_and_words_are_not_taken_for_codes(read, cells, kind, distinct):
    column = read(lines(((cell, 1) for cell in cells.split()), "value,y")).column("value")
    assert (column.kind, column.distinct) == (kind, distinct)


@pytest.mark.parametrize(
    ("first", "second", "kept"),
    [("12A 14A", "12B 14B", 4), ("1.1 1.9", "1.10 1.11", 4), ("1.5 2.25", "1.50 2.25", 2), ("Q1 Q2", "q1 q2", 2)],
)
def test_a_stack_has_copies_only_where_the_keys_are_the_same(read, tmp_path, first, second, kept):
    for name, keys in (("a.csv", first), ("b.csv", second)):
        read(lines(((key, 5) for key in keys.split()), "k,y"), name)
    stack = read_stack(NewFile(tmp_path / "a.csv", stacked=(Sheet(tmp_path / "b.csv"),)))
    assert len(apply_steps(stack, [Step(copies=Copies())])) == kept
