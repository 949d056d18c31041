"""Metrics from sums over rows.

Every metric is a function of a few sums. Sums add across folds and subtract for a jackknife, so one small table
gives the value on each split, the pooled value and the interval, without keeping any predictions.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

Scores = dict[str, np.ndarray]


class Scorer(ABC):
    @abstractmethod
    def terms(self, actual: np.ndarray, predicted: np.ndarray, split: np.ndarray) -> np.ndarray:
        """What each row adds to each sum: a line for each sum, the first of which counts rows."""

    @abstractmethod
    def scores(self, sums: np.ndarray) -> Scores:
        """Every metric, NaN where undefined, from sums along the first axis."""

    @abstractmethod
    def unrelated_losses(self, actual: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
        """Each per-row metric over all pairs of an actual value and a prediction: the no-information rate."""


def sum_by(keys: np.ndarray, terms: np.ndarray, size: int) -> np.ndarray:
    return np.array([np.bincount(keys, line, size) for line in terms])


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.where(bottom > 0, bottom, np.nan)


def mean_of_defined(values: np.ndarray) -> np.ndarray:
    return _ratio(np.nansum(values, axis=0), np.sum(~np.isnan(values), axis=0))


@dataclass(frozen=True)
class NumberScorer(Scorer):
    centre: float  # Near the mean target, so that squares keep their precision.
    is_positive: bool

    def terms(self, actual: np.ndarray, predicted: np.ndarray, split: np.ndarray) -> np.ndarray:
        error, centred = predicted - actual, actual - self.centre
        size = np.abs(error)
        terms = [np.ones(len(actual)), error, error**2, size, centred, centred**2]
        if self.is_positive:
            share = size / actual
            terms += [share, share <= 0.1 + 1e-12, share <= 0.2 + 1e-12]
        return np.array(terms)

    def scores(self, sums: np.ndarray) -> Scores:
        means = _ratio(sums, sums[0])
        _, error, square, size, centred, centred_square = means[:6]
        variance = centred_square - centred**2
        share, within_10, within_20 = means[6:] if self.is_positive else [error * np.nan] * 3
        return {
            "rmse": np.sqrt(np.maximum(square, 0)),
            "mae": size,
            "mean_error": error,
            "r2": 1 - _ratio(square, variance * (variance > 1e-13 * centred_square)),
            "mape": share,
            "within_10": within_10,
            "within_20": within_20,
        }

    def unrelated_losses(self, actual: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
        actual_centred, ordered = actual - self.centre, np.sort(predicted - self.centre)
        running = np.append(0, np.cumsum(ordered))
        below = np.searchsorted(ordered, actual_centred)
        distance = (actual_centred * (2 * below - len(ordered)) + running[-1] - 2 * running[below]) / len(ordered)
        return {
            "rmse": float(np.sqrt(actual.var() + predicted.var() + (actual.mean() - predicted.mean()) ** 2)),
            "mae": float(distance.mean()),
            "mape": float((distance / actual).mean()) if self.is_positive else np.nan,
        }


@dataclass(frozen=True)
class ClassScorer(Scorer):
    classes: int
    positive: int

    @property
    def _ranked(self) -> list[int]:
        return [self.positive] if self.classes == 2 else list(range(self.classes))

    def terms(self, actual: np.ndarray, predicted: np.ndarray, split: np.ndarray) -> np.ndarray:
        truth = actual == np.arange(self.classes)[:, None]
        guess = predicted.argmax(axis=1) == np.arange(self.classes)[:, None]
        log_loss = surprise(predicted[np.arange(len(actual)), actual])
        places = [_placements(truth[one], predicted[:, one], split) for one in self._ranked]
        return np.vstack(
            [np.ones(len(actual)), log_loss, self.brier(actual, predicted), truth & guess, truth, guess, *places]
        )

    def brier(self, actual: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return ((predicted.T - (actual == np.arange(self.classes)[:, None])) ** 2).sum(axis=0) * self._brier_scale

    @property
    def _brier_scale(self) -> float:
        return 0.5 if self.classes == 2 else 1.0

    def scores(self, sums: np.ndarray) -> Scores:
        rows = sums[0]
        hits, actual, guessed = np.split(sums[3 : 3 + 3 * self.classes], 3)
        places = sums[3 + 3 * self.classes :]
        recall, f1 = _ratio(hits, actual), _ratio(2 * hits, actual + guessed)
        spread = np.sqrt(np.maximum((rows**2 - (guessed**2).sum(axis=0)) * (rows**2 - (actual**2).sum(axis=0)), 0))
        agreement = hits.sum(axis=0) * rows - (actual * guessed).sum(axis=0)
        return {
            "accuracy": _ratio(hits.sum(axis=0), rows),
            "recall": recall[self.positive],
            "precision": _ratio(hits, guessed)[self.positive],
            "balanced_accuracy": mean_of_defined(recall),
            "f1": f1[self.positive] if self.classes == 2 else mean_of_defined(f1),
            "mcc": np.where(spread > 0, _ratio(agreement, spread), 0.0),
            "auc": mean_of_defined(_ratio(places[0::4], places[1::4]) + _ratio(places[2::4], places[3::4])) / 2,
            "log_loss": _ratio(sums[1], rows),
            "brier": _ratio(sums[2], rows),
        }

    def with_guesses_turned(self, sums: np.ndarray, rows: float) -> np.ndarray:
        """Four copies of the sums: with this many rows of the rarest, or the commonest, class put right, or wrong."""
        copies = np.repeat(sums[:, None], 4, axis=1)
        hits, actual, guessed = np.split(copies[3 : 3 + 3 * self.classes], 3)
        rare, *_, common = np.argsort(actual[:, 0])
        for copy, (own, other, sign) in enumerate(
            ((rare, common, 1), (rare, common, -1), (common, rare, 1), (common, rare, -1))
        ):
            missed = min(actual[own, copy] - hits[own, copy], guessed[other, copy] - hits[other, copy])
            turned = sign * min(rows, missed if sign > 0 else hits[own, copy])
            hits[own, copy] += turned
            guessed[own, copy] += turned
            guessed[other, copy] -= turned
        return copies

    def unrelated_losses(self, actual: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
        shares = np.bincount(actual, minlength=self.classes) / len(actual)
        guessed = np.bincount(predicted.argmax(axis=1), minlength=self.classes) / len(actual)
        brier = 1 - 2 * shares @ predicted.mean(axis=0) + (predicted**2).sum(axis=1).mean()
        return {
            "accuracy": float(shares @ guessed),
            "log_loss": float(shares @ surprise(predicted).mean(axis=0)),
            "brier": float(brier * self._brier_scale),
        }


def surprise(probabilities: np.ndarray) -> np.ndarray:
    tiny = np.finfo(float).eps
    return -np.log(np.clip(probabilities, tiny, 1 - tiny))


def _placements(inside: np.ndarray, score: np.ndarray, split: np.ndarray) -> np.ndarray:
    """DeLong's terms of the AUC: the share of its split's other class that each row is rightly ordered against."""
    key = split.astype(np.int64) * (len(score) + 1) + np.unique(score, return_inverse=True)[1]
    ties, tie_of_row = np.unique(key, return_inverse=True)
    terms = []
    for own, ahead in ((inside, True), (~inside, False)):
        others = np.bincount(tie_of_row, ~own, len(ties))
        per_split = np.bincount(split, ~own)
        below = (np.cumsum(others) - others / 2)[tie_of_row] - (np.cumsum(per_split) - per_split)[split]
        share = below / np.maximum(per_split, 1)[split]
        counts = own & (per_split[split] > 0)
        terms += [counts * (share if ahead else 1 - share), counts]
    return np.array(terms)


def bootstrap_estimates(metric: str, out_of_bag: float, apparent: float, unrelated: float) -> tuple[float, float]:
    """The .632 and .632+ estimates (Efron and Tibshirani, 1997), combined on the scale of the per-row loss."""
    to_loss, from_loss = {"rmse": (np.square, np.sqrt), "accuracy": (np.negative, np.negative)}.get(
        metric, (np.positive,) * 2
    )
    held_out, fitted, ceiling = to_loss([out_of_bag, apparent, unrelated])
    plain = 0.368 * fitted + 0.632 * held_out
    capped = min(held_out, ceiling)
    overfit = (capped - fitted) / (ceiling - fitted) if capped > fitted else 0.0
    plus = plain + (capped - fitted) * 0.368 * 0.632 * overfit / (1 - 0.368 * overfit)
    return float(from_loss(plain)), float(from_loss(plus))
