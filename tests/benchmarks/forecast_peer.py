"""statsforecast's side of `forecasts.py`. It needs an older pandas, and so runs in an environment of its own."""

import sys
import warnings

import pandas as pd
from statsforecast import StatsForecast
from statsforecast.models import ARIMA, AutoETS, Theta

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    source, output, season, horizon, which = sys.argv[1:3] + list(map(int, sys.argv[3:5])) + sys.argv[5:]
    models = [AutoETS(season), Theta(season), ARIMA((0, 1, 1), season, (0, 1, 1))][: 3 if which == "all" else 1]
    history = pd.read_csv(source, parse_dates=["date"]).rename(columns={"series": "unique_id", "date": "ds"})
    forecaster = StatsForecast(models, freq=f"{12 // season}MS", n_jobs=-1, fallback_model=Theta(1))
    forecaster.forecast(df=history, h=horizon).to_csv(output, index=False)
