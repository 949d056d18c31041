"""A forecast's answer in words."""

import numpy as np

from engine.base.wording import counted, figure, percent
from engine.methods.scoring.metrics import METRICS
from engine.pages.naming import PLAIN, Naming, Unit
from engine.pages.standing.headline import lead_in_error, small_share
from engine.questions.forecast.outlooks import main_figures
from engine.questions.forecast.recommending import lead_over
from engine.questions.forecast.result import ForecastResult, ForecastRun
from engine.questions.forecast.spans import Span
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
    sentences = f"{naming.called(target)} {coming}", main_sentence(run, outcome, naming.unit(target))
    return " ".join(filter(None, (*sentences, _record(run, outcome, naming.unit(target)))))


def main_figure(run: ForecastRun, outcome: Outcome, unit: Unit) -> tuple[Span, list[str]] | None:
    """The time that a manager asks about, with the forecast and the range of the whole."""
    if run.panel.whole is None:
        return None
    span, figures = main_figures(run, run.result.outlooks[outcome.id])
    value, low, high = figures[:, run.panel.whole].tolist()
    return span, [_amount_in(unit, one, high - value) for one in (value, low, high)]


def main_sentence(run: ForecastRun, outcome: Outcome, unit: Unit) -> str:
    if not (found := main_figure(run, outcome, unit)) or len(run.panel) == run.panel.horizon == 1:
        return ""
    (span, (value, low, high)), are_many = found, run.panel.own > 1
    subject = "The total of all the series" if are_many else "The total" if span.is_a_sum else "The figure"
    if span.is_a_sum and not run.adds_up_over_time:
        subject = "The average" + " of their total" * are_many
    return f"{subject} for {span.in_a_sentence} is {value}, with a 95% range of {low} to {high}."


def _amount_in(unit: Unit, value: float, reach: float) -> str:
    return unit.value(value) if unit.is_duration or unit.is_fraction else unit.around(amount(value, reach))


def expectation(run: ForecastRun, outcome: Outcome, naming: Naming, verbs: tuple[str, str, str]) -> str:
    """A sentence without its subject. The verbs are for many series, for one period, and for several periods."""
    panel, outlook, unit = run.panel, run.result.outlooks[outcome.id], naming.unit(run.result.study.target)
    looks, is_, averages = verbs
    calendar, ticks = panel.calendar, panel.ticks_of(panel.coming_rows)
    first, last = calendar.label(int(ticks[0])), calendar.label(int(ticks[-1]))
    span = first if panel.horizon == 1 else f"{first} to {last}"
    if panel.own > 1:
        when = f" ({span})" if panel.is_current.all() else ""
        return f"{looks} {calendar.counted(panel.horizon)} ahead{when} for each of {panel.own:,} series."
    reach = float(outlook.high[0] - outlook.predicted[0])
    if panel.horizon == 1:
        value, low, high = (
            _amount_in(unit, float(one[0]), reach) for one in (outlook.predicted, outlook.low, outlook.high)
        )
        return f"{is_} {value} for {first}, with a 95% range of {low} to {high}."
    mean = _amount_in(unit, float(outlook.predicted.mean()), reach)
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
        f"({metric.label} {own} against {theirs}). {'A series' if run.panel.own > 1 else 'It'} was off by "
        f"{unit.gap(error)} on average{share}."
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
