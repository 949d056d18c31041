"""What a forecast predicts, with its metrics and its usual models."""

from typing import TYPE_CHECKING

import numpy as np

from engine.base.errors import UserError
from engine.methods.scoring.metrics import METRICS, Metric
from engine.methods.tasks import Numbers, Target
from engine.study.choices import Choice, Study

if TYPE_CHECKING:  # The window imports this before Arrow has loaded.
    from engine.tables.table import Column


class Forecasts(Numbers):
    name, label, predicts = "forecast", "The next periods (forecast)", "series"
    loss = "mae"
    leading_metrics = ("mae", "mase", "smape")
    baseline_words = "guessing each series' average"

    @classmethod
    def metrics(cls, power: float | None = None) -> list[Metric]:
        return [METRICS[name] for name in ("mase", "rmsse", "smape", "mae", "rmse", "mean_error", "mape")]

    @classmethod
    def default_models(cls) -> tuple[Choice, ...]:
        return tuple(map(Choice, ("ets", "theta", "arima", "lags", "combination")))

    @classmethod
    def read(cls, column: "Column", values: np.ndarray, study: Study) -> Target:
        if column.levels is not None:
            message = f'A forecast needs numbers, but "{column.name}" holds categories.'
            remedy = "To forecast how many rows there will be, first summarise them by period, with a count."
            raise UserError(message, " ".join([*column.notes[-1:], remedy]), "target")
        return Target(values, cls())
