"""What really happened to groups of rows over time, by Kaplan and Meier's estimate."""

from dataclasses import dataclass

import numpy as np

from engine.explain.expectations import bands_by_prediction
from engine.findings.result import Result
from engine.methods.lifetimes import Lifetable
from engine.pages.focus import Focus
from engine.pages.slots import in_listed_order
from engine.study.lasting import Lasting
from engine.validation.scores import Outcome, Scores

_MOST_GROUPS, _FEWEST_ROWS = 6, 10
_PARTS = {10: "tenth", 5: "fifth", 3: "third", 2: "half"}
_SUFFIXES = {2: "nd", 3: "rd"}
_ROWS_IN_A_PART = 30


@dataclass(frozen=True)
class Share:
    share: float
    low: float
    high: float

    def is_apart_from(self, other: "Share") -> bool:
        return self.high < other.low or other.high < self.low


@dataclass(frozen=True)
class Curve:
    name: str
    rows: int
    table: Lifetable
    predicted: float = 0.0  # Their mean chance of ending within the horizon.
    weight: float = 1.0

    def share_by(self, time: float) -> Share | None:
        """Of those that have ended; none, past the last that was watched."""
        if not self.table.speaks_of(time):
            return None
        return Share(*map(float, (self.table.ended_by(time), *self.table.limits_by(time))))


def lasting_of(scores: Scores) -> Lasting:
    assert scores.study.lasting
    return scores.study.lasting


def whole_curve(scores: Scores) -> Curve:
    return Curve("All rows", len(scores.actual), Lifetable.of(scores.actual, scores.weights))


def _curve(name: str, scores: Scores, outcome: Outcome, is_in: np.ndarray) -> Curve:
    rows = scores.tested[is_in]
    weights = scores.target.weights_of(rows)
    predicted = float(np.average(outcome.predictions[rows], weights=weights))
    return Curve(name, len(rows), Lifetable.of(scores.actual[rows], weights), predicted, float(weights.sum()))


def by_risk(scores: Result, outcome: Outcome) -> tuple[str, list[Curve]]:
    """What such a part of the rows is called, and the parts from the safest to the riskiest, as rated when held out.

    A model that gives many rows the same chance has fewer and unequal parts.
    """
    count = next((count for count in _PARTS if len(scores.tested) >= _ROWS_IN_A_PART * count), 2)
    bands = np.unique(bands_by_prediction(scores, outcome, count), return_inverse=True)[1]
    sizes = np.bincount(bands, scores.tested_weights) / scores.tested_weights.sum()
    if outcome.is_constant or len(sizes) < 2 or np.bincount(bands)[[0, -1]].min() < _FEWEST_ROWS:
        return "", []
    part = _PARTS[count] if np.allclose(sizes[[0, -1]] * count, 1, atol=0.2) else "group"
    soonest, latest = (f"{word.capitalize()} {part}" for word in lasting_of(scores).extremes)
    names = [latest, *(f"{place}{_SUFFIXES.get(place, 'th')}" for place in range(len(sizes) - 1, 1, -1)), soonest]
    return part, [_curve(name, scores, outcome, bands == band) for band, name in enumerate(names)]


def share_by_parts(result: Result, curves: list[Curve]) -> float | None:
    """The share that ends, part by part. The plain one takes rows out of sight to be like all the others."""
    within = lasting_of(result).within
    shares = [found.share for curve in curves if (found := curve.share_by(within))]
    is_whole = curves and len(shares) == len(curves) and len(result.tested) == len(result.actual)
    return float(np.average(shares, weights=[curve.weight for curve in curves])) if is_whole else None


def by_column(focus: Focus, name: str) -> list[Curve]:
    """Its largest categories, or stretches of its values."""
    slots, labels = focus.slots(name)
    counts = np.bincount(slots)
    largest = np.argsort(-counts, kind="stable")[: min(_MOST_GROUPS, np.count_nonzero(counts >= _FEWEST_ROWS))]
    shown = in_listed_order(focus.run.table.column(name), largest.tolist())
    return [_curve(labels[slot], focus.result, focus.outcome, slots == slot) for slot in shown]


def telling_columns(focus: Focus) -> list[str]:
    """The one that was asked for, or else those that the score rests on."""
    if focus.column:
        return [focus.column]
    found = focus.result.foundation(focus.outcome)
    names = dict.fromkeys([*(found.columns if found else ()), *focus.outcome.candidate.columns])
    return [name for name in names if focus.run.table.column(name).kind != "text"][:2]
