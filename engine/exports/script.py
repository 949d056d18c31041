"""The study as a Python script that needs no Foldwise, with its data and splits beside it."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from engine.exports.tables import write_table
from engine.exports.templates import render
from engine.files import check_output, replacing
from engine.methods.encoders import ENCODERS
from engine.methods.models import MODELS
from engine.methods.schemes import describe_scheme
from engine.methods.splits import LeaveOneOut
from engine.study import Choice, Task
from engine.tables.options import Source
from engine.tables.table import Column, Table, category_column, number_column
from engine.validation.design import WIDEST_DENSE
from engine.validation.planning import Plan, Recipe, make_plan, make_recipe
from engine.validation.result import Outcome, Result
from engine.wording import name_key, unused_name

_ENCODER_CALLS = {
    "loo": "leave_one_out",
    "target": "cross_fitted",
    "onehot": "one_hot",
    "ordinal": "ordinal",
    "frequency": "frequency",
}


def write_script(table: Table, result: Result, path: Path) -> list[str]:
    """Returns what the script cannot express."""
    plan = make_plan(table, result.study)
    dataset = plan.dataset
    data_path, splits_path = (path.with_name(f"{path.stem}-{part}.csv") for part in ("data", "splits"))
    for companion in (data_path, splits_path):
        check_output(companion, [".csv"], table.source_paths)
    columns = list(_input_columns(plan))
    taken = {name_key(column.name) for column in columns}
    target, unit = unused_name(result.study.target, taken), unused_name("unit", taken)
    units = np.arange(len(dataset)) if dataset.groups is None else dataset.groups
    columns += [number_column(target, dataset.actual), number_column(unit, units)]

    outcomes = [outcome for outcome in result.shown if not outcome.error]
    recipes = [make_recipe(dataset, outcome.candidate) for outcome in outcomes]
    candidates = [_describe(plan, outcome, recipe) for outcome, recipe in zip(outcomes, recipes)]
    text = render(
        "study.py.jinja",
        data=data_path.name,
        splits=splits_path.name,
        columns=[column.name for column in columns],
        target=target,
        unit=unit,
        scheme=describe_scheme(result.study.scheme),
        classes=list(result.classes),
        positive=result.positive,
        log_target=dataset.log_target,
        is_loo=isinstance(plan.splits, LeaveOneOut),
        candidates=candidates,
        estimators=sorted({MODELS[recipe.model.name].estimators[dataset.task] for recipe in recipes}),
        encoders={encoder.name for recipe in recipes for _, encoder in recipe.inputs if encoder},
    )
    write_table(Table(tuple(columns), np.arange(len(dataset)), Source("")), data_path)
    _write_splits(plan, splits_path)
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
    return [
        f"The script will not match Foldwise for {one['name']}: {one['caveat']}." for one in candidates if one["caveat"]
    ]


def _input_columns(plan: Plan) -> Iterator[Column]:
    for one in {one.name: one for inputs in plan.dataset.inputs.values() for one in inputs}.values():
        values = plan.dataset.values[one.name]
        if one.is_category:  # Numbered, so that the script sorts them as Foldwise does, and none reads as missing.
            labels = one.labels({name: plan.table.column(name) for name in one.columns})
            yield category_column(
                one.name, values, [f"{level:0{len(str(one.size))}}: {label}" for level, label in enumerate(labels)]
            )
        else:
            yield number_column(one.name, values)


def _write_splits(plan: Plan, path: Path) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["split", "row", "role", "pass", "seed"])
        for index, split in enumerate(plan.splits):
            sides = (
                {"test": split.test}
                if isinstance(plan.splits, LeaveOneOut)
                else {"train": split.train, "test": split.test}
            )
            for role, rows in sides.items():
                writer.writerows(
                    (index + 1, row + 1, role, index // plan.splits.per_pass + 1, split.seed) for row in rows.tolist()
                )


def _encoder_call(encoder: Choice | None) -> str:
    if encoder and encoder.name == "target":
        settings = ENCODERS.settings(encoder)
        return f"partial(cross_fitted, smooth={settings['smoothing'] or 'auto'!r}, folds={settings['folds']})"
    return _ENCODER_CALLS[encoder.name] if encoder else "number"


def _target_scale(recipe: Recipe, task: Task) -> str | None:
    model = MODELS[recipe.model.name]
    if model.is_trees and task == "regression":
        return "quartiles"
    return "spread" if model.standardises_target(recipe.model) else None


def _describe(plan: Plan, outcome: Outcome, recipe: Recipe) -> dict[str, Any]:
    model, dataset = MODELS[recipe.model.name], plan.dataset
    arguments = [f"{name}={value!r}" for name, value in model.arguments(recipe.model).items()] + [
        "random_state=seed"
    ] * model.is_trees
    loo = [dict(encoder.parameters) for _, encoder in recipe.inputs if encoder and encoder.name == "loo"]
    caveats = {
        "it does not tune the settings": bool(outcome.chosen),
        "it does not merge rare categories": bool(dataset.min_level and outcome.encoders),
        "category_encoders has no smoothing for leave-one-out codes": any(one.get("smoothing") for one in loo),
        "it adds no noise to the leave-one-out codes": any(one.get("sigma") for one in loo),
        "category_encoders gives leave-one-out codes for one class only": bool(loo) and len(dataset.classes) > 2,
        "category_encoders does not leave all copies of a row out together": bool(loo) and plan.splits[0].has_copies,
        "it prints out-of-bag figures, not the .632+ headline": plan.study.scheme.name == "bootstrap",
        "it holds wide one-hot columns densely, which changes the solver": recipe.width(dataset) > WIDEST_DENSE
        and recipe.penalty is None,
    }
    return {
        "name": outcome.name,
        "model": f"{model.estimators[dataset.task].rpartition('.')[2]}({', '.join(arguments)})",
        "scale": "spread" if recipe.is_standardised else "quartiles",
        "target_scale": _target_scale(recipe, dataset.task),
        "snapped": model.meets_ties,
        "inputs": [(one.name, _encoder_call(encoder)) for one, encoder in recipe.inputs],
        "caveat": "; ".join(caveat for caveat, applies in caveats.items() if applies),
    }
