"""The measures of a prediction. `sums.py` has their arithmetic."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from engine.base.wording import figure, more_digits_to_part, percent
from engine.methods.declarations import Catalogue, Method
from engine.methods.scoring import sums
from engine.methods.scoring.sums import HeldOut, Sums, mean_of


@dataclass(frozen=True)
class Metric(Method):
    score: Callable[[Sums, int], np.ndarray]  # From the sums and the class of interest; NaN where it is undefined.
    terms: Callable[[HeldOut], Sums] = sums.error_terms  # What each row adds to those sums.
    predicts: str = "numbers"
    direction: int = -1  # 1 if higher is better, -1 if lower is, and 0 if it cannot rank candidates.
    scale: Literal["linear", "log", "rate", "correlation", "r2"] = "log"  # Where its interval is symmetric.
    shown_as: Literal["amount", "share", "decimal"] = "amount"
    power: int = 1  # To which it is raised to give a mean over rows.
    is_counted: bool = False  # It rests on how many rows of a class were found, which may be few.
    needs: str = ""  # Why it may have no value.
    needs_family: bool = False  # It is measured only in a study with a model for counts or costs.

    @property
    def is_share(self) -> bool:
        return self.shown_as == "share"

    @property
    def has_units(self) -> bool:
        """Those of the target."""
        return self.shown_as == "amount" and not self.needs_family

    @property
    def rests_on_guesses(self) -> bool:
        return self.terms is sums.guess_terms

    @property
    def is_of_order(self) -> bool:
        """Whether it is of pairs of rows."""
        return self.terms in (sums.placement_terms, sums.pair_terms)

    def show(self, value: float | None, more_digits: int = 0) -> str:
        if self.is_share:
            return percent(value, 1 + more_digits)
        if self.shown_as == "decimal" and value is not None and abs(value) < 100:
            return f"{value:z.{3 + more_digits}f}"
        return figure(value, 3 + more_digits)

    def digits_to_tell_apart(self, *values: float | None) -> int:
        return more_digits_to_part(values, self.show)

    def bootstrap_estimates(self, out_of_bag: float, apparent: float, unrelated: float) -> tuple[float, float]:
        """The .632 and .632+ estimates (Efron and Tibshirani, 1997), combined on the scale of the per-row loss."""
        held_out, fitted, ceiling = (-self.direction * value**self.power for value in (out_of_bag, apparent, unrelated))
        plain = 0.368 * fitted + 0.632 * held_out
        capped = min(held_out, ceiling)
        overfit = (capped - fitted) / (ceiling - fitted) if capped > fitted else 0.0
        plus = plain + (capped - fitted) * 0.368 * 0.632 * overfit / (1 - 0.368 * overfit)
        return float(abs(plain) ** (1 / self.power)), float(abs(plus) ** (1 / self.power))


def _mean(name: str) -> Callable[[Sums, int], np.ndarray]:
    return lambda sums, _: mean_of(sums, name)


def _rmse(sums: Sums, _: int) -> np.ndarray:
    return np.sqrt(np.maximum(mean_of(sums, "squared_error"), 0))


# What each family of metrics has in common.
_signed = partial(Metric, direction=0, scale="linear")
_explained = partial(Metric, direction=1, scale="r2", shown_as="decimal")
_relative = partial(Metric, shown_as="share", needs="a target above zero in every row")
_within = partial(_relative, direction=1, scale="rate")
_of_chances = partial(Metric, predicts="classes", terms=sums.probability_terms, shown_as="decimal")
_of_order = partial(_of_chances, terms=sums.placement_terms, direction=1, scale="rate")
_of_guesses = partial(_of_order, terms=sums.guess_terms, shown_as="share", is_counted=True)
_of_series = partial(Metric, predicts="series", terms=sums.forecast_terms, shown_as="decimal")

METRICS = Catalogue(
    "metric",
    Metric("rmse", "RMSE", "An average error that counts large misses heavily.", _rmse, power=2),
    Metric("mae", "MAE", "The average size of an error.", _mean("absolute_error")),
    _signed("mean_error", "Mean error", "Prediction minus actual: above zero, predictions run high.", _mean("error")),
    _explained("r2", "R²", "The share of the variation explained: 1 is perfect, 0 is guessing the mean.", sums.r2),
    _relative(
        "mape", "Error in percent", "The average error as a share of the actual value (MAPE).", _mean("relative_error")
    ),
    _within("within_10", "Within 10%", "The share of rows predicted to within 10%.", _mean("within_10")),
    _within("within_20", "Within 20%", "The share of rows predicted to within 20%.", _mean("within_20")),
    Metric(
        "deviance",
        "Deviance",
        "The average error as a model for counts or costs measures it: lower is better.",
        _mean("deviance"),
        sums.deviance_terms,
        needs="predictions above zero",
        needs_family=True,
    ),
    _of_guesses("accuracy", "Accuracy", "The share of rows given the right class.", sums.accuracy, is_counted=False),
    _of_guesses("recall", "Recall", "The share of the class of interest that is found.", sums.recall),
    _of_guesses(
        "precision", "Precision", "The share of flagged rows that really are in the class of interest.", sums.precision
    ),
    _of_guesses("balanced_accuracy", "Balanced accuracy", "Accuracy with every class counted equally.", sums.balanced),
    _of_guesses("f1", "F1", "Recall and precision in one figure.", sums.f1, shown_as="decimal"),
    _of_guesses(
        "mcc",
        "MCC",
        "The correlation of predicted and actual classes: 0 is guessing.",
        sums.matthews,
        scale="correlation",
        shown_as="decimal",
    ),
    _of_order("auc", "AUC", "How well rows are ranked: 1 is perfect, 0.5 is guessing.", sums.auc),
    _of_chances(
        "log_loss", "Log loss", "The error of the probabilities, punishing confident mistakes.", _mean("log_loss")
    ),
    _of_chances("brier", "Brier score", "The squared error of the probabilities: lower is better.", _mean("brier")),
    _of_order(
        "concordance",
        "Concordance",
        "Of two rows, how often the one that ends first is rated riskier: 1 is perfect, 0.5 is guessing.",
        sums.concordance,
        terms=sums.pair_terms,
        predicts="durations",
    ),
    _signed(
        "calibration",
        "Calibration slope",
        "How far outcomes follow the chances: 1 is right, below 1 they are too bold, and above it too timid.",
        sums.calibration,
        sums.calibration_terms,
        "durations",
        shown_as="decimal",
    ),
    _of_series(
        "mase",
        "MASE",
        "The average error over the series' usual change from one season to the next, so that all series count alike.",
        sums.mase,
        needs="a series that had changed before the backtests",
    ),
    _of_series(
        "rmsse",
        "RMSSE",
        "As MASE, but from squared errors, which do not reward forecasting zero for a series that is mostly zeros.",
        sums.rmsse,
        power=2,
        needs="a series that had changed before the backtests",
    ),
    _of_series(
        "smape",
        "sMAPE",
        "The average error as a share of the mean of the forecast and the actual value.",
        _mean("symmetric_error"),
        shown_as="share",
    ),
)
