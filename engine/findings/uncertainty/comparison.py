"""Whether one candidate really beats another, from their differences on the same rows."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Literal

import numpy as np

from engine.findings.uncertainty.intervals import Evidence, leave_part_out, rows_behind, standard_error
from engine.methods.models.catalogue import MODELS
from engine.validation.scores import Outcome, Scores

Conclusion = Literal["better", "worse", "as good", "too uncertain to tell"]
_REVERSED: dict[Conclusion, Conclusion] = {"better": "worse", "worse": "better"}
_LEVEL = 0.05
_NORMAL = NormalDist()
# A loss matters beyond this share of the best one's error, or of its lead over the baseline if that is less.
_OF_ERROR, _OF_LEAD = 0.05, 0.25


@dataclass(frozen=True)
class Difference:
    """`candidate` minus `against`, with an interval that allows for the number of comparisons."""

    candidate: str
    against: str
    estimate: float
    low: float | None
    high: float | None
    conclusion: Conclusion

    def reversed(self) -> "Difference":
        low, high = (None, None) if self.low is None or self.high is None else (-self.high, -self.low)
        conclusion = _REVERSED.get(self.conclusion, self.conclusion)
        return Difference(self.against, self.candidate, -self.estimate, low, high, conclusion)


@dataclass(frozen=True)
class Comparison:
    """Candidates are given by id."""

    metric: str
    recommended: str
    simplest: str  # The simplest that is shown to be as good.
    margin: float  # The smallest difference that matters.
    between: list[Difference]  # Every pair of candidates.
    against_baseline: list[Difference]
    against_naive: list[Difference]

    def of(self, one: str, other: str) -> Difference | None:
        for pair in (*self.between, *self.against_baseline, *self.against_naive):
            if {pair.candidate, pair.against} == {one, other}:
                return pair if pair.candidate == one else pair.reversed()
        return None

    def against_best(self, candidate: str) -> Conclusion | None:
        pair = self.of(candidate, self.recommended)
        return pair.conclusion if pair else None


def compare(scores: Scores, best: Outcome | None = None) -> Comparison:
    """Around this candidate, or else the top one."""
    best = best or scores.top
    ordered = [best, *(outcome for outcome in scores.succeeded if outcome is not best)]
    # The best is only known afterwards, so every pair counts as a comparison.
    between = paired_differences(scores, [(later, earlier) for earlier, later in itertools.combinations(ordered, 2)])
    as_good = [pair.candidate for pair in between if pair.against == best.id and pair.conclusion == "as good"]
    models = [outcome for outcome in scores.succeeded if not outcome.is_constant]
    return Comparison(
        metric=scores.metric.name,
        recommended=best.id,
        simplest=min((outcome for outcome in ordered if outcome.id in (best.id, *as_good)), key=_complexity).id,
        margin=_margin(scores),
        between=between,
        against_baseline=paired_differences(scores, [(outcome, scores.baseline) for outcome in models]),
        against_naive=paired_differences(scores, list(itertools.product(models, scores.naive))),
    )


def _complexity(outcome: Outcome) -> tuple[int, int]:
    return -1 if outcome.given else MODELS.names.index(outcome.candidate.model.name), len(outcome.candidate.inputs)


def _margin(scores: Scores) -> float:
    metric = scores.metric
    best, baseline = scores.top.estimate(metric.name) or 0.0, scores.baseline.estimate(metric.name)
    shortfall = 1 - best if metric.direction > 0 else best
    margin = _OF_ERROR * shortfall * (2 if metric.scale == "r2" else 1)  # R² falls with the square of the error.
    return margin if baseline is None else min(margin, _OF_LEAD * abs(best - baseline))


@dataclass(frozen=True)
class _Gap:
    """A difference on the scale that it is tested on."""

    candidate: str
    against: str
    size: float
    error: float
    base: float | None = None  # If there is one, the size is the log of the ratio to it.

    def difference(self, shift: float = 0.0) -> float:
        return self.size + shift if self.base is None else self.base * math.expm1(min(self.size + shift, 50))


def _gaps(scores: Scores, pairs: list[tuple[Outcome, Outcome]]) -> Iterator[_Gap]:
    metric, widening = scores.metric, Evidence.of(scores).widening_of_differences
    replicates = {outcome: leave_part_out(scores, outcome)[metric.name] for outcome in set(itertools.chain(*pairs))}
    for outcome, other in pairs:
        first, second = outcome.estimate(metric.name), other.estimate(metric.name)
        if first is None or second is None:
            continue
        own, theirs, base = replicates[outcome], replicates[other], None
        # One disastrous test of the worse candidate would swamp a difference, but hardly moves a ratio.
        if scores.is_compared_by_ratios and (own > 0).all() and (theirs > 0).all():
            own, theirs, first, second, base = np.log(own), np.log(theirs), math.log(first), math.log(second), second
        error = widening * standard_error(own - theirs)
        # Two routes to the same fit differ by rounding, and do so consistently.
        error = math.inf if math.isnan(error) else max(error, 1e-9 * max(abs(first), abs(second)), 1e-300)
        if metric.scale in ("rate", "correlation"):  # Agreeing on every row so far does not rule out the next.
            error = max(error, 1 / rows_behind(scores, metric))
        yield _Gap(outcome.id, other.id, first - second, error, base)


def paired_differences(scores: Scores, pairs: list[tuple[Outcome, Outcome]]) -> list[Difference]:
    gaps = sorted(_gaps(scores, pairs), key=lambda gap: -abs(gap.size) / gap.error)
    # Holm: the clearest difference meets the strictest bar, and the bar eases until one fails.
    differences, remaining, margin = [], len(gaps), _margin(scores)
    for gap in gaps:
        reach = _NORMAL.inv_cdf(1 - _LEVEL / remaining / 2) * gap.error
        low, high = gap.difference(-reach), gap.difference(reach)
        difference = Difference(gap.candidate, gap.against, gap.difference(), None, None, "too uncertain to tell")
        if math.isfinite(reach):
            difference = replace(difference, low=low, high=high)
        remaining -= abs(gap.size) > reach
        # A gap that is sure but within the margin is one that "as good" allows.
        if abs(gap.size) > reach and abs(difference.estimate) > margin:
            difference = replace(difference, conclusion="better" if gap.size * scores.metric.direction > 0 else "worse")
        elif math.isfinite(reach) and max(-low, high) <= margin:
            difference = replace(difference, conclusion="as good")
        differences.append(difference)
    return differences
