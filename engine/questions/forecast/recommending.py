"""Which forecast to recommend."""

from dataclasses import replace

from engine.findings.judgement import verdicts_on
from engine.findings.uncertainty.comparison import compare, paired_differences
from engine.methods.models.catalogue import model_of
from engine.questions.forecast.result import Backtested, ForecastResult
from engine.validation.scores import Outcome, Scores

# A few backtests can seldom prove a lead over a naive forecast, but luck seldom gives one this large.
FAIR_LEAD = 0.15


def lead_over(scores: Scores, outcome: Outcome, rival: Outcome) -> float:
    """By what share its error is the lower."""
    own, other = (one.estimate(scores.metric.name) or 0.0 for one in (outcome, rival))
    return 1 - own / other if other > 0 else -float(own > 0)


def recommend(scores: Backtested) -> ForecastResult:
    """The best of a few backtests is mostly the luckiest, so a combination gives way only to one clearly better."""
    best, found = scores.top, compare(scores)
    usual = next((outcome for outcome in scores.succeeded if model_of(outcome.candidate).members), best)
    if usual is not best and found.against_best(usual.id) != "worse":
        best, found = usual, compare(scores, usual)
    # A naive forecast is one of many rivals, so its lead must bear the allowance for them all.
    if (pair := found.of(best.id, scores.best_naive.id)) and pair.conclusion == "worse":
        found = replace(found, recommended=scores.best_naive.id)
    else:  # The model was named beforehand and must beat both, so its own lead needs no such allowance.
        own = (pair for naive in scores.naive for pair in paired_differences(scores, [(best, naive)]))
        proven = {(pair.candidate, pair.against): pair for pair in own if pair.conclusion == "better"}
        pairs = [proven.get((one.candidate, one.against), one) for one in found.against_naive]
        found = replace(found, against_naive=pairs)
    return ForecastResult(**verdicts_on(scores), comparison=found, leading_id=best.id)
