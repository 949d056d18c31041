"""What a candidate's ranking is worth: the tenth of the rows that it puts first."""

from dataclasses import dataclass

import numpy as np

from engine.findings.intervals import Evidence, Interval, rate_interval, standard_error
from engine.validation.result import Outcome, Result

LOPSIDED = 0.8  # From this share of the rows in one class, accuracy says little.


@dataclass(frozen=True)
class TopTenth:
    label: str
    found: Interval  # The share of that class's rows.


def is_lopsided(result: Result) -> bool:
    return bool(result.classes) and np.bincount(result.actual).max() >= LOPSIDED * len(result.actual)


def in_top_tenth(scores: np.ndarray) -> np.ndarray:
    """1 for each row in the highest tenth; rows that tie at the cut count in proportion."""
    size = len(scores) / 10
    cut = np.partition(scores, -int(np.ceil(size)))[-int(np.ceil(size))]
    above, tied = scores > cut, scores == cut
    return above + tied * (size - above.sum()) / tied.sum()


def top_tenth(result: Result, outcome: Outcome) -> TopTenth | None:
    """For the class of interest or, if most rows are in it, for the rarest."""
    if not is_lopsided(result) or outcome.error:
        return None
    counts = np.bincount(result.actual)
    rare = result.positive if result.positive != counts.argmax() else int(counts.argmin())
    is_rare = result.actual[result.tested] == rare
    if not is_rare.any():
        return None
    if outcome.candidate.model.name == "baseline":  # It ranks nothing: only its splits tell its rows apart.
        return TopTenth(result.classes[rare], Interval(0.1))
    found = in_top_tenth(outcome.predictions[result.tested, rare])[is_rare]
    parts = (np.arange(len(result.actual)) if result.parts is None else result.parts)[result.tested]
    size = int(parts.max()) + 1
    sums, rows = np.bincount(parts[is_rare], found, size), np.bincount(parts[is_rare], minlength=size)
    others = np.where(rows < len(found), len(found) - rows, np.nan)
    error = standard_error(((found.sum() - sums) / others)[np.bincount(parts) > 0])
    interval = rate_interval(float(found.mean()), error, len(found), Evidence.of(result), outcome)
    return TopTenth(result.classes[rare], interval)


def end_tenths(result: Result, outcome: Outcome) -> tuple[float, float] | None:
    """The mean target in the tenths predicted lowest and highest, if the predictions clearly rank the rows."""
    actual, predicted = result.actual[result.tested], outcome.predictions[result.tested]
    if result.classes:
        actual, predicted = actual == result.positive, predicted[:, result.positive]
    if len(actual) < 200:
        return None
    low, high = actual[in_top_tenth(-predicted) == 1], actual[in_top_tenth(predicted) == 1]
    if min(len(low), len(high)) < 10:
        return None
    error = np.sqrt(low.var() / len(low) + high.var() / len(high))
    return (float(low.mean()), float(high.mean())) if high.mean() - low.mean() > 3 * error else None
