"""hierarchicalforecast's side of `totals.py`, in the environment of `forecast_peer.py`."""

import sys
import warnings

import pandas as pd
from hierarchicalforecast.core import HierarchicalReconciliation
from hierarchicalforecast.methods import BottomUp, MinTrace
from hierarchicalforecast.utils import aggregate
from statsforecast import StatsForecast
from statsforecast.models import AutoETS

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    source, output, season, horizon, keys = *sys.argv[1:3], *map(int, sys.argv[3:5]), sys.argv[5:]
    history = pd.read_csv(source, parse_dates=["date"]).rename(columns={"date": "ds"}).assign(whole="Total")
    levels = [["whole"], *(["whole", key] for key in keys if keys[1:]), ["whole", *keys]]
    series, summing, tags = aggregate(history, levels)
    forecaster = StatsForecast([AutoETS(season)], freq=f"{12 // season}MS", n_jobs=-1)
    made = forecaster.forecast(df=series, h=horizon, fitted=True)
    ways = HierarchicalReconciliation([BottomUp(), MinTrace("mint_shrink")])
    made = ways.reconcile(Y_hat_df=made, Y_df=forecaster.forecast_fitted_values(), S_df=summing, tags=tags)
    made = made.set_axis(["name", "date", "own", "added", "mint"], axis=1)
    for level, names in tags.items():
        is_in = made.name.isin(names)
        for place, key in enumerate(level.split("/")):
            made.loc[is_in, key] = made.name[is_in].str.split("/").str[place]
    made[["date", *keys, "added", "mint"]].fillna("Total").to_csv(output, index=False)
