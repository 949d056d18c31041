"""The defaults that need no look at the rows, so that the window can ask for them as the user clicks."""

from collections.abc import Collection, Mapping

from engine.base.wording import name_key
from engine.methods.splits.schemes import RANDOM_SCHEMES, SHUFFLED_FOLDS
from engine.methods.tasks import task_of
from engine.study.choices import Choice, Scheme, Sources, Study

DEFAULT_ENCODERS = (Choice("auto"),)
Unfit = Mapping[str, str | None]  # For each column, why it is no input in any study, if it is none.


def shuffled_scheme(study: Study) -> Scheme:
    return Scheme(task_of(study).shuffling)


def schemes_beside(study: Study, ticked: Collection[str] | None) -> list[str]:
    """The study's own scheme, and then those to set beside it. Until some are ticked, they are the classic three."""
    has_folds = study.scheme.name in SHUFFLED_FOLDS
    ticked = ("holdout", "loo", *[task_of(study).shuffling] * (not has_folds)) if ticked is None else ticked
    return list(dict.fromkeys([study.scheme.name or "", *(name for name in RANDOM_SCHEMES.names if name in ticked)]))


def left_out_columns(unfit: Unfit, study: Study) -> dict[str, str]:
    """The columns that are no inputs by default, with the reasons."""
    scheme, barred = study.scheme, study.barred_inputs
    splitting = {
        scheme.fold_column: "it gives each row its fold",
        scheme.group: "the test is on new ones, about which it tells nothing",
        scheme.time: "",  # It carries the trend and the seasons, even if it only numbers the rows.
    }
    if study.history:
        splitting |= dict.fromkeys(study.history.clocks, "every later date has values of it that no test has seen")
    if study.lasting and study.lasting.start:
        splitting[study.lasting.start] = "it is the start, and later starts have had less time to end"
    splitting |= {study.weight: "it is the weight", study.exposure: "it is the exposure"}
    splitting |= dict.fromkeys(study.given, "it holds predictions made elsewhere")
    reasons = {name: barred.get(name_key(name)) or splitting.get(name, reason) for name, reason in unfit.items()}
    return {name: reason for name, reason in reasons.items() if reason and name != study.target}


def default_inputs(unfit: Unfit, study: Study) -> tuple[Sources, ...]:
    unused = {study.target, *left_out_columns(unfit, study)}
    return tuple((name,) for name in unfit if name not in unused)
