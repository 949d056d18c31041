"""What Foldwise recommends for a table. Whatever the user left open is filled in from it."""

from dataclasses import dataclass, replace

import numpy as np

from engine.errors import UserError
from engine.findings.subjects import find_subjects
from engine.findings.timeline import find_timeline, time_columns
from engine.methods.encoders import ENCODERS, MOST_ONEHOT_LEVELS
from engine.methods.metrics import METRICS
from engine.methods.models import MODELS
from engine.methods.schemes import SCHEMES
from engine.study import MOST_SEED, Choice, Feature, Scheme, Study
from engine.tables.roles import reason_to_leave_out
from engine.tables.table import Table
from engine.validation.dataset import usable_rows
from engine.validation.target import Target, default_task, read_target
from engine.wording import name_key, quoted

_SMALL, _LARGE = 200, 100_000
_COLUMN_NEEDED = {
    "group": "Grouped folds need a group column (--group).",
    "time": "Time order needs a time column (--time).",
    "fold_column": "Your own splits need a fold column, a splits file or a test file.",
}


@dataclass(frozen=True)
class Advice:
    scheme: Scheme
    scheme_reason: str
    encoder_reason: str
    shuffled: Scheme  # For predicting more rows like these.
    subjects: str | None  # The column to group by, for predicting new ones.
    time: str | None  # The column to order by, for predicting what comes later.


def advise(table: Table, study: Study) -> Advice:
    """`table` is prepared, and `study` has its target and task."""
    rows = np.flatnonzero(table.column(study.target).present)
    target = read_target(table.column(study.target), rows, study.task, study.positive)
    scheme, reason = _advise_scheme(table, rows, target, study.target)
    columns = [table.column(name) for name in study.input_columns]
    many = [column.name for column in columns if column.levels is not None and column.distinct > MOST_ONEHOT_LEVELS]
    if many:
        why = (
            f"{quoted(many, 3)} would need many one-hot columns, "
            f"so each model gets a target encoding that is safe for it"
        )
    elif any(column.levels is not None for column in columns):
        why = "every category has few levels, so one-hot columns lose nothing and cannot leak"
    else:
        why = "the inputs have no categories, so the choice makes no difference"
    return Advice(
        _complete_scheme(table, scheme, len(rows)),
        reason,
        f"Automatic encoding is recommended: {why}.",
        _advise_shuffling(len(rows), target)[0],
        find_subjects(table, rows, target, study.target),
        scheme.time or next((column.name for column in time_columns(table, study.target)), None),
    )


def _advise_scheme(table: Table, rows: np.ndarray, target: Target, target_name: str) -> tuple[Scheme, str]:
    """Never groups: only the user knows whether the subjects to come are new ones."""
    if timeline := find_timeline(table, rows, target, target_name):
        return Scheme("time", time=timeline.column), f"Time order is recommended: {timeline.reason}."
    return _advise_shuffling(len(rows), target)


def _advise_shuffling(rows: int, target: Target) -> tuple[Scheme, str]:
    name = "stratified" if target.classes else "kfold"
    reason = "it tests every row" + (", with the same mix of classes in each fold" if target.classes else "")
    if rows < _SMALL:
        scheme, reason = (
            Scheme(name, repeats=5),
            f"{reason}, and repeats even out the luck of the draw on a small table",
        )
    elif rows > _LARGE:
        scheme, reason = Scheme(name, folds=5), f"{reason}, and five folds are plenty on a table this large"
    else:
        scheme = Scheme(name)
    return scheme, f"{SCHEMES[name].label} is recommended: {reason}."


def complete(table: Table, study: Study) -> Study:
    """The study checked, with every choice made and every name spelt as in the prepared `table`."""
    if not study.target:
        raise UserError("No column to predict has been chosen.", "Choose one on the Data tab.", "target")
    column = table.column(study.target, "target")
    task = study.task or default_task(column)
    study = replace(study, target=column.name, task=task)
    rows = np.flatnonzero(column.present)
    target = read_target(column, rows, task, study.positive)
    scheme = study.scheme
    if scheme.name is None:
        name = _implied_scheme(scheme)
        advised = Scheme(name) if name else _advise_scheme(table, rows, target, column.name)[0]
        scheme = replace(advised, **{key: value for key, value in vars(scheme).items() if value is not None})
    afterwards = tuple(dict.fromkeys(table.column(name, "afterwards").name for name in study.afterwards))
    study = replace(study, scheme=_complete_scheme(table, scheme, len(rows)), afterwards=afterwards)
    if not len(usable_rows(table, study)):
        raise UserError(f"No row has both a target and {quoted(study.splitting_columns)}.", setting="scheme")
    strong = "boosting" if len(rows) >= 500 else "forest"
    study = replace(
        study,
        positive=target.classes[target.positive] if target.classes else None,
        feature_sets=tuple(dict.fromkeys(_checked_features(table, study, features) for features in study.feature_sets))
        or (default_features(table, study),),
        models=tuple(dict.fromkeys(study.models))
        or (Choice("logistic" if target.classes else "ridge"), Choice(strong)),
        encoders=tuple(dict.fromkeys(study.encoders)) or (Choice("auto"),),
        metric=study.metric or ("brier" if target.classes else "rmse"),
    )
    _check(study)
    return study


def _check(study: Study) -> None:
    for model in study.models:
        MODELS.settings(model)
    for encoder in study.encoders:
        ENCODERS.settings(encoder)
    metric = METRICS[study.metric]
    if metric.task != study.task or not metric.direction:
        raise UserError(f"{metric.label} cannot rank candidates in {study.task}.", "Choose another metric.", "metric")
    if not 0 <= study.seed <= MOST_SEED or study.min_level < 0:
        raise UserError(f"The seed and the fewest rows in a category must be from 0 to {MOST_SEED}.", setting="seed")
    if not all(study.feature_sets) and any(model.name != "baseline" for model in study.models):
        raise UserError("There is no input column to predict from.", "Choose at least one (--features).", "features")


def _implied_scheme(scheme: Scheme) -> str | None:
    implied = {
        "custom": scheme.fold_column or scheme.companion,
        "group": scheme.group,
        "time": scheme.time,
        "subsampling": scheme.test_size and scheme.repeats,
        "holdout": scheme.test_size,
    }
    return next((name for name, applies in implied.items() if applies), None)


def _complete_scheme(table: Table, scheme: Scheme, rows: int) -> Scheme:
    """Only the settings that apply, each with a value."""
    method = SCHEMES[scheme.name]
    completed = Scheme(method.name)
    most_folds = rows
    if method.name == "custom" and scheme.companion:
        return replace(completed, companion=scheme.companion)
    if method.column:
        if not getattr(scheme, method.column):
            raise UserError(_COLUMN_NEEDED[method.column], setting=method.column)
        column = table.column(getattr(scheme, method.column), method.column)
        if method.name == "time" and column.levels is not None:
            raise UserError(
                f'"{column.name}" holds neither dates nor numbers, so it has no order in time.', setting="time"
            )
        completed = completed.setting(method.column, column.name)
        most_folds = column.distinct - (method.name == "time")
    for parameter in method.parameters:
        value = getattr(scheme, parameter.name)
        if value is None:
            value = parameter.default
            if parameter.name == "folds":
                value = max(min(value, most_folds), parameter.low)
            elif parameter.name == "repeats" and value > 1:  # A large table is steady after a few draws.
                value = min(value, max(100_000 // rows // 10 * 10, 10))
        completed = completed.setting(parameter.name, parameter.check(value))
    return completed


def left_out_columns(table: Table, study: Study) -> dict[str, str]:
    """The columns that are no inputs by default, with the reasons."""
    scheme, barred = study.scheme, study.barred_inputs
    splitting = {
        scheme.fold_column: "it gives each row its fold",
        scheme.group: "the test is on new ones, about which it tells nothing",
        scheme.time: "",  # It carries the trend and the seasons, even if it only numbers the rows.
    }
    reasons = {
        column.name: barred.get(name_key(column.name)) or splitting.get(column.name, reason_to_leave_out(column))
        for column in table.columns
        if column.name != study.target
    }
    return {name: reason for name, reason in reasons.items() if reason}


def default_features(table: Table, study: Study) -> tuple[Feature, ...]:
    unused = {study.target, *left_out_columns(table, study)}
    return tuple((name,) for name in table.names if name not in unused)


def _checked_features(table: Table, study: Study, features: tuple[Feature, ...]) -> tuple[Feature, ...]:
    checked = tuple(
        dict.fromkeys(tuple(table.column(name, "features").name for name in feature) for feature in features)
    )
    derived, barred = study.derived_from_target, study.barred_inputs
    for name in (name for feature in checked for name in feature):
        if name == study.target or name_key(name) in derived:
            cause = "is the target" if name == study.target else f'is derived from the target, "{study.target}"'
            raise UserError(f'"{name}" {cause}, so it cannot be an input.', "Leave it out.", "features")
        if reason := barred.get(name_key(name)):
            raise UserError(f'"{name}" cannot be an input: {reason}.', "Leave it out.", "features")
    return checked
