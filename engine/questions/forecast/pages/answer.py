"""A forecast's answer in words."""

import numpy as np

from engine.base.wording import counted, figure, percent
from engine.methods.scoring.metrics import METRICS
from engine.pages.naming import PLAIN, Naming, Unit
from engine.pages.standing.headline import lead_in_error, small_share
from engine.questions.forecast.recommending import lead_over
from engine.questions.forecast.result import ForecastResult, ForecastRun, Outlook
from engine.validation.scores import Outcome

_IS_FORECAST = "is forecast", "is forecast at", "is forecast to average"


def _named(result: ForecastResult, outcome: Outcome) -> str:
    return f'"{outcome.name}"' if outcome in result.naive else outcome.name


def amount(value: float, reach: float) -> str:
    """With as many digits as a range of that reach warrants."""
    digits = np.floor(np.log10(abs(value))) - np.floor(np.log10(reach)) + 2 if value and reach > 0 else 3
    return figure(value, int(np.clip(digits, 3, 7)))


def forecast_headline(run: ForecastRun, outcome: Outcome, naming: Naming = PLAIN) -> str:
    target, coming = run.result.study.target, expectation(run, outcome, naming, _IS_FORECAST)
    return f"{naming.called(target)} {coming} {_record(run, outcome, naming.unit(target))}"


def _forecast_amount(unit: Unit, outlook: Outlook, value: float) -> str:
    reach = float(outlook.high[0] - outlook.predicted[0])
    return unit.value(value) if unit.is_duration or unit.is_fraction else unit.around(amount(value, reach))


def first_period(unit: Unit, outlook: Outlook) -> list[str]:
    """Its forecast, and the two ends of its range."""
    return [_forecast_amount(unit, outlook, float(line[0])) for line in (outlook.predicted, outlook.low, outlook.high)]


def expectation(run: ForecastRun, outcome: Outcome, naming: Naming, verbs: tuple[str, str, str]) -> str:
    """A sentence without its subject. The verbs are for many series, for one period, and for several periods."""
    panel, outlook, unit = run.panel, run.result.outlooks[outcome.id], naming.unit(run.result.study.target)
    looks, is_, averages = verbs
    calendar, ticks = panel.calendar, panel.ticks_of(panel.coming_rows)
    first, last = calendar.label(int(ticks[0])), calendar.label(int(ticks[-1]))
    span = first if panel.horizon == 1 else f"{first} to {last}"
    if len(panel) > 1:
        when = f" ({span})" if panel.is_current.all() else ""
        return f"{looks} {calendar.counted(panel.horizon)} ahead{when} for each of {len(panel):,} series."
    if panel.horizon == 1:
        value, low, high = first_period(unit, outlook)
        return f"{is_} {value} for {first}, with a 95% range of {low} to {high}."
    mean = _forecast_amount(unit, outlook, float(outlook.predicted.mean()))
    return f"{averages} {mean} over the next {calendar.counted(panel.horizon)}, {span}."


def _record(run: ForecastRun, outcome: Outcome, unit: Unit) -> str:
    result, mae = run.result, METRICS["mae"]
    error, share = outcome.estimate(mae.name) or 0.0, ""
    if result.actual.min() >= 0 and result.actual.any():
        share = f" ({small_share(error / result.actual.mean())} of the mean)"
    rival, metric = result.leading if outcome in result.naive else result.best_naive, result.metric
    own, theirs = (metric.show(one.estimate(metric.name)) for one in (outcome, rival))
    return (
        f"In {counted(result.splits, 'backtest')}, {_named(result, outcome)} had "
        f"{lead_in_error(lead_over(result, outcome, rival))} {_named(result, rival)} "
        f"({metric.label} {own} against {theirs}). It was off by {unit.gap(error)} on average{share}."
    )


def forecast_recommendation(result: ForecastResult) -> str:
    best, chosen, rival = result.leading, result.recommended, result.best_naive
    pair, lead = result.comparison.of(best.id, rival.id), lead_over(result, best, rival)
    if chosen is rival:
        sentences = [f'"{rival.name}" is recommended, because it did clearly better than {best.name}.']
    else:
        is_sure = pair and pair.conclusion == "better" and not result.has_warning("rough-interval")
        sureness = "which is more than luck" if is_sure else "though these backtests are too few to prove it"
        reason = (
            f"by {result.metric.label} its error was {percent(lead)} lower than the better naive forecast's, {sureness}"
        )
        if lead < 0.005:
            reason = f'"{rival.name}" did as well or better in these backtests, but not by more than luck could give'
        sentences = [f"{best.name} is recommended: {reason}."]
        if (lowest := max(result.succeeded, key=result.merit)) is not best:
            sentences.append(f"{lowest.name} scored better still, but not clearly so, and a combination is steadier.")
    sentences.append(f"The 95% ranges held {percent(float(result.outlook.held.mean()))} of the backtested values.")
    return " ".join(sentences)
