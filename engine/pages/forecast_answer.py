"""A forecast's answer in words."""

import numpy as np

from engine.explain.run import Run
from engine.findings.comparison import lead_over
from engine.findings.result import Result
from engine.methods.metrics import METRICS
from engine.validation.scores import Outcome
from engine.wording import counted, figure, listed, percent


def _named(result: Result, outcome: Outcome) -> str:
    return f'"{outcome.name}"' if outcome in result.naive else outcome.name


def amount(value: float, reach: float) -> str:
    """With as many digits as a range of that reach warrants."""
    digits = np.floor(np.log10(abs(value))) - np.floor(np.log10(reach)) + 2 if value and reach > 0 else 3
    return figure(value, int(np.clip(digits, 3, 7)))


def forecast_headline(run: Run, outcome: Outcome) -> str:
    return f"{_expectation(run, outcome)} {_record(run, outcome)}"


def _expectation(run: Run, outcome: Outcome) -> str:
    panel, outlook, target = run.panel, outcome.outlook, run.result.study.target
    assert outlook
    calendar, ticks = panel.calendar, panel.ticks_of(panel.coming_rows)
    first, last = calendar.label(int(ticks[0])), calendar.label(int(ticks[-1]))
    span = first if panel.horizon == 1 else f"{first} to {last}"
    if len(panel) > 1:
        when = f" ({span})" if panel.is_current.all() else ""
        return f"{target} is forecast {calendar.counted(panel.horizon)} ahead{when} for each of {len(panel):,} series."
    reach = float(outlook.high[0] - outlook.predicted[0])
    value, low, high = (amount(float(line[0]), reach) for line in (outlook.predicted, outlook.low, outlook.high))
    if panel.horizon == 1:
        return f"{target} is forecast at {value} for {first}, with a 95% range of {low} to {high}."
    mean = amount(float(outlook.predicted.mean()), reach)
    return f"{target} is forecast to average {mean} over the next {calendar.counted(panel.horizon)}, {span}."


def _record(run: Run, outcome: Outcome) -> str:
    result, mae = run.result, METRICS["mae"]
    error, share = outcome.estimate(mae.name) or 0.0, ""
    if result.actual.min() >= 0 and result.actual.any():
        ratio = error / result.actual.mean()
        share = f" ({percent(ratio) if ratio >= 0.01 else 'under 1%'} of the mean)"
    rivals = [
        one
        for one in (*result.naive, result.best)
        if one is not outcome and (one in result.naive or outcome in result.naive)
    ]
    others = listed(f"{mae.show(one.estimate(mae.name))} for {_named(result, one)}" for one in rivals)
    return (
        f"In {counted(result.splits, 'backtest')}, {_named(result, outcome)} was off by "
        f"{mae.show(error)} on average{share}, against {others}."
    )


def forecast_recommendation(result: Result) -> str:
    best, chosen, rival = result.best, result.recommended, result.best_naive
    assert chosen.outlook
    pair, lead = result.comparison.of(best.id, rival.id), lead_over(result, best, rival)
    if chosen is rival:
        sentences = [f'"{rival.name}" is recommended, because no model beat it by enough to count.']
    else:
        is_sure = pair and pair.conclusion == "better" and not result.has_warning("rough-interval")
        sureness = "which is more than luck" if is_sure else "though these backtests are too few to prove it"
        sentences = [
            f"{best.name} is recommended: by {result.metric.label} its error was {percent(lead)} lower than the better "
            f"naive forecast's, {sureness}."
        ]
        if (lowest := max(result.succeeded, key=result.merit)) is not best:
            sentences.append(f"{lowest.name} scored better still, but not clearly so, and a combination is steadier.")
    sentences.append(f"The 95% ranges held {percent(float(chosen.outlook.held.mean()))} of the backtested values.")
    return " ".join(sentences)
