"""Finding the period, and dealing with the rows that do not fit it. pandas says what the next dates should be."""

import numpy as np
import pandas as pd
import pytest

from engine.base.errors import UserError
from engine.questions.forecast import choices
from engine.questions.forecast.series_table import series_table
from tests.support import labels, make_table, study_of, values_of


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
        (np.append(DAYS, DAYS[:9] - np.timedelta64(9_000, "D")), {}, "stray date"),
        ([100 * year + week for year in (2021, 2022) for week in range(1, 54)], {}, "2021 has no ISO week 53"),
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


def following(grid, count=3):
    return [grid.calendar.label(grid.last_ticks[0] + step) for step in range(1, count + 1)]


@pytest.mark.parametrize("weeks", [(4, 4, 5), (4, 5, 4), (5, 4, 4), (4,)])
def test_fiscal_periods_go_on_in_step_and_keep_their_53rd_weeks(weeks):
    """The year ends on January's last Saturday, as pandas has it."""
    ends = pd.date_range("2011-01-01", periods=16, freq=pd.offsets.FY5253(startingMonth=1, weekday=5, variation="last"))
    within = np.cumsum(np.resize(weeks, 12 if weeks[1:] else 13))[:-1]
    dates = np.array([day for end in ends for day in (end, *(end + pd.to_timedelta(7 * within, "D")))], "datetime64[s]")
    grid = grid_of(np.delete(dates[:90], 20))
    assert (grid.calendar.unit, grid.lengths[0], grid.mending.gaps.count) == ("fiscal period", 90, 1)
    made = grid.calendar.times(grid.first_ticks[0] + np.arange(len(dates))).astype("datetime64[s]")
    np.testing.assert_array_equal(made[:120], dates[:120])
    assert np.abs(made - dates).max() <= np.timedelta64(7, "D")


@pytest.mark.parametrize(
    ("days", "next_ones"), [((1, 15), ["01", "15"]), ((15, 31), ["15", "31"]), ((5, 20), ["05", "20"])]
)
def test_twice_a_month_is_found_although_a_pay_day_moves_off_the_weekend(days, next_ones):
    months = pd.date_range("2022-01-01", periods=24, freq="MS")
    dates = [pd.offsets.BDay().rollback(one.replace(day=min(day, one.days_in_month))) for one in months for day in days]
    grid = grid_of(np.array(dates, "datetime64[s]"))
    assert (following(grid, 2), grid.values.tolist()) == ([f"2024-01-{day}" for day in next_ones], [*range(48)])


@pytest.mark.parametrize("frequency", ["MS", "QS"])
@pytest.mark.parametrize("seed", range(3))
def test_readings_on_both_sides_of_the_first_are_one_to_a_period(frequency, seed):
    slips = pd.to_timedelta(np.random.default_rng(seed).integers(-4, 5, 30), "D")
    assert grid_of(pd.date_range("2015-01-01", periods=30, freq=frequency) + slips).values.tolist() == [*range(30)]


MONTHS, WEEKS = (
    pd.date_range("2021-01-01", periods=23, freq="MS"),
    pd.date_range("2020-06-01", "2020-12-21", freq="W-MON"),
)


@pytest.mark.parametrize(
    ("columns", "coming"),
    [
        ({"t": WEEKS.strftime("%G%V").astype(int)}, {"t": [202053, 202101]}),
        ({"t": DAYS.astype("datetime64[D]").astype(int) + 25_569}, {"t": ["2024-03-01", "2024-03-02"]}),
        ({"t": (MONTHS - pd.Timestamp("1899-12-30")).days}, {"t": ["2022-12-01", "2023-01-01"]}),
        ({"t": pd.DatetimeIndex(DAYS).strftime("%Y%m%d").astype(int)}, {"t": ["2024-03-01", "2024-03-02"]}),
        ({"t": [f"{year}/{(year + 1) % 100:02}" for year in range(1985, 1999)]}, {"t": ["1999/00", "2000/01"]}),
        ({"t": [f"FY{year}" for year in range(10, 24)]}, {"t": ["FY24", "FY25"]}),
        ({"t": MONTHS.year, "p": MONTHS.month}, {"t": [2022, 2023], "p": [12, 1]}),
        ({"t": MONTHS.year, "p": MONTHS.month_name()}, {"t": [2022, 2023], "p": ["December", "January"]}),
        ({"t": MONTHS.year + (MONTHS.month > 6), "p": MONTHS.month}, {"t": [2023, 2023], "p": [12, 1]}),
        (
            {"t": np.repeat([2021, 2022], 4)[:7], "p": ["Q1", "Q2", "Q3", "Q4", "Q1", "Q2", "Q3"]},
            {"t": [2022, 2023], "p": ["Q4", "Q1"]},
        ),
        (
            {"t": np.full(len(WEEKS), 2020), "p": WEEKS.isocalendar().week.astype(int)},
            {"t": [2020, 2021], "p": [53, 1]},
        ),
    ],
)
def test_times_in_codes_or_in_two_columns_are_carried_on_in_their_own_way(columns, coming):
    table = make_table(columns | {"y": (count := np.arange(len(columns["t"])) + 100)})
    made = values_of(series_table(table, None, study(part_of_year="p" if "p" in columns else None)))
    assert {name: made[name][len(count) :][:2] for name in columns} == coming
    assert made["y"][: len(count)] == count.tolist()


@pytest.mark.parametrize("stray", ["2042-06-30", "2002-06-30", "2024-06-30"])
@pytest.mark.parametrize("period", [None, "week"])
def test_a_mistyped_year_is_left_out_and_named(stray, period):
    days = pd.date_range("2023-01-02", periods=364).to_numpy()
    settings = {"period": period, "combine": period and "sum"}
    grid = grid_of(np.append(days, np.datetime64(stray)), np.ones(365), **settings)
    assert (grid.mending.strays.count, grid.mending.strays.first) == (1, f"{stray} in row 366")
    assert (following(grid, 1), grid.values.sum()) == (["2024-01-01"], 364)


def panel_grid(*lengths, times=MONTHS, **settings):
    columns = {"t": np.concatenate([times[:length] for length in lengths]), "y": np.ones(sum(lengths))}
    table = make_table(columns | {"shop": labels(np.repeat(range(len(lengths)), lengths))})
    return choices.grid_of(table, study(series=("shop",), **settings))


def test_a_series_that_stopped_is_left_out_and_one_that_is_late_is_not():
    grid = panel_grid(23, 22, 11)
    assert (grid.lengths.tolist(), grid.mending.ended.first) == ([23, 23], '"c2", after Nov 2021')
    assert np.isnan(grid.values).nonzero()[0].tolist() == [45]
    assert panel_grid(23, 22, 11, gaps="zero").values[46:].tolist() == [1] * 11 + [0] * 12


def test_series_that_have_no_end_in_common_keep_their_own():
    assert panel_grid(30, 20, 12, times=np.arange(30)).lengths.tolist() == [30, 20, 12]
    assert panel_grid(23, 15, 15, 15, 15).lengths.tolist() == [23, 15, 15, 15, 15]


@pytest.mark.parametrize(("name", "last", "cut"), [("y", 0.4, "Nov 2022"), ("y", 0.97, ""), ("price", 0.4, "")])
def test_a_last_total_that_is_far_too_low_is_left_out(name, last, cut):
    values = np.random.default_rng(0).normal(100, 3, 23) * np.append(np.ones(22), last)
    asked = study_of("forecast", name, time="t", horizon=3)
    assert choices.grid_of(make_table({"t": MONTHS, name: values}), asked).mending.cut_last == cut


def test_a_month_that_is_low_every_year_is_whole():
    values = np.random.default_rng(0).normal(100, 3, 23) * np.where(MONTHS.month == 11, 0.4, 1)
    assert not grid_of(MONTHS, values).mending.cut_last


def test_an_empty_column_of_series_is_named():
    with pytest.raises(UserError, match='"shop" is empty'):
        choices.grid_of(make_table({"t": DAYS, "y": np.ones(60), "shop": [np.nan] * 60}), study(series=("shop",)))
