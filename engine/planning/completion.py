"""Checking a study, and filling in whatever the user left open."""

from dataclasses import replace
from itertools import chain

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import name_key, quoted
from engine.methods.inputs.encoders import ENCODERS
from engine.methods.models.catalogue import MODELS, SQUARED_BLEND, blend_like, deviance_power
from engine.methods.scoring.metrics import METRICS
from engine.methods.splits.schemes import SCHEMES, SHUFFLED_FOLDS
from engine.methods.tasks import Task, task_of
from engine.planning.advice import advise_scheme
from engine.planning.dataset import counted_target, outcome_of, read_target, usable_rows
from engine.planning.defaults import DEFAULT_ENCODERS, default_inputs
from engine.planning.families import advise_family
from engine.planning.given import fair_metric, read_given
from engine.planning.unfinished import find_unfinished
from engine.study.choices import MOST_SEED, Choice, Scheme, Sources, Study
from engine.tables.roles import unfit_columns
from engine.tables.table import Table

_ROWS_FOR_A_FACTOR = 5  # With fewer for each input, a model of factors fits their noise and multiplies it.
_COLUMN_NEEDED = {
    "group": "Grouped folds need a group column (--group).",
    "time": "Time order needs a time column (--time).",
    "fold_column": "Your own splits need a fold column, a splits file or a test file.",
}


def complete(table: Table, study: Study) -> Study:
    """With every choice made, and every name spelt as in the prepared `table`."""
    study, scheme = with_target(table, study), study.scheme
    rows = np.flatnonzero(outcome_of(table, study).present)
    if scheme.name is None:
        name = _implied_scheme(scheme)
        advised = Scheme(name) if name else advise_scheme(table, rows, read_target(table, study, rows), study.target)[0]
        scheme = scheme.over(advised)
    study = replace(
        study,
        afterwards=tuple(dict.fromkeys(table.column(name, "afterwards").name for name in study.afterwards)),
        scheme=_complete_scheme(table, scheme, len(rows)),
        models=tuple(dict.fromkeys(study.models)),
        encoders=tuple(dict.fromkeys(study.encoders)) or DEFAULT_ENCODERS,
    )
    if not study.input_sets and (found := find_unfinished(table, study)):
        study = study.with_afterwards(*(name for name in (found.target, found.event) if name and name != study.target))
    study = with_metric(table, replace(study, models=study.models or _default_models(table, study)))
    input_sets = tuple(dict.fromkeys(checked_inputs(table, study, inputs) for inputs in study.input_sets))
    study = replace(study, input_sets=input_sets or (default_inputs(unfit_columns(table), study),))
    study = checked(replace(study, column_encoders=_checked_encoders(table, study)), task_of(study))
    if not all(study.input_sets) and not all(MODELS[model.name].is_constant for model in study.models):
        raise UserError("There is no input column to predict from.", "Choose at least one (--features).", "features")
    return study


def with_target(table: Table, study: Study) -> Study:
    """With its task, and the columns that count it or already predict it."""
    column = outcome_of(table, study)
    task = read_target(table, study, np.flatnonzero(column.present)).task
    study = replace(
        study,
        target=column.name,
        task=task.name,
        positive=task.positive_label,
        weight=study.weight and table.column(study.weight, "target").name,
        exposure=study.exposure and table.column(study.exposure, "target").name,
        given=tuple(dict.fromkeys(table.column(name, "features").name for name in study.given)),
    )
    if len({study.target, *study.counting_columns}) <= len(study.counting_columns):
        raise UserError("The target, the weight and the exposure must be different columns.", setting="target")
    if own := [name for name in study.given if name_key(name) in study.derived_from(study.target)]:
        raise UserError(f'"{own[0]}" is the target or comes from it, so it is no prediction.', setting="features")
    return study


def with_metric(table: Table, study: Study) -> Study:
    target = counted_target(table, study, rows := _usable(table, study))
    given = [read_given(table.column(name), rows, target.task) for name in study.given]
    is_of_a_family = all(MODELS[model.name].power(model) for model in study.models) and not given
    usual = "deviance" if is_of_a_family else target.task.usual_metric(target.values, target.weights)
    if study.history and not is_of_a_family:  # Customers' figures get added up, which the usual miss does not reward.
        usual = target.task.loss
    return replace(study, metric=study.metric or fair_metric(given) or usual)


def _usable(table: Table, study: Study) -> np.ndarray:
    if not len(rows := usable_rows(table, study)):
        raise UserError(f"No row has both a target and {quoted(study.required_columns)}.", setting="scheme")
    return rows


def _checked_encoders(table: Table, study: Study) -> tuple[tuple[str, Choice], ...]:
    """Only those that apply. A column that is no input now may be one again, so it is no fault."""
    inputs = {sources[0] for sources in chain(*study.input_sets) if not sources[1:]}
    applying = {name: encoder for name in table.names if name in inputs and (encoder := study.own_encoder(name))}
    for name in applying:
        if table.column(name).kind != "category":
            remedy = "Make it a category (--categorical), or take its encoding away."
            raise UserError(f'"{name}" is not a category, so it takes no encoding.', remedy, "encoder")
    return tuple(applying.items())


def _default_models(table: Table, study: Study) -> tuple[Choice, ...]:
    """A model for counts or costs follows the usual ones, or with an exposure takes their place."""
    usual, rows = task_of(study).default_models(), _usable(table, study)
    if study.history and task_of(study).has_units and not study.exposure and not study.log_target:
        return usual[0], SQUARED_BLEND
    if not (family := advise_family(counted_target(table, study, rows), study)):
        return usual
    if study.exposure:
        return family.model, blend_like(family.model)
    inputs = study.input_columns or default_inputs(unfit_columns(table), study)
    return (*usual, family.model) if len(rows) >= _ROWS_FOR_A_FACTOR * len(inputs) else usual


def checked(study: Study, task: type[Task]) -> Study:
    for model in study.models:
        MODELS.settings(model)
    for encoder in (*study.encoders, *dict(study.column_encoders).values()):
        ENCODERS.settings(encoder)
    metric = METRICS[study.metric]
    if metric.needs_family and not deviance_power(study):
        raise UserError(f"{metric.label} needs a Poisson, Gamma or Tweedie model.", "Choose another metric.", "metric")
    if metric not in task.metrics(deviance_power(study)) or not metric.direction:
        raise UserError(f"{metric.label} cannot rank candidates in {study.task}.", "Choose another metric.", "metric")
    if not 0 <= study.seed <= MOST_SEED or study.min_level < 0:
        raise UserError(f"The seed and the fewest rows in a category must be from 0 to {MOST_SEED}.", setting="seed")
    return study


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
    completed = Scheme(method.name, keeps_copies=scheme.keeps_copies if method.name in SHUFFLED_FOLDS else None)
    most_folds = rows
    if method.name == "custom" and scheme.companion:
        return replace(completed, companion=scheme.companion)
    if method.column:
        if not getattr(scheme, method.column):
            raise UserError(_COLUMN_NEEDED[method.column], setting=method.column)
        column = table.column(getattr(scheme, method.column), method.column)
        if method.name == "time" and column.levels is not None:
            message = f'"{column.name}" holds neither dates nor numbers, so it has no order in time.'
            raise UserError(message, setting="time")
        completed = completed.setting(method.column, column.name)
        most_folds = column.distinct - (method.name == "time")
        if method.name == "time" and column.habits.days_ahead and not scheme.folds:
            scheme = replace(
                scheme, folds=max(column.distinct // 2, min(column.distinct - 1, 2), 1)
            )  # Each tests one date.
    for parameter in method.parameters:
        value = getattr(scheme, parameter.name)
        if value is None:
            value = float(parameter.default)
            if parameter.name == "folds":
                value = max(min(value, most_folds), parameter.low)
            elif parameter.name == "repeats" and value > 1:  # A large table is steady after a few draws.
                value = min(value, max(100_000 // rows // 10 * 10, 10))
        completed = completed.setting(parameter.name, parameter.check(value))
    return completed


def checked_inputs(table: Table, study: Study, inputs: tuple[Sources, ...]) -> tuple[Sources, ...]:
    checked = [tuple(table.column(name, "features").name for name in sources) for sources in inputs]
    derived, barred = study.derived_from_target, study.barred_inputs
    for name in chain(*checked):
        if name == study.target or name_key(name) in derived:
            cause = "is the target" if name == study.target else f'is derived from the target, "{study.target}"'
            raise UserError(f'"{name}" {cause}, so it cannot be an input.', "Leave it out.", "features")
        if reason := barred.get(name_key(name)):
            raise UserError(f'"{name}" cannot be an input: {reason}.', "Leave it out.", "features")
    return tuple(dict.fromkeys(checked))
