"""Made-up series, and running a forecast of them."""

import numpy as np
import pandas as pd

from engine.validation import runners
from tests.support import labels, make_table, run_of, run_study, study_of


def monthly(*series):
    def dates(values):
        return pd.date_range(end="2019-12-01", periods=len(values), freq="MS")

    columns = {"date": np.concatenate(list(map(dates, series))), "y": np.concatenate(series)}
    return columns | ({"shop": labels(np.repeat(range(len(series)), list(map(len, series))))} if series[1:] else {})


def seasonal(length, seed=0):
    steps = np.arange(length)
    return 200 + 2 * steps + 40 * np.sin(steps * np.pi / 6) + np.random.default_rng(seed).normal(0, 4, length)


def forecast_of(columns, horizon, **settings):
    series = ("shop",) * ("shop" in columns)
    return study_of("forecast", "y", time="date", horizon=horizon, series=series, **settings)


def run(columns, horizon=6, machines=runners.ALL_CORES, **settings):
    table = make_table(columns)
    return run_of(table, run_study(table, forecast_of(columns, horizon, **settings), machines))


def shops(months=49):
    """Three products in two regions, from January 2016."""
    pairs = [(product, region) for product in ("nuts", "bolts", "=pins") for region in ("north", "south")]
    products, regions = (np.repeat(names, months) for names in zip(*pairs))
    dates = np.tile(pd.date_range("2016-01-01", periods=months, freq="MS"), 6)
    values = np.concatenate([np.round(seasonal(60, seed)[:months] * (1 + seed)) for seed in range(6)])
    return {"date": dates, "product": products, "region": regions, "y": values}
