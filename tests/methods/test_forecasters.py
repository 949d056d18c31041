"""The forecasting models against statsmodels' own front ends, and on series whose future is known."""

import numpy as np
import pytest
from statsmodels.tsa.exponential_smoothing.ets import ETSModel
from statsmodels.tsa.forecasting.theta import ThetaModel
from statsmodels.tsa.seasonal import seasonal_decompose
from statsmodels.tsa.statespace.sarimax import SARIMAX

from engine.methods.models.series.arima import airline_forecast, arima_forecast
from engine.methods.models.series.origins import backtest_offsets, fewest_to_learn_from, history_needed
from engine.methods.models.series.seasons import NO_PATTERN, find_pattern, trend_of
from engine.methods.models.series.smoothing import smoothing_forecast
from engine.methods.models.series.theta import theta_forecast

STEPS = np.arange(132)
TRUTH = (2 + 0.01 * STEPS) * (1 + 0.3 * np.sin(STEPS * np.pi / 6))


def noisy(seed, size=0.02):
    return TRUTH[:120] * np.random.default_rng(seed).lognormal(0, size, 120)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.filterwarnings("ignore")
def test_the_airline_model_agrees_with_sarimax(seed):
    values = noisy(seed) + np.random.default_rng(seed + 9).normal(0, 0.05, 120).cumsum()
    theirs = SARIMAX(values, order=(0, 1, 1), seasonal_order=(0, 1, 1, 12)).fit(disp=False).forecast(12)
    np.testing.assert_allclose(airline_forecast(values, 12, 12), theirs, atol=0.02)


def test_smoothing_agrees_with_statsmodels_own_search():
    model = ETSModel(noisy(0), error="mul", trend="add", seasonal="mul", seasonal_periods=12)
    np.testing.assert_allclose(smoothing_forecast(noisy(0), 12, 12), model.fit(disp=False).forecast(12), rtol=0.025)


@pytest.mark.parametrize("seed", range(3))
def test_theta_agrees_with_statsmodels(seed):
    random = np.random.default_rng(seed)
    values = 100 + 0.5 * STEPS + random.normal(size=132).cumsum() + random.normal(size=132)
    theirs = ThetaModel(values, deseasonalize=False, period=1).fit().forecast(12)
    np.testing.assert_allclose(theta_forecast(values, 1, 12), theirs, atol=0.15)


def test_the_pattern_is_the_classical_one():
    theirs = seasonal_decompose(noisy(0), "multiplicative", period=12)
    np.testing.assert_allclose(trend_of(noisy(0), 12)[6:-6], theirs.trend[6:-6])
    np.testing.assert_allclose(find_pattern(noisy(0), 12).indices, theirs.seasonal[:12], atol=1e-3)


def test_noise_seldom_has_a_pattern():
    random = np.random.default_rng(0)
    assert np.mean([find_pattern(random.normal(size=60), 12) is NO_PATTERN for _ in range(100)]) > 0.75


@pytest.mark.parametrize("forecast", [smoothing_forecast, theta_forecast, arima_forecast])
@pytest.mark.parametrize("length", [113, 120])
def test_each_model_carries_the_season_on_in_step(forecast, length):
    np.testing.assert_allclose(forecast(noisy(1)[:length], 12, 12), TRUTH[length : length + 12], rtol=0.05)


def test_backtests_always_end_within_the_history_and_leave_enough_to_learn_from():
    random = np.random.default_rng(0)
    for _ in range(500):
        horizon, season = int(random.integers(1, 40)), int(random.choice([1, 4, 7, 12, 52]))
        length, count = history_needed(horizon) + int(random.integers(300) ** 2 / 300), random.choice([None, 1, 50])
        offsets = backtest_offsets(np.array([length]), horizon, [season], count)
        assert offsets[-1] == horizon and offsets == sorted(set(offsets), reverse=True)
        assert length - offsets[0] >= fewest_to_learn_from(horizon)
        assert len(offsets) >= min(count or 3, 3)
