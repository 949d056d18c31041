"""The arithmetic of the metrics.

Every metric is a function of a few named sums over rows. Sums add across folds and subtract for a jackknife, so one
small table gives the value on each split, the pooled value and the interval, without keeping any predictions.
Project files store the sums by these names, so a name keeps its meaning.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.methods.lifetimes import has_ended_by, pairs_in_order

# The last axis runs over rows, splits or parts. A sum that is kept for each class has the classes first.
Sums = dict[str, np.ndarray]


@dataclass(frozen=True)
class HeldOut:
    actual: np.ndarray
    predicted: np.ndarray
    split: np.ndarray  # Of each row, from 0.
    positive: int
    centre: float  # Near the mean target, so that squares keep their precision.
    is_above_zero: bool  # The target, in every row of the study.
    threshold: float | None = None
    weights: np.ndarray | None = None
    exposure: np.ndarray | None = None
    power: float | None = None  # Of the deviance: 1 for Poisson, 2 for Gamma, and between them for Tweedie.
    scales: np.ndarray | None = None  # In a forecast: the MAE and the RMSE of repeating a season, up to the origin.
    within: float = 0.0  # For durations: the horizon, and each row's weight for those that went out of sight.
    sight: np.ndarray | None = None

    def mean(self, values: np.ndarray) -> np.ndarray:
        """Over the rows, which are the last axis."""
        return np.average(values, -1, self.weights)

    @cached_property
    def is_in_class(self) -> np.ndarray:
        return self.actual == np.arange(self.predicted.shape[1])[:, None]


def each(sums: Sums, change: Callable[[np.ndarray], np.ndarray]) -> Sums:
    return {name: change(values) for name, values in sums.items()}


def totals(sums: Sums) -> Sums:
    return each(sums, lambda values: values.sum(axis=-1))


def added(sums: Sums, more: Sums) -> Sums:
    return {name: sums.get(name, 0.0) + values for name, values in more.items()}


def sum_by(keys: np.ndarray, terms: np.ndarray, size: int) -> np.ndarray:
    return np.bincount(keys, terms, size) if terms.ndim == 1 else np.array([sum_by(keys, line, size) for line in terms])


def ratio(top: np.ndarray | float, bottom: np.ndarray) -> np.ndarray:
    return top / np.where(bottom > 0, bottom, np.nan)


def mean_of(sums: Sums, name: str) -> np.ndarray:
    return ratio(sums.get(name, np.nan), sums["rows"])


def mean_of_defined(values: np.ndarray) -> np.ndarray:
    return ratio(np.nansum(values, axis=0), np.sum(~np.isnan(values), axis=0))


def error_terms(rows: HeldOut) -> Sums:
    error, centred = rows.predicted - rows.actual, rows.actual - rows.centre
    terms = {"error": error, "squared_error": error**2, "absolute_error": np.abs(error)}
    if rows.is_above_zero:
        share = terms["absolute_error"] / rows.actual
        terms |= {"relative_error": share, "within_10": share <= 0.1 + 1e-12, "within_20": share <= 0.2 + 1e-12}
    return terms | {"deviation": centred, "squared_deviation": centred**2}


def forecast_terms(rows: HeldOut) -> Sums:
    """A series that had never changed by the origin has no scale, and is left out of the scaled errors."""
    assert rows.scales is not None
    error, has_scale = np.abs(rows.predicted - rows.actual), rows.scales[0] > 0
    by_mae, by_rmse = error / np.where(has_scale, rows.scales, np.inf)
    size = np.abs(rows.predicted) + np.abs(rows.actual)
    terms = {"scaled_error": by_mae, "squared_scaled_error": by_rmse**2, "scaled_rows": has_scale}
    return terms | {"symmetric_error": 2 * error / np.where(size > 0, size, 1)}


def mase(sums: Sums, _: int) -> np.ndarray:
    return ratio(sums["scaled_error"], sums["scaled_rows"])


def rmsse(sums: Sums, _: int) -> np.ndarray:
    return np.sqrt(np.maximum(ratio(sums["squared_scaled_error"], sums["scaled_rows"]), 0))


def deviances(actual: np.ndarray, predicted: np.ndarray, power: float) -> np.ndarray:
    """NaN where a prediction rules out what happened, or is below zero."""
    is_possible = (predicted > 0) | ((predicted == 0) & (actual == 0))
    mean = np.where(predicted > 0, predicted, 1.0)
    logs = np.log(np.where(actual > 0, actual / mean, 1.0))
    if power == 1:
        half = actual * logs - actual + mean
    elif power == 2:
        half = np.where(actual > 0, actual / mean - logs - 1, np.nan)
    else:
        half = actual * mean ** (1 - power) * np.expm1((1 - power) * logs) / (1 - power)
        half -= (np.maximum(actual, 0) ** (2 - power) - mean ** (2 - power)) / (2 - power)
    return np.where(is_possible & (actual >= 0), 2 * np.maximum(half, 0) * (predicted > 0), np.nan)


def deviance_terms(rows: HeldOut) -> Sums:
    """With exposure it is the rate's deviance, counted once for each unit."""
    assert rows.power is not None
    scale = 1.0 if rows.exposure is None else rows.exposure ** (rows.power - 1)
    return {"deviance": deviances(rows.actual, rows.predicted, rows.power) * scale}


def cut_off_of(threshold: float | None, classes: int) -> float | None:
    """Until the user sets one, two classes part at a half, and more have none."""
    return 0.5 if threshold is None and classes == 2 else threshold


def guesses(chances: np.ndarray, positive: int, threshold: float | None) -> np.ndarray:
    """The class of interest from the cut-off, and below it the likeliest other. With none, the likeliest class."""
    if (threshold := cut_off_of(threshold, chances.shape[1])) is None:
        return chances.argmax(axis=1)
    others = np.where(np.arange(chances.shape[1]) == positive, -1, chances).argmax(axis=1)
    return np.where(chances[:, positive] >= threshold, positive, others)


def guess_terms(rows: HeldOut) -> Sums:
    is_guessed = guesses(rows.predicted, rows.positive, rows.threshold) == np.arange(rows.predicted.shape[1])[:, None]
    return {"hits": rows.is_in_class & is_guessed, "actual": rows.is_in_class, "guessed": is_guessed}


def probability_terms(rows: HeldOut) -> Sums:
    if rows.sight is not None:
        return {"brier": rows.sight * (rows.predicted - has_ended_by(rows.actual, rows.within)) ** 2}
    of_actual = rows.predicted[np.arange(len(rows.actual)), rows.actual]
    squares = ((rows.predicted.T - rows.is_in_class) ** 2).sum(axis=0)
    return {"log_loss": surprise(of_actual), "brier": squares * _brier_scale(rows)}


def placement_terms(rows: HeldOut) -> Sums:
    """DeLong's terms of the AUC: the share of its split's other class that each row is rightly ordered against."""
    classes = rows.predicted.shape[1]
    ranked = [rows.positive] if classes == 2 else range(classes)
    each_class = [_placements(rows.actual == code, rows.predicted[:, code], rows) for code in ranked]
    names = "positive_placement", "positives", "negative_placement", "negatives"
    return dict(zip(names, map(np.array, zip(*each_class))))


def _placements(inside: np.ndarray, score: np.ndarray, rows: HeldOut) -> list[np.ndarray]:
    split, weights = rows.split, 1.0 if rows.weights is None else rows.weights
    key = split.astype(np.int64) * (len(score) + 1) + np.unique(score, return_inverse=True)[1]
    ties, tie_of_row = np.unique(key, return_inverse=True)
    terms = []
    for own, ahead in ((inside, True), (~inside, False)):
        others = np.bincount(tie_of_row, ~own * weights, len(ties))
        per_split = np.bincount(split, ~own * weights)
        below = (np.cumsum(others) - others / 2)[tie_of_row] - (np.cumsum(per_split) - per_split)[split]
        share = below / np.where(per_split > 0, per_split, 1)[split]
        counts = own & (per_split[split] > 0)
        terms += [counts * (share if ahead else 1 - share), counts]
    return terms


def pair_terms(rows: HeldOut) -> Sums:
    """Harrell's terms of the concordance. Each pair is counted at both its rows."""
    weights = np.ones(len(rows.actual)) if rows.weights is None else rows.weights
    return dict(zip(("pairs_in_order", "pairs"), pairs_in_order(rows.actual, rows.predicted, rows.split, weights)))


def concordance(sums: Sums, _: int) -> np.ndarray:
    return ratio(sums["pairs_in_order"], sums["pairs"])


def calibration_terms(rows: HeldOut) -> Sums:
    """Each chance is taken from its split's mean, so that only how one fit tells rows apart counts."""
    assert rows.sight is not None
    weights = rows.sight if rows.weights is None else rows.sight * rows.weights
    means = np.nan_to_num(ratio(np.bincount(rows.split, weights * rows.predicted), np.bincount(rows.split, weights)))
    lead, has_ended = rows.predicted - means[rows.split], has_ended_by(rows.actual, rows.within)
    terms = {"seen": 1.0, "lead": lead, "squared_lead": lead**2, "ended": has_ended, "ended_lead": has_ended * lead}
    return {name: rows.sight * line for name, line in terms.items()}


def calibration(sums: Sums, _: int) -> np.ndarray:
    lead, square, ended, both = (
        ratio(sums[name], sums["seen"]) for name in ("lead", "squared_lead", "ended", "ended_lead")
    )
    return ratio(both - lead * ended, np.where(square - lead**2 > 1e-12, square - lead**2, 0))


def _brier_scale(rows: HeldOut) -> float:
    return 0.5 if rows.predicted.shape[1] == 2 else 1.0


def surprise(probabilities: np.ndarray) -> np.ndarray:
    tiny = np.finfo(float).eps
    return -np.log(np.clip(probabilities, tiny, 1 - tiny))


def r2(sums: Sums, _: int) -> np.ndarray:
    square = mean_of(sums, "squared_deviation")
    variance = square - mean_of(sums, "deviation") ** 2
    return 1 - ratio(mean_of(sums, "squared_error"), np.where(variance > 1e-13 * square, variance, 0))


def accuracy(sums: Sums, _: int) -> np.ndarray:
    return ratio(sums["hits"].sum(axis=0), sums["rows"])


def recall(sums: Sums, positive: int) -> np.ndarray:
    return ratio(sums["hits"], sums["actual"])[positive]


def precision(sums: Sums, positive: int) -> np.ndarray:
    return ratio(sums["hits"], sums["guessed"])[positive]


def balanced(sums: Sums, _: int) -> np.ndarray:
    return mean_of_defined(ratio(sums["hits"], sums["actual"]))


def f1(sums: Sums, positive: int) -> np.ndarray:
    of_each = ratio(2 * sums["hits"], sums["actual"] + sums["guessed"])
    return of_each[positive] if len(of_each) == 2 else mean_of_defined(of_each)


def matthews(sums: Sums, _: int) -> np.ndarray:
    rows, actual, guessed = sums["rows"], sums["actual"], sums["guessed"]
    spread = np.sqrt(np.maximum((rows**2 - (guessed**2).sum(axis=0)) * (rows**2 - (actual**2).sum(axis=0)), 0))
    agreement = sums["hits"].sum(axis=0) * rows - (actual * guessed).sum(axis=0)
    return np.where(spread > 0, ratio(agreement, spread), 0.0)


def auc(sums: Sums, _: int) -> np.ndarray:
    of_positives = ratio(sums["positive_placement"], sums["positives"])
    of_negatives = ratio(sums["negative_placement"], sums["negatives"])
    return mean_of_defined(of_positives + of_negatives) / 2


def with_guesses_turned(sums: Sums, rows: float) -> Sums:
    """Four copies of the sums: with this many rows of the rarest, or the commonest, class put right, or wrong."""
    copies = each(sums, lambda values: np.repeat(values[..., None], 4, axis=-1))
    hits, actual, guessed = copies["hits"], copies["actual"], copies["guessed"]
    rare, *_, common = np.argsort(sums["actual"])
    turns = (rare, common, 1), (rare, common, -1), (common, rare, 1), (common, rare, -1)
    for copy, (own, other, sign) in enumerate(turns):
        missed = min(actual[own, copy] - hits[own, copy], guessed[other, copy] - hits[other, copy])
        turned = sign * min(rows, missed if sign > 0 else hits[own, copy])
        hits[own, copy] += turned
        guessed[own, copy] += turned
        guessed[other, copy] -= turned
    return copies


def unrelated_errors(rows: HeldOut) -> dict[str, float]:
    """Each metric over all pairs of an actual value and a prediction: the no-information rate."""
    actual, predicted = rows.actual, rows.predicted
    order, centred = np.argsort(predicted), actual - rows.centre
    ordered = predicted[order] - rows.centre
    shares = np.full(len(order), 1 / len(order)) if rows.weights is None else rows.weights[order] / rows.weights.sum()
    running, share_below = (np.append(0, np.cumsum(line)) for line in (shares * ordered, shares))
    below = np.searchsorted(ordered, centred)
    distance = centred * (2 * share_below[below] - 1) + running[-1] - 2 * running[below]
    rmse = np.sqrt(rows.mean((centred - running[-1]) ** 2) + shares @ (ordered - running[-1]) ** 2)
    mape = rows.mean(distance / actual) if rows.is_above_zero else np.nan
    return {"rmse": float(rmse), "mae": float(rows.mean(distance)), "mape": float(mape)}


def unrelated_guesses(rows: HeldOut) -> dict[str, float]:
    shares, predicted = rows.mean(rows.is_in_class), rows.predicted.T
    brier = 1 - 2 * shares @ rows.mean(predicted) + rows.mean((predicted**2).sum(axis=0))
    accuracy, log_loss = shares @ rows.mean(guess_terms(rows)["guessed"]), shares @ rows.mean(surprise(predicted))
    return {"accuracy": float(accuracy), "log_loss": float(log_loss), "brier": float(brier * _brier_scale(rows))}


def unrelated_endings(rows: HeldOut) -> dict[str, float]:
    share = rows.mean(rows.sight * has_ended_by(rows.actual, rows.within))
    return {"brier": float(share * (1 - 2 * rows.mean(rows.predicted)) + rows.mean(rows.predicted**2))}
