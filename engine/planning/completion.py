"""Checking a study, and filling in whatever the user left open."""

from dataclasses import replace
from itertools import chain

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import listed, name_key, quoted
from engine.methods.inputs.encoders import ENCODERS
from engine.methods.models.catalogue import MODELS, blend_like, deviance_power
from engine.methods.scoring.metrics import METRICS
from engine.methods.splits.schemes import SCHEMES, SHUFFLED_FOLDS, is_assessment
from engine.methods.tasks import task_of
from engine.planning.advice import advise_scheme
from engine.planning.dataset import counted_target, read_target, task_for, usable_rows
from engine.planning.defaults import DEFAULT_ENCODERS, default_inputs
from engine.planning.families import advise_family
from engine.planning.forecast_defaults import complete_forecast
from engine.planning.given import fair_metric, read_given
from engine.study.choices import MOST_SEED, Choice, Scheme, Sources, Study
from engine.tables.roles import unfit_columns
from engine.tables.steps import apply_steps
from engine.tables.table import Table

_ROWS_FOR_A_FACTOR = 5  # With fewer for each input, a model of factors fits their noise and multiplies it.
_COLUMN_NEEDED = {
    "group": "Grouped folds need a group column (--group).",
    "time": "Time order needs a time column (--time).",
    "fold_column": "Your own splits need a fold column, a splits file or a test file.",
}


def complete(table: Table, study: Study) -> Study:
    """With every choice made, and every name spelt as in the prepared `table`."""
    if not study.target:
        raise UserError("No column to predict has been chosen.", "Choose one on the Data tab.", "target")
    if study.scheme.is_forecast:
        _check(study := complete_forecast(table, study))
        return study
    column = table.column(study.target, "target")
    rows = np.flatnonzero(column.present)
    target, scheme = read_target(table, study, rows), study.scheme
    if scheme.name is None:
        name = _implied_scheme(scheme)
        scheme = scheme.over(Scheme(name) if name else advise_scheme(table, rows, target, column.name)[0])
    study = replace(
        study,
        target=column.name,
        task=target.task.name,
        positive=target.task.positive_label,
        afterwards=tuple(dict.fromkeys(table.column(name, "afterwards").name for name in study.afterwards)),
        scheme=_complete_scheme(table, scheme, len(rows)),
        models=tuple(dict.fromkeys(study.models)),
        weight=study.weight and table.column(study.weight, "target").name,
        exposure=study.exposure and table.column(study.exposure, "target").name,
        encoders=tuple(dict.fromkeys(study.encoders)) or DEFAULT_ENCODERS,
        given=tuple(dict.fromkeys(table.column(name, "features").name for name in study.given)),
    )
    if len({study.target, *study.counting_columns}) <= len(study.counting_columns):
        raise UserError("The target, the weight and the exposure must be different columns.", setting="target")
    if not len(usable := usable_rows(table, study)):
        raise UserError(f"No row has both a target and {quoted(study.required_columns[1:])}.", setting="scheme")
    given = [read_given(table.column(name), usable, target.task) for name in study.given]
    study = replace(study, models=study.models or _default_models(table, study, target.task.default_models()))
    is_of_a_family = all(MODELS[model.name].power(model) for model in study.models) and not given
    study = replace(study, metric=study.metric or fair_metric(given) or _usual_metric(table, study, is_of_a_family))
    if is_assessment(study):
        study = replace(study, models=(), input_sets=((),))
    input_sets = tuple(dict.fromkeys(_checked_inputs(table, study, inputs) for inputs in study.input_sets))
    study = replace(study, input_sets=input_sets or (default_inputs(unfit_columns(table), study),))
    study = replace(study, column_encoders=_checked_encoders(table, study))
    _check(study)
    return study


def _checked_encoders(table: Table, study: Study) -> tuple[tuple[str, Choice], ...]:
    """Only those that apply. A column that is no input now may be one again, so it is no fault."""
    inputs = {sources[0] for sources in chain(*study.input_sets) if not sources[1:]}
    applying = {name: encoder for name in table.names if name in inputs and (encoder := study.own_encoder(name))}
    for name in applying:
        if table.column(name).kind != "category":
            remedy = "Make it a category (--categorical), or take its encoding away."
            raise UserError(f'"{name}" is not a category, so it takes no encoding.', remedy, "encoder")
    return tuple(applying.items())


def _usual_metric(table: Table, study: Study, is_of_a_family: bool) -> str:
    if is_of_a_family:
        return "deviance"
    target = counted_target(table, study, usable_rows(table, study))
    return target.task.usual_metric(target.values, target.weights)


def with_command_models(original: Table, draft: Study) -> Study:
    """A command that names no model tries more of them than the window does."""
    if draft.models or not draft.target or draft.scheme.is_forecast:
        return draft
    table = apply_steps(original, draft.steps)
    column = table.column(draft.target, "target")
    usual = task_for(column, draft).command_models(int(column.present.sum()))
    return replace(
        draft, models=_default_models(table, complete(table, replace(draft, models=usual, metric=None)), usual)
    )


def _default_models(table: Table, study: Study, usual: tuple[Choice, ...]) -> tuple[Choice, ...]:
    """A model for counts or costs follows the usual ones, or with an exposure takes their place."""
    if is_assessment(study):
        return usual
    if not (family := advise_family(counted_target(table, study, rows := usable_rows(table, study)), study)):
        return usual
    if study.exposure:
        return family.model, blend_like(family.model)
    inputs = study.input_columns or default_inputs(unfit_columns(table), study)
    return (*usual, family.model) if len(rows) >= _ROWS_FOR_A_FACTOR * len(inputs) else usual


def _check(study: Study) -> None:
    for model in study.models:
        MODELS.settings(model)
    for encoder in (*study.encoders, *dict(study.column_encoders).values()):
        ENCODERS.settings(encoder)
    if is_assessment(study) and not study.given:
        remedy = 'Give a column the role "prediction made elsewhere" on the Data tab (--predicted).'
        raise UserError("With no fitting, there is nothing to judge.", remedy, "scheme")
    if own := [name for name in study.given if name_key(name) in study.derived_from(study.target)]:
        raise UserError(f'"{own[0]}" is the target or comes from it, so it is no prediction.', setting="features")
    metric = METRICS[study.metric]
    if metric.needs_family and not deviance_power(study):
        raise UserError(f"{metric.label} needs a Poisson, Gamma or Tweedie model.", "Choose another metric.", "metric")
    if metric not in task_of(study).metrics(deviance_power(study)) or not metric.direction:
        raise UserError(f"{metric.label} cannot rank candidates in {study.task}.", "Choose another metric.", "metric")
    if not 0 <= study.seed <= MOST_SEED or study.min_level < 0:
        raise UserError(f"The seed and the fewest rows in a category must be from 0 to {MOST_SEED}.", setting="seed")
    if study.scheme.is_forecast:
        models = (MODELS[model.name] for model in study.models)
        if unfit := [
            one.label for one in models if task_of(study).predicts not in one.estimators and not one.is_constant
        ]:
            names = listed(model.name for model in task_of(study).default_models())
            raise UserError(f"{unfit[0]} cannot forecast.", f"The models that can are {names}.", "model")
    elif not all(study.input_sets) and not all(MODELS[model.name].is_constant for model in study.models):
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
    completed = Scheme(method.name, keeps_copies=scheme.keeps_copies if method.name in SHUFFLED_FOLDS else None)
    most_folds = rows
    if not method.trains:  # Groups and times then only say which rows share their luck.
        group, time = (name and table.column(name).name for name in (scheme.group, scheme.time))
        return replace(completed, group=group, time=time)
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


def _checked_inputs(table: Table, study: Study, inputs: tuple[Sources, ...]) -> tuple[Sources, ...]:
    checked = [tuple(table.column(name, "features").name for name in sources) for sources in inputs]
    derived, barred = study.derived_from_target, study.barred_inputs
    for name in chain(*checked):
        if name == study.target or name_key(name) in derived:
            cause = "is the target" if name == study.target else f'is derived from the target, "{study.target}"'
            raise UserError(f'"{name}" {cause}, so it cannot be an input.', "Leave it out.", "features")
        if reason := barred.get(name_key(name)):
            raise UserError(f'"{name}" cannot be an input: {reason}.', "Leave it out.", "features")
    return tuple(dict.fromkeys(checked))
