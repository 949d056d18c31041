"""Totals over series and over time, against pandas and the textbook's formula."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from engine.base.errors import UserError
from engine.methods.models.series.totals import reconciled, totals_of
from engine.pages.focus import Focus
from engine.questions.forecast.agreement import _helps
from engine.questions.forecast.outlooks import SeriesTests
from engine.questions.forecast.tables import forecast_table, sums_table
from tests.forecasts.series import monthly, run, seasonal, shops
from tests.support import make_table, run_of, run_study, study_of, values_of


def frame_of(make, found):
    return pd.DataFrame(values_of(make(Focus(found, found.result.recommended))))


@pytest.fixture(scope="module")
def crossed():
    table = make_table(shops())
    study = study_of("forecast", "y", time="date", series=("product", "region"), horizon=6, folds=4, totals=True)
    return run_of(table, run_study(table, study))


def test_each_product_each_region_and_the_whole_add_up(crossed):
    made = frame_of(forecast_table, crossed).set_index(["product", "region", "date"]).sort_index().predicted
    own = made.drop("Total", level=0).drop("Total", level=1)
    assert len(made) == (6 + 3 + 2 + 1) * 6
    np.testing.assert_allclose(made.xs("Total", level=1).drop("Total"), own.groupby(level=[0, 2]).sum())
    np.testing.assert_allclose(made["Total"].drop("Total"), own.groupby(level=[1, 2]).sum())
    np.testing.assert_allclose(made["Total", "Total"], own.groupby(level=2).sum())


def test_a_totals_backtest_is_the_sum_of_its_series_backtests(crossed):
    result = crossed.result
    whole, *own = (SeriesTests.of(crossed, result.recommended, series) for series in (6, *range(6)))
    np.testing.assert_allclose(whole.predicted, sum(one.predicted for one in own))
    history = pd.DataFrame(shops()).groupby("date").y.sum().to_numpy()
    np.testing.assert_allclose(whole.actual, history[whole.rows - crossed.panel.starts[6]])


def test_the_sums_over_time_are_those_of_the_periods_with_what_has_happened(crossed):
    sums, made = (
        frame_of(make, crossed).query("product == region == 'Total'") for make in (sums_table, forecast_table)
    )
    past = pd.DataFrame(shops()).query("date >= '2020-01-01'").y.sum()
    months = made.predicted.to_numpy()
    expected = {"Q1 2020": past + months[:2].sum(), "Q2 2020": months[2:5].sum(), "The next 6 months": months.sum()}
    assert dict(zip(sums.period, sums.predicted)) == pytest.approx(expected)
    assert (sums.predicted_high - sums.predicted).iloc[-1] < 0.9 * (made.predicted_high - made.predicted).sum()


@pytest.mark.parametrize(("shared", "low", "high"), [(0, 0.15, 0.45), (1, 0.8, 1.25)])
def test_a_totals_range_follows_how_far_its_series_move_together(shared, low, high):
    """Twelve that are apart have a range 0.29 as wide as the sum of theirs."""
    random = np.random.default_rng(0)
    lines = 100 + 5 * (shared * random.normal(size=60) + (1 - 0.9 * shared) * random.normal(size=(12, 60)))
    found = run(monthly(*lines), 3, models="theta")
    reach = found.by_series(found.result.outlook.high - found.result.outlook.predicted)
    assert low < reach[12].sum() / reach[:12].sum() < high


def test_reconciling_is_weighted_least_squares():
    random = np.random.default_rng(0)
    summing = totals_of(list(np.array([*product(range(3), range(4))]).T), np.ones(12, bool)).summing
    forecasts, variances = random.normal(100, 30, (20, 5)), random.uniform(1, 9, 20)
    whole, weights = np.vstack([np.eye(12), summing.toarray()]), variances[:, None] ** -0.5
    textbook = np.linalg.lstsq(weights * whole, weights * forecasts)[0]
    np.testing.assert_allclose(reconciled(summing, forecasts, variances), textbook)


@pytest.mark.parametrize(
    ("moved", "helps"),
    [([[1, 1, 1], [0.9] * 3], True), ([[1.05] * 3, [0.5] * 3], False), ([[1, 1, 1], [0.3, 1.1, 1.1]], False)],
)
def test_it_must_gain_in_most_backtests_and_cost_the_series_nothing(moved, helps):
    assert _helps(np.array([np.ones((2, 3)), moved])) == helps


def test_a_level_that_only_repeats_the_series_is_left_out():
    totals = totals_of([np.array([0, 0, 1, 1]), np.arange(4)], np.ones(4, bool))
    assert totals.summing.toarray().tolist() == [[1, 1, 1, 1], [1, 1, 0, 0], [0, 0, 1, 1]]


def test_a_series_that_is_the_sum_of_the_others_is_not_counted_twice():
    first, second = seasonal(40), seasonal(40, 1) * 3
    found = run(monthly(first, second, first + second), 3, models="theta", folds=3)
    assert found.panel.members(3).tolist() == [0, 1]
    named = monthly(first, second, first + second) | {"shop": np.repeat(["a", "b", "Total"], 40)}
    with pytest.raises(UserError, match="has a series called Total already"):
        run(named, 3, totals=True)


def test_prices_are_not_added_up_unless_that_is_asked():
    columns = monthly(seasonal(40), seasonal(40, 1))
    table = make_table(columns | {"price": columns["y"]})
    for totals in (None, True):
        study = study_of("forecast", "price", "theta", time="date", series=("shop",), horizon=3, folds=3, totals=totals)
        assert len(run_of(table, run_study(table, study)).panel.totals) == bool(totals)
