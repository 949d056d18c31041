"""Whether something worked: a treatment that some rows got, or a change that began on a date."""

from collections.abc import Mapping
from dataclasses import replace

from engine.base.wording import name_words
from engine.methods.declarations import Parameter
from engine.methods.options import (
    AFTERWARDS,
    COMBINE,
    DATE,
    GAPS,
    GROUP,
    INPUTS,
    PART_OF_YEAR,
    PERIOD,
    POSITIVE,
    SEED,
    SERIES,
    TASK,
    WEIGHT,
    Option,
)
from engine.methods.tasks import Numbers
from engine.pages.page import CAUSES
from engine.questions.question import Export, Offer, Question, Timing

_TREATMENT_WORDS = {"treat", "treated", "treatment", "trt", "variant", "arm", "intervention"}

TREATMENT = Option("treatment", "Who got it", "The column that says which rows got it.", "column", blank="Choose…")
TREATED = Option(
    "treated",
    "Got it means",
    "The values of the treatment, or the series, that got it.",
    "texts",
    metavar="A,B",
    values_of=TREATMENT.name,
    blank="Choose…",
)
UNTREATED = replace(
    TREATED,
    name="untreated",
    label="Compared with",
    advice="The values to compare them with; by default the control group, or else all the others.",
    is_finer=True,
)
RANDOMISED = Option("randomised", "Chance decided who got it", "It was a randomised trial or an A/B test.", "tick")
_PLANNED = "The percentage that chance was meant to treat, to check the groups' sizes by; 0 if it is not known."
PLANNED = Option.of_number(Parameter("planned_share", "Meant to get it, %", _PLANNED, 0, 0, 99.999), is_finer=True)
COST = Option.of_number(Parameter("cost", "Cost for each row", "What treating one row costs; 0 for none.", 0, 0, 1e12))
_WORTH = "What one unit of the target, or one row of the class of interest, is worth in the cost's units."
WORTH = Option.of_number(Parameter("worth", "Worth of one unit", _WORTH, 1, 1e-12, 1e12))
AIM = Option(
    "aim",
    "The aim is to",
    "Whether a gain is a rise or a fall in the target; by default, as its name suggests.",
    "pick",
    choices=(("Raise it", "raise"), ("Lower it", "lower")),
    blank="Go by its name",
)
LINEAR = Option(
    "linear", "Use straight lines only", "Fits ridge and logistic regressions, which is quicker.", "tick", is_finer=True
)
SUSPECTS = Option("suspects", "", "")  # The columns that Foldwise itself left out, for seeming to come afterwards.
EXPLAINED = Option("explained", "", "")  # Those of which the user has said that they did.

SINCE = Option("since", "It started on", "The first period with the change, such as 2024-03-01.", metavar="DATE")
UNTIL = Option("until", "Up to", "The last period to judge; by default, the table's.", metavar="DATE", is_finer=True)
TREATED_SERIES = replace(TREATED, label="Series that got it", values_of=SERIES.name, blank="All of them")


def names_a_treatment(name: str) -> bool:
    return bool(_TREATMENT_WORDS.intersection(name_words(name)))


def _has_a_treatment(kinds: Mapping[str, str], target: str, _: object) -> bool:
    return any(names_a_treatment(name) and name != target for name in kinds)


_TITLE = "Did it work? The effect on {}"
_NO_MODEL = "An effect is a finding about this table, so it has no model to keep.", "To predict, run a plain study."

TREATMENT_EFFECT = Question(
    "treatment-effect",
    "Did it work: some rows got it",
    "Rows that got a treatment are set against like rows that did not.",
    home=f"{__name__}.treatment",
    command="effect",
    description="Estimate what a treatment did to the rows that got it.",
    title=_TITLE,
    heading="The treatment",
    roles=(
        TREATMENT,
        replace(
            GROUP, advice="Rows that share this, such as a store or a patient, are not independent.", is_finer=True
        ),
    ),
    settings=(TREATED, RANDOMISED, AIM, COST, WORTH, UNTREATED, PLANNED, LINEAR),
    shares=(
        replace(INPUTS, advice="Only columns that were settled before the treatment.", metavar="A,B"),
        replace(
            AFTERWARDS, advice="Settled only after the treatment, so left out with whatever is computed from them."
        ),
        replace(POSITIVE, advice="The class whose share is measured."),
        *(TASK, WEIGHT, SEED),
    ),
    notes=(SUSPECTS, EXPLAINED),
    timing=Timing(
        "Was every input settled before the treatment? One that it can change hides its effect.",
        "The treatment cannot have changed {}.",
        'Tick what was settled only after "{}", or could be changed by it. Holding such a column equal hides the '
        "effect, or makes one up.",
        naming_confirms=True,
    ),
    tables=(
        Export("output", "Each row's gain…", "Save each row with the change that the treatment would make.", "gains"),
        Export("predictions", "Save the fits…", "Save each row's fold and its fitted values.", "fits", "details"),
    ),
    without_model=_NO_MODEL,
    offer=Offer("Did it work…", _has_a_treatment, code=CAUSES),
    manual="effects",
    ways=dict.fromkeys(
        ("no-overlap", "unbalanced", "restates-treatment", "follows-treatment", "group-sizes"),
        ("Show the groups", "groups"),
    ),
)

LAUNCH_EFFECT = Question(
    "launch-effect",
    "Did it work: it started on a date",
    "What happened since the date is set against a forecast of what would have happened.",
    home=f"{__name__}.launch",
    command="effect",
    description="With --since, it is the effect of a change that began on a date.",
    title=_TITLE,
    heading="The change",
    roles=(DATE, SERIES, PART_OF_YEAR),
    settings=(SINCE, TREATED_SERIES, UNTIL, PERIOD, COMBINE, GAPS),
    shares=(replace(INPUTS, metavar="A,B"), SEED),
    task=Numbers,
    tables=(Export("output", "The periods…", "Save each period with what would have happened, and the gap.", "gaps"),),
    without_model=_NO_MODEL,
    offer=Offer("Did it work…", lambda *_: False),
    manual="effects",
    ways={"few-tests": ("Show the tests", "placebos")},
)
