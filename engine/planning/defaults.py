"""The defaults that need no look at the rows, so that the window can ask for them as the user clicks."""

from collections.abc import Collection, Mapping
from dataclasses import replace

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
    splitting |= {study.weight: "it is the weight", study.exposure: "it is the exposure"}
    splitting |= dict.fromkeys(study.given, "it holds predictions made elsewhere")
    reasons = {name: barred.get(name_key(name)) or splitting.get(name, reason) for name, reason in unfit.items()}
    return {name: reason for name, reason in reasons.items() if reason and name != study.target}


def default_inputs(unfit: Unfit, study: Study) -> tuple[Sources, ...]:
    unused = {study.target, *left_out_columns(unfit, study)}
    return tuple((name,) for name in unfit if name not in unused)


def with_models_last_run(draft: Study, ran: Study) -> Study:
    """A project that left the models open keeps those that it was run with, although the defaults may have changed."""
    is_same_job = not draft.models and draft.target == ran.target and draft.task in (None, ran.task)
    return replace(draft, models=ran.models) if is_same_job and ran.models != task_of(ran).default_models() else draft


def with_known_defaults(draft: Study, completed: Study | None, unfit: Unfit) -> Study:
    """The draft with what is left open taken from `completed`, which is the last plan for its target."""
    is_alike = completed and completed.scheme.is_forecast == draft.scheme.is_forecast
    known = completed if completed and is_alike else Study(encoders=DEFAULT_ENCODERS)
    scheme = draft.scheme.over(known.scheme) if draft.scheme.name in (None, known.scheme.name) else draft.scheme
    keys = "task", "positive", "models", "encoders", "metric"
    study = replace(draft, scheme=scheme, **{key: getattr(draft, key) or getattr(known, key) for key in keys})
    if scheme.is_forecast:  # Only a plan can tell which columns are known in advance.
        return replace(study, input_sets=draft.input_sets or known.input_sets or ((),))
    return replace(study, input_sets=draft.input_sets or (default_inputs(unfit, study),))
