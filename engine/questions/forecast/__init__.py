"""Forecasting the next periods of one series or many, after trying the same from earlier dates."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from engine.methods.declarations import Parameter
from engine.methods.options import (
    COMBINE,
    DATE,
    GAPS,
    INPUTS,
    METRIC,
    MODEL,
    PART_OF_YEAR,
    PERIOD,
    SEED,
    SERIES,
    Option,
)
from engine.questions.forecast.task import Forecasts
from engine.questions.question import Export, Offer, Question

if TYPE_CHECKING:
    from engine.planning.advice import Advice

_AHEAD = Parameter("horizon", "How far ahead", "How many periods to forecast.", 12, 1, 10_000, whole=True)
_SEASON = Parameter("season", "Season", "After how many periods it repeats; 1 for none.", 1, 1, 1_000, whole=True)
_TESTS = Parameter("folds", "Backtests", "How many past dates to forecast from, as a test.", 8, 1, 1_000, whole=True)
_finer = partial(Option, is_finer=True)

TOTALS = Option("totals", "Save the totals with the forecast", "Adds rows whose series read Total.", "tick")
_MARK = "WHEN[..WHEN][@SERIES]"
REAL = _finer("real", "Real, and no shock", "Periods to learn from as they are; repeatable.", "texts", metavar=_MARK)
IGNORE = _finer("ignore", "Ignored", "Periods not to learn from; repeatable.", "texts", metavar=_MARK)
MADE_WITHIN = Option("made_within", "", "")
HORIZON, SEASON = Option.of_number(_AHEAD, is_required=True), Option.of_number(_SEASON, is_finer=True)
COUNTRY = _finer("country", "Holidays", "Whose holidays count, such as US, DE-BY or none.", "pick", metavar="CODE")
DROP_LAST = _finer("drop_last", "The last period is unfinished", "Leaves the last period out.", "tick")
_FUTURE = _finer("future", "Future inputs", "The dates to come, with what is known of them, such as prices.", "file")


def _is_dated(kinds: Mapping[str, str], target: str, advice: "Advice | None") -> bool:
    return kinds.get(target) != "date" and ("date" in kinds.values() or bool(advice and advice.time))


FORECAST = Question(
    "forecast",
    "The next periods: a forecast",
    "The series is carried forward from its own past, after trying the same from earlier dates.",
    home=__name__,
    command="forecast",
    description="Forecast the next periods, and test the same from past dates.",
    title="The forecast of {}",
    heading="The forecast",
    roles=(replace(DATE, is_required=True), SERIES, PART_OF_YEAR),
    settings=(
        *(HORIZON, TOTALS, PERIOD, COMBINE, GAPS, SEASON, COUNTRY, _FUTURE),
        *(Option.of_number(_TESTS, flag="backtests", is_finer=True), DROP_LAST, REAL, IGNORE),
    ),
    shares=(replace(INPUTS, advice="The inputs; by default, those of --future.", metavar="A,B"), MODEL, METRIC, SEED),
    notes=(MADE_WITHIN,),
    task=Forecasts,
    tables=(
        Export("output", "The forecast…", "Save every series' forecast with its range.", "forecast"),
        Export("across", "Periods as columns…", "Save it with a row for each series and a column for each period."),
        Export("plan", "Planning sheet…", "Save it with its totals, and with columns to type your changes in."),
        Export("sums", "Save the sums…", "Save every series' sums over time, with their ranges.", page="forecast"),
        Export("predictions", "Backtests…", "Save each past period with what was forecast for it."),
    ),
    takes_overrides=True,
    without_model=(
        "A forecast is made afresh from the latest history, so it has no model to keep.",
        'Bring it up to date with "Use newer data" under Results, or with foldwise run PROJECT --data NEW.',
    ),
    offer=Offer("Forecast…", _is_dated),
    manual="forecast",
    ways={
        **dict.fromkeys(("ranges-missed", "series-failed"), ("Show the backtests", "backtests")),
        "untested-series": ("Show the series", "series"),
        "recent-shock": ("Show the shocks", "shocks"),
    },
)
