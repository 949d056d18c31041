"""The study as a Python script that needs no Foldwise, with its data and splits beside it."""

import csv
import importlib
import inspect
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.base.wording import name_key, unused_name
from engine.exports.tables.files import write_table
from engine.exports.templates import render
from engine.findings.result import Result
from engine.fitting import bounds
from engine.fitting.preparation import WIDEST_DENSE
from engine.methods.inputs.codes import SMOOTHING_LIMITS
from engine.methods.inputs.encoders import ENCODERS
from engine.methods.inputs.plain import CategoryInput, Input
from engine.methods.inputs.text import TextInput
from engine.methods.models import blend
from engine.methods.splits.schemes import describe_scheme
from engine.methods.splits.splitters import LeaveOneOut
from engine.methods.tasks import Classes
from engine.planning.plan import Plan
from engine.planning.recipes import PLAIN_NEEDS, Recipe
from engine.questions.predict.side_files import side_paths, signatures
from engine.study.choices import Choice
from engine.system.files import replacing
from engine.tables.options import Source
from engine.tables.table import Column, Table, category_column, number_column
from engine.validation.scores import Outcome

_ENCODER_CALLS = {"loo": "leave_one_out", "onehot": "one_hot"}  # The others go by their own names.
# What the script does too, or has a caveat for.
_KNOWN_NEEDS = PLAIN_NEEDS | {Classes, *ENCODERS.names, "tune", "min_level", "pooling", "weight", "exposure", TextInput}
_KNOWN_NEEDS |= {"loo:smoothing", "loo:sigma", "target:smoothing", "target:folds"}


def write_script(plan: Plan, result: Result, path: Path, with_rows: bool) -> list[str]:
    """Returns notes on the files beside it, and on what it cannot express."""
    dataset, task, columns = plan.dataset, plan.dataset.task, list(_input_columns(plan))
    data_path, splits_path = side_paths(path, plan.original.source_paths, may_replace=with_rows)
    taken = {name_key(column.name) for column in columns}
    target, unit = unused_name(result.study.target, taken), unused_name("unit", taken)
    units = np.arange(len(dataset)) if dataset.groups is None else dataset.groups
    columns += [number_column(target, dataset.actual), number_column(unit, units)]
    counting = {"weight": dataset.target.weights, "exposure": dataset.target.exposure}
    names_of = {key: None if values is None else unused_name(key, taken) for key, values in counting.items()}
    columns += [
        number_column(name, values)
        for name, values in zip(names_of.values(), counting.values())
        if name and values is not None
    ]

    recipes = {outcome: plan.recipe(outcome.candidate) for outcome in result.shown if not outcome.error}
    left_out = [f"The script leaves out {one.name}, which was made elsewhere." for one in recipes if one.given]
    recipes = {outcome: recipe for outcome, recipe in recipes.items() if not outcome.given}
    estimators = {recipe.model.estimators[task.predicts] for recipe in recipes.values()}
    has_blend, time = any(name.startswith(blend.__name__) for name in estimators), None
    if has_blend and dataset.time_rank is not None:
        columns.append(number_column(time := unused_name("time order", taken), dataset.time_rank))
    caveats = {outcome.name: "; ".join(_caveats(plan, outcome, recipe)) for outcome, recipe in recipes.items()}
    text = render(
        f"script-{task.predicts}.py.jinja",
        data=data_path.name,
        splits=splits_path.name,
        columns=[column.name for column in columns],
        target=target,
        unit=unit,
        time=time,
        scheme=describe_scheme(result.study.scheme),
        **names_of,
        is_weighted=dataset.target.sizes is not None,
        trends=[input.name for input in dataset.values if input in dataset.trends],
        bounds=bounds,
        smoothing_limits=SMOOTHING_LIMITS,
        task=result.task,
        is_loo=isinstance(plan.splits, LeaveOneOut),
        recipes={outcome.name: recipe for outcome, recipe in recipes.items()},
        caveats=caveats,
        encoder_call=_encoder_call,
        estimators=sorted(name for name in estimators if not name.startswith(blend.__name__)),
        blend_source=_blend_source() if has_blend else "",
        has_text=any(TextInput in recipe.needs for recipe in recipes.values()),
        needs={need for recipe in recipes.values() for need in recipe.needs},
    )
    names = f'"{data_path.name}" and "{splits_path.name}"'
    if with_rows:
        write_table(Table(tuple(columns), np.arange(len(dataset)), Source("")), data_path)
        _write_splits(plan, splits_path)
        text += signatures(data_path, splits_path)
        note = f"The script reads {names}, which were written beside it."
    else:
        note = f"Single rows are left out, so {names} were not written. The script shows the method, but cannot run."
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
    differences = (f"The script will not match Foldwise for {name}: {why}." for name, why in caveats.items() if why)
    return [note, *differences, *left_out]


def _blend_source() -> str:
    """The automatic model's own modules, one after another."""
    modules = (importlib.import_module(f"{blend.__name__}.{name}") for name in blend.MODULES)
    return re.sub(rf"^from {blend.__name__}.*\n", "", "\n\n".join(map(inspect.getsource, modules)), flags=re.MULTILINE)


def _input_columns(plan: Plan) -> Iterator[Column]:
    for input, values in plan.dataset.values.items():
        if isinstance(input, CategoryInput):  # Numbered, so that they sort as here, and none reads as missing.
            labels = [f"{level:0{len(str(input.size))}}: {label}" for level, label in enumerate(input.labels)]
            yield category_column(input.name, values, labels)
        elif isinstance(input, TextInput):
            yield replace(plan.table.column(input.sources[0]).take(plan.dataset.rows), name=input.name, heading=None)
        else:
            yield number_column(input.name, values)


def _write_splits(plan: Plan, path: Path) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["split", "row", "role", "pass", "seed"])
        for index, split in enumerate(plan.splits):
            sides = {"train": split.train, "test": split.test}
            if isinstance(plan.splits, LeaveOneOut):
                del sides["train"]
            one_pass = index // plan.splits.per_pass + 1
            for role, rows in sides.items():
                writer.writerows((index + 1, row + 1, role, one_pass, split.seed) for row in rows.tolist())


def _encoder_call(input: Input, encoder: Choice | None) -> str:
    if isinstance(input, TextInput):
        return "words"
    settings = ENCODERS.settings(encoder) if encoder else {}
    if encoder and encoder.name == "target":
        return f"partial(cross_fitted, smooth={settings['smoothing']}, folds={settings['folds']})"
    if any(settings.values()):
        return f"partial(leave_one_out, smooth={settings['smoothing']}, noise={settings['sigma']})"
    return _ENCODER_CALLS.get(encoder.name, encoder.name) if encoder else "number"


def _caveats(plan: Plan, outcome: Outcome, recipe: Recipe) -> list[str]:
    needs, has_loo, is_wide = recipe.needs, "loo" in recipe.needs, recipe.width > WIDEST_DENSE
    caveats = {
        "it does not tune the settings": bool(outcome.chosen),
        "it reads text by its themes alone": TextInput in needs,
        "it does not merge rare categories": not needs.isdisjoint({"min_level", "pooling"}),
        "it gives leave-one-out codes for one class only": has_loo and len(plan.dataset.encoder_lines) > 1,
        "it does not leave all copies of a row out together": has_loo and plan.splits[0].has_copies,
        "it prints out-of-bag figures, not the .632+ headline": plan.study.scheme.name == "bootstrap",
        "it holds wide one-hot columns densely, which changes the solver": is_wide and recipe.penalty is None,
        "the study uses something that it cannot express": not needs <= _KNOWN_NEEDS,
    }
    return [caveat for caveat, applies in caveats.items() if applies]
