"""Finding the period, and dealing with the rows that do not fit it. pandas says what the next dates should be."""

import numpy as np
import pandas as pd
import pytest

from engine.base.errors import UserError
from engine.questions.forecast import choices
from engine.questions.forecast.series_table import series_table
from tests.support import make_table, study_of


def study(**settings):
    return study_of("forecast", "y", time="t", horizon=5, **settings)


def grid_of(times, values=None, **settings):
    return choices.grid_of(
        make_table({"t": times, "y": np.arange(len(times)) if values is None else values}), study(**settings)
    )


@pytest.mark.parametrize(
    ("frequency", "unit", "season"),
    [
        *[("h", "hour", 24), ("30min", "half-hour", 48), ("bh", "hour", 8), ("D", "day", 7), ("B", "working day", 5)],
        *[("W-SUN", "week", 52), ("2W-WED", "fortnight", 26), ("MS", "month", 12), ("ME", "month", 12)],
        *[("QS", "quarter", 4), ("QE-JAN", "quarter", 4), ("YS", "year", 1), ("YE-MAR", "year", 1)],
        (pd.offsets.CustomBusinessDay(weekmask="Sun Mon Tue Wed Thu Sat"), "working day", 6),
        (pd.DateOffset(months=1), "month", 12),
    ],
)
def test_the_period_is_found_and_carried_on(frequency, unit, season):
    dates = pd.date_range("1965-03-15", periods=1005 if season in (24, 48, 8) else 65, freq=frequency).to_numpy()
    shuffled = np.random.default_rng(0).permutation(len(dates) - 5)
    table = make_table({"t": dates[shuffled], "y": shuffled})
    calendar, made = choices.grid_of(table, study()).calendar, series_table(table, None, study())
    assert (calendar.unit, calendar.season) == (unit, season)
    np.testing.assert_array_equal(made.column("t").values, dates.astype("datetime64[s]").astype(float))
    np.testing.assert_array_equal(made.column("y").values, [*range(len(shuffled)), *[np.nan] * 5])


@pytest.mark.parametrize(
    ("times", "unit", "following"),
    [
        (np.arange(1990, 2020), "year", "2020"),
        (np.arange(30) * 2, "period", "60"),
        ([100 * year + month for year in (2022, 2023) for month in range(1, 13)], "month", "Jan 2024"),
        (1990 + np.arange(40) / 4, "quarter", "2000"),
        (pd.date_range("2020-01-01", periods=30, freq="BME"), "month", "Jul 2022"),
    ],
)
def test_numbers_and_last_working_days_have_periods_too(times, unit, following):
    grid = grid_of(times)
    assert (grid.calendar.unit, grid.calendar.label(grid.last_ticks[0] + 1)) == (unit, following)
    assert not grid.mending.gaps.count and not grid.mending.cut_last


DAYS = pd.date_range("2024-01-01", periods=60).to_numpy()


def test_a_gap_is_unknown_unless_said_to_be_zero_and_a_blank_always_is():
    times, values = np.delete(DAYS, [10, 11]), np.where(np.arange(58) == 3, np.nan, 5.0)
    unknown, zero = grid_of(times, values), grid_of(times, values, gaps="zero")
    assert np.flatnonzero(np.isnan(unknown.values)).tolist() == [3, 10, 11]
    assert (np.flatnonzero(np.isnan(zero.values)).tolist(), zero.mending.zeros.first) == ([3], "2024-01-11")


def test_copies_count_once_and_other_repeats_are_averaged_or_summed():
    times, values = np.append(DAYS, DAYS[[4, 9]]), np.append(np.full(60, 5.0), [5, 9])
    grid = grid_of(times, values)
    assert (grid.values[[4, 9]].tolist(), grid.mending.copies.count, grid.mending.repeats.first) == (
        [5, 7],
        1,
        "2024-01-10",
    )
    assert grid_of(times, values, combine="sum").values[[4, 9]].tolist() == [10, 14]


@pytest.mark.parametrize(("period", "rule"), [("day", "D"), ("week", "W-SUN"), ("month", "MS")])
def test_transactions_add_up_as_in_pandas_without_the_unfinished_ends(period, rule):
    random = np.random.default_rng(0)
    times = np.datetime64("2023-01-12T15:00") + random.integers(300 * 1440 - 180, size=20_000).astype("timedelta64[m]")
    grid = grid_of(times, amounts := random.uniform(1, 9, len(times)), period=period, combine="sum")
    np.testing.assert_allclose(grid.values, pd.Series(amounts, times).resample(rule).sum()[1:-1])
    assert grid.mending.cut_first and grid.mending.cut_last


@pytest.mark.parametrize(("end", "cut"), [("2024-08-30", ""), ("2024-08-29", "Aug 2024"), ("2024-08-01", "Aug 2024")])
def test_a_month_of_working_days_is_whole_on_its_last_one(end, cut):
    grid = grid_of(pd.bdate_range("2023-04-03", end), period="month", combine="sum")
    assert (grid.mending.cut_first, grid.mending.cut_last, grid.lengths[0]) == ("", cut, 16 if cut else 17)


def test_a_missing_day_in_a_months_total_is_counted():
    grid = grid_of(pd.date_range("2023-01-01", "2023-12-31").delete([40, 41]), period="month", combine="sum")
    assert (grid.mending.holes.count, grid.mending.holes.first) == (2, "2023-02-10")


def test_a_last_month_dated_by_the_day_of_the_export_is_left_out():
    times = np.append(pd.date_range("2022-01-01", periods=24, freq="ME").to_numpy(), np.datetime64("2024-01-12"))
    assert (grid_of(times).mending.cut_last, grid_of(times).lengths[0]) == ("Jan 2024", 24)


@pytest.mark.parametrize(
    ("times", "settings", "words"),
    [
        (np.repeat(DAYS, 3), {}, "several rows with different values"),
        (np.append(DAYS, np.datetime64("1900-01-01")), {}, "stray date"),
        (
            DAYS[0] + np.random.default_rng(0).integers(10**6, size=900).astype("timedelta64[s]"),
            {},
            "not evenly spaced",
        ),
        (pd.date_range("2020-01-01", periods=30, freq="MS"), {"period": "day"}, "cannot be split into days"),
        (DAYS[[0, 0, 0]], {}, "needs a history"),
    ],
)
def test_what_is_ambiguous_is_refused_by_its_cause(times, settings, words):
    with pytest.raises(UserError, match=words):
        grid_of(times, **settings)
