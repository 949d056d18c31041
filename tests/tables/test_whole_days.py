import numpy as np
import pytest

from engine.study.steps import Filter, Join, Step
from engine.tables.steps import apply_steps
from engine.tables.steps.join_leaks import look_ahead
from engine.tables.steps.joins import settled_join, with_lookup
from tests.support import make_table, values_of
from tests.tables.test_steps import join

SALES = "at,n\n2024-03-30 23:59,1\n2024-03-31 00:00,2\n2024-03-31 18:30,3\n2024-04-01 00:00,4\n,5\n"
ORDERS = "shop,at\nn,2024-03-01 09:30\nn,2024-03-02 00:00\nn,2024-04-01 08:10\n"


@pytest.mark.parametrize(
    ("comparison", "value", "kept"),
    [
        ("<=", "2024-03-31", [1, 2, 3]),
        ("<", "2024-03-31", [1]),
        (">", "31 March 2024", [4]),
        (">=", "2024-03-31", [2, 3, 4]),
        ("=", "2024-03-31", [2, 3]),
        ("!=", "2024-03-31", [1, 4]),
        ("in", "2024-03-31", [2, 3]),
        ("<=", "2024-03-31 00:00", [1, 2]),
        ("<=", "2024-03", [1, 2, 3]),
        (">", "2024-Q1", [4]),
        ("=", "2024-W14", [4]),
    ],
)
def test_a_filter_takes_in_all_of_the_day_that_it_names(read, comparison, value, kept):
    step = Step(filter=Filter("at", comparison, value, values=(value,)))
    assert values_of(apply_steps(read(SALES), [step]))["n"] == kept


@pytest.mark.parametrize(
    ("dates", "same_time", "expected"),
    [
        ("2024-02-29|2024-03-01|2024-04-01", False, [1, 11, 11]),
        ("2024-02-29 00:00:00|2024-03-01 00:00:00|2024-04-01 00:00:00", False, [1, 11, 11]),
        ("2024-02-29|2024-03-01|2024-04-01", True, [11, 11, 111]),
        ("2024-03-01 09:00|2024-03-01|2024-04-01 00:00", False, [1, 11, 111]),
        ("2024-02|2024-03|2024-04", False, [1, 1, 11]),
    ],
)
def test_a_row_is_not_known_until_its_date_is_over(read, dates, same_time, expected):
    lookup = read("shop,day,v\n" + "".join(f"n,{date},{10**at}\n" for at, date in enumerate(dates.split("|"))))
    joined = join(read(ORDERS), lookup, "shop", repeats="sum", known_by="at", includes_same_time=same_time)
    assert values_of(joined)["v (sum)"] == expected


def test_midnight_is_a_time_like_any_other_among_typed_hourly_readings(read):
    hours = np.datetime64("2024-03-01T00") + np.arange(48)
    lookup = make_table({"shop": ["n"] * 48, "hour": hours, "v": np.arange(48)})
    assert values_of(join(read("shop,at\nn,2024-03-02 00:30\n"), lookup, "shop", known_by="at"))["v"] == [24]


@pytest.mark.parametrize(
    ("lookup", "settings", "expected"),
    [
        ("shop,day,v\nn,2024-03-01,1\n", {"repeats": "sum"}, ("day", 1)),
        ("shop,opened,closed\nn,2024-01-01,2024-03-20\n", {}, ("closed", 2)),
        ("shop,opened,closed\nn,2024-01-01,2024-03-20\n", {"known_by": "at", "dated_by": "opened"}, ("closed", 2)),
        ("shop,opened,closed\nn,2024-01-01,2024-03-20\n", {"repeats": "latest", "dated_by": "opened"}, ("closed", 2)),
        ("shop,opened,closed\nn,2024-01-01,2024-03-20\n", {"known_by": "at", "dated_by": "closed"}, None),
        ("shop,opened,v\nn,2024-03-01,1\n", {}, None),
    ],
)
def test_every_date_of_a_joined_table_is_looked_at_for_leaks(read, lookup, settings, expected):
    table, name = with_lookup(read(ORDERS), read(lookup))
    found = look_ahead(table, settled_join(table, Join(name, (("shop", "shop"),), **settings)))
    assert (found and (found[0].dated_by, found[1])) == expected
    assert not (found and look_ahead(table, found[0]))
