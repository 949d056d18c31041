"""Predicting how long until something happens, from rows to some of which it has not happened yet."""

from dataclasses import replace
from typing import TYPE_CHECKING

from engine.methods.declarations import Parameter
from engine.methods.options import (
    ABOUT_FITTING,
    ABOUT_LOOKING,
    ABOUT_SPLITTING,
    LOG_TARGET,
    METRIC,
    POSITIVE,
    SEED,
    WEIGHT,
    Option,
)
from engine.methods.tasks import Durations
from engine.questions.question import HELD_OUT, Export, Offer, Question
from engine.study.choices import Study
from engine.study.lasting import UNITS, Lasting

if TYPE_CHECKING:
    from engine.planning.advice import Advice

EVENT = Option("event", "Whether it has ended", "Says whether each row's duration has ended.", "column")
START = Option(
    "start",
    "Or the date that it began",
    "The date that each row began. The target is then its end, which is blank until it comes.",
    "column",
    holds=("date",),
)
ENDED = replace(
    POSITIVE, label="Ended means", advice="The value that says so.", kind="pick", values_of="event", blank="Choose…"
)
_AHEAD = "The chances are of ending within this time. Between dates it is in days."
WITHIN = Option.of_number(Parameter("within", "Chance of ending within", _AHEAD, 1, 1e-6, 1e12))
UNIT = Option(
    "unit",
    "Counted in",
    "What the duration is counted in, for the wording.",
    "pick",
    flag="counted_in",
    choices=tuple((f"{unit.capitalize()}s", unit) for unit in UNITS),
    blank="Not known",
)
_STANDS = "The day that the table stands at, such as 2024-12-31; by default, its latest date."
AS_OF = Option("as_of", "As of", _STANDS, metavar="DATE", is_finer=True)


def asked_of(study: Study, found: Lasting) -> Study:
    """With these columns in their roles."""
    afterwards = tuple(name for name in study.afterwards if name not in found.columns)
    return START.set(EVENT.set(replace(study, target=found.target, afterwards=afterwards), found.event), found.start)


def _as_advised(study: Study, advice: "Advice") -> Study:
    return asked_of(study, advice.unfinished) if advice.unfinished else study


LASTING = Question(
    "lasting",
    "How long until it happens",
    "Rows that have not ended yet count for as long as they have lasted.",
    home=__name__,
    command="validate",
    description="With --event or --start, it is how long until something happens.",
    title="How long until it happens? ({})",
    target_flag="end",
    heading="The duration",
    roles=(EVENT, START),
    settings=(ENDED, WITHIN, UNIT, AS_OF),
    shares=(WEIGHT, SEED, *(one for one in ABOUT_FITTING if one is not LOG_TARGET), METRIC, *ABOUT_SPLITTING),
    task=Durations,
    looks=ABOUT_LOOKING,
    tables=(HELD_OUT, Export("curves", "Save the curves…", "Save each group's curve.", page="curves")),
    offer=Offer(
        "How long…",
        lambda kinds, target, advice: kinds.get(target) == "date" or bool(advice and advice.unfinished),
        _as_advised,
        "unfinished-durations",
    ),
    manual="durations",
    ways={
        "miscalibrated": ("Show the chances", "calibration"),
        "few-endings": ("Show the curves", "curves"),
    },
)
