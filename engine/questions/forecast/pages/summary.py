"""The first page of a forecast."""

from dataclasses import replace

import numpy as np

from engine.base.wording import counted, percent
from engine.pages.blocks import Block, KeyFigures, Text
from engine.pages.standing.headline import share_of_mean, small_share
from engine.pages.summary.reliance import GRAVE, MINOR, OWN_WORDS, SERIOUS, Caution, Reliance, cautions_of, concerns
from engine.pages.summary.yardsticks import TODAY, Yardstick, against, lead_words, yardstick
from engine.questions.forecast.outlooks import SeriesTests
from engine.questions.forecast.pages.answer import expectation, main_figure, main_sentence
from engine.questions.forecast.pages.changes import changes_in_words
from engine.questions.forecast.pages.charts import recent_chart
from engine.questions.forecast.pages.drivers import forecast_drivers
from engine.questions.forecast.result import ForecastFocus, outlook_of

_PLAIN_WORDS = {
    "ranges-missed": (
        SERIOUS,
        "In past tests the ranges held only {share} of the values, so this series can surprise.",
    ),
    **dict.fromkeys(("gaps", "series-failed", "stray-dates"), (MINOR, OWN_WORDS)),
}


def forecast_summary(focus: ForecastFocus) -> list[Block]:
    result, outcome, outlook, unit = focus.run.result, focus.outcome, outlook_of(focus), focus.unit
    is_rule, today = outcome in result.naive, _today(focus)
    own, theirs = (one.estimate("mae") or 0.0 for one in (outcome, today.outcome))
    lead, share = 1 - own / theirs if theirs else 0.0, share_of_mean(result, own)
    amount, side = lead_words(lead)
    record = f"off by {unit.gap(own)} on average" + (f", or {share} of the average value" if share else "")
    comparison = f"{today.opening} was off by {unit.gap(theirs)} on average. The forecast's miss was {amount} {side}. "
    comparison += today.sureness(result, "mae", result.interval(outcome, "mae"), theirs)
    per = (
        " of one series"
        if focus.run.panel.own > 1
        else f" for one {focus.run.panel.calendar.unit}" * bool(result.spans)
    )
    figures = [_first_figure(focus), (unit.gap(own), f"average miss{per} in past tests")]
    figures += [(share, "of the average value")] if share else []
    figures += [] if is_rule else [(amount, f"{side} miss than {today.words}")]
    if is_rule:
        comparison = f'This forecast is the simple rule "{outcome.name.lower()}". '
        comparison += f"The best model was off by {unit.gap(theirs)} on average."
    detail = f"The same forecast was made from {counted(result.splits, 'earlier date')}, each time from what was known "
    detail += f"then. Its 95% ranges held {percent(float(outlook.held.mean()))} of the values that followed."
    coming = expectation(focus.run, outcome, focus.naming, ("looks", "is", "averages"))
    opening = [f"The forecast of {focus.target} {coming}", main_sentence(focus.run, outcome, unit)]
    opening.append(f"In past tests {'a series' if focus.run.panel.own > 1 else 'it'} was {record}.")
    return [
        Text(" ".join(filter(None, opening)), "lead"),
        KeyFigures(figures),
        Text(" ".join(filter(None, (detail, _of_the_whole(focus), result.hindsight)))),
        *map(Text, changes_in_words(focus)),
        Text(TODAY, "heading"),
        Text(comparison.strip()),
        forecast_reliance(focus).in_full(),
        *forecast_drivers(focus),
        recent_chart(focus),
    ]


def forecast_reliance(focus: ForecastFocus) -> Reliance:
    warnings = [one for one in focus.run.result.warnings if concerns(one, focus.outcome.candidate)]
    cautions = [*_doubts(focus, _today(focus)), *cautions_of(warnings, focus.naming, _PLAIN_WORDS)]
    known = ", and that its inputs turn out as planned" * bool(focus.run.result.study.input_columns)
    return Reliance(
        cautions,
        f"It assumes that the future keeps to the patterns of the past{known}. Plan for the range, not one figure.",
        "You can plan with it",
    )


def _today(focus: ForecastFocus) -> Yardstick:
    result = focus.run.result
    today = against(focus, result.leading) if focus.outcome in result.naive else yardstick(focus)
    is_unsure = result.has_warning("rough-interval") and today.conclusion == "better"
    return replace(today, conclusion="too uncertain to tell") if is_unsure else today


def _first_figure(focus: ForecastFocus) -> tuple[str, str]:
    run, panel = focus.run, focus.run.panel
    if not (found := main_figure(run, focus.outcome, focus.unit)):
        return f"{panel.own:,}", f"series, each {panel.calendar.counted(panel.horizon)} ahead"
    span, (value, low, high) = found
    how = "on average " if span.is_a_sum and not run.adds_up_over_time else "in all " * (span.is_a_sum or panel.own > 1)
    return value, f"{how}for {span.in_a_sentence}, with a range of {low} to {high}"


def _of_the_whole(focus: ForecastFocus) -> str:
    panel = focus.run.panel
    if not len(panel.totals) or not np.isfinite(
        (tested := SeriesTests.of(focus.run, focus.outcome, panel.own)).error_share
    ):
        return ""
    words = f"Each {panel.calendar.unit}'s total was off by {small_share(tested.error_share)} on average, "
    return f"{words}and its ranges held {percent(tested.held_share)}."


def _doubts(focus: ForecastFocus, today: Yardstick) -> list[Caution]:
    result, outcome = focus.run.result, focus.outcome
    if outcome is not result.recommended:
        pair = result.comparison.of(outcome.id, result.recommended.id)
        is_worse = today.conclusion == "worse" or (pair and pair.conclusion == "worse")
        words = (
            f"It is {'clearly worse than' if is_worse else 'not'} the recommended forecast, "
            f'"{result.recommended.name}".'
        )
        return [Caution(GRAVE if is_worse else SERIOUS, words)]
    if outcome in result.naive:
        return [Caution(SERIOUS, "This simple rule did clearly better than the models.")]
    if today.conclusion == "better":
        return []
    return [Caution(SERIOUS, f"The past tests do not prove that it is better than {today.words}.")]
