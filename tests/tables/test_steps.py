"""Stacks, joins, summaries and copies, against pandas."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from engine.base.errors import UserError
from engine.study.steps import Copies, Derivation, Filter, Join, Step
from engine.tables import limits
from engine.tables.options import NewFile, Sheet
from engine.tables.orders import natural_ranks
from engine.tables.reader import read_stack, restacked
from engine.tables.steps import apply_steps
from engine.tables.steps.join_keys import suggest_keys
from engine.tables.steps.join_leaks import look_ahead
from engine.tables.steps.joins import settled_join, unmatched_rows, with_lookup
from engine.tables.steps.summaries import summary_of
from engine.tables.table import date_column
from engine.tables.views import View, rows_in_view
from tests.support import labels, make_table, values_of


def join(table, lookup, *keys, **settings):
    table, name = with_lookup(table, lookup)
    asked = settled_join(table, Join(name, tuple((key, key) for key in keys), **settings))
    return apply_steps(table, [Step(join=asked)])


def events(random, rows, value):
    frame = pd.DataFrame({"who": labels(random.integers(12, size=rows)), "when": random.integers(40, size=rows) * 1.0})
    return frame.assign(**{value: np.where(random.random(rows) < 0.1, np.nan, random.normal(size=rows))})


@pytest.mark.parametrize("seed", range(4))
def test_a_join_by_two_keys_agrees_with_merge(seed):
    random = np.random.default_rng(seed)
    mine, theirs = events(random, 300, "y"), events(random, 200, "v").drop_duplicates(["who", "when"])
    expected = mine.merge(theirs, "left", ["who", "when"], indicator=True)
    joined = join(make_table(mine), make_table(theirs), "who", "when")
    np.testing.assert_array_equal(joined.column("v").values, expected.v)
    assert joined.step_notes[0].startswith(f"{(expected._merge == 'both').sum()} of 300 rows")


@pytest.mark.parametrize("same_time", [False, True])
@pytest.mark.parametrize("repeats", ["count", "sum", "mean", "latest"])
def test_only_what_was_known_by_then_is_used(repeats, same_time):
    random = np.random.default_rng(5)
    mine, theirs = events(random, 150, "y"), events(random, 200, "v")
    settings = {"repeats": repeats, "known_by": "when", "dated_by": "when", "includes_same_time": same_time}
    joined, expected = join(make_table(mine), make_table(theirs), "who", **settings), []
    for row in mine.itertuples():
        known = (
            theirs[(theirs.who == row.who) & (theirs.when < row.when + same_time)].sort_values("when", kind="stable").v
        )
        latest, total = known.iloc[-1] if len(known) else np.nan, known.sum(min_count=min(len(known), 1))
        expected.append({"count": len(known), "sum": total, "mean": known.mean(), "latest": latest}[repeats])
    name = {"count": "table (count)", "latest": "v"}.get(repeats, f"v ({repeats})")
    np.testing.assert_allclose(joined.column(name).values, expected, atol=1e-12)


def test_a_join_that_brings_in_later_rows_is_noticed(read):
    table, name = with_lookup(read("id,day\n1,2024-01-10\n2,2024-03-01\n"), read("id,at\n1,2024-02-01\n2,2024-02-01\n"))
    guarded, rows = look_ahead(table, settled_join(table, Join(name, (("id", "id"),), repeats="count")))
    assert (guarded.known_by, guarded.dated_by, rows) == ("day", "at", 1) and look_ahead(table, guarded) is None


def test_keys_match_as_people_mean_them_and_it_says_so(read):
    lookup = read("code,name\n007,seven\n ab ,letters\nx9,unused\n", "codes.csv")
    table, name = with_lookup(read("code,y\n7,1\nAB,2\nzz,3\n,4\n"), lookup)
    step = settled_join(table, Join(name, (("code", "code"),)))
    joined = apply_steps(table, [Step(join=step)])
    assert values_of(joined)["name"] == ["seven", "letters", None, None] and unmatched_rows(table, step).tolist() == [
        2,
        3,
    ]
    assert "case, padding or leading zeros" in joined.notes[0] and 'row 4 ("zz")' in " ".join(joined.notes)


def test_a_repeated_key_is_refused_unless_its_rows_agree(read):
    table = read("k,y\na,1\nb,2\n")
    assert values_of(join(table, read("k,v\na,5\na,5\nb,6\nc,1\nc,2\n"), "k"))["v"] == [5, 6]
    with pytest.raises(UserError, match=r'repeated keys.*"a" is in rows 2 and 3'):
        join(table, read("k,v\na,5\na,7\nb,6\n"), "k")


def test_keys_are_suggested_by_their_values():
    ids, random = labels(np.arange(60), "C"), np.random.default_rng(0)
    orders = make_table({"qty": random.integers(1, 5, 200), "buyer": random.choice(ids, 200)})
    assert suggest_keys(orders, make_table({"size": np.arange(60) % 4 + 1, "customer": ids})) == (
        ("buyer", "customer"),
    )
    grid = {"store": labels(np.arange(60) // 10), "week": np.arange(60) % 10}
    assert set(suggest_keys(make_table(grid), make_table(grid | {"v": random.random(60)}))) == {
        (key, key) for key in grid
    }


def test_a_summary_agrees_with_groupby():
    frame = events(np.random.default_rng(2), 400, "v")
    frame["day"] = pd.Timestamp("2023-11-20") + pd.to_timedelta(frame.when * 3, "D")
    table = make_table(frame[["who", "v"]]).with_columns(
        [date_column("day", frame.day.astype("M8[s]").astype(int).to_numpy() * 1.0)]
    )
    names = {"sum": "sum", "mean": "mean", "median": "median", "min": "min", "max": "max", "distinct": "nunique"}
    names |= {"first": "first", "last": "last"}
    for period, frequency in (("week", "W"), ("month", "M"), ("quarter", "Q")):
        summary = summary_of(
            table, [("who", None), ("day", period)], [("count", None), *((name, "v") for name in names)]
        )
        found = (
            pd.DataFrame(values_of(apply_steps(table, [Step(summary=summary)]))).set_index(["who", "day"]).sort_index()
        )
        groups = frame.groupby(["who", frame.day.dt.to_period(frequency).dt.start_time.astype(str)]).v
        assert found.index.tolist() == groups.size().index.tolist() and found.rows.tolist() == groups.size().tolist()
        for name, theirs in names.items():
            expected = groups.sum(min_count=1) if name == "sum" else groups.agg(theirs)
            np.testing.assert_allclose(found[f"v ({name})"].astype(float), expected, atol=1e-12)


def test_copies_agree_with_drop_duplicates():
    frame = events(np.random.default_rng(3), 500, "v").round({"v": 0}).assign(when=lambda rows: rows.when % 3)
    for ignored in ((), ("v",)):
        left = apply_steps(make_table(frame), [Step(copies=Copies(ignored))])
        assert (left.sheet_rows - 2).tolist() == frame.drop(columns=[*ignored]).drop_duplicates().index.tolist()


@pytest.fixture
def months(tmp_path):
    texts = {
        "jan": "Shop,sales,note\nA,1.5,x\nB,2,y\n",
        "feb": "SALES ;shop;extra\n3,5;a;9\n",
        "mar": "shop,sales\nC,high\nA,low\n",
    }
    for name, text in texts.items():
        (tmp_path / f"{name}.csv").write_text(text, encoding="utf-8")
    return [Sheet(tmp_path / f"{name}.csv") for name in texts]


def test_a_stack_matches_columns_by_name_whatever_each_files_habits(months):
    table = read_stack(NewFile(months[0].path, stacked=(months[1],)))
    expected = {"Shop": ["A", "B", "A"], "sales": [1.5, 2, 3.5], "note": ["x", "y", None], "extra": [None, None, 9]}
    assert values_of(table) == expected | {"source_file": ["jan.csv", "jan.csv", "feb.csv"]}
    assert 'Absent from "feb.csv", and so blank in those rows: "note".' in table.notes


def test_a_column_that_differs_in_kind_is_reported_and_loses_no_cell(months):
    table = read_stack(NewFile(months[0].path, stacked=(months[2],)))
    assert table.column("sales").cells.to_pylist() == ["1.5", "2", "high", "low"]
    assert any('"sales" differs in kind' in note and "mar.csv" in note for note in table.notes)


def test_a_stack_is_edited_without_its_old_files(months):
    table = read_stack(NewFile(months[0].path, stacked=(months[2],)))
    months[0].path.unlink()
    again = restacked(table, months[:2])
    assert values_of(again)["sales"] == [1.5, 2, 3.5] and not any("mar.csv" in note for note in again.notes)


@pytest.mark.parametrize("place", range(3))
def test_a_file_with_headings_and_no_rows_stacks_as_nothing(months, tmp_path, place):
    (empty := tmp_path / "none.csv").write_text("shop,sales,remark\n", encoding="utf-8")
    first, *others = sheets = [*months[:place], Sheet(empty), *months[place:2]]
    table = read_stack(NewFile(first.path, stacked=tuple(others)))
    assert values_of(table) == values_of(read_stack(NewFile(months[0].path, stacked=(months[1],))))
    assert "none.csv (0 rows)" in table.notes[0]
    assert values_of(restacked(table, [one for one in sheets if one != months[0]]))["sales"] == [3.5]
    empty.write_text("A,pending\n", encoding="utf-8")  # A row of data, and not headings.
    with pytest.raises(UserError, match="shares no column"):
        read_stack(NewFile(months[0].path, stacked=(Sheet(empty),)))


def test_a_step_past_the_limits_is_refused(monkeypatch, months):
    table = make_table({"k": np.arange(5), "x": np.arange(5)})
    monkeypatch.setattr(limits, "MOST_CELLS", 12)
    for step in (
        lambda: join(table, make_table({"k": np.arange(5), "v": np.arange(5)}), "k"),
        lambda: apply_steps(table, [Step(derivation=Derivation("z", "x*2", ("x",)))]),
        lambda: apply_steps(table, [Step(summary=summary_of(table, [("k", None)], [("sum", "x"), ("max", "x")]))]),
        lambda: read_stack(NewFile(months[0].path, stacked=(months[1],))),
    ):
        with pytest.raises(UserError, match="past the limit of 12"):
            step()


@pytest.mark.parametrize(
    "ordered",
    [
        "<25|25-29|30-35|>35",
        "<1l|1-1.5l|1.5-2l|>2l",
        "Mon|Tue|Sun",
        "low|medium|high",
        "5-10k|10-20k|100k+|unknown",
        "a2|a10",
    ],
)
def test_labels_are_listed_in_their_natural_order(ordered):
    shuffled = sorted(ordered.split("|"), reverse=True)
    assert [shuffled[at] for at in np.argsort(natural_ranks(pa.array(shuffled))[0])] == ordered.split("|")


def test_a_view_sorts_filters_and_finds():
    table = make_table({"n": [3, np.nan, 1, 2], "s": ["Pear", "apple", "pea", ""]})
    view = View(sorted_by="n", is_falling=True)
    assert rows_in_view(table, view).tolist() == [0, 3, 2, 1]
    assert rows_in_view(table, replace(view, sought="PEA")).tolist() == [0, 2]
    assert rows_in_view(table, replace(view, filters=(Filter("s", "in", values=("apple", "")),))).tolist() == [3, 1]
