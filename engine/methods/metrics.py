"""The measures of a prediction. `tallies.py` computes them."""

from dataclasses import dataclass
from typing import Literal

from engine.methods.declarations import Catalogue, Method
from engine.study import Task
from engine.wording import figure, percent

Scale = Literal["linear", "log", "rate", "correlation", "r2"]


@dataclass(frozen=True, kw_only=True)
class Metric(Method):
    task: Task
    scale: Scale  # Where its interval is symmetric.
    direction: int  # 1 if higher is better, -1 if lower is, and 0 if it cannot rank candidates.
    is_share: bool = False

    def show(self, value: float | None, more_digits: int = 0) -> str:
        if self.is_share:
            return percent(value, 1 + more_digits)
        is_unitless = self.task == "classification" or self.name == "r2"
        if is_unitless and value is not None and abs(value) < 100:
            return f"{value:z.{3 + more_digits}f}"
        return figure(value, 3 + more_digits)

    def digits_to_tell_apart(self, *values: float | None) -> int:
        """How many more digits than usual keep an estimate and its limits from reading the same."""
        distinct = set(values)
        return next((more for more in range(3) if len({self.show(one, more) for one in distinct}) == len(distinct)), 0)


def _numeric(name: str, label: str, advice: str, scale: Scale, direction: int, is_share: bool = False) -> Metric:
    return Metric(
        name=name, label=label, advice=advice, task="regression", scale=scale, direction=direction, is_share=is_share
    )


def _classes(name: str, label: str, advice: str, scale: Scale, direction: int, is_share: bool = False) -> Metric:
    return Metric(
        name=name,
        label=label,
        advice=advice,
        task="classification",
        scale=scale,
        direction=direction,
        is_share=is_share,
    )


METRICS = Catalogue(
    "metric",
    _numeric("rmse", "RMSE", "An average error that counts large misses heavily.", "log", -1),
    _numeric("mae", "MAE", "The average size of an error.", "log", -1),
    _numeric("mean_error", "Mean error", "Prediction minus actual: above zero, predictions run high.", "linear", 0),
    _numeric("r2", "R²", "The share of the variation explained: 1 is perfect, 0 is guessing the mean.", "r2", 1),
    _numeric("mape", "Error in percent", "The average error as a share of the actual value (MAPE).", "log", -1, True),
    _numeric("within_10", "Within 10%", "The share of rows predicted to within 10%.", "rate", 1, True),
    _numeric("within_20", "Within 20%", "The share of rows predicted to within 20%.", "rate", 1, True),
    _classes("accuracy", "Accuracy", "The share of rows given the right class.", "rate", 1, True),
    _classes("recall", "Recall", "The share of the class of interest that is found.", "rate", 1, True),
    _classes(
        "precision", "Precision", "The share of flagged rows that really are in the class of interest.", "rate", 1, True
    ),
    _classes("balanced_accuracy", "Balanced accuracy", "Accuracy with every class counted equally.", "rate", 1, True),
    _classes("f1", "F1", "Recall and precision in one figure.", "rate", 1),
    _classes("mcc", "MCC", "The correlation of predicted and actual classes: 0 is guessing.", "correlation", 1),
    _classes("auc", "AUC", "How well rows are ranked: 1 is perfect, 0.5 is guessing.", "rate", 1),
    _classes("log_loss", "Log loss", "The error of the probabilities, punishing confident mistakes.", "log", -1),
    _classes("brier", "Brier score", "The squared error of the probabilities: lower is better.", "log", -1),
)


USUAL_METRIC: dict[Task, str] = {"regression": "rmse", "classification": "brier"}  # Always defined.


def metrics_for(task: Task | None) -> list[Metric]:
    return [metric for metric in METRICS if metric.task == task]
