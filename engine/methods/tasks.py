"""What can be predicted. Other code asks the task, and never tests which one it is.

A class declares a task. Its instance adds what a study found out about the target, but holds no rows.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import counted, figure, name_key, percent, quoted
from engine.methods.lifetimes import Lifetable, has_ended_by
from engine.methods.measures import SAMPLE, ranks_of, spread_sample, weighted_quantile
from engine.methods.scoring.metrics import METRICS, Metric
from engine.methods.scoring.sums import (
    HeldOut,
    Sums,
    cut_off_of,
    guesses,
    probability_terms,
    totals,
    unrelated_endings,
    unrelated_errors,
    unrelated_guesses,
)
from engine.study.choices import Choice, Study
from engine.study.lasting import Lasting

if TYPE_CHECKING:  # The window imports this before Arrow has loaded.
    from engine.tables.table import Column

MOST_CLASSES = 100
_LOPSIDED = 0.8  # From this share of the rows in one class, accuracy says little.
_YES = ("yes", "true", "1", "y", "t", "ja", "wahr", "oui", "vrai", "si", "sí")

Rows = np.ndarray | slice
Link = Literal["identity", "log", "logit"]


@dataclass(frozen=True)
class _AnyTask:
    classes: tuple[str, ...] = ()
    positive: int = 0
    is_log: bool = False
    threshold: float | None = None  # As the user set it; see `cut_off`.

    lasting: Lasting | None = None  # How a duration was read, with its horizon.

    predicts = ""  # "numbers", "classes", "durations" or "series". Models, metrics and pages say which they serve.
    linear_model = ""

    @classmethod
    def of(cls, study: Study, classes: tuple[str, ...], positive: int, threshold: float | None = None) -> Self:
        return cls(classes, positive, study.log_target, threshold, study.lasting)

    @classmethod
    def metrics(cls, power: float | None = None) -> list[Metric]:
        """`power` is that of the study's deviance, if it has one."""
        return [metric for metric in METRICS if metric.predicts == cls.predicts and (power or not metric.needs_family)]

    @classmethod
    def default_models(cls) -> tuple[Choice, ...]:
        return Choice(cls.linear_model), Choice("blend")

    @property
    def positive_label(self) -> str | None:
        return self.classes[self.positive] if self.classes else None

    @property
    def cut_off(self) -> float | None:
        """The chance from which a row is given the class of interest, unless it gets its likeliest class."""
        return cut_off_of(self.threshold, len(self.classes)) if self.classes else None

    @property
    def chance_words(self) -> str:
        """What a prediction without units is."""
        return f'chance of "{self.positive_label}"'

    def at(self, threshold: float | None) -> Self:
        return replace(self, threshold=threshold)

    def modelled(self, actual: np.ndarray) -> np.ndarray:
        return np.log(actual) if self.is_log else actual

    def from_model(self, predicted: np.ndarray) -> np.ndarray:
        return np.exp(np.minimum(predicted, 300)) if self.is_log else predicted  # Still finite when squared.


class Numbers(_AnyTask):
    name, label, predicts = "regression", "A number (regression)", "numbers"
    linear_model, shuffling = "ridge", "kfold"
    loss = "rmse"  # Always defined. It measures importance.
    watched = "mae"  # It leads, and a model in use is held to it. Its interval holds where a few rows carry the error.
    leading_metrics: tuple[str, ...] = ("mae", "rmse", "r2")
    link: Link = "identity"
    has_units = True  # So it can be rescaled, logged, set against a size, and given an error and a range.
    may_follow_subjects = True  # Which store a row is about may all but give it, and that is no leak.
    has_class_of_interest = False
    baseline_words, error_words, miss_words = "guessing the average", "average error", "Average size of error"
    style: Literal["number", "share"] = "number"
    show = staticmethod(figure)
    unrelated_scores = staticmethod(unrelated_errors)

    @staticmethod
    def suits(column: Column) -> bool:
        """Whether this is the task for the column, unless the user chooses another."""
        head = column.values[:50]
        return column.levels is None and (len(np.unique(head[~np.isnan(head)])) > 2 or column.distinct != 2)

    @classmethod
    def read(cls, column: Column, values: np.ndarray, study: Study) -> Target:
        if column.levels is not None:
            message = f'Regression needs numbers, but "{column.name}" holds categories.'
            raise UserError(message, " ".join(["Use classification.", *column.notes[-1:]]), "task")
        return Target(values, cls(is_log=study.log_target))

    def reason_for_no_log(self, actual: np.ndarray) -> str | None:
        return f"is zero or less in {counted(int((actual <= 0).sum()), 'row')}" if actual.min() <= 0 else None

    def perfect(self, actual: np.ndarray) -> np.ndarray:
        """The predictions that would be exactly right."""
        return actual

    def of_interest(self, predicted: np.ndarray) -> np.ndarray:
        """One number for each prediction."""
        return predicted

    def misses(self, actual: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return np.abs(predicted - actual)

    def watched_losses(self, actual: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return self.misses(actual, predicted)

    def encoder_lines(self, actual: np.ndarray) -> np.ndarray:
        """What encoders average."""
        return self.modelled(actual)[None]

    def from_lines(self, lines: np.ndarray, actual: np.ndarray) -> np.ndarray:
        """Estimates of `encoder_lines` as predictions, within what the target can be."""
        return self.from_model(lines[0]).clip(actual.min(), actual.max())

    def sturdy_lines(self, actual: np.ndarray) -> np.ndarray:
        """The target with its outliers tamed."""
        if len(actual) <= SAMPLE:
            return ranks_of(actual)[None]
        # Ranking a whole large table would take as long as validating on it.
        return np.clip(actual, *np.quantile(actual[spread_sample(len(actual))], [0.02, 0.98]))[None]

    def strata(self, actual: np.ndarray) -> np.ndarray | None:
        """What every split should have the same mix of."""
        return None

    def usual_metric(self, actual: np.ndarray, weights: np.ndarray | None) -> str:
        """Where most rows have one value, such as zero, the average miss would reward guessing it for every row."""
        sample = spread_sample(len(actual), 50_000)
        values, weights = actual[sample], None if weights is None else weights[sample]
        is_usual = values == weighted_quantile(values, 0.5, weights)
        return self.loss if np.average(is_usual, weights=weights) > 0.5 else self.watched

    def rare_class(self, actual: np.ndarray, weights: np.ndarray | None) -> int | None:
        return None

    def is_settled(self, actual: np.ndarray) -> bool:
        """Whether no estimator could be fitted to these rows."""
        return False

    def ask(self, estimator: Any, matrix: Any, baseline: np.ndarray) -> np.ndarray:
        return estimator.predict(matrix)

    def outputs(self, predicted: np.ndarray) -> dict[str, np.ndarray]:
        return {"predicted": predicted}

    def note_on_outputs(self) -> list[str]:
        return []

    def measure_words(self, target: str) -> str:
        return target

    def average_words(self, target: str = "") -> str:
        return f'average "{target}"' if target else "average"

    def effect_words(self, target: str) -> str:
        return target


class Classes(_AnyTask):
    name, label, predicts = "classification", "A class (classification)", "classes"
    linear_model, shuffling = "logistic", "stratified"
    loss, watched = "brier", "brier"
    leading_metrics: tuple[str, ...] = ("accuracy", "recall", "precision", "auc")
    link: Link = "logit"
    has_units, may_follow_subjects, has_class_of_interest = False, False, True
    baseline_words, error_words = "guessing the usual share of each class", "error of the probabilities"
    miss_words = "Share predicted wrongly"
    style: Literal["number", "share"] = "share"
    show = staticmethod(percent)
    unrelated_scores = staticmethod(unrelated_guesses)

    @staticmethod
    def suits(column: Column) -> bool:
        return column.levels is not None or column.distinct == 2

    @classmethod
    def read(cls, column: Column, values: np.ndarray, study: Study) -> Target:
        from engine.tables.values.label_matching import find_label  # Deferred, for the window's start-up.

        name, (distinct, codes, counts) = column.name, np.unique(values, return_inverse=True, return_counts=True)
        if len(distinct) > MOST_CLASSES or len(distinct) == len(values) > 2:
            count = f"{len(distinct):,} different values in {len(values):,} rows"
            message = f'"{name}" has {count}, too many to be classes.'
            remedy = f"Choose a column of numbers, or one with up to {MOST_CLASSES} classes."
            raise UserError(message, " ".join([remedy, *column.notes[-1:]]), "target")
        classes = tuple(f"{value:.15g}" if column.levels is None else column.labels[value] for value in distinct)
        positive = next((code for code, label in enumerate(classes) if name_key(label) in _YES), int(counts.argmin()))
        if study.positive is not None and (positive := find_label(study.positive, classes)) < 0:
            message = f'"{name}" has no class "{study.positive}".'
            raise UserError(message, f"Its classes are {quoted(classes)}.", "positive")
        return Target(codes, cls(classes, positive))

    def reason_for_no_log(self, actual: np.ndarray) -> str | None:
        return "holds classes"

    def perfect(self, actual: np.ndarray) -> np.ndarray:
        return self.sturdy_lines(actual).T

    def of_interest(self, predicted: np.ndarray) -> np.ndarray:
        return predicted[:, self.positive]

    def misses(self, actual: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return guesses(predicted, self.positive, self.threshold) != actual

    def watched_losses(self, actual: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return probability_terms(Target(actual, self).held_out(slice(None), predicted))["brier"]

    def encoder_lines(self, actual: np.ndarray) -> np.ndarray:
        return self.sturdy_lines(actual)[[self.positive] if len(self.classes) == 2 else slice(None)]

    def from_lines(self, lines: np.ndarray, actual: np.ndarray) -> np.ndarray:
        if len(self.classes) == 2:
            lines = np.where(np.arange(2)[:, None] == self.positive, lines, 1 - lines)
        chances = np.logaddexp(0, 100 * lines) + 1e-6  # Above zero, and still in their order.
        return (chances / chances.sum(axis=0)).T

    def sturdy_lines(self, actual: np.ndarray) -> np.ndarray:
        return (actual == np.arange(len(self.classes))[:, None]).astype(float)

    def strata(self, actual: np.ndarray) -> np.ndarray | None:
        return actual.astype(np.int8)

    def usual_metric(self, actual: np.ndarray, weights: np.ndarray | None) -> str:
        return self.watched

    def rare_class(self, actual: np.ndarray, weights: np.ndarray | None) -> int | None:
        """Where one class has most of the rows: the class of interest or, if it is that one, the rarest."""
        counts = np.bincount(actual, weights)
        if counts.max() < _LOPSIDED * counts.sum():
            return None
        return self.positive if self.positive != counts.argmax() else int(counts.argmin())

    def is_settled(self, actual: np.ndarray) -> bool:
        return bool(actual.min() == actual.max())

    def ask(self, estimator: Any, matrix: Any, baseline: np.ndarray) -> np.ndarray:
        chances = np.zeros((matrix.shape[0], len(self.classes)))
        chances[:, estimator.classes_] = estimator.predict_proba(matrix)
        # Naive Bayes divides by zero when every input is constant.
        return np.where(np.isnan(chances).any(axis=1, keepdims=True), baseline, chances)

    def outputs(self, predicted: np.ndarray) -> dict[str, np.ndarray]:
        labels, guessed = np.array(self.classes, object), guesses(predicted, self.positive, self.threshold)
        chances = {f"probability_{label}": line for label, line in zip(self.classes, predicted.T)}
        return {"predicted": labels[guessed], **chances}

    def note_on_outputs(self) -> list[str]:
        if self.cut_off is None:
            return []
        others = ", and otherwise as the likeliest other class" * (len(self.classes) > 2)
        return [f'Rows are predicted "{self.positive_label}" from a chance of {100 * self.cut_off:g}%{others}.']

    def measure_words(self, target: str = "") -> str:
        return f'share of "{self.positive_label}"'

    average_words = measure_words

    def effect_words(self, target: str) -> str:
        return f'the odds of "{self.positive_label}"'


class Durations(Numbers):
    """Its values are as `lifetimes.py` has them, and a prediction is the chance of ending within the horizon."""

    lasting: Lasting
    name, label, predicts = "duration", "How long until it ends (duration)", "durations"
    linear_model, shuffling = "cox", "stratified"
    loss, watched, leading_metrics = "brier", "brier", ("brier", "concordance", "calibration")
    has_units, may_follow_subjects = False, False
    baseline_words, error_words = "giving every row the same chance", "error of the chances"
    style = "share"
    show = staticmethod(percent)  # type: ignore[assignment]
    unrelated_scores = staticmethod(unrelated_endings)

    @classmethod
    def metrics(cls, power: float | None = None) -> list[Metric]:
        return [METRICS[name] for name in cls.leading_metrics]

    @classmethod
    def read(cls, column: Column, values: np.ndarray, study: Study) -> Target:
        return Target(values, cls.of(study, (), 0))

    @property
    def positive_label(self) -> str | None:
        return self.lasting.ended

    @property
    def chance_words(self) -> str:
        return f"chance of {self.lasting.ending}"

    def perfect(self, actual: np.ndarray) -> np.ndarray:
        """An unfinished row has no outcome, but over any group these average to the share that ends."""
        return Lifetable.of(actual).pseudo_outcomes(actual, self.lasting.within)

    def misses(self, actual: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return probability_terms(Target(actual, self).held_out(slice(None), predicted))["brier"]

    def encoder_lines(self, actual: np.ndarray) -> np.ndarray:
        return self.perfect(actual)[None]

    def from_lines(self, lines: np.ndarray, actual: np.ndarray) -> np.ndarray:
        return lines[0].clip(0, 1)

    sturdy_lines = encoder_lines

    def strata(self, actual: np.ndarray) -> np.ndarray | None:
        return (actual >= 0).astype(np.int8) + has_ended_by(actual, self.lasting.within)

    def usual_metric(self, actual: np.ndarray, weights: np.ndarray | None) -> str:
        return self.watched

    def is_settled(self, actual: np.ndarray) -> bool:
        return not has_ended_by(actual, self.lasting.within).any()

    def outputs(self, predicted: np.ndarray) -> dict[str, np.ndarray]:
        return {"probability_within": predicted}

    def measure_words(self, target: str = "") -> str:
        return f"share {self.lasting.ending}"

    average_words = effect_words = measure_words


Task = Numbers | Classes  # A union, so that mypy holds both to whatever is asked of either.
_DECLARED: tuple[type[Task], ...] = (Numbers, Classes)
TASKS = {task.name: task for task in _DECLARED}


def task_of(study: Study) -> type[Task]:
    return Durations if study.lasting else TASKS.get(study.task or "", Numbers)


@dataclass(frozen=True, eq=False)
class Target:
    """The column to predict, on some rows."""

    values: np.ndarray  # Numbers, or the classes' positions.
    task: Task
    weights: np.ndarray | None = None  # As the table has them.
    exposure: np.ndarray | None = None
    power: float | None = None  # Of its deviance.
    scales: np.ndarray | None = None  # Of a forecast's errors; see HeldOut.

    @cached_property
    def _level(self) -> tuple[float, bool]:
        return float(self.values.mean()), bool(self.values.min() > 0)

    @cached_property
    def _sight(self) -> np.ndarray | None:
        lasting = self.task.lasting
        return Lifetable.of(self.values, self.weights).sight_weights(self.values, lasting.within) if lasting else None

    @property
    def metrics(self) -> list[Metric]:
        return self.task.metrics(self.power)

    @cached_property
    def rates(self) -> np.ndarray:
        """What models predict: the target for each unit of exposure."""
        return self.values if self.exposure is None else self.values / self.exposure

    @cached_property
    def sizes(self) -> np.ndarray | None:
        """How much each row's rate counts in a fit."""
        if self.weights is None or self.exposure is None:
            return self.exposure if self.weights is None else self.weights
        return self.weights * self.exposure

    @property
    def sizes_or_ones(self) -> np.ndarray:
        return np.ones(len(self.values)) if self.sizes is None else self.sizes

    def sizes_of(self, rows: Rows) -> np.ndarray | None:
        """With a mean of 1, so that their unit does not change how hard a penalty pulls."""
        return None if self.sizes is None else self.sizes[rows] / self.sizes[rows].mean()

    def weights_of(self, rows: Rows) -> np.ndarray:
        return np.ones(len(self.values[rows])) if self.weights is None else self.weights[rows]

    def relative_weights(self) -> np.ndarray | None:
        """With a mean of 1."""
        return None if self.weights is None else self.weights / self.weights.mean()

    def totals(self, rates: np.ndarray, rows: Rows) -> np.ndarray:
        return rates if self.exposure is None else rates * self.exposure[rows]

    def take(self, rows: Rows) -> Target:
        weights, exposure = (None if line is None else line[rows] for line in (self.weights, self.exposure))
        scales = None if self.scales is None else self.scales[:, rows]
        return replace(self, values=self.values[rows], weights=weights, exposure=exposure, scales=scales)

    def held_out(self, rows: Rows, predicted: np.ndarray, split: np.ndarray | None = None) -> HeldOut:
        own, task = self.take(rows), self.task
        split = np.zeros(len(predicted), int) if split is None else split
        judging = task.positive, *self._level, task.threshold
        found = HeldOut(own.values, predicted, split, *judging, own.weights, own.exposure, self.power, own.scales)
        if task.lasting and self._sight is not None:
            return replace(found, within=task.lasting.within, sight=self._sight[rows])
        return found

    def terms(
        self, rows: Rows, predicted: np.ndarray, split: np.ndarray | None = None, metrics: Sequence[Metric] = ()
    ) -> Sums:
        """What each row adds to each sum that the metrics need."""
        held_out, terms = self.held_out(rows, predicted, split), {"rows": np.ones(len(predicted))}
        for make in dict.fromkeys(metric.terms for metric in metrics or self.metrics):
            terms |= make(held_out)
        return terms if held_out.weights is None else {name: line * held_out.weights for name, line in terms.items()}

    def score(self, metric: str, rows: Rows, predicted: np.ndarray) -> float:
        sums = totals(self.terms(rows, predicted, metrics=[METRICS[metric]]))
        return float(METRICS[metric].score(sums, self.task.positive))

    def lines(self, rows: np.ndarray) -> np.ndarray:
        """As centred lines of numbers, for the quick measures of how a column goes with it."""
        lines = self.task.sturdy_lines(self.values[rows])
        return lines - lines.mean(axis=1, keepdims=True)
