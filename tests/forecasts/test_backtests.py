"""A forecast's figures against the same worked out by hand, and on series whose future is known."""

import numpy as np
import pytest

from engine.base.errors import UserError
from engine.methods.models.series import theta
from engine.questions.forecast.choices import asked
from engine.questions.forecast.components import components
from engine.questions.forecast.outlooks import Grouping
from engine.validation import runners
from engine.workflow import plan_study
from tests.forecasts.series import forecast_of, monthly, run, seasonal
from tests.support import codes_of, daily_sales, make_table, run_study


def test_the_naive_forecasts_and_mase_are_as_defined():
    series = seasonal(90), seasonal(70, 1) * 9
    found, columns = run(monthly(*series), 14), monthly(*series)
    errors = {"last": [], "seasonal": []}
    for offset in plan_study(make_table(columns), forecast_of(columns, 14)).offsets:
        for values in series:
            known, actual = values[:-offset], values[-offset:][:14]
            scale = np.abs(known[12:] - known[:-12]).mean()
            errors["last"].append(np.abs(actual - known[-1]) / scale)
            errors["seasonal"].append(np.abs(actual - np.resize(known[-12:], 14)) / scale)
    for outcome in found.result.naive:
        assert outcome.estimate("mase") == pytest.approx(np.mean(errors[outcome.id]))
        by_distance = Grouping.by_distance(found).scores(outcome)["mase"]
        np.testing.assert_allclose(by_distance, np.mean(errors[outcome.id], axis=0))


def test_a_backtest_is_the_forecast_that_would_have_been_made_then():
    values = seasonal(80)
    result, earlier = run(monthly(values)).result, run(monthly(values[:-6])).result
    for now, then in zip(result.scored, earlier.scored):
        np.testing.assert_allclose(
            now.predictions[result.first_split == result.splits - 1], earlier.outlooks[then.id].predicted
        )


def test_a_plain_season_is_forecast_well_with_ranges_that_widen():
    result = run(monthly(seasonal(108)[:96]), 12).result
    outlook = result.outlook
    assert (result.recommended.name, codes_of(result)) == ("Combination", [])
    assert np.abs(outlook.predicted - seasonal(108)[96:]).mean() < 8
    assert (np.diff(outlook.high - outlook.low) > 0).all()


def test_the_units_make_no_difference():
    small, large = (run(monthly(seasonal(60) * unit)).result for unit in (1e-6, 1e9))
    np.testing.assert_allclose(small.outlook.high * 1e15, large.outlook.high, rtol=1e-4)


@pytest.mark.slow
def test_ranges_hold_on_random_walks_and_the_naive_forecast_is_warned_of():
    walks = 100 + np.random.default_rng(0).normal(size=(60, 66)).cumsum(axis=1)
    result = run(monthly(*walks[:, :60]), folds=3).result
    low, high, actual = result.outlook.low[:360], result.outlook.high[:360], walks[:, 60:].ravel()
    assert (result.recommended.name, codes_of(result)) == ("Combination", ["no-better-than-naive"])
    assert 0.89 < np.mean((low <= actual) & (actual <= high)) < 0.98


def test_holidays_and_a_price_plan_are_found_and_used():
    columns = daily_sales(coming=14, days=710)  # Christmas is among the days to come.
    found, actual = run(columns, 14, folds=3), daily_sales(days=724)["y"][710:]
    assert np.abs(found.result.outlook.predicted / actual - 1).mean() < 0.06
    parts = components(found.panel, 0)
    assert parts.inputs.values[0] == pytest.approx(-0.1, abs=0.01)
    assert parts.holidays.values[found.panel.holidays.names.index("Thanksgiving Day")] == pytest.approx(-0.5, abs=0.05)
    assert np.ptp(parts.seasons[found.panel.calendar.seasons[0]].values) == pytest.approx(0.4 / (1 + 0.4 / 7), abs=0.05)


def test_noise_keeps_no_holidays_and_numbered_periods_show_their_season():
    noise = {"date": daily_sales(700)["date"], "y": np.random.default_rng(0).normal(50, 5, 700)}
    assert asked(plan_study(make_table(noise), forecast_of(noise, 7)).study).country == "none"
    numbered = {"date": np.arange(100), "y": seasonal(100)}
    assert asked(plan_study(make_table(numbered), forecast_of(numbered, 7)).study).season == 12


@pytest.mark.slow
def test_series_that_are_mostly_zeros_get_their_mean_and_never_less_than_zero():
    counts = np.random.default_rng(0).poisson(0.3, (20, 48)).astype(float)
    result = run(monthly(*counts), folds=3).result
    outlook = result.outlook
    assert (result.metric.name, result.recommended.name, outlook.low.min()) == ("rmsse", "Combination", 0)
    assert outlook.predicted[:120].mean() == pytest.approx(0.3, abs=0.08)


def test_a_shop_that_is_closed_on_sundays_sells_nothing_then():
    columns = daily_sales(140)
    columns["y"][6::7] = 0
    assert np.flatnonzero(run(columns, 14, folds=3).result.outlook.predicted == 0).tolist() == [6, 13]


def test_odd_series_stop_none_of_the_rest(monkeypatch):
    sound = theta.theta_forecast

    def failing(values, *others):
        return sound(values, *others) if values.min() >= 0 else np.linalg.inv(np.zeros((2, 2)))

    monkeypatch.setattr(theta, "theta_forecast", failing)
    odd = np.zeros(60), np.full(60, 7.0), np.array([3.0]), np.array([1.0, 9, 4]), seasonal(60) - 260
    result = run(monthly(seasonal(60), *odd), machines=runners.Machines(1)).result
    for outcome in result.scored:
        assert np.isfinite([(own := result.outlooks[outcome.id]).predicted, own.low, own.high]).all()
    assert result.outlook.predicted.reshape(7, 6)[1:4, 0].tolist() == [0, 7, 3]
    assert result.outlooks[result.outcome("theta").id].stand_ins.tolist() == [4, 5]
    assert "untested-series" in codes_of(result)


def test_too_little_history_is_told_how_much_is_needed_and_that_is_enough():
    with pytest.raises(UserError, match=r"at least 22 months of history.* only 21.* up to 11 months"):
        run(monthly(seasonal(21)), 12)
    assert "short-history" in codes_of(run(monthly(seasonal(22)), 12).result)


def test_a_last_month_far_too_low_is_left_out_unless_it_is_said_to_be_whole():
    table = make_table(columns := monthly(np.append(seasonal(71), 90)))
    result = run_study(table, forecast_of(columns, 3))
    (warning,) = result.warnings
    assert (warning.code, warning.flag, result.row_count) == ("unfinished-period", '--real "Dec 2019"', 71)
    assert result.outlook.predicted[0] == pytest.approx(seasonal(72)[-1], rel=0.04)
    whole = run_study(table, warning.fixed)
    assert (whole.row_count, whole.shocks) == (72, ())


def test_a_lone_series_gets_the_naive_forecast_only_where_that_is_clearly_better():
    walks = 100 + np.random.default_rng(3).normal(size=(8, 60)).cumsum(axis=1)
    results = [run(monthly(walk), folds=4).result for walk in walks]
    assert any(result.merit(result.best_naive) > result.merit(result.recommended) for result in results)
    for result in results:
        is_beaten = result.comparison.of(result.recommended.id, result.best_naive.id).conclusion == "worse"
        assert (result.recommended in result.naive) == is_beaten
    assert sum(result.recommended in result.naive for result in results) <= 1
    assert sum(result.has_warning("no-better-than-naive") for result in results) >= 6
