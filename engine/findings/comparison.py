"""Whether one candidate really beats another, from their differences on the same rows."""

import itertools
import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

from engine.findings.intervals import Evidence, leave_part_out, standard_error
from engine.methods.models import MODELS
from engine.validation.result import Outcome, Result

Verdict = Literal["better", "worse", "too close to call"]
_LEVEL = 0.05
_NORMAL = NormalDist()


@dataclass(frozen=True)
class Difference:
    """`candidate` minus `against`, with an interval that allows for the number of comparisons."""

    candidate: str
    against: str
    estimate: float
    low: float | None
    high: float | None
    verdict: Verdict


@dataclass(frozen=True)
class Comparison:
    best: Outcome
    simplest: Outcome  # The simplest that is not worse than the best.
    between: list[Difference]  # Every pair of candidates.
    against_baseline: list[Difference]

    def against_best(self, outcome: Outcome) -> Difference | None:
        wanted = (outcome.name, self.best.name)
        return next((one for one in self.between if (one.candidate, one.against) == wanted), None)

    def with_baseline(self, outcome: Outcome) -> Difference | None:
        return next((one for one in self.against_baseline if one.candidate == outcome.name), None)


def compare(result: Result) -> Comparison:
    best = result.best
    ordered = [best, *(outcome for outcome in result.succeeded if outcome is not best)]
    # The best is only known afterwards, so every pair counts as a comparison.
    between = _differences(result, [(later, earlier) for earlier, later in itertools.combinations(ordered, 2)])
    models = [outcome for outcome in result.succeeded if outcome.candidate.model.name != "baseline"]
    against_baseline = _differences(result, [(outcome, result.baseline) for outcome in models])
    worse = {one.candidate for one in between if one.against == best.name and one.verdict == "worse"}
    simplest = min((outcome for outcome in ordered if outcome.name not in worse), key=_complexity)
    return Comparison(best, simplest, between, against_baseline)


def _complexity(outcome: Outcome) -> tuple[int, int]:
    return MODELS.names.index(outcome.candidate.model.name), len(outcome.candidate.features)


def _differences(result: Result, pairs: list[tuple[Outcome, Outcome]]) -> list[Difference]:
    metric = result.metric
    replicates = {outcome: leave_part_out(result, outcome)[metric.name] for outcome in set(itertools.chain(*pairs))}
    measured = []
    for one, other in pairs:
        first, second = one.estimate(metric.name), other.estimate(metric.name)
        if first is not None and second is not None:
            error = Evidence.of(result).widening_of_differences * standard_error(replicates[one] - replicates[other])
            # Two routes to the same fit differ by rounding, and do so consistently.
            error = math.inf if math.isnan(error) else max(error, 1e-9 * max(abs(first), abs(second)), 1e-300)
            measured.append((one.name, other.name, first - second, error))
    # Holm: the clearest difference meets the strictest bar, and the bar eases until one fails.
    differences, remaining = [], len(measured)
    for name, against, estimate, error in sorted(measured, key=lambda pair: -abs(pair[2]) / pair[3]):
        reach = _NORMAL.inv_cdf(1 - _LEVEL / remaining / 2) * error
        verdict: Verdict = "too close to call"
        if abs(estimate) > reach:
            verdict, remaining = "better" if estimate * metric.direction > 0 else "worse", remaining - 1
        low, high = (estimate - reach, estimate + reach) if math.isfinite(reach) else (None, None)
        differences.append(Difference(name, against, estimate, low, high, verdict))
    return differences
