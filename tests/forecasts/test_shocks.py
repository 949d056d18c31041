"""Shocks that are planted in series whose future is known."""

import numpy as np
import pandas as pd
import pytest

from engine.methods.models.series.shocks import repaired
from engine.questions.forecast.notes import when
from engine.workflow import plan_study
from tests.forecasts.series import forecast_of, monthly, run
from tests.support import codes_of, make_table, run_of, run_study, study_of

TRUTH = 100 + 30 * np.sin(np.arange(84) * np.pi / 6)
CLEAN = TRUTH[:72] * np.random.default_rng(1).lognormal(0, 0.03, 72)


def planted(start, stop, factor=1, amount=0, values=CLEAN):
    values = values.copy()
    values[start:stop] = values[start:stop] * factor + amount
    return values


def shocks_of(found):
    return [(one.shock.kind, when(found.panel, one)) for one in found.result.shocks]


def kinds_in(values, frequency="MS", start="2019-01-01"):
    columns = {"date": pd.date_range(start, periods=len(values), freq=frequency), "y": values}
    panel = plan_study(make_table(columns), forecast_of(columns, 3, country="none")).panel
    return [(shock.kind, shock.start, shock.stop) for shock in repaired(panel.past(0)).shocks]


@pytest.mark.parametrize(
    ("values", "shock", "future"),
    [
        (planted(62, 63, 10), ("spike", "Mar 2019"), TRUTH),
        (planted(71, 72, 10), ("spike", "Dec 2019"), TRUTH),
        (planted(66, 67, 0), ("dip", "Jul 2019"), TRUTH),
        (planted(51, 54, 0), ("closure", "Apr 2018 to Jun 2018"), TRUTH),
        (planted(51, 55, 0.1), ("closure", "Apr 2018 to Jul 2018"), TRUTH),
        (planted(64, 72, 2), ("shift", "May 2019"), 2 * TRUTH),
        (planted(64, 72, amount=100), ("shift", "May 2019"), TRUTH + 100),
        (planted(0, 36, 0), ("launch", "Jan 2017"), TRUTH),
        (planted(58, 72, 0), ("end", "Nov 2018"), 0 * TRUTH),
    ],
)
def test_a_shock_is_named_and_kept_out_of_the_forecast_the_naive_one_and_the_range(values, shock, future):
    found = run(monthly(values), 12, folds=3)
    result, outlook = found.result, found.result.outlook
    assert shocks_of(found) == [shock]
    np.testing.assert_allclose(outlook.predicted, future[72:], rtol=0.06)
    np.testing.assert_allclose(result.outlooks["seasonal"].predicted, future[72:], rtol=0.13)
    assert (outlook.high - outlook.low <= 0.5 * future.max()).all()
    np.testing.assert_array_equal(result.actual, values[result.rows])


def test_a_shock_is_judged_from_each_origin_by_what_was_known_there():
    """Two high months are a shift until the next ones show them to be a spike."""
    values = planted(64, 66, 3)
    later, then = run(monthly(values), 6, folds=3), run(monthly(values[:66]), 6, folds=3)
    assert [kind for one in (then, later) for kind, _ in shocks_of(one)] == ["shift", "spike"]
    assert "recent-shock" in codes_of(then.result) and "recent-shock" not in codes_of(later.result)
    for now, earlier in zip(later.result.scored, then.result.scored):
        np.testing.assert_allclose(now.predictions[-6:], then.result.outlooks[earlier.id].predicted)


def test_the_user_can_say_that_it_was_real_or_have_a_stretch_ignored():
    real = run(monthly(planted(62, 63, 10)), 12, folds=3, real=("2019-03",)).result
    assert not real.shocks and real.outlooks["seasonal"].predicted[2] == 10 * CLEAN[62]
    ignored = run(monthly(planted(58, 72, 0)), 12, folds=3, ignore=("Nov 2018..Dec 2019",)).result
    np.testing.assert_allclose(ignored.outlook.predicted, TRUTH[72:], rtol=0.08)
    assert ignored.actual[-1] == 0


def test_a_mark_is_for_its_own_series_and_one_that_fits_none_is_noted():
    values = planted(62, 63, 10)
    result = run(monthly(values, values), 3, models="theta", real=("Mar 2019@c1", "Mar 2019@c9")).result
    assert [one.series for one in result.shocks] == [0]
    assert '"Mar 2019@c9" names no period or series of the history, so it changed nothing.' in result.notes


def test_a_series_that_may_yet_come_back_has_a_range_that_says_so():
    closed, ended = (run(monthly(planted(start, 72, 0)), 3, folds=3).result.outlook for start in (70, 67))
    assert closed.low.max() == 0 and closed.predicted.min() > 90
    assert ended.predicted.max() == 0 and ended.high.min() > 90


DAYS = pd.date_range("2019-01-01", periods=1_090)
STEADY = 100 * np.random.default_rng(2).lognormal(0, 0.04, 1_090)
PLACES = np.arange(72) % 12


@pytest.mark.parametrize(
    ("values", "frequency"),
    [
        (CLEAN * np.where(PLACES == 11, 4, 1), "MS"),
        (CLEAN * np.where((PLACES == 10) & (np.arange(72) > 48), 3, 1), "MS"),
        ((CLEAN * (PLACES < 4))[:69], "MS"),
        ((CLEAN * np.where(PLACES == 11, 3, 1))[:20], "MS"),
        (np.random.default_rng(0).poisson(0.3, 72) * 5.0, "MS"),
        (STEADY[:160] * np.isin(np.arange(160), [50, 103, 155], invert=True), "W"),
        (STEADY * np.where(DAYS.month == 12, 2, 1), "D"),
        (STEADY * np.where(DAYS.is_month_end, 3, 1), "D"),
        (STEADY * (DAYS.day_of_week < 5), "D"),
        (np.arange(1.0, 340, 12), "YS"),
        (np.linspace(60, 1, 72) + np.random.default_rng(0).normal(0, 0.2, 72), "MS"),
    ],
)
def test_what_comes_round_or_runs_straight_is_no_shock(values, frequency):
    assert kinds_in(values, frequency) == []


@pytest.mark.parametrize(("frequency", "count"), [("D", 800), ("W", 170), ("QS", 40)])
def test_shocks_are_found_in_other_periods_too(frequency, count):
    start, stop = count - 30, count - 24
    assert kinds_in(planted(start, start + 1, 8, values=STEADY[:count]), frequency) == [("spike", start, start + 1)]
    assert kinds_in(planted(start, stop, 0, values=STEADY[:count]), frequency) == [("closure", start, stop)]
    assert kinds_in(planted(start, count, 2, values=STEADY[:count]), frequency) == [("shift", start, start + 1)]


def test_noise_and_random_walks_seldom_have_one():
    random = np.random.default_rng(0)
    lines = [*random.normal(100, 10, (30, 60)), *(100 * np.exp(random.normal(0, 0.04, (30, 60)).cumsum(axis=1)))]
    assert np.mean([bool(kinds_in(line)) for line in lines]) <= 0.1


@pytest.mark.parametrize("length", [24, 37, 45])
@pytest.mark.parametrize("fee", [1_200, -500])
def test_a_series_that_repeats_exactly_repeats(length, fee):
    values = fee * (np.arange(length + 6) % 12 == 2)
    result = run(monthly(values[:length].astype(float)), 6, folds=3).result
    for outcome in result.succeeded:
        assert result.outlooks[outcome.id].predicted.tolist() == values[length:].tolist()


@pytest.mark.parametrize(
    ("name", "top", "is_capped"), [("share", 1, True), ("online %", 100, True), ("units", 100, False)]
)
def test_a_share_stays_within_its_limits(name, top, is_capped):
    values = top * (np.linspace(0.4, 0.98, 48) + np.random.default_rng(0).normal(0, 0.003, 48))
    table = make_table({"date": monthly(values)["date"], name: values})
    found = run_of(table, run_study(table, study_of("forecast", name, time="date", horizon=12, folds=3)))
    assert (max(one.high.max() for one in found.result.outlooks.values()) <= top) == is_capped
    assert found.adds_up_over_time != is_capped
