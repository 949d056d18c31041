"""What the Method tab shows before a run: the splits, the codes, the advice and the time."""

from dataclasses import dataclass, replace

import numpy as np

from engine.content.blocks import Axis, Cell, Chart, Listing, Number, Series
from engine.content.focus import count_cell
from engine.findings.advice import Advice, advise
from engine.findings.assessment import plan_study
from engine.methods.codes import fit_codes
from engine.methods.splits import LeaveOneOut
from engine.study import Scheme, Study
from engine.tables.table import Table
from engine.validation.cost import total_seconds
from engine.validation.planning import Plan, Recipe, list_candidates, make_recipe
from engine.validation.runners import Machines
from engine.wording import counted, duration, figure

LONG_SECONDS = 60
_DRAWN_SPLITS = 10
_DRAWN_ROWS = 120


@dataclass(frozen=True)
class Preview:
    study: Study
    classes: tuple[str, ...]
    advice: Advice
    picture: Chart
    codes: Listing
    cost: str
    cheaper: Scheme | None  # Offered when the run would be long.
    cheaper_cost: str


def preview(table: Table, draft: Study) -> Preview:
    plan = plan_study(table, draft)
    study = plan.study
    recipes = [make_recipe(plan.dataset, candidate) for candidate in list_candidates(study)]
    seconds = _seconds(plan, recipes)
    cheaper, cheaper_cost = None, ""
    if seconds > LONG_SECONDS and (scheme := _cheaper_scheme(study, len(plan.splits))):
        cheaper, cheaper_cost = (
            scheme,
            f"about {duration(_seconds(plan_study(table, replace(study, scheme=scheme)), recipes))}",
        )
    time = "a moment" if seconds < 1.5 else f"about {duration(seconds)}"
    cost = f"{counted(len(recipes), 'candidate')} on {counted(len(plan.splits), 'split')} should take {time}."
    return Preview(
        study,
        plan.dataset.classes,
        advise(plan.table, study),
        _picture(plan),
        codes_listing(plan, recipes[0], 5),
        cost,
        cheaper,
        cheaper_cost,
    )


def _seconds(plan: Plan, recipes: list[Recipe]) -> float:
    return total_seconds(plan.dataset, plan.splits, recipes, plan.study.tune, Machines().cores)


def _cheaper_scheme(study: Study, splits: int) -> Scheme | None:
    scheme = study.scheme
    if scheme.name in ("group", "time"):
        return replace(scheme, folds=3) if splits > 3 else None
    if scheme.name == "custom" or splits == 1:
        return None
    return (
        Scheme("stratified" if study.positive else "kfold", folds=5, repeats=1)
        if splits > 5
        else Scheme("holdout", test_size=0.2)
    )


def _picture(plan: Plan) -> Chart:
    dataset, splits = plan.dataset, plan.splits
    order, label = np.arange(len(dataset)), "Rows"
    for ranks, column in ((dataset.groups, plan.study.scheme.group), (dataset.time_rank, plan.study.scheme.time)):
        if ranks is not None:
            order, label = np.argsort(ranks, kind="stable"), f"Rows, in the order of {column}"
    if len(order) > _DRAWN_ROWS:
        is_loo = isinstance(splits, LeaveOneOut)
        order = order[:_DRAWN_ROWS] if is_loo else order[np.linspace(0, len(order) - 1, _DRAWN_ROWS).astype(int)]
        label += f" ({'the first' if is_loo else 'a sample of'} {_DRAWN_ROWS})"
    grid = []
    for index in range(min(len(splits), _DRAWN_SPLITS)):
        split, roles = splits[index], np.full(len(dataset), 2)
        roles[split.train], roles[split.test] = 0, 1
        grid.append(roles[order].tolist())
    title = (
        f"The first {len(grid)} of {len(splits):,} splits"
        if len(splits) > len(grid)
        else "Which rows train and which test"
    )
    return Chart(
        title,
        Axis(label, style="count"),
        Axis("Split", [str(number + 1) for number in range(len(grid))]),
        [Series("map", grid=grid)],
    )


def codes_listing(plan: Plan, recipe: Recipe, most_levels: int, fewest_rows: int = 1) -> Listing:
    """The code that a new row would get in each column's largest categories, learnt from all rows."""
    dataset = plan.dataset
    training = dataset.training(dataset.whole(plan.study.seed))
    rows: list[list[Cell]] = []
    for one, encoder in recipe.inputs:
        if encoder is None or one.keys is None:
            continue
        levels = dataset.values[one.name][: dataset.own]
        counts = np.bincount(levels, minlength=one.size)
        codes = None if encoder.name == "onehot" else fit_codes(encoder, one.name, levels, one.size, training).of_levels
        columns = {name: plan.table.column(name) for name in one.columns}
        for level in np.argsort(-counts, kind="stable")[
            : min(most_levels, np.count_nonzero(counts >= fewest_rows))
        ].tolist():
            label, count = one.label(int(one.keys[level]), columns), count_cell(int(counts[level]))
            if codes is None:
                rows.append([one.name, label, "0 or 1", count, encoder.name])
                continue
            kinds = [f"{encoder.name}: {label}" for label in dataset.classes] if len(codes) > 1 else [encoder.name]
            rows += [
                [one.name, label, Number(float(code), figure(code, 4)), count, kind]
                for kind, code in zip(kinds, codes[:, level])
            ]
    return Listing("", ["Column", "Category", "Code", "Rows", "Encoder"], rows)
